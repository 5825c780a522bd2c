use crate::FileError;

/// Why a model could not be made, saved, loaded or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be loaded or saved.
    #[error(transparent)]
    File(#[from] FileError<Error>),

    /// The bytes do not start as a model does.
    #[error("this is not a gbt model")]
    NotAModel,

    /// The bytes come from a later release.
    #[error(
        "the model has format version {found}, but this build reads up to {}; upgrade gbt to load it",
        crate::FORMAT_VERSION
    )]
    NewerFormat {
        /// The file's version.
        found: u32,
    },

    /// The bytes were cut short or altered, or the parts do not make a model.
    #[error("the model is damaged: {0}")]
    Damaged(String),

    /// A name is not one of a fixed set.
    #[error("`{found}` is not one of {choices}")]
    UnknownName {
        /// The name.
        found: String,
        /// The set, as text.
        choices: String,
    },

    /// The offsets are absent, or do not fit the rows or the outputs.
    #[error("{0}")]
    Offsets(String),

    /// One row's offset is not a finite number.
    #[error("row {row}: the offset is {value}, but must be a finite number")]
    Offset {
        /// The row, from 0.
        row: usize,
        /// Its offset.
        value: f64,
    },

    /// A strict prediction met a value that training never saw.
    #[error("row {row}, column `{column}`: {problem}")]
    Unseen {
        /// The row, from 0.
        row: usize,
        /// The column's name or position.
        column: String,
        /// What the value is.
        problem: String,
    },

    /// The model cannot be cut to this range of rounds.
    #[error("cannot use the rounds {}..{}: {problem}", rounds.start, rounds.end)]
    Rounds {
        /// The range.
        rounds: std::ops::Range<usize>,
        /// Why not.
        problem: String,
    },

    /// The data does not fit the model's schema.
    #[error(transparent)]
    Table(#[from] gbt_table::Error),

    /// The computation could not start.
    #[error(transparent)]
    Kernel(#[from] gbt_kernel::Error),
}

/// The choice with this name.
pub(crate) fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    choices.iter().find(|(known, _)| *known == name).map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(known, _)| *known).collect();
        Error::UnknownName { found: name.into(), choices: names.join(", ") }
    })
}
