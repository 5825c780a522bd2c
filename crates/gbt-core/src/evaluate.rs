//! Scoring predictions against labels.

use std::sync::Arc;

use gbt_model::{Header, Model, Output, Predict};
use gbt_objective::{Link, Loss, Metric, Predictions, Targets, metrics};
use rayon::prelude::*;

use crate::params::{choose, refusal};
use crate::{Dataset, Error, Params};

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
    let (header, rows) = (model.header(), data.weighted_rows()?);
    let labels = rows.encode_labels(header.classes.as_ref(), None)?;
    let targets = rows.targets(&labels);
    let chosen = match params.eval_metric.as_deref() {
        None | Some([]) => {
            let usual = named(usual(header))?.into_iter();
            usual.filter(|metric| metric.check(&targets, model.outputs()).is_ok()).collect()
        }
        Some(names) => named(names)?,
    };
    check(&chosen, &targets, model.outputs())?;
    let scores = gbt_kernel::with_threads(params.threads(), || {
        let margins = model.predict_with(&rows.table, &Predict::new().output(Output::Margin))?;
        Ok::<_, Error>(measure(&chosen, &targets, &margins, header))
    })??;
    Ok(chosen.iter().map(|metric| metric.name().to_owned()).zip(scores).collect())
}

fn usual(header: &Header) -> &'static [&'static str] {
    match (header.link, header.classes.is_some()) {
        (Link::Softmax, _) => &["mlogloss", "merror", "auc"],
        (Link::Sigmoid, true) => &["logloss", "error", "auc"],
        (Link::Sigmoid, false) => &["logloss", "rmse", "mae"],
        (Link::Step, _) | (_, true) => &["error"],
        _ => &["rmse", "mae"],
    }
}

pub(crate) fn named(names: &[impl AsRef<str>]) -> Result<Vec<Arc<dyn Metric>>, Error> {
    let all = metrics::builtin();
    let known: Vec<&str> = all.iter().map(|metric| metric.name()).collect();
    let find = |name: &str| match choose(name, &known) {
        Ok(position) => Ok(all[position].clone()),
        Err(expected) => Err(refusal("eval_metric", &name, &expected)),
    };
    names.iter().map(|name| find(name.as_ref())).collect()
}

pub(crate) fn check(
    metrics: &[Arc<dyn Metric>],
    targets: &Targets<'_>,
    outputs: usize,
) -> Result<(), Error> {
    metrics.iter().try_for_each(|metric| {
        let unmet = |need| Error::Parameter(format!("the metric `{}` needs {need}", metric.name()));
        metric.check(targets, outputs).map_err(unmet)
    })
}

pub(crate) fn measure(
    metrics: &[Arc<dyn Metric>],
    targets: &Targets<'_>,
    margins: &[f64],
    header: &Header,
) -> Vec<f64> {
    let (outputs, mut values) = (header.start.len(), margins.to_vec());
    values.par_chunks_mut(4096 * outputs).for_each(|values| header.link.apply(values, outputs));
    let predictions = Predictions { margins, values: &values, outputs };
    metrics.iter().map(|metric| metric.evaluate(targets, &predictions)).collect()
}

/// The metric of a loss that names none.
pub(crate) struct MeanLoss(pub Arc<dyn Loss>);

impl Metric for MeanLoss {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        let Predictions { margins, outputs, .. } = *predictions;
        targets.mean(|row, label| self.0.row_value(label, &margins[row * outputs..][..outputs]))
    }
}
