use std::sync::Arc;

use super::MIN_HESSIAN;
use crate::math::{exp, ln, sigmoid};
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
        score.max(0.0) + ln(1.0 + exp(-score.abs())) - label * score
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
        (0.0..=1.0).contains(&label).then_some(()).ok_or_else(|| "from 0 to 1".into())
    }

    fn start(&self, targets: &Targets<'_>) -> f64 {
        let p = targets.mean(|_, label| label).clamp(f64::EPSILON, 1.0 - f64::EPSILON);
        ln(p / (1.0 - p))
    }
}
