use std::sync::Arc;

use super::{mean_label, require};
use crate::metrics::ErrorRate;
use crate::{GradPair, Hessian, Link, Metric, PointwiseLoss, Targets};

/// Hinge loss, `ℓ = max(0, 1 − sf)` with `s = 2y − 1`, for labels 0 and 1. It predicts 0 or 1.
///
/// The loss has no curvature, so `h` is a stand-in: 1 for a row that is inside the margin.
#[derive(Clone, Copy, Debug)]
pub struct Hinge {
    /// Whether to start from the commoner label itself. From 1, the rows of that class have no
    /// gradient, and the first tree cannot split.
    pub as_xgboost: bool,
}

impl PointwiseLoss for Hinge {
    fn name(&self) -> &str {
        "binary:hinge"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        (1.0 - (2.0 * label - 1.0) * score).max(0.0)
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let sign = 2.0 * label - 1.0;
        let inside = f64::from(sign * score < 1.0);
        GradPair::new(-sign * inside, inside)
    }

    fn hessian(&self) -> Hessian {
        Hessian::StandIn
    }

    fn link(&self) -> Link {
        Link::Step
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(ErrorRate))
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require(label == 0.0 || label == 1.0, "0 or 1")
    }

    /// Just on the side of the commoner label.
    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        Some(f64::from(mean_label(targets) > 0.5) * if self.as_xgboost { 1.0 } else { 1e-6 })
    }
}
