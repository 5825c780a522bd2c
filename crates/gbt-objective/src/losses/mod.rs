//! The built-in losses, under XGBoost's names.

mod absolute;
mod aft;
mod builtin;
mod cox;
mod each;
mod exponential;
mod hinge;
mod huber;
mod lambda_mart;
mod logistic;
mod softmax;
mod squared;
mod squared_log;
mod tweedie;

pub use absolute::{Absolute, Quantiles};
pub use aft::{Aft, Distribution};
pub use builtin::{BUILTIN, Builtin, Labels, Options};
pub use cox::Cox;
pub use each::Each;
pub use exponential::Exponential;
pub use hinge::Hinge;
pub use huber::PseudoHuber;
pub use lambda_mart::{LambdaMart, Relevance};
pub use logistic::Logistic;
pub use softmax::Softmax;
pub use squared::Squared;
pub use squared_log::SquaredLog;
pub use tweedie::{Gamma, Poisson, Tweedie};

pub(crate) use lambda_mart::{discounts, gain};

use crate::Targets;
use crate::math::softplus;

/// The floor under a probability's Hessian, which keeps a leaf of certain rows finite.
const MIN_HESSIAN: f64 = 1e-16;

pub(crate) fn require(holds: bool, what: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(what.into()) }
}

fn mean_label(targets: &Targets<'_>) -> f64 {
    targets.mean(|row| targets.labels[row])
}
