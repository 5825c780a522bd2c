//! Settles the decimal mark, once for all columns and files.

use super::Refusal;
use crate::cell::{Clue, Mark};
use crate::error::quote;

/// The first cell that gave each clue, with its row.
#[derive(Default)]
pub(super) struct Clues {
    found: Vec<(Clue, usize, String)>,
    proven: bool,
}

impl Clues {
    /// Notes a number. `row` is asked for only if the clue is new.
    pub fn note(&mut self, cell: &str, row: impl FnOnce() -> usize) {
        if let Some(clue) = Clue::of(cell).filter(|&clue| self.find(clue).is_none()) {
            self.proven |= matches!(clue, Clue::Proves(_));
            self.found.push((clue, row(), cell.to_owned()));
        }
    }

    /// Notes a plain number, which after one proof or one doubt can seldom add anything.
    #[inline]
    pub fn note_plain(&mut self, row: usize, cell: &str, mark: Mark) {
        if self.proven {
            return;
        }
        let Some(at) = cell.bytes().position(|byte| byte == mark.char() as u8) else { return };
        let like_thousands = cell.len() == at + 4
            && matches!(
                cell.as_bytes()[..at],
                [b'1'..=b'9'] | [b'1'..=b'9', _] | [b'1'..=b'9', _, _]
            )
            && cell.bytes().skip(at + 1).all(|byte| byte.is_ascii_digit());
        if !like_thousands || self.found.is_empty() {
            self.note(cell, || row);
        }
    }

    /// Adds the clues of later rows, which count from `first_row`.
    pub fn append(&mut self, later: Self, first_row: usize) {
        for (_, row, cell) in later.found {
            self.note(&cell, || first_row + row);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    fn find(&self, wanted: Clue) -> Option<(usize, &str)> {
        self.found.iter().find(|found| found.0 == wanted).map(|(_, row, cell)| (*row, &**cell))
    }
}

/// The mark that the clues of all columns agree on. Fails with the column of a cell in doubt.
pub(super) fn settle(
    columns: &[(&str, Option<&Clues>)],
    delimiters: &[u8],
) -> Result<Mark, (usize, Refusal)> {
    use {Clue::*, Mark::*};
    let find = |clue| {
        let mut columns = columns.iter().enumerate();
        columns.find_map(|(column, (_, clues))| Some((column, (*clues)?.find(clue)?)))
    };
    let refuse = |(column, (row, value)): (usize, (usize, &str)), problem: &str| {
        let problem = format!("{problem}; name the decimal mark with --decimal . or --decimal ,");
        Err((column, Refusal { row, value: value.to_owned(), problem }))
    };
    let (mark, doubt) = match (find(Proves(Point)), find(Proves(Comma))) {
        (Some((column, (_, point))), Some(comma)) => {
            let (point, column) = (quote(point), quote(columns[column].0));
            let problem =
                format!("needs a decimal comma, but {point} in column {column} needs a point");
            return refuse(comma, &problem);
        }
        (Some(_), None) => (Point, None),
        // Programs that put commas between cells write 1.234 for a fraction, and those that put
        // semicolons often do not.
        (None, Some(_)) => (Comma, find(Doubts(Point)).filter(|_| delimiters.contains(&b','))),
        (None, None) => {
            let point = find(Doubts(Point)).filter(|_| delimiters.contains(&b';'));
            (Point, find(Doubts(Comma)).or(point))
        }
    };
    doubt.map_or(Ok(mark), |cell| refuse(cell, "could be a fraction or a number of thousands"))
}
