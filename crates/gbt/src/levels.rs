//! Vetting the plain text columns of training data, whatever it came from.

use std::collections::HashSet;

use gbt_core::table::ColumnType;
use gbt_core::{Column, Dataset, Error, Params, Table};
use gbt_io::{Spellings, misread};

/// Finds the plain texts that would train as other categories than were meant: numbers and dates,
/// which it refuses, and one word in several letter cases, which it merges. Columns that are named
/// in `categorical`, or that bring their own categories, stay as they are.
#[derive(Debug, Default)]
pub struct Levels {
    /// The names of such columns or, without names, their positions.
    declared: HashSet<String>,
    has_declared_labels: bool,
    keeps_case: bool,
}

impl Levels {
    /// Before any rows. With `keeps_case`, no spellings are merged.
    pub fn new(params: &Params, keeps_case: bool) -> Self {
        let declared = params.categorical.iter().flatten().cloned().collect();
        Self { declared, has_declared_labels: false, keeps_case }
    }

    /// Notes which columns bring their own categories, which a [`Spool`](crate::Spool) forgets.
    pub fn note(&mut self, batch: &Dataset<'_>) {
        let is_declared = |column: &Column<'_>| is_text(column) && !column.has_arbitrary_order();
        let declared = texts(batch.table()).filter(|(_, _, column)| is_declared(column));
        self.declared.extend(declared.map(|(_, name, _)| name));
        self.has_declared_labels |= batch.labels().iter().any(is_declared);
    }

    /// `data` with each feature's levels in their usual spelling, and a note on each that changed.
    ///
    /// # Errors
    ///
    /// Fails on texts that are really numbers or dates, or whose letter case may or may not matter.
    pub fn features<'a>(&self, data: Dataset<'a>) -> Result<(Dataset<'a>, Vec<String>), Error> {
        let (table, mut merged, mut notes) = (data.table(), Vec::new(), Vec::new());
        for (at, name, column) in texts(table).filter(|it| !self.declared.contains(&it.1)) {
            let way_out = "name it in `categorical` to keep its texts as they are";
            let refuse = |problem: String, advice: &str| {
                Error::Data(format!("column `{name}` {problem}; {advice}, or {way_out}"))
            };
            if let Some(problem) = misread(column) {
                return Err(refuse(problem, "convert it"));
            }
            let spellings =
                self.spellings(column).map_err(|it| refuse(it, "write them one way"))?;
            if let Some(example) = spellings.example() {
                notes.push(format!("column `{name}` has {example}, which count as one; {way_out}"));
                merged.push((at, spellings.apply(column)));
            }
        }
        if merged.is_empty() {
            return Ok((data, notes));
        }
        let mut columns = table.columns().unwrap_or_default().to_vec();
        merged.into_iter().for_each(|(at, column)| columns[at] = column);
        let table = match table.names() {
            Some(names) => Table::from_named_columns(names.iter().zip(columns)),
            None => Table::from_columns(columns),
        };
        Ok((data.with_table(table?), notes))
    }

    /// The spellings to merge among the labels of a classifier.
    ///
    /// # Errors
    ///
    /// Fails, with a predicate on the labels, if their letter case may or may not matter.
    pub fn labels(&self, data: &Dataset<'_>) -> Result<Spellings, String> {
        match data.labels() {
            [labels] if !self.has_declared_labels => self.spellings(labels),
            _ => Ok(Spellings::default()),
        }
    }

    fn spellings(&self, column: &Column<'_>) -> Result<Spellings, String> {
        if self.keeps_case { Ok(Spellings::default()) } else { Spellings::find(column) }
    }
}

fn is_text(column: &Column<'_>) -> bool {
    matches!(column.column_type(), ColumnType::Text(_))
}

/// Each text column, after its position and its name.
fn texts<'t, 'a>(table: &'t Table<'a>) -> impl Iterator<Item = (usize, String, &'t Column<'a>)> {
    let name = |at: usize| table.names().map_or_else(|| at.to_string(), |names| names[at].clone());
    let columns = table.columns().unwrap_or_default().iter().enumerate();
    columns.filter(|(_, column)| is_text(column)).map(move |(at, column)| (at, name(at), column))
}
