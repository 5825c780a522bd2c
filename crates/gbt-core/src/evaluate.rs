//! Scoring predictions against labels.

use std::sync::Arc;

use gbt_kernel::paging::Budget;
use gbt_kernel::{Buffer, pace};
use gbt_model::{Header, Model, Offsets, Output, Predict};
use gbt_objective::batches::transposed;
use gbt_objective::losses::{Labels, Options};
use gbt_objective::{Link, Loss, Metric, Predictions, Targets, metrics};
use gbt_table::{Classes, Column, Table};
use rayon::prelude::*;

use crate::params::{Shape, choose, refusal};
use crate::rows::Rows;
use crate::workers::with_all_rows;
use crate::{Dataset, Error, Params, task};

const TASK_SCORES: usize = 8192;

/// Each metric in `params.eval_metric` of `model` on `data`, under its name. With none named, the
/// usual ones for that kind of model.
///
/// # Errors
///
/// Fails if the data does not fit the model, or if a named metric is unknown or does not suit it.
pub fn evaluate(
    model: &Model,
    data: &Dataset<'_>,
    params: &Params,
) -> Result<Vec<(String, f64)>, Error> {
    gbt_kernel::within(params.limits([data])?, || {
        let (rows, outputs) = (Evaluation::new(model, data, params)?, model.outputs());
        let [mut margins, mut room] =
            [(); 2].map(|()| Buffer::paged(rows.table().rows() * outputs));
        let row_bytes = 16 * (outputs + 1 + gbt_data::entries(rows.table()) / rows.table().rows());
        let run = (Budget::current_share() / row_bytes).clamp(1, rows.table().rows());
        for (margins, first) in margins.chunks_mut(run * outputs).zip((0..).step_by(run)) {
            let part = match margins.len() / outputs {
                count if count == rows.table().rows() => rows.rows.data.clone(),
                count => rows.rows.data.select(&(first..first + count).collect())?,
            };
            let options = Predict::new().output(Output::Margin).offsets(part.offsets);
            margins.copy_from_slice(&model.predict_with(&part.table, &options)?);
        }
        let scores = measure(rows.metrics(), &rows.targets(), &margins, &mut room, model.header());
        Ok(rows.metrics().iter().map(|metric| metric.name().to_owned()).zip(scores).collect())
    })?
}

/// A data set as a model's metrics read it: the rows of positive weight, with each group's together.
pub struct Evaluation<'a> {
    rows: Rows<'a>,
    metrics: Vec<Arc<dyn Metric>>,
    options: Options,
}

impl<'a> Evaluation<'a> {
    /// Checks the rows, and chooses the metrics as [`evaluate`] does, on the current rayon pool.
    ///
    /// # Errors
    ///
    /// Fails if the labels do not fit the model, or if a named metric is unknown or does not suit it.
    pub fn new(model: &Model, data: &Dataset<'a>, params: &Params) -> Result<Self, Error> {
        let (header, mut rows) = (model.header(), Rows::new(data)?.grouped()?);
        let settings =
            params.clone().or(Params::recorded_in(&header.params)?).resolve(&Shape::default());
        let classes = header.classes.as_ref().map_or(model.outputs(), Classes::count);
        let options = settings.loss_options(classes, data.labels.len());
        let builtin = task::builtin(&header.loss).ok();
        let loss = builtin.map(|builtin| (builtin.make)(&options));
        let times = loss.as_deref().filter(|loss| loss.takes_infinite_labels());
        rows.read_labels(header.classes.as_ref(), times)?;
        rows.offsets(model.outputs())?;

        let (targets, mut chosen) = (rows.targets(), Vec::new());
        for name in &settings.eval_metric {
            chosen.push(named(name, &options)?);
        }
        if chosen.is_empty() {
            chosen.extend(loss.and_then(|loss| loss.default_metric()));
            for name in usual(header, builtin.map(|builtin| builtin.labels)) {
                let metric = named(name, &options)?;
                let is_new = chosen.iter().all(|known| known.name() != metric.name());
                if chosen.is_empty() || (is_new && metric.check(&targets, model.outputs()).is_ok())
                {
                    chosen.push(metric);
                }
            }
        }
        check(&chosen, &targets, model.outputs())?;
        Ok(Self { rows, metrics: chosen, options })
    }

    /// The rows' features.
    pub fn table(&self) -> &Table<'a> {
        &self.rows.data.table
    }

    /// Their offsets.
    pub fn offsets(&self) -> &[Column<'a>] {
        &self.rows.data.offsets
    }

    /// Their labels, weights and queries.
    pub fn targets(&self) -> Targets<'_> {
        self.rows.targets()
    }

    /// The metrics, all of which accept those.
    pub fn metrics(&self) -> &[Arc<dyn Metric>] {
        &self.metrics
    }

    /// The settings of the model's loss.
    pub fn options(&self) -> &Options {
        &self.options
    }
}

/// What people look at beside the loss's own metric.
fn usual(header: &Header, labels: Option<Labels>) -> &'static [&'static str] {
    let are_classes = header.classes.is_some() || labels == Some(Labels::TwoClasses);
    match (header.link, labels) {
        (_, Some(Labels::Grades)) => &["ndcg@10", "map@10"],
        (_, Some(Labels::Times)) => &[],
        _ if are_classes && !header.votes.is_empty() => &["error", "auc"],
        (Link::Softmax, _) => &["mlogloss", "merror", "auc"],
        (Link::Sigmoid | Link::ScaledSigmoid(_), _) if are_classes => {
            &["logloss", "error", "auc", "aucpr"]
        }
        (Link::Sigmoid, _) => &["logloss", "rmse", "mae"],
        _ if are_classes => &["error"],
        _ => &["rmse", "mae"],
    }
}

pub(crate) fn named(name: &str, options: &Options) -> Result<Arc<dyn Metric>, Error> {
    metrics::named(name, options).ok_or_else(|| {
        let all = metrics::builtin(options);
        let known: Vec<&str> =
            all.iter().map(|metric| metric.name()).chain(["ndcg@10", "map@10"]).collect();
        refusal("eval_metric", &name, &choose(name, &known).err().unwrap_or_default())
    })
}

pub(crate) fn check(
    metrics: &[Arc<dyn Metric>],
    targets: &Targets<'_>,
    outputs: usize,
) -> Result<(), Error> {
    metrics.iter().try_for_each(|metric| {
        let unmet = |need| Error::Parameter(format!("the metric `{}` needs {need}", metric.name()));
        let none = Predictions { margins: &[], values: &[], outputs };
        with_rows(&**metric, targets, &none, |targets, _| metric.check(targets, outputs))
            .map_err(unmet)
    })
}

/// Turns sums of trees, row by row, into margins. The `offsets` are for each output and then each row.
pub(crate) fn to_margins(header: &Header, sums: &mut [f64], offsets: Option<&[f64]>) {
    let outputs = header.start.len();
    let (rows, run) = (sums.len() / outputs, TASK_SCORES.div_ceil(outputs));
    sums.par_chunks_mut(run * outputs).enumerate().for_each(|(task, sums)| {
        pace();
        for (output, offsets) in offsets.unwrap_or_default().chunks(rows).enumerate() {
            let ours = sums[output..].iter_mut().step_by(outputs);
            ours.zip(&offsets[task * run..]).for_each(|(sum, offset)| *sum += offset);
        }
        header.to_margins(sums, &Offsets::default(), 0);
    });
}

/// `values` is room for as many as there are `margins`.
pub(crate) fn measure(
    metrics: &[Arc<dyn Metric>],
    targets: &Targets<'_>,
    margins: &[f64],
    values: &mut [f64],
    header: &Header,
) -> Vec<f64> {
    let outputs = header.start.len();
    let run = TASK_SCORES.next_multiple_of(outputs);
    values.par_chunks_mut(run).zip(margins.par_chunks(run)).for_each(|(values, margins)| {
        pace();
        values.copy_from_slice(margins);
        header.link.apply(values, outputs);
    });
    let predictions = Predictions { margins, values, outputs };
    let score = |metric: &Arc<dyn Metric>| {
        with_rows(&**metric, targets, &predictions, |targets, it| metric.evaluate(targets, it))
    };
    metrics.iter().map(score).collect()
}

/// Calls `visit` with the rows that `metric` needs at hand.
fn with_rows<T>(
    metric: &dyn Metric,
    targets: &Targets<'_>,
    predictions: &Predictions<'_>,
    visit: impl FnOnce(&Targets<'_>, &Predictions<'_>) -> T,
) -> T {
    if metric.is_additive() {
        visit(targets, predictions)
    } else {
        with_all_rows(targets, predictions, visit)
    }
}

/// The metric of a loss that names none.
pub(crate) struct MeanLoss(pub Arc<dyn Loss>);

impl Metric for MeanLoss {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        self.0.total(targets, &transposed(predictions.margins, targets.rows()))
            / targets.total_weight()
    }
}
