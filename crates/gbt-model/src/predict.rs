use std::ops::Range;
use std::str::FromStr;

use gbt_table::{Column, Number, Table};

use crate::error::choose;
use crate::{Combine, Error, Model, Offsets, TILE_ROWS};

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
    /// Whether a category or a missing value that training never saw is an error. Otherwise it goes
    /// where missing values do.
    pub strict: bool,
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

    /// Sets whether a value that training never saw is an error.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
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
        let (header, scorer) = (self.header(), self.scorer(options.rounds.clone())?);
        let (features, offsets) =
            (header.schema.bind(table)?, self.offsets(options, table.rows())?);
        if options.strict {
            self.check_seen(table)?;
        }
        let mut out = vec![0.0; table.rows() * self.width(options)?];
        let is_sum = header.combine == Combine::Sum;
        let mut score = || {
            scorer.for_each_part(table.rows(), &mut out, |room, rows, out| {
                if options.output == Output::Leaf {
                    return scorer.find_leaves(room, &features, rows, out);
                }
                if is_sum {
                    scorer.add_part(room, &features, rows.clone(), out);
                } else {
                    for (score, row) in out.iter_mut().zip(rows.clone()) {
                        let verdict = self.verdict(
                            scorer.range(),
                            |column| features.get(row, column),
                            &mut room.ranked,
                        );
                        *score = verdict.unwrap_or_default().score;
                    }
                }
                header.to_margins(out, &offsets, rows.start);
                if options.output == Output::Value {
                    header.link.apply(out, self.outputs());
                }
            })
        };
        if scorer.is_parallel(table.rows()) {
            gbt_kernel::with_threads(options.threads, score)?;
        } else {
            score();
        }
        Ok(out)
    }

    /// [`predict_with`](Self::predict_with) for a row-major matrix with `width` columns. For a few
    /// rows it is quicker than making a [`Table`].
    ///
    /// # Errors
    ///
    /// Fails as that does, or if the values do not make whole rows.
    pub fn predict_rows<T: Number>(
        &self,
        values: &[T],
        width: usize,
        options: &Predict<'_>,
    ) -> Result<Vec<f64>, Error> {
        let (schema, rows) = (&self.header().schema, values.len() / width.max(1));
        let fits = width == schema.width() && width > 0 && rows * width == values.len();
        let is_few = rows == 1 || (rows < TILE_ROWS && self.scorer(None)?.walks(rows));
        if !(fits && is_few && schema.is_plain()) || options.strict {
            return self.predict_with(&Table::from_rows(values, width)?, options);
        }
        let offsets = self.offsets(options, rows)?;
        let mut predictor =
            self.row_predictor().output(options.output).rounds(options.rounds.clone())?;
        if rows == 1 {
            predictor.predict(values, offsets.row(0))?;
            return Ok(predictor.into_prediction());
        }
        let mut out = Vec::new();
        for (row, values) in values.chunks_exact(width).enumerate() {
            out.extend_from_slice(predictor.predict(values, offsets.row(row))?);
        }
        Ok(out)
    }

    fn offsets(&self, options: &Predict<'_>, rows: usize) -> Result<Offsets, Error> {
        match options.output {
            Output::Leaf => Ok(Offsets::default()),
            _ => self.header().read_offsets(&options.offsets, rows),
        }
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
