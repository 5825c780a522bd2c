use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::simd;

use crate::{GradPair, Link, Loss, Metric, Targets};

/// A loss of one label and one score. Every such loss is a [`Loss`], whose methods of the same
/// names explain the optional ones here.
///
/// ```
/// use gbt_objective::{GradPair, PointwiseLoss};
///
/// struct PseudoHuber;
///
/// impl PointwiseLoss for PseudoHuber {
///     fn name(&self) -> &str {
///         "pseudo-huber"
///     }
///
///     fn value(&self, label: f64, score: f64) -> f64 {
///         (1.0 + (score - label).powi(2)).sqrt() - 1.0
///     }
///
///     #[inline(always)]
///     fn gradient(&self, label: f64, score: f64) -> GradPair {
///         let root = (1.0 + (score - label).powi(2)).sqrt();
///         GradPair::new((score - label) / root, 1.0 / root.powi(3))
///     }
/// }
/// ```
pub trait PointwiseLoss: Send + Sync {
    /// The name that the model records.
    fn name(&self) -> &str;

    /// The loss `ℓ(label, score)`.
    fn value(&self, label: f64, score: f64) -> f64;

    /// Its first and second derivative in the score. Mark it `#[inline(always)]` and keep it free
    /// of calls, and it runs on vectors of rows.
    fn gradient(&self, label: f64, score: f64) -> GradPair;

    /// Settings for the model to record beside the name.
    fn settings(&self) -> Vec<(String, f64)> {
        Vec::new()
    }

    /// How a score becomes a prediction.
    fn link(&self) -> Link {
        Link::Identity
    }

    /// The metric to report when the user names none. `None` means the mean loss.
    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        None
    }

    /// Refuses a finite label that is outside the loss's domain.
    ///
    /// # Errors
    ///
    /// The error completes "labels must be …".
    fn check_label(&self, _label: f64) -> Result<(), String> {
        Ok(())
    }

    /// The score that boosting starts from: by default, the constant with the lowest loss.
    fn start(&self, targets: &Targets<'_>) -> f64 {
        root_of(|score| targets.mean(|_, label| self.gradient(label, score).g.into()))
    }
}

/// Where a rising `slope` crosses zero. Bisection needs no Hessian, which may be a stand-in, and
/// bisecting the bits takes 64 steps at any scale.
fn root_of(slope: impl Fn(f64) -> f64) -> f64 {
    let at_zero = slope(0.0);
    if at_zero == 0.0 {
        return 0.0;
    }
    let downhill = -at_zero.signum();
    let limit = f64::from(f32::MAX).to_bits();
    let (mut before, mut past) = (0, limit);
    while past - before > 1 {
        let middle = before.midpoint(past);
        if slope(downhill * f64::from_bits(middle)) * at_zero > 0.0 {
            before = middle;
        } else {
            past = middle;
        }
    }
    // A loss that falls for ever has no best constant.
    if past == limit { 0.0 } else { downhill * f64::from_bits(before) }
}

impl<L: PointwiseLoss> Loss for L {
    fn name(&self) -> &str {
        PointwiseLoss::name(self)
    }

    fn settings(&self) -> Vec<(String, f64)> {
        PointwiseLoss::settings(self)
    }

    fn outputs(&self) -> usize {
        1
    }

    fn link(&self) -> Link {
        PointwiseLoss::link(self)
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        PointwiseLoss::default_metric(self)
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        PointwiseLoss::check_label(self, label)
    }

    fn start(&self, targets: &Targets<'_>) -> Vec<f64> {
        vec![PointwiseLoss::start(self, targets)]
    }

    fn row_value(&self, label: f64, scores: &[f64]) -> f64 {
        self.value(label, scores[0])
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        dispatch!(simd::level(), _ => {
            for ((pair, &label), &score) in out.iter_mut().zip(targets.labels).zip(scores) {
                *pair = self.gradient(label, score);
            }
        });
    }
}
