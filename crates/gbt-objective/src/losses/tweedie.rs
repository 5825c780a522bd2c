//! The Tweedie family, whose variance is a power of the mean `μ = eᶠ`: 1 for Poisson and 2 for gamma.

use std::sync::Arc;

use super::{mean_label, require};
use crate::math::{exp, ln};
use crate::{GradPair, Hessian, Link, Metric, PointwiseLoss, Targets, metrics};

/// The Poisson loss, `ℓ = eᶠ − yf`, for labels of 0 or more.
#[derive(Clone, Copy, Debug, Default)]
pub struct Poisson {
    /// `h` is the Hessian times e to this, as XGBoost's is with `max_delta_step`.
    pub damping: f64,
}

/// The gamma loss, `ℓ = ye⁻ᶠ + f`, for labels above 0.
#[derive(Clone, Copy, Debug)]
pub struct Gamma;

/// The Tweedie loss, `ℓ = y·μ^(1−ρ)/(ρ − 1) + μ^(2−ρ)/(2 − ρ)`, for labels of 0 or more.
#[derive(Clone, Copy, Debug)]
pub struct Tweedie {
    /// ρ, between 1 and 2.
    pub power: f64,
}

/// Labels that are all 0 start from a mean that is nearly so.
fn log_mean(targets: &Targets<'_>) -> Option<f64> {
    Some(ln(mean_label(targets).max(1e-30)))
}

impl PointwiseLoss for Poisson {
    fn name(&self) -> &str {
        "count:poisson"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        exp(score) - label * score
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let mean = exp(score);
        GradPair::new(mean - label, mean * exp(self.damping))
    }

    fn hessian(&self) -> Hessian {
        if self.damping == 0.0 { Hessian::Exact } else { Hessian::StandIn }
    }

    fn link(&self) -> Link {
        Link::Exp
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::poisson_nloglik())
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require(label >= 0.0, "0 or more")
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        log_mean(targets)
    }
}

impl PointwiseLoss for Gamma {
    fn name(&self) -> &str {
        "reg:gamma"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        label * exp(-score) + score
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let ratio = label * exp(-score);
        GradPair::new(1.0 - ratio, ratio)
    }

    fn link(&self) -> Link {
        Link::Exp
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::gamma_deviance())
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require(label > 0.0, "above 0")
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        log_mean(targets)
    }
}

impl Tweedie {
    #[inline(always)]
    fn parts(&self, label: f64, score: f64) -> (f64, f64) {
        (label * exp((1.0 - self.power) * score), exp((2.0 - self.power) * score))
    }
}

impl PointwiseLoss for Tweedie {
    fn name(&self) -> &str {
        "reg:tweedie"
    }

    #[inline(always)]
    fn value(&self, label: f64, score: f64) -> f64 {
        let (a, b) = self.parts(label, score);
        a / (self.power - 1.0) + b / (2.0 - self.power)
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let (a, b) = self.parts(label, score);
        GradPair::new(b - a, (self.power - 1.0) * a + (2.0 - self.power) * b)
    }

    fn settings(&self) -> Vec<(String, f64)> {
        vec![("tweedie_variance_power".into(), self.power)]
    }

    fn link(&self) -> Link {
        Link::Exp
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::tweedie_nloglik(self.power))
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require(label >= 0.0, "0 or more")
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        log_mean(targets)
    }
}
