use crate::{Metric, Predictions, Targets};

/// Root mean squared error.
#[derive(Clone, Copy, Debug)]
pub struct Rmse;

/// Mean absolute error.
#[derive(Clone, Copy, Debug)]
pub struct Mae;

fn one_output(outputs: usize) -> Result<(), String> {
    (outputs == 1).then_some(()).ok_or_else(|| format!("one prediction a row, not {outputs}"))
}

impl Metric for Rmse {
    fn name(&self) -> &str {
        "rmse"
    }

    fn check(&self, _: &Targets<'_>, outputs: usize) -> Result<(), String> {
        one_output(outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        targets.mean(|row, label| (predictions.values[row] - label).powi(2)).sqrt()
    }
}

impl Metric for Mae {
    fn name(&self) -> &str {
        "mae"
    }

    fn check(&self, _: &Targets<'_>, outputs: usize) -> Result<(), String> {
        one_output(outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        targets.mean(|row, label| (predictions.values[row] - label).abs())
    }
}
