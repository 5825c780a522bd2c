//! Settles the decimal mark, once for all columns and files.

use std::collections::HashSet;

use super::evidence::{Evidence, Fact, Spot};
use super::typing::Subject;
use crate::Error;
use crate::cell::{Clue, Mark, is_digits};
use crate::error::quote;

/// How a number is written. Together, these can show that the point of `1.140` groups thousands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// From 1 to 999, with no point.
    Bare,
    /// From 100 to 999, with no point.
    BareHundreds,
    /// With three digits after a point, of which the last is 0.
    ZeroAtEnd,
}

impl Shape {
    /// A bit for each shape of a number that has no point.
    #[inline]
    pub fn of_bare(value: f64) -> u8 {
        let is_from = |least: f64| u8::from((value >= least) & (value < 1000.0));
        is_from(1.0) << Self::Bare as u8 | is_from(100.0) << Self::BareHundreds as u8
    }

    /// The same for any number.
    #[inline]
    pub fn all_of(cell: &str, value: f64) -> u8 {
        match cell.as_bytes() {
            [.., b'.', _, _, b'0'] => 1 << Self::ZeroAtEnd as u8,
            _ if is_digits(cell) => Self::of_bare(value),
            _ => 0,
        }
    }

    pub fn among(bits: u8) -> impl Iterator<Item = Self> {
        let all = [Self::Bare, Self::BareHundreds, Self::ZeroAtEnd];
        all.into_iter().filter(move |&shape| bits & 1 << shape as u8 != 0)
    }
}

/// Whether a column whose points all have three digits after them seems to group thousands. What
/// writes a fraction as `1.140` would write 95 as `95.000`, and prices in euros have two places.
fn seems_grouped(evidence: &Evidence) -> bool {
    let shows = |shape| evidence.shows(Fact::Shape(shape));
    shows(Shape::BareHundreds)
        || (shows(Shape::Bare) && shows(Shape::ZeroAtEnd))
        || matches!(evidence.currency(), Some("€" | "EUR"))
}

/// The first cell that gave each clue, with its row.
#[derive(Default)]
pub(super) struct Clues {
    pub found: Vec<(Clue, usize, String)>,
    /// The bits of the [`Shape`]s, at least of those before any proof.
    pub shapes: u8,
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
    pub fn note_plain(&mut self, row: usize, cell: &str, value: f64, mark: Mark) {
        if self.proven {
            return;
        }
        self.shapes |= Shape::all_of(cell, value);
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
        self.shapes |= later.shapes;
        for (_, row, cell) in later.found {
            self.note(&cell, || first_row + row);
        }
    }
}

/// The mark that the clues of all the columns of numbers agree on.
pub(super) fn settle(
    columns: &[(Subject<'_>, &Evidence)],
    delimiters: &HashSet<u8>,
    has_dotted_dates: bool,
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
            // Tabs and pipes are written in every land, so the cells must tell.
            let is_doubtful = |evidence: &Evidence| {
                delimiters.contains(&b';')
                    || (!delimiters.contains(&b',')
                        && (has_dotted_dates || seems_grouped(evidence)))
            };
            let mut doubtful = columns.iter().filter(|(_, evidence)| is_doubtful(evidence));
            let point = doubtful.find_map(|(subject, evidence)| {
                Some((*subject, evidence.first([Fact::Clue(Doubts(Point))])?))
            });
            (Point, find(Doubts(Comma)).or(point))
        }
    };
    doubt.map_or(Ok(mark), |cell| refuse(cell, "could be a fraction or a number of thousands"))
}
