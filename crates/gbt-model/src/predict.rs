use std::ops::Range;
use std::str::FromStr;

use gbt_table::{Column, Table};

use crate::error::choose;
use crate::{Error, Model, Offsets};

/// What to predict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// For each output, the score after the link: a quantity or a probability.
    #[default]
    Value,
    /// For each output, the raw score.
    Margin,
    /// For each tree, the position among its nodes of the leaf that the row reaches.
    Leaf,
}

impl FromStr for Output {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose(name, &[("value", Self::Value), ("margin", Self::Margin), ("leaf", Self::Leaf)])
    }
}

/// The options of a prediction.
///
/// ```
/// use gbt_model::{Output, Predict};
///
/// let exposure = vec![0.5f64.ln(), 0.0];
/// let options = Predict::new().output(Output::Margin).offset(&exposure).rounds(0..10);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Predict<'a> {
    /// What to predict.
    pub output: Output,
    /// The number of threads. `None` means as many as the process may use.
    pub threads: Option<usize>,
    /// What to add to each row's margin: one column for all outputs, or one for each.
    pub offsets: Vec<Column<'a>>,
    /// The rounds whose trees are used, from 0. The starting score is added whatever they are.
    pub rounds: Option<Range<usize>>,
}

impl<'a> Predict<'a> {
    /// Values from all rounds, on all threads.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what to predict.
    pub fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Sets the number of threads.
    pub fn threads(self, threads: impl Into<Option<usize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Adds a column of offsets.
    pub fn offset(mut self, column: impl Into<Column<'a>>) -> Self {
        self.offsets.push(column.into());
        self
    }

    /// Sets all columns of offsets.
    pub fn offsets(self, columns: impl IntoIterator<Item = Column<'a>>) -> Self {
        Self { offsets: columns.into_iter().collect(), ..self }
    }

    /// Sets the rounds whose trees are used.
    pub fn rounds(self, rounds: impl Into<Option<Range<usize>>>) -> Self {
        Self { rounds: rounds.into(), ..self }
    }
}

impl Model {
    /// Each row's [`outputs`](Self::outputs) values, row by row. Of two classes, the value is the
    /// probability of the second.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the model's schema, or if the model needs offsets.
    pub fn predict(&self, table: &Table<'_>) -> Result<Vec<f64>, Error> {
        self.predict_with(table, &Predict::new())
    }

    /// [`predict`](Self::predict) with options. A row has [`width`](Self::width) numbers.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the model's schema, the offsets do not fit the table, or the
    /// rounds do not fit the model.
    pub fn predict_with(
        &self,
        table: &Table<'_>,
        options: &Predict<'_>,
    ) -> Result<Vec<f64>, Error> {
        let (header, trees) = (self.header(), self.trees_of(options.rounds.clone())?);
        let features = header.schema.bind(table)?;
        let offsets = match options.output {
            Output::Leaf => Offsets::default(),
            _ => header.read_offsets(&options.offsets, table.rows())?,
        };
        let (scorer, width) = (self.scorer(), self.width(options)?);
        let mut out = vec![0.0; table.rows() * width];
        let mut score = || {
            scorer.for_each_row(&features, &mut out, |row, read, out| {
                self.score_row(
                    trees.clone(),
                    options.output,
                    offsets.row(row),
                    read,
                    &mut Vec::new(),
                    out,
                );
            })
        };
        if scorer.is_parallel(table.rows()) {
            gbt_kernel::with_threads(options.threads, score)?;
        } else {
            score();
        }
        Ok(out)
    }

    /// How many numbers a prediction has for each row: one for each output or, of leaves, for each
    /// tree.
    ///
    /// # Errors
    ///
    /// Fails if the rounds do not fit the model.
    pub fn width(&self, options: &Predict<'_>) -> Result<usize, Error> {
        let trees = self.trees_of(options.rounds.clone())?;
        Ok(if options.output == Output::Leaf { trees.len() } else { self.outputs() })
    }
}
