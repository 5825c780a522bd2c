use std::path::{Path, PathBuf};

use crate::Error;

/// The line of each row, stored only where rows and lines fall out of step.
#[derive(Clone, Debug, Default)]
pub(crate) struct RowLines {
    rows: usize,
    /// Pairs of a row and its line.
    jumps: Vec<(usize, usize)>,
}

impl RowLines {
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Adds `rows` rows on consecutive lines from `line` on.
    pub fn push(&mut self, line: usize, rows: usize) {
        if self.jumps.last().is_none_or(|&(row, from)| from + (self.rows - row) != line) {
            self.jumps.push((self.rows, line));
        }
        self.rows += rows;
    }

    /// Adds the rows of a chunk that counts its lines from `first_line`.
    pub fn append(&mut self, chunk: &Self, first_line: usize) {
        let jumps = chunk.jumps.iter().map(|&(row, line)| (self.rows + row, first_line + line));
        self.jumps.extend(jumps);
        self.rows += chunk.rows;
    }

    fn line(&self, row: usize) -> usize {
        let (from_row, line) = self.jumps[self.jumps.partition_point(|jump| jump.0 <= row) - 1];
        line + (row - from_row)
    }
}

/// Where the rows of a [`Frame`](crate::Frame) came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// What a file's rows are counted in: lines or rows.
    unit: &'static str,
    files: Vec<(PathBuf, RowLines)>,
}

impl Origin {
    pub(crate) fn new(unit: &'static str) -> Self {
        Self { unit, files: Vec::new() }
    }

    pub(crate) fn push(&mut self, path: &Path, lines: RowLines) {
        self.files.push((path.to_owned(), lines));
    }

    pub(crate) fn append(&mut self, later: &Self) {
        self.files.extend_from_slice(&later.files);
    }

    /// Each file, and how many of the rows it gave.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Path, usize)> {
        self.files.iter().map(|(path, lines)| (&**path, lines.rows))
    }

    /// The number of rows, which a table with no columns cannot tell.
    pub fn rows(&self) -> usize {
        self.files().map(|(_, rows)| rows).sum()
    }

    /// The place of a table's row, counted from 0, for a message: `train.csv, line 14` or
    /// `part-1.parquet, row 13`. Lines and rows of files count from 1.
    pub fn locate(&self, row: usize) -> String {
        match self.find(row) {
            Some((path, line)) => format!("{}, {} {line}", path.display(), self.unit),
            None => format!("row {row}, past the end of the data"),
        }
    }

    /// The origin of one row that exists.
    pub(crate) fn only(&self, row: usize) -> Self {
        let (mut only, mut lines) = (Self::new(self.unit), RowLines::default());
        if let Some((path, line)) = self.find(row) {
            lines.push(line, 1);
            only.push(path, lines);
        }
        only
    }

    /// An error about the line of a row that exists.
    pub(crate) fn error(&self, row: usize, problem: String) -> Error {
        let (path, line) = self.find(row).unwrap_or((Path::new(""), 0));
        Error::line(path, line, problem)
    }

    fn find(&self, mut row: usize) -> Option<(&Path, usize)> {
        for (path, lines) in &self.files {
            if row < lines.rows {
                return Some((path, lines.line(row)));
            }
            row -= lines.rows;
        }
        None
    }
}
