use std::sync::Arc;

use super::{Logistic, MIN_HESSIAN};
use crate::math::exp;
use crate::metrics::LogLoss;
use crate::{GradPair, Link, Metric, PointwiseLoss, Targets};

/// AdaBoost's loss, `ℓ = 2·exp(−sf/2)` with `s = 2y − 1`, for labels from 0 to 1.
///
/// The score `f` is twice AdaBoost's `F`. That makes it the log-odds, so it predicts a probability
/// as [`Logistic`] does.
#[derive(Clone, Copy, Debug)]
pub struct Exponential;

/// What the two classes add to the loss, each by its share of the label.
#[inline(always)]
fn parts(label: f64, score: f64) -> (f64, f64) {
    let odds = exp(0.5 * score.clamp(-150.0, 150.0));
    (label / odds, (1.0 - label) * odds)
}

impl PointwiseLoss for Exponential {
    fn name(&self) -> &str {
        "binary:exponential"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        let (positive, negative) = parts(label, score);
        2.0 * (positive + negative)
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let (positive, negative) = parts(label, score);
        GradPair::new(negative - positive, (0.5 * (positive + negative)).max(MIN_HESSIAN))
    }

    fn link(&self) -> Link {
        Link::Sigmoid
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(LogLoss))
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        Logistic.check_label(label)
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        Logistic.start(targets)
    }
}
