use std::sync::Arc;

use super::require;
use crate::math::{exp, ln};
use crate::{GradPair, Hessian, Metric, PointwiseLoss, Targets, metrics};

/// Squared log error, `ℓ = ½d²` with `d = ln(1 + f) − ln(1 + y)`, for labels above −1.
///
/// It is not convex. The stand-in `max(1, d) / (1 + f)²` never steps past −1.
#[derive(Clone, Copy, Debug)]
pub struct SquaredLog {
    /// Whether `h` is the true Hessian with a floor of 1e-6 instead.
    pub as_xgboost: bool,
}

/// `1 + f`, and `d`.
#[inline(always)]
fn distance(label: f64, score: f64) -> (f64, f64) {
    let shifted = (1.0 + score).max(1e-6);
    (shifted, ln(shifted / (1.0 + label)))
}

impl PointwiseLoss for SquaredLog {
    fn name(&self) -> &str {
        "reg:squaredlogerror"
    }

    #[inline(always)]
    fn value(&self, label: f64, score: f64) -> f64 {
        0.5 * distance(label, score).1.powi(2)
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let (shifted, d) = distance(label, score);
        let (per, square) = (shifted.recip(), shifted.recip().powi(2));
        let h = if self.as_xgboost { ((1.0 - d) * square).max(1e-6) } else { d.max(1.0) * square };
        GradPair::new(d * per, h)
    }

    fn hessian(&self) -> Hessian {
        Hessian::StandIn
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::rmsle())
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require(label > -1.0, "above -1")
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        Some(exp(targets.mean(|row| ln(1.0 + targets.labels[row]))) - 1.0)
    }
}
