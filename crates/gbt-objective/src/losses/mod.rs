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
mod options;
mod softmax;
mod squared;
mod squared_log;
mod tweedie;

pub use absolute::{Absolute, Quantiles};
pub use aft::{Aft, Distribution};
pub use builtin::{Builtin, Labels};
pub use cox::Cox;
pub use each::Each;
pub use exponential::Exponential;
pub use hinge::Hinge;
pub use huber::PseudoHuber;
pub use lambda_mart::{LambdaMart, Relevance};
pub use logistic::Logistic;
pub use options::Options;
pub use softmax::Softmax;
pub use squared::Squared;
pub use squared_log::SquaredLog;
pub use tweedie::{Gamma, Poisson, Tweedie};

pub(crate) use lambda_mart::{discounts, gain};

use crate::Targets;
use crate::math::softplus;

/// Every built-in loss.
pub const BUILTIN: &[Builtin] = builtin::builtins! {
    |options|
    "reg:squarederror", Numbers: Squared;
    "reg:absoluteerror", Numbers: Absolute { as_xgboost: options.as_xgboost };
    "reg:pseudohubererror", Numbers: PseudoHuber { slope: options.huber_slope, as_xgboost: options.as_xgboost };
    "reg:squaredlogerror", Numbers: SquaredLog { as_xgboost: options.as_xgboost };
    "reg:quantileerror", Numbers: Quantiles { levels: options.quantiles.clone(), as_xgboost: options.as_xgboost };
    "reg:logistic", Numbers: Logistic;
    "count:poisson", Numbers: Poisson { damping: if options.as_xgboost { options.max_delta_step } else { 0.0 } };
    "reg:gamma", Numbers: Gamma;
    "reg:tweedie", Numbers: Tweedie { power: options.tweedie_power };
    "binary:logistic", TwoClasses: Logistic;
    "binary:hinge", TwoClasses: Hinge { as_xgboost: options.as_xgboost };
    "binary:exponential", TwoClasses: Exponential;
    "multi:softprob", Classes: Softmax { classes: options.classes };
    "multi:softmax", Classes: Softmax { classes: options.classes };
    "rank:ndcg", Grades: LambdaMart { relevance: Relevance::Ndcg { exponential: options.exponential_gain }, top: options.top_ranks };
    "rank:map", Grades: LambdaMart { relevance: Relevance::Map, top: options.top_ranks };
    "rank:pairwise", Grades: LambdaMart { relevance: Relevance::Pairwise, top: options.top_ranks };
    "survival:cox", Times: Cox::default();
    "survival:aft", Times: Aft::new(options);
};

/// The floor under a probability's Hessian, which keeps a leaf of certain rows finite.
const MIN_HESSIAN: f64 = 1e-16;

pub(crate) fn require(holds: bool, what: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(what.into()) }
}

fn mean_label(targets: &Targets<'_>) -> f64 {
    targets.mean(|row| targets.labels[row])
}
