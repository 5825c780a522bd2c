//! What the text of one cell can mean, whatever the rest of its column holds.

mod amount;
mod number;
mod time;

pub(crate) use amount::Amount;
pub(crate) use number::{Clue, Mark, is_whole, shifted, short_integer, unit};
pub(crate) use time::{Date, clock, is_dotted, is_season, seconds};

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

/// Whether it is like `#DIV/0!`, `#NAME?`, their translations, `Err:502`, or too narrow a column's `###`.
fn is_fault(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else {
        return cell.strip_prefix("Err:").is_some_and(is_digits);
    };
    (name.ends_with(['!', '?']) && name.len() > 3 && !name.contains(char::is_lowercase))
        || (name.len() > 1 && name.bytes().all(|byte| byte == b'#'))
}

/// A quick test that spares most ids and names every parser. It may miss a word, but no more.
fn is_plain_word(cell: &str) -> bool {
    /// How `inf`, `nan`, the booleans, `Err:`, the months and the weekdays start.
    const STARTS: [[u8; 3]; 24] = [
        *b"inf", *b"nan", *b"tru", *b"fal", *b"err", *b"jan", *b"feb", *b"mar", *b"apr", *b"may",
        *b"jun", *b"jul", *b"aug", *b"sep", *b"oct", *b"nov", *b"dec", *b"mon", *b"tue", *b"wed",
        *b"thu", *b"fri", *b"sat", *b"sun",
    ];
    match *cell.as_bytes() {
        // Quarters and currencies.
        [b'Q', b'1'..=b'4', ..] | [_, b'A'..=b'Z' | b'$' | 0x80.., ..] | [b'k', b'r', ..] => false,
        [a, b, c, ..] if a.is_ascii_alphabetic() => {
            !STARTS.contains(&[a, b, c].map(|byte| byte.to_ascii_lowercase()))
        }
        _ => false,
    }
}

/// What a cell looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Placeholder,
    Number,
    Boolean,
    Date,
    Clock,
    /// What a spreadsheet shows in place of a number that it could not work out.
    Fault,
    Word,
}

impl Class {
    /// All but [`Class::Placeholder`].
    pub const FILLED: [Self; 6] =
        [Self::Number, Self::Boolean, Self::Date, Self::Clock, Self::Fault, Self::Word];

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
        } else if is_fault(cell) {
            Self::Fault
        } else {
            Self::Word
        }
    }

    /// Whether it is something that a column is unlikely to be named.
    pub fn is_value(self) -> bool {
        !matches!(self, Self::Placeholder | Self::Fault | Self::Word)
    }
}
