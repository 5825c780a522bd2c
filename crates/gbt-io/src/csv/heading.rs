//! Rows that only say what the columns are, and so must not pass for data.

use gbt_table::Kind;

use super::layout::Rows;
use crate::ReadOptions;
use crate::cell::Class;
use crate::error::quote;

/// Knows the header when it comes again, as it does in files that were joined.
pub(super) struct Repeat {
    cells: Vec<String>,
    /// A column whose name is no value that it could have.
    telling: Option<usize>,
}

impl Repeat {
    /// `cells` are the header's, and `names` what they are known as.
    pub fn new(cells: Vec<String>, names: &[String], options: &ReadOptions) -> Self {
        let is_level = |at: usize| matches!(options.kinds.get(&names[at]), Some(Kind::Category(known)) if known.code(&cells[at]).is_some());
        let telling =
            (0..cells.len()).rfind(|&at| Class::of(&cells[at]) == Class::Word && !is_level(at));
        Self { cells, telling }
    }

    /// Refuses the row that has these cells, if they are the header's.
    #[inline]
    pub fn check<'c>(&self, cell: impl Fn(usize) -> &'c str) -> Result<(), String> {
        // A joined file's byte-order mark comes along, and hides the quotes of its first cell.
        let is_same = |at: usize| {
            let marked = (at == 0).then(|| cell(at).strip_prefix('\u{feff}')).flatten();
            marked.map_or(cell(at), |rest| rest.trim_matches('"')) == self.cells[at]
        };
        if self.telling.is_some_and(is_same) && (0..self.cells.len()).all(is_same) {
            return Err(
                "the row repeats the header; delete it or, if the file has no header, add \
                        a first line that names the columns"
                    .into(),
            );
        }
        Ok(())
    }
}

/// Refuses a first row such as `,,USD`: one that is blank in the `kept` columns, has no values, and
/// has a word in a column whose later rows have none. In a kept column, typing finds that word.
pub(super) fn check_units(sample: &Rows, kept: &[usize]) -> Result<(), String> {
    let [first, rest @ ..] = &sample.cells[..] else { return Ok(()) };
    let is_word =
        |row: &[String], at: usize| row.get(at).is_some_and(|it| Class::of(it) == Class::Word);
    let is_blank = |&at: &usize| first.get(at).is_none_or(|it| Class::of(it) == Class::Placeholder);
    if kept.is_empty()
        || rest.is_empty()
        || !kept.iter().all(is_blank)
        || first.iter().any(|cell| Class::of(cell).is_value())
    {
        return Ok(());
    }
    let is_unit = |&at: &usize| is_word(first, at) && !rest.iter().any(|row| is_word(row, at));
    (0..first.len()).find(is_unit).map_or(Ok(()), |at| {
        Err(format!(
            "the row is blank but for words such as {}, so it looks like a row of units; delete \
             it, or pass --empty-rows keep if it is data",
            quote(&first[at])
        ))
    })
}
