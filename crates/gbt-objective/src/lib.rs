#![doc = include_str!("../README.md")]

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
