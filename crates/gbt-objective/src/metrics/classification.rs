use super::{mean_term, one_each};
use crate::math::ln;
use crate::{Metric, Predictions, Targets};

/// The mean of −ln p, where p is the probability given to the label and at least 1e-16.
#[derive(Clone, Copy, Debug)]
pub struct LogLoss;

/// The share of rows whose likeliest class is not their label.
#[derive(Clone, Copy, Debug)]
pub struct ErrorRate;

/// With an output for each label, a label may be a probability. Otherwise it is an output's position.
pub(super) fn class_labels(targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
    if targets.width > 1 {
        one_each(targets, outputs)?;
    }
    let highest = if outputs == targets.width { 1.0 } else { (outputs - 1) as f64 };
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

    fn is_additive(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        class_labels(targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        if predictions.outputs > targets.width {
            return targets
                .mean(|row| surprise(predictions.row(row)[targets.labels[row] as usize]));
        }
        mean_term(
            targets,
            predictions.values,
            #[inline(always)]
            |label, p| label * surprise(p) + (1.0 - label) * surprise(1.0 - p),
        )
    }
}

impl Metric for ErrorRate {
    fn name(&self) -> &str {
        "error"
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        class_labels(targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        if predictions.outputs > targets.width {
            return targets
                .mean(|row| f64::from(predictions.likeliest(row) as f64 != targets.labels[row]));
        }
        mean_term(targets, predictions.values, |label, p| (f64::from(p > 0.5) - label).abs())
    }
}
