//! Settles the decimal mark, once for all columns and files.

use std::collections::HashSet;

use super::evidence::{Evidence, Fact, Spot};
use super::typing::Subject;
use crate::Error;
use crate::cell::{Clue, Mark};
use crate::error::quote;

/// The first cell that gave each clue, with its row.
#[derive(Default)]
pub(super) struct Clues {
    pub found: Vec<(Clue, usize, String)>,
    proven: bool,
}

impl Clues {
    /// Notes a number. `row` is asked for only if the clue is new.
    pub fn note(&mut self, cell: &str, row: impl FnOnce() -> usize) {
        if let Some(clue) =
            Clue::of(cell).filter(|&clue| self.found.iter().all(|old| old.0 != clue))
        {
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
}

/// The mark that the clues of all the columns of numbers agree on.
pub(super) fn settle(
    columns: &[(Subject<'_>, &Evidence)],
    delimiters: &HashSet<u8>,
) -> Result<Mark, Error> {
    use {Clue::*, Mark::*};
    let find = |clue| {
        let mut columns = columns.iter();
        columns
            .find_map(|(subject, evidence)| Some((*subject, evidence.first([Fact::Clue(clue)])?)))
    };
    let refuse = |(subject, spot): (Subject<'_>, &Spot), problem: &str| {
        let problem = format!("{problem}; name the decimal mark with --decimal . or --decimal ,");
        Err(subject.refuse(spot, problem))
    };
    let (mark, doubt) = match (find(Proves(Point)), find(Proves(Comma))) {
        (Some((column, point)), Some(comma)) => {
            let (point, column) = (quote(&point.cell), quote(column.name));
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
