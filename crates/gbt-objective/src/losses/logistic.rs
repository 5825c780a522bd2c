use std::sync::Arc;

use super::{MIN_HESSIAN, mean_label, require, softplus};
use crate::math::{ln, sigmoid};
use crate::metrics::LogLoss;
use crate::{GradPair, Link, Metric, PointwiseLoss, Targets};

/// Log loss, `ℓ = ln(1 + eᶠ) − yf`, for labels from 0 to 1. It predicts a probability.
#[derive(Clone, Copy, Debug)]
pub struct Logistic;

impl PointwiseLoss for Logistic {
    fn name(&self) -> &str {
        "binary:logistic"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        softplus(score) - label * score
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let p = sigmoid(score);
        GradPair::new(p - label, (p * (1.0 - p)).max(MIN_HESSIAN))
    }

    fn link(&self) -> Link {
        Link::Sigmoid
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(LogLoss))
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require((0.0..=1.0).contains(&label), "from 0 to 1")
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        let p = mean_label(targets).clamp(f64::EPSILON, 1.0 - f64::EPSILON);
        Some(ln(p / (1.0 - p)))
    }
}
