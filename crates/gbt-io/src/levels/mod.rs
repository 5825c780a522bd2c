//! Whether the levels of a column of plain texts are the categories that its author meant.

mod spellings;

use gbt_table::{Column, ColumnType};

pub use self::spellings::Spellings;
use crate::cell::{self, Class, Date, Mark};
use crate::error::quote;

/// Fewer different numbers or dates than this do about as well as categories.
const LEAST_VALUES: usize = 10;

/// A column's levels, or none if it is not text.
fn levels<'c>(column: &'c Column<'_>) -> &'c [String] {
    if let ColumnType::Text(levels) = column.column_type() { levels } else { &[] }
}

/// How many rows have each level.
fn counts(column: &Column<'_>) -> Vec<usize> {
    let (mut counts, mut block) = (vec![0; levels(column).len()], [0.0; 512]);
    for start in (0..column.len()).step_by(block.len()) {
        let block = &mut block[..(column.len() - start).min(512)];
        column.values().read(start, block);
        for &code in block.iter().filter(|&&code| code >= 0.0) {
            counts.get_mut(code as usize).into_iter().for_each(|count| *count += 1);
        }
    }
    counts
}

/// What is wrong, as a predicate, if a column's texts are really quantities or dates. As categories
/// they would lose their order, and every new one would count as missing. Codes such as `02134`,
/// `250.01` and `V45` pass.
pub fn misread(column: &Column<'_>) -> Option<String> {
    /// With more different words than this it is text, whatever else it has.
    const MOST_WORDS: usize = 100;
    let (mut values, mut strays) = (Vec::new(), Vec::new());
    for (at, cell) in levels(column).iter().map(|level| level.trim()).enumerate() {
        match Class::of(cell) {
            Class::Number | Class::Date | Class::Clock => values.push((cell, at)),
            Class::Word if cell::unit(cell).is_some() => values.push((cell, at)),
            _ if strays.len() == MOST_WORDS => return None,
            _ => strays.push((cell, at)),
        }
    }
    let least = |cells: &[(&str, usize)]| cells.iter().min().map(|cell| quote(cell.0));
    let example = least(&values)?;
    let fault = strays.iter().map(|stray| stray.0).filter(|it| Class::of(it) == Class::Fault).min();
    let is_fault_or_gap = |cell| matches!(Class::of(cell), Class::Fault | Class::Placeholder);
    if let Some(fault) = fault.filter(|_| strays.iter().all(|stray| is_fault_or_gap(stray.0))) {
        return Some(format!(
            "has numbers such as {example}, but is text because of {}",
            quote(fault)
        ));
    }
    if values.len() < LEAST_VALUES {
        return None;
    }
    let [cells, others]: [Vec<_>; 2] =
        [&values, &strays].map(|it| it.iter().map(|c| c.0).collect());
    let what = if cells.iter().all(|cell| Date::parse(cell).is_some()) {
        (!others.iter().any(|cell| cell::is_season(cell))).then_some("dates")?
    } else {
        are_quantities(&cells, &others).then_some("numbers")?
    };
    // Only this goes through the rows, so it comes last.
    if values.len() < 10 * strays.len() {
        let counts = counts(column);
        let rows = |cells: &[(&str, usize)]| cells.iter().map(|cell| counts[cell.1]).sum::<usize>();
        if rows(&values) < rows(&strays) {
            return None;
        }
    }
    Some(match least(&strays) {
        Some(stray) => format!("has {what} such as {example}, but is text because of {stray}"),
        None => format!("has {what} such as {example}, but as text"),
    })
}

/// Whether these `numbers`, with the `others` in their column, measure something and are not codes.
fn are_quantities(numbers: &[&str], others: &[&str]) -> bool {
    if numbers.iter().any(|cell| Class::of(cell) == Class::Word) {
        return numbers.iter().all(|cell| cell::unit(cell) == cell::unit(numbers[0]));
    }
    let is_lettered = |cell: &&str| cell.contains(char::is_alphabetic) && !cell.contains(' ');
    let has_digit = |cell: &&str| cell.contains(|c: char| c.is_ascii_digit());
    let starts_as_code = |cell: &&str| cell.starts_with(char::is_alphabetic) && has_digit(cell);
    // Hexadecimal ids have some such as `12e5`, which a number is seldom written as.
    let is_bare = |cell: &&str| cell.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_padded = |cell: &&str| cell.len() > 1 && cell.starts_with('0') && cell::is_digits(cell);
    if numbers.iter().any(is_padded)
        || others.iter().any(|it| starts_as_code(it) && is_lettered(it))
    {
        return false;
    }
    if numbers.iter().all(is_bare) {
        // Nothing made them text but their author, or they have the one length of a postal code.
        let width = numbers[0].len();
        return !others.is_empty() && (width < 5 || numbers.iter().any(|it| it.len() != width));
    }
    let is_diagnosis = |cell: &&str| {
        let (class, detail) = cell.split_once('.').unwrap_or((cell, ""));
        class.len() == 3 && detail.len() <= 2 && Mark::Point.parse_plain(cell) >= Some(0.0)
    };
    !(numbers.iter().all(is_diagnosis) && others.iter().all(|cell| cell::is_placeholder(cell)))
}
