use std::sync::Arc;

use gbt_objective::{Loss, Targets};
use gbt_table::{Classes, Column, ColumnType, Table};

use crate::{Error, Part, Task};

/// Features with their labels, and perhaps weights. It borrows or shares what it is given.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    table: Table<'a>,
    labels: Column<'a>,
    weights: Option<Column<'a>>,
    pub(crate) task: Task,
    pub(crate) target: Option<String>,
}

impl<'a> Dataset<'a> {
    /// Rows of weight 1. Labels can be numbers, booleans or texts.
    pub fn new(table: Table<'a>, labels: impl Into<Column<'a>>) -> Self {
        Self { table, labels: labels.into(), weights: None, task: Task::Auto, target: None }
    }

    /// Gives each row a weight. A weight of 0 is the same as leaving the row out.
    pub fn with_weights(self, weights: impl Into<Column<'a>>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    /// Says whether the labels are classes or quantities, which is otherwise inferred.
    pub fn with_task(self, task: Task) -> Self {
        Self { task, ..self }
    }

    /// Names the labels' column, for the model to record.
    pub fn with_target_name(self, name: impl Into<String>) -> Self {
        Self { target: Some(name.into()), ..self }
    }

    /// The features.
    pub fn table(&self) -> &Table<'a> {
        &self.table
    }

    /// The rows that count, once their lengths and weights are checked.
    pub(crate) fn weighted_rows(&self) -> Result<Rows<'a>, Error> {
        let count = self.table.rows();
        for (what, column) in [("labels", Some(&self.labels)), ("weights", self.weights.as_ref())] {
            if let Some(len) = column.map(Column::len).filter(|&len| len != count) {
                return Err(Error::Data(format!("there are {count} rows, but {len} {what}")));
            }
        }
        if count == 0 {
            return Err(Error::Data("there are no rows".into()));
        }
        let (table, labels) = (self.table.clone(), self.labels.clone());
        let mut rows = Rows { table, labels, weights: None, original: None };
        let Some(column) = &self.weights else { return Ok(rows) };
        let check = |weight| if weight >= 0.0 { Ok(()) } else { Err("0 or more".into()) };
        let mut weights = rows.numbers(column, Part::Weight, check)?;
        if weights.contains(&0.0) {
            let kept: Arc<[usize]> = (0..count).filter(|&row| weights[row] > 0.0).collect();
            if kept.is_empty() {
                return Err(Error::Data("every weight is zero".into()));
            }
            weights.retain(|&weight| weight > 0.0);
            (rows.table, rows.labels) = (rows.table.select(&kept)?, rows.labels.select(&kept));
            rows.original = Some(kept);
        }
        Ok(Rows { weights: Some(weights), ..rows })
    }
}

/// A data set's rows of positive weight.
pub(crate) struct Rows<'a> {
    pub table: Table<'a>,
    pub labels: Column<'a>,
    pub weights: Option<Vec<f64>>,
    /// Each row's number in the data set, if some were left out.
    original: Option<Arc<[usize]>>,
}

impl Rows<'_> {
    pub fn error(&self, row: usize, part: Part, problem: String) -> Error {
        Error::Row { row: self.original.as_ref().map_or(row, |rows| rows[row]), part, problem }
    }

    pub fn targets<'t>(&'t self, labels: &'t [f64]) -> Targets<'t> {
        Targets::new(labels).weighted(self.weights.as_deref())
    }

    /// The labels as a loss sees them: a class's position, or the number itself.
    pub fn encode_labels(
        &self,
        classes: Option<&Classes>,
        loss: Option<&dyn Loss>,
    ) -> Result<Vec<f64>, Error> {
        let check = |label| loss.map_or(Ok(()), |loss| loss.check_label(label));
        let Some(classes) = classes else { return self.numbers(&self.labels, Part::Label, check) };
        let codes = classes.encode(&self.labels).map_err(|error| match error {
            gbt_table::Error::Label { row, problem } => self.error(row, Part::Label, problem),
            other => other.into(),
        })?;
        self.numbers(&Column::new(&codes), Part::Label, check)
    }

    fn numbers(
        &self,
        column: &Column<'_>,
        part: Part,
        check: impl Fn(f64) -> Result<(), String>,
    ) -> Result<Vec<f64>, Error> {
        let (values, is_text) =
            (column.to_vec(), matches!(column.column_type(), ColumnType::Text(_)));
        for (row, &value) in values.iter().enumerate() {
            let usable = value.is_finite() && !is_text;
            if let Err(expected) = if usable { check(value) } else { Err("finite numbers".into()) }
            {
                let what = if part == Part::Label { "label" } else { "weight" };
                let problem = match column.text(row) {
                    Some(text) => format!("the {what} is `{text}`, but {what}s must be {expected}"),
                    None => format!("the {what} is missing (NaN)"),
                };
                return Err(self.error(row, part, problem));
            }
        }
        Ok(values)
    }
}
