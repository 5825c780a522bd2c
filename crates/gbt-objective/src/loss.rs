use std::sync::Arc;

use crate::{GradPair, Link, Metric, Targets, best_constants};

/// What a loss's `h` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hessian {
    /// The second derivative, which [`check_loss`](crate::check_loss) holds it to.
    Exact,
    /// Some other curvature that is never negative, and makes for better steps.
    StandIn,
}

/// Which rows a row's derivatives depend on, and so must be in its batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Itself alone.
    Row,
    /// Those of its query. The rows of a query have one weight.
    Query,
    /// All of them, in one batch.
    All,
}

/// A loss `ℓ(y, f)` of a row's labels `y` and raw scores `f`. If it has one of each a row,
/// implement [`PointwiseLoss`](crate::PointwiseLoss) instead, which is shorter.
///
/// Training calls [`check_labels`](Self::check_labels) for every row, then [`start`](Self::start)
/// once, then in each round [`gradients`](Self::gradients) for batches of rows, from many threads.
/// For a model that is the same on every machine, take `exp` and `ln` from [`math`](crate::math).
///
/// For a batch of `n` rows, output `k` of row `i` is at `k * n + i` in scores, offsets and
/// derivatives alike. Scores include the offsets.
pub trait Loss: Send + Sync {
    /// The name that the model records.
    fn name(&self) -> &str;

    /// Settings for the model to record beside the name.
    fn settings(&self) -> Vec<(String, f64)> {
        Vec::new()
    }

    /// The number of scores a row. Each round grows a tree for each.
    fn outputs(&self) -> usize;

    /// The number of labels a row.
    fn label_width(&self) -> usize {
        1
    }

    /// Which rows must be in one batch.
    fn reach(&self) -> Reach {
        Reach::Row
    }

    /// Whether workers can each run it on a share of the rows: it must learn of the others' only
    /// through [`Targets::sum`] and [`Targets::mean`].
    fn is_additive(&self) -> bool {
        self.reach() != Reach::All
    }

    /// What its `h` is.
    fn hessian(&self) -> Hessian {
        Hessian::Exact
    }

    /// How scores become predictions.
    fn link(&self) -> Link;

    /// The metric to report when the user names none. `None` means the mean loss.
    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        None
    }

    /// Whether a label can be infinite, as the end of an open interval is.
    fn takes_infinite_labels(&self) -> bool {
        false
    }

    /// Refuses a row whose labels, none of them NaN, are outside the loss's domain.
    ///
    /// # Errors
    ///
    /// The error completes "labels must be …".
    fn check_labels(&self, _labels: &[f64]) -> Result<(), String> {
        Ok(())
    }

    /// The constants that boosting starts from, one for each output, to which each row's `offsets`
    /// are added. By default, those at which the gradients sum to zero.
    fn start(&self, targets: &Targets<'_>, offsets: Option<&[f64]>) -> Vec<f64> {
        best_constants(self, targets, offsets, vec![0.0; self.outputs()])
    }

    /// The loss of a batch: the sum over its rows, each times its weight.
    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64;

    /// What a round that starts from the scores `from` descends, if that is not
    /// [`total`](Self::total) itself. A loss that smooths a corner or weighs pairs by their ranks
    /// fixes those things at `from`.
    fn surrogate(&self, targets: &Targets<'_>, _from: &[f64], scores: &[f64]) -> f64 {
        self.total(targets, scores)
    }

    /// Writes each row's gradient and Hessian into `out`. The caller applies row weights.
    ///
    /// ```text
    /// g = ∂ℓ/∂f        h = ∂²ℓ/∂f²
    /// ```
    ///
    /// A leaf whose rows sum to `G` and `H` gets the value `-G / (H + λ)`, so `h` must not be
    /// negative: where `ℓ` is not convex, write a positive [stand-in](Self::hessian).
    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]);
}
