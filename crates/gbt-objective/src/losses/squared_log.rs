use std::sync::Arc;

use super::require;
use crate::math::{exp, ln};
use crate::{GradPair, Hessian, Link, Metric, PointwiseLoss, Targets, metrics};

/// Squared log error, `ℓ = ½d²` with `d = ln(1 + prediction) − ln(1 + y)`, for labels above −1.
///
/// The score is `ln(1 + prediction)`, in which the loss is a parabola and no prediction can reach −1.
#[derive(Clone, Copy, Debug)]
pub struct SquaredLog {
    /// Whether the score is the prediction itself. The loss is then not convex, and `h` has a floor.
    pub as_xgboost: bool,
}

impl SquaredLog {
    /// `d`, and its derivative in the score.
    #[inline(always)]
    fn distance(&self, label: f64, score: f64) -> (f64, f64) {
        let shifted = if self.as_xgboost { (1.0 + score).max(1e-6) } else { 1.0 };
        (ln(shifted / (1.0 + label)) + if self.as_xgboost { 0.0 } else { score }, shifted.recip())
    }
}

impl PointwiseLoss for SquaredLog {
    fn name(&self) -> &str {
        "reg:squaredlogerror"
    }

    #[inline(always)]
    fn value(&self, label: f64, score: f64) -> f64 {
        0.5 * self.distance(label, score).0.powi(2)
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let (d, slope) = self.distance(label, score);
        GradPair::new(
            d * slope,
            if self.as_xgboost { ((1.0 - d) * slope * slope).max(1e-6) } else { 1.0 },
        )
    }

    fn hessian(&self) -> Hessian {
        if self.as_xgboost { Hessian::StandIn } else { Hessian::Exact }
    }

    fn link(&self) -> Link {
        if self.as_xgboost { Link::Identity } else { Link::ExpMinusOne }
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::rmsle())
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require(label > -1.0, "above -1")
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        let mean = targets.mean(|row| ln(1.0 + targets.labels[row]));
        Some(if self.as_xgboost { exp(mean) - 1.0 } else { mean })
    }
}
