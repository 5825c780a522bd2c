use super::each_row;
use crate::losses::{Aft, Cox, Distribution, require};
use crate::{Loss, Metric, Predictions, Targets};

/// The loss of [`Cox`], for each event.
#[derive(Debug, Default)]
pub struct CoxLikelihood(Cox);

/// The mean loss of [`Aft`].
#[derive(Clone, Copy, Debug)]
pub struct AftLikelihood(pub Aft);

/// The share of rows whose predicted time is within their interval.
#[derive(Clone, Copy, Debug)]
pub struct IntervalAccuracy;

fn check(loss: &dyn Loss, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
    require(outputs == 1 && targets.width == loss.label_width(), "a survival model")?;
    each_row(targets, |labels| loss.check_labels(labels))
}

impl Metric for CoxLikelihood {
    fn name(&self) -> &str {
        "cox-nloglik"
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        check(&self.0, targets, outputs)?;
        require(targets.labels.iter().any(|&label| label > 0.0), "a row that is not censored")
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        self.0.total(targets, predictions.margins)
            / targets.sum(|row| f64::from(targets.labels[row] > 0.0))
    }
}

impl Metric for AftLikelihood {
    fn name(&self) -> &str {
        "aft-nloglik"
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        check(&self.0, targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        self.0.total(targets, predictions.margins) / targets.total_weight()
    }
}

impl Metric for IntervalAccuracy {
    fn name(&self) -> &str {
        "interval-regression-accuracy"
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn higher_is_better(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        let any =
            Aft { distribution: Distribution::Normal, scale: 1.0, intervals: targets.width > 1 };
        check(&any, targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        targets.mean(|row| {
            let [low, high] = Aft::interval(targets.row(row));
            f64::from((low..=high).contains(&predictions.values[row]))
        })
    }
}
