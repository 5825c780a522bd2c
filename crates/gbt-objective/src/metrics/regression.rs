use std::sync::Arc;

use super::{each_row, mean_term, one_each};
use crate::losses::{Gamma, Poisson, PseudoHuber, Squared, SquaredLog, Tweedie};
use crate::math::ln;
use crate::{Metric, PointwiseLoss, Predictions, Targets};

/// A function of the mean of `term(label, prediction)`, for the labels that `domain` takes.
struct Mean<L, F> {
    name: String,
    domain: L,
    term: F,
    finish: fn(f64) -> f64,
}

fn mean(
    name: impl Into<String>,
    domain: impl PointwiseLoss + 'static,
    finish: fn(f64) -> f64,
    term: impl Fn(f64, f64) -> f64 + Send + Sync + 'static,
) -> Arc<dyn Metric> {
    Arc::new(Mean { name: name.into(), domain, term, finish })
}

impl<L: PointwiseLoss, F: Fn(f64, f64) -> f64 + Send + Sync> Metric for Mean<L, F> {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        one_each(targets, outputs)?;
        each_row(targets, |labels| {
            labels.iter().try_for_each(|&label| self.domain.check_label(label))
        })
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        (self.finish)(mean_term(targets, predictions.values, &self.term))
    }
}

/// A predicted mean that is too small to take the log of counts as this.
const LEAST_MEAN: f64 = 1e-300;

/// Root mean squared error.
pub fn rmse() -> Arc<dyn Metric> {
    mean("rmse", Squared, f64::sqrt, |label, value| (value - label).powi(2))
}

/// Mean absolute error.
pub fn mae() -> Arc<dyn Metric> {
    mean("mae", Squared, f64::from, |label, value| (value - label).abs())
}

/// The mean of the absolute error over the label's size, with a size of 0 taken as 2.2e-16.
pub fn mape() -> Arc<dyn Metric> {
    mean("mape", Squared, f64::from, |label, value| {
        (value - label).abs() / label.abs().max(f64::EPSILON)
    })
}

/// The root mean squared error of ln(1 + y).
pub fn rmsle() -> Arc<dyn Metric> {
    let loss = SquaredLog { as_xgboost: true };
    mean(
        "rmsle",
        loss,
        f64::sqrt,
        #[inline(always)]
        move |label, value| 2.0 * loss.value(label, value),
    )
}

/// The mean pseudo-Huber loss.
pub fn mphe(slope: f64) -> Arc<dyn Metric> {
    let loss = PseudoHuber { slope, as_xgboost: false };
    mean("mphe", loss, f64::from, move |label, value| loss.value(label, value))
}

/// The mean negative log-likelihood of counts.
pub fn poisson_nloglik() -> Arc<dyn Metric> {
    mean("poisson-nloglik", Poisson::default(), f64::from, |label, value| {
        libm::lgamma(label + 1.0) + value - label * ln(value.max(LEAST_MEAN))
    })
}

/// The mean gamma deviance.
pub fn gamma_deviance() -> Arc<dyn Metric> {
    mean(
        "gamma-deviance",
        Gamma,
        f64::from,
        #[inline(always)]
        |label, value| {
            let ratio = label / value.max(LEAST_MEAN);
            2.0 * (ratio - ln(ratio) - 1.0)
        },
    )
}

/// The mean Tweedie loss.
pub fn tweedie_nloglik(power: f64) -> Arc<dyn Metric> {
    let loss = Tweedie { power };
    mean(
        format!("tweedie-nloglik@{power}"),
        loss,
        f64::from,
        #[inline(always)]
        move |label, value| loss.value(label, ln(value.max(LEAST_MEAN))),
    )
}

#[inline(always)]
pub(crate) fn pinball(level: f64, label: f64, value: f64) -> f64 {
    f64::max(level * (label - value), (level - 1.0) * (label - value))
}

/// The mean pinball loss of these quantiles.
#[derive(Clone, Debug)]
pub struct Pinball(pub Vec<f64>);

impl Metric for Pinball {
    fn name(&self) -> &str {
        "quantile"
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        match self.0.len() {
            1 => one_each(targets, outputs),
            levels if levels == outputs && targets.width == 1 => Ok(()),
            levels => Err(format!("a prediction for each of {levels} quantiles, not {outputs}")),
        }
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        if let [level] = self.0[..] {
            return mean_term(targets, predictions.values, |label, value| {
                pinball(level, label, value)
            });
        }
        let of_row = |row: usize| {
            let pairs = self.0.iter().zip(predictions.row(row));
            pairs.map(|(&level, &value)| pinball(level, targets.labels[row], value)).sum::<f64>()
        };
        targets.mean(of_row) / self.0.len() as f64
    }
}
