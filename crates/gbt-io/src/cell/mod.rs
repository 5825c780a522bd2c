//! What the text of one cell can mean, whatever the rest of its column holds.

mod number;
mod time;

pub(crate) use number::{Amount, Clue, Mark, PERCENT, SYMBOLS, is_whole, short_integer, unit};
pub(crate) use time::{Date, clock, seconds};

/// Whether a cell is missing in any column. `Na`, `Nan` and `Null` are not: they are names.
pub(crate) fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "NA" | "na" | "N/A" | "n/a" | "#N/A" | "#n/a")
        || matches!(cell, "NaN" | "nan" | "NAN" | "null" | "NULL")
}

/// Whether a cell is missing in a column that is not text.
pub(crate) fn is_placeholder(cell: &str) -> bool {
    // None is longer than four bytes.
    const PLACEHOLDERS: [&str; 18] = [
        "", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "nat", "<na>", "n.a.", r"\n", "?",
        ".", "-", "--", "–", "—",
    ];
    cell.len() <= 4 && PLACEHOLDERS.iter().any(|placeholder| placeholder.eq_ignore_ascii_case(cell))
}

pub(crate) fn is_digits(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn boolean(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|at| at as f64)
}

/// A quick test that spares most ids and names every parser. It may miss a word, but no more.
fn is_plain_word(cell: &str) -> bool {
    // The first letters of `inf`, `nan`, the booleans and the months.
    cell.bytes().next().is_some_and(|first| {
        first.is_ascii_alphabetic() && !b"intfjmasod".contains(&first.to_ascii_lowercase())
    })
}

/// What a cell looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Placeholder,
    Number,
    Boolean,
    Date,
    Clock,
    Word,
}

impl Class {
    pub fn of(cell: &str) -> Self {
        if is_placeholder(cell) {
            Self::Placeholder
        } else if is_plain_word(cell) {
            Self::Word
        } else if Mark::Point.parse(cell).or_else(|| Mark::Comma.parse(cell)).is_some() {
            Self::Number
        } else if boolean(cell).is_some() {
            Self::Boolean
        } else if Date::parse(cell).is_some() {
            Self::Date
        } else if clock(cell).is_some() {
            Self::Clock
        } else {
            Self::Word
        }
    }

    /// Whether it is something that a column is unlikely to be named.
    pub fn is_value(self) -> bool {
        !matches!(self, Self::Placeholder | Self::Word)
    }
}
