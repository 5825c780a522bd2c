//! What boosting minimises, and how its results are scored.
//!
//! Most losses are a few lines of [`PointwiseLoss`]. One with several outputs or labels, or one that
//! compares rows, implements [`Loss`]. [`check_loss`] tests either against finite differences.
//! The built-in ones in [`losses`] use these same traits and nothing else.
//!
//! ```
//! use gbt_objective::{GradPair, Loss, Targets, losses::Squared};
//!
//! let targets = Targets::new(&[1.0, 3.0]);
//! assert_eq!(Squared.start(&targets, None), [2.0]);
//! let mut pairs = [GradPair::default(); 2];
//! Squared.gradients(&targets, &[2.0, 2.0], &mut pairs);
//! assert_eq!(pairs, [GradPair::new(1.0, 1.0), GradPair::new(-1.0, 1.0)]);
//! ```

pub mod batches;
mod check;
mod link;
mod loss;
pub mod losses;
mod metric;
pub mod metrics;
mod pointwise;
mod start;
mod targets;

pub use check::{Mismatch, check_loss};
pub use gbt_kernel::{GradPair, math};
pub use link::Link;
pub use loss::{Hessian, Loss, Reach};
pub use metric::{Metric, Predictions};
pub use pointwise::PointwiseLoss;
pub use start::best_constants;
pub use targets::Targets;
