use std::sync::Arc;

use crate::{GradPair, Link, Metric, Targets};

/// A loss `ℓ(y, f)` of a label `y` and one or more raw scores `f`. If it has one score a row,
/// implement [`PointwiseLoss`](crate::PointwiseLoss) instead, which is shorter.
///
/// Training calls [`check_label`](Self::check_label) for every row, then [`start`](Self::start)
/// once, then in each round [`gradients`](Self::gradients) for batches of rows, from many threads.
/// For a model that is the same on every machine, take `exp` and `ln` from [`math`](crate::math).
pub trait Loss: Send + Sync {
    /// The name that the model records.
    fn name(&self) -> &str;

    /// Settings for the model to record beside the name.
    fn settings(&self) -> Vec<(String, f64)> {
        Vec::new()
    }

    /// The number of scores a row. Each round grows a tree for each.
    fn outputs(&self) -> usize;

    /// How scores become predictions.
    fn link(&self) -> Link;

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

    /// The constant scores that boosting starts from, one for each output.
    fn start(&self, targets: &Targets<'_>) -> Vec<f64>;

    /// The loss of one row, given all its scores.
    fn row_value(&self, label: f64, scores: &[f64]) -> f64;

    /// Writes each row's gradient and Hessian into `out`.
    ///
    /// ```text
    /// g = ∂ℓ/∂f        h = ∂²ℓ/∂f²
    /// ```
    ///
    /// A leaf whose rows sum to `G` and `H` gets the value `-G / (H + λ)`, so `h` must not be
    /// negative: where `ℓ` is not convex, write a positive stand-in.
    ///
    /// For a batch of `n` rows, output `k` of row `i` is at `k * n + i` in both `scores` and `out`.
    /// The caller applies row weights.
    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]);
}
