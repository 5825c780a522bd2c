use std::sync::Arc;

use super::mean_label;
use crate::metrics;
use crate::{GradPair, Metric, PointwiseLoss, Targets};

/// Squared error, `ℓ = ½(f − y)²`, for any label. It predicts the mean.
#[derive(Clone, Copy, Debug)]
pub struct Squared;

impl PointwiseLoss for Squared {
    fn name(&self) -> &str {
        "reg:squarederror"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        0.5 * (score - label) * (score - label)
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        GradPair::new(score - label, 1.0)
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::rmse())
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        Some(mean_label(targets))
    }
}
