//! A model with the rows that it is judged on, and samples of them.

use std::ops::Range;
use std::sync::Arc;

use gbt_kernel::Key;
use gbt_kernel::paging::Budget;
use gbt_model::{Model, Output, Predict};
use gbt_objective::losses::Options;
use gbt_objective::{Link, Metric, Predictions, Targets};
use gbt_table::{Column, Table};

use crate::Error;

/// About what a report holds at once for each row and output: predictions, and their sorted copies.
const PREDICTION_BYTES: usize = 128;

/// A model, and the rows to report on.
#[derive(Clone, Debug)]
pub struct Subject<'a> {
    pub(crate) model: &'a Model,
    pub(crate) table: Table<'a>,
    pub(crate) offsets: Vec<Column<'a>>,
}

/// What a subject's rows should be predicted as, and how to score that.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    /// The labels, weights and queries, in the order of the rows.
    pub targets: Targets<'a>,
    /// Metrics that accept those and the model.
    pub metrics: &'a [Arc<dyn Metric>],
    /// The settings of the model's loss.
    pub options: &'a Options,
}

/// Raw scores and the predictions that they give, row by row.
pub(crate) struct Predicted {
    pub margins: Vec<f64>,
    pub values: Vec<f64>,
    pub outputs: usize,
}

impl Predicted {
    pub fn new(margins: Vec<f64>, link: Link, outputs: usize) -> Self {
        let mut values = margins.clone();
        link.apply(&mut values, outputs);
        Self { margins, values, outputs }
    }

    pub fn view(&self) -> Predictions<'_> {
        Predictions { margins: &self.margins, values: &self.values, outputs: self.outputs }
    }

    pub fn value(&self, row: usize, output: usize) -> f64 {
        self.values[row * self.outputs + output]
    }
}

impl Labels<'_> {
    /// Each metric, or NaN for one that a sample of the rows does not suit.
    pub(crate) fn measure(&self, predicted: &Predicted) -> Vec<f64> {
        let score = |metric: &Arc<dyn Metric>| {
            let suits = metric.check(&self.targets, predicted.outputs);
            suits.map_or(f64::NAN, |()| metric.evaluate(&self.targets, &predicted.view()))
        };
        self.metrics.iter().map(score).collect()
    }

    pub(crate) fn need_queries(&self, outputs: usize) -> bool {
        let apart = self.targets.in_queries(None);
        self.metrics.iter().any(|metric| metric.check(&apart, outputs).is_err())
    }
}

/// Some of a subject's rows, with their labels.
pub(crate) struct Sample<'a> {
    pub subject: Subject<'a>,
    of: Labels<'a>,
    labels: Vec<f64>,
    weights: Option<Vec<f64>>,
    queries: Option<Vec<usize>>,
}

impl Sample<'_> {
    pub fn labels(&self) -> Labels<'_> {
        let targets = Targets::new(&[]).labelled(&self.labels, self.of.targets.width);
        let targets = targets.weighted(self.weights.as_deref()).in_queries(self.queries.as_deref());
        Labels { targets, ..self.of }
    }
}

impl<'a> Subject<'a> {
    /// The rows of `table`, with their `offsets` if the model takes any.
    ///
    /// # Errors
    ///
    /// Fails if there are no rows, or if they do not fit the model.
    pub fn new(
        model: &'a Model,
        table: Table<'a>,
        offsets: Vec<Column<'a>>,
    ) -> Result<Self, Error> {
        model.header().schema.bind(&table)?;
        model.header().read_offsets(&offsets, table.rows())?;
        if table.rows() == 0 {
            return Err(Error::Request("there are no rows".into()));
        }
        Ok(Self { model, table, offsets })
    }

    pub(crate) fn rows(&self) -> usize {
        self.table.rows()
    }

    /// How many rows the current job has the memory to report on.
    pub(crate) fn most_rows(&self) -> usize {
        // A sample of sparse rows is a copy.
        let entries = self.table.sparse().map_or(0, |matrix| matrix.columns(0..self.rows()).len());
        let row_bytes = PREDICTION_BYTES * self.model.outputs() + 24 * entries / self.rows();
        (spare_bytes() / row_bytes).max(1)
    }

    pub(crate) fn options(&self, output: Output) -> Predict<'a> {
        Predict::new().output(output).offsets(self.offsets.clone())
    }

    pub(crate) fn predict(&self) -> Result<Predicted, Error> {
        let margins = self.model.predict_with(&self.table, &self.options(Output::Margin))?;
        Ok(Predicted::new(margins, self.model.header().link, self.model.outputs()))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Result<Self, Error> {
        let shared = Arc::from(rows);
        let offsets = self.offsets.iter().map(|column| column.select(&shared)).collect();
        Ok(Self { model: self.model, table: self.table.select(rows)?, offsets })
    }

    /// At most `count` rows, from all through the table.
    pub(crate) fn at_most(&self, count: usize) -> Result<Self, Error> {
        self.select(&spread(self.rows(), count))
    }

    /// At most about `most` rows. Queries stay whole if a metric needs them.
    pub(crate) fn sample(&self, labels: &Labels<'a>, most: usize) -> Result<Sample<'a>, Error> {
        let (targets, outputs) = (&labels.targets, self.model.outputs());
        let rows = if labels.need_queries(outputs) {
            let queries: Vec<Range<usize>> = targets.queries().collect();
            let chosen = spread(queries.len(), (queries.len() * most).div_ceil(self.rows()));
            chosen.into_iter().flat_map(|query| queries[query].clone()).collect()
        } else {
            spread(self.rows(), most)
        };
        Ok(Sample {
            subject: self.select(&rows)?,
            of: *labels,
            labels: rows.iter().flat_map(|&row| targets.row(row)).copied().collect(),
            weights: targets.weights.map(|all| rows.iter().map(|&row| all[row]).collect()),
            queries: targets.query_ids.map(|all| rows.iter().map(|&row| all[row]).collect()),
        })
    }
}

pub(crate) fn spare_bytes() -> usize {
    Budget::current().map_or(usize::MAX, |budget| budget.spare() / 2 + budget.share)
}

/// At most `count` of the numbers below `all`: one by chance from each of that many equal runs, so
/// that neither a trend nor a period in the rows skews them.
pub(crate) fn spread(all: usize, count: usize) -> Vec<usize> {
    let count = count.min(all);
    let pick = |run: usize| {
        let (start, end) = (run * all / count, (run + 1) * all / count);
        start + Key::new(run as u64).below(end - start)
    };
    (0..count).map(pick).collect()
}
