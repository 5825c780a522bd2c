use std::sync::Arc;

use gbt_table::{Column, Table};

use crate::{Error, Task};

/// Features with their labels, and whatever else is known of each row. It borrows or shares what it
/// is given.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    pub(crate) table: Table<'a>,
    pub(crate) labels: Vec<Column<'a>>,
    pub(crate) weights: Option<Column<'a>>,
    pub(crate) offsets: Vec<Column<'a>>,
    pub(crate) groups: Option<Column<'a>>,
    pub(crate) time: Option<Column<'a>>,
    pub(crate) task: Task,
    pub(crate) names: Names,
}

/// The names of a data set's columns that are not features, for the model to record.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Names {
    /// One for each column of labels, or none.
    pub targets: Vec<String>,
    /// One for each column of offsets, or none.
    pub offsets: Vec<String>,
    /// That of the groups.
    pub group: Option<String>,
    /// That of the weights.
    pub weight: Option<String>,
    /// That of the times.
    pub time: Option<String>,
}

impl<'a> Dataset<'a> {
    /// Rows of weight 1. Labels can be numbers, booleans or texts.
    pub fn new(table: Table<'a>, labels: impl Into<Column<'a>>) -> Self {
        Self::with_label_columns(table, [labels.into()])
    }

    /// Rows with several labels each: targets to predict at once, yes-or-no labels, or the two ends
    /// of a censored time.
    pub fn with_label_columns(
        table: Table<'a>,
        labels: impl IntoIterator<Item = Column<'a>>,
    ) -> Self {
        let (labels, task) = (labels.into_iter().collect(), Task::Auto);
        let (weights, offsets, groups, time, names) = Default::default();
        Self { table, labels, weights, offsets, groups, time, task, names }
    }

    /// Gives each row a weight. A weight of 0 is the same as leaving the row out.
    pub fn with_weights(self, weights: impl Into<Column<'a>>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    /// Adds a column to each row's raw score, such as the log of its exposure. Give one for all the
    /// outputs, or call this once for each. The model will need offsets to predict.
    pub fn with_offset(mut self, offsets: impl Into<Column<'a>>) -> Self {
        self.offsets.push(offsets.into());
        self
    }

    /// Says which rows belong together, in any order. They are a query to a ranking loss or metric,
    /// and they stay on one side of any split for validation.
    pub fn with_groups(self, groups: impl Into<Column<'a>>) -> Self {
        Self { groups: Some(groups.into()), ..self }
    }

    /// Gives each row a time, so that any split validates on later rows than it trains on.
    pub fn with_time(self, time: impl Into<Column<'a>>) -> Self {
        Self { time: Some(time.into()), ..self }
    }

    /// Says what the labels stand for, which is otherwise inferred.
    pub fn with_task(self, task: Task) -> Self {
        Self { task, ..self }
    }

    /// Names the columns that are not features.
    pub fn with_names(self, names: Names) -> Self {
        Self { names, ..self }
    }

    /// The same rows with other features.
    pub fn with_table(self, table: Table<'a>) -> Self {
        Self { table, ..self }
    }

    /// The features.
    pub fn table(&self) -> &Table<'a> {
        &self.table
    }

    /// The columns of labels.
    pub fn labels(&self) -> &[Column<'a>] {
        &self.labels
    }

    pub(crate) fn check_lengths(&self) -> Result<(), Error> {
        let count = self.table.rows();
        let parts = [
            ("labels", &self.labels[..]),
            ("weights", self.weights.as_slice()),
            ("offsets", &self.offsets),
            ("groups", self.groups.as_slice()),
            ("times", self.time.as_slice()),
        ];
        for (what, columns) in parts {
            if let Some(len) = columns.iter().map(Column::len).find(|&len| len != count) {
                return Err(Error::Data(format!("there are {count} rows, but {len} {what}")));
            }
        }
        Ok(())
    }

    pub(crate) fn select(&self, rows: &Arc<[usize]>) -> Result<Self, Error> {
        let pick = |column: &Column<'a>| column.select(rows);
        Ok(Self {
            table: self.table.select(rows)?,
            labels: self.labels.iter().map(pick).collect(),
            weights: self.weights.as_ref().map(pick),
            offsets: self.offsets.iter().map(pick).collect(),
            groups: self.groups.as_ref().map(pick),
            time: self.time.as_ref().map(pick),
            task: self.task,
            names: self.names.clone(),
        })
    }
}
