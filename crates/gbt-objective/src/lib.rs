//! What boosting minimises, and how its results are scored.
//!
//! Most losses are a few lines of [`PointwiseLoss`]. One with several outputs implements [`Loss`].
//! The built-in ones in [`losses`] use these same traits and nothing else.
//!
//! ```
//! use gbt_objective::{GradPair, Loss, Targets, losses::Squared};
//!
//! let targets = Targets::new(&[1.0, 3.0]);
//! assert_eq!(Squared.start(&targets), [2.0]);
//! let mut pairs = [GradPair::default(); 2];
//! Squared.gradients(&targets, &[2.0, 2.0], &mut pairs);
//! assert_eq!(pairs, [GradPair::new(1.0, 1.0), GradPair::new(-1.0, 1.0)]);
//! ```

mod link;
mod loss;
pub mod losses;
mod metric;
pub mod metrics;
mod pointwise;
mod targets;

pub use gbt_kernel::{GradPair, math};
pub use link::Link;
pub use loss::Loss;
pub use metric::{Metric, Predictions};
pub use pointwise::PointwiseLoss;
pub use targets::Targets;
