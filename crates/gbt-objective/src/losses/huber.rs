use std::sync::Arc;

use crate::{GradPair, Hessian, Metric, PointwiseLoss, metrics};

/// The pseudo-Huber loss, `ℓ = δ²(q − 1)` with `q = √(1 + (f − y)²/δ²)`, for any label.
///
/// The true Hessian, `1/q³`, vanishes so fast that a leaf of large residuals overshoots. The
/// stand-in `1/q` is that of a parabola which lies above the loss, so no step can.
#[derive(Clone, Copy, Debug)]
pub struct PseudoHuber {
    /// δ.
    pub slope: f64,
    /// Whether `h` is the true Hessian.
    pub as_xgboost: bool,
}

impl PseudoHuber {
    #[inline(always)]
    fn q(&self, residual: f64) -> f64 {
        let scaled = residual * self.slope.recip();
        (1.0 + scaled * scaled).sqrt()
    }
}

impl PointwiseLoss for PseudoHuber {
    fn name(&self) -> &str {
        "reg:pseudohubererror"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        (score - label) * (score - label) / (self.q(score - label) + 1.0)
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let c = self.q(score - label).recip();
        GradPair::new((score - label) * c, if self.as_xgboost { c * c * c } else { c })
    }

    fn settings(&self) -> Vec<(String, f64)> {
        vec![("huber_slope".into(), self.slope)]
    }

    fn hessian(&self) -> Hessian {
        if self.as_xgboost { Hessian::Exact } else { Hessian::StandIn }
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::mphe(self.slope))
    }
}
