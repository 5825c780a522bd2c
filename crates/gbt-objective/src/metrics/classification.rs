use crate::math::ln;
use crate::{Metric, Predictions, Targets};

/// The mean of −ln p, where p is the probability given to the label and at least 1e-16.
#[derive(Clone, Copy, Debug)]
pub struct LogLoss;

/// The share of rows whose likeliest class is not their label.
#[derive(Clone, Copy, Debug)]
pub struct ErrorRate;

/// With one output a label may be a probability; with several it is the position of one.
pub(super) fn class_labels(targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
    let highest = (outputs - 1).max(1) as f64;
    match targets.labels.iter().find(|label| !(0.0..=highest).contains(label)) {
        Some(label) => Err(format!("labels that are classes, not numbers such as {label}")),
        None => Ok(()),
    }
}

#[inline(always)]
fn surprise(probability: f64) -> f64 {
    -ln(probability.max(1e-16))
}

impl Metric for LogLoss {
    fn name(&self) -> &str {
        "logloss"
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        class_labels(targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        if predictions.outputs > 1 {
            return targets.mean(|row, label| surprise(predictions.row(row)[label as usize]));
        }
        targets.mean(
            #[inline(always)]
            |row, label| {
                let p = predictions.values[row];
                label * surprise(p) + (1.0 - label) * surprise(1.0 - p)
            },
        )
    }
}

impl Metric for ErrorRate {
    fn name(&self) -> &str {
        "error"
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        class_labels(targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        targets.mean(|row, label| {
            let miss = (predictions.likeliest(row) as f64 - label).abs();
            miss.min(1.0)
        })
    }
}
