use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::simd;

use crate::{GradPair, Hessian, Link, Loss, Metric, Targets, best_constants};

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

    /// The derivatives of many rows, for a loss that knows a faster way than row by row.
    #[inline(always)]
    fn gradient_each(&self, labels: &[f64], scores: &[f64], out: &mut [GradPair]) {
        for ((pair, &label), &score) in out.iter_mut().zip(labels).zip(scores) {
            *pair = self.gradient(label, score);
        }
    }

    /// Settings for the model to record beside the name.
    fn settings(&self) -> Vec<(String, f64)> {
        Vec::new()
    }

    /// Whether `h` is the second derivative, or a positive stand-in for it.
    fn hessian(&self) -> Hessian {
        Hessian::Exact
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

    /// The score that rows without offsets start from, if there is a formula for it. Otherwise
    /// training searches for the constant with the lowest loss.
    fn start(&self, _targets: &Targets<'_>) -> Option<f64> {
        None
    }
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

    fn hessian(&self) -> Hessian {
        PointwiseLoss::hessian(self)
    }

    fn link(&self) -> Link {
        PointwiseLoss::link(self)
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        PointwiseLoss::default_metric(self)
    }

    fn check_labels(&self, labels: &[f64]) -> Result<(), String> {
        self.check_label(labels[0])
    }

    fn start(&self, targets: &Targets<'_>, offsets: Option<&[f64]>) -> Vec<f64> {
        match (PointwiseLoss::start(self, targets), offsets) {
            (Some(start), None) => vec![start],
            (guess, _) => best_constants(self, targets, offsets, vec![guess.unwrap_or(0.0)]),
        }
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        targets.sum(|row| self.value(targets.labels[row], scores[row]))
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        dispatch!(simd::level(), _ => self.gradient_each(targets.labels, scores, out));
    }
}
