use std::path::{Path, PathBuf};

/// Why data could not be read. The text of each error is complete by itself.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not supply a file.
    #[error("cannot read {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },

    /// Something is wrong with a file or folder as a whole.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong, and what to do.
        problem: String,
    },

    /// A line of a text file is malformed.
    #[error("{}, line {line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong, and what to do.
        problem: String,
    },

    /// A cell does not fit its column, or could mean two things.
    #[error("{place}, column {}: {} {problem}", quote(column), quote(value))]
    Cell {
        /// The file and line, as [`Origin::locate`](crate::Origin::locate) gives them.
        place: String,
        /// The column's name.
        column: String,
        /// The cell's text.
        value: String,
        /// What is wrong with it, as a predicate, and what to do.
        problem: String,
    },

    /// A column of Arrow data cannot be read.
    #[error("column {} {problem}", quote(column))]
    Column {
        /// The column's name.
        column: String,
        /// What is wrong with it, as a predicate.
        problem: String,
    },

    /// An option has a value that it cannot take.
    #[error("{flag} cannot be {}; give {expected}", quote(value))]
    Option {
        /// The option, as the command line spells it.
        flag: &'static str,
        /// The value that was given.
        value: String,
        /// The values that it can take.
        expected: &'static str,
    },

    /// The columns do not make a table.
    #[error(transparent)]
    Table(#[from] gbt_table::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, problem: impl Into<String>) -> Self {
        Self::File { path: path.to_owned(), problem: problem.into() }
    }

    pub(crate) fn mixed_formats(format: &str, with: &Path, without: &Path) -> Self {
        let with = with.display();
        let rule = "the files of a folder must have one format";
        Self::file(without, format!("it is not {format}, but {with} is; {rule}"))
    }

    pub(crate) fn line(path: &Path, line: usize, problem: impl Into<String>) -> Self {
        Self::Line { path: path.to_owned(), line, problem: problem.into() }
    }
}

/// Text from a file, fit for a message: in backticks, short, and with no control characters.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut quoted = String::from('`');
    for (count, c) in text.chars().take(LONGEST + 1).enumerate() {
        match c {
            _ if count == LONGEST => quoted.push('…'),
            _ if c.is_control() => quoted.extend(c.escape_default()),
            _ => quoted.push(c),
        }
    }
    quoted + "`"
}

/// A flag with a column's name, ready to paste into a shell.
pub(crate) fn flag(flag: &str, column: &str) -> String {
    if column.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        return format!("{flag} {column}");
    }
    let column = column.replace(char::is_control, "?").replace('\'', r"'\''");
    format!("{flag} '{column}'")
}
