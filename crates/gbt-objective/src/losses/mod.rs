//! The built-in losses, under XGBoost's names and with its formulas.

mod hinge;
mod logistic;
mod softmax;
mod squared;

use std::sync::Arc;

pub use hinge::Hinge;
pub use logistic::Logistic;
pub use softmax::Softmax;
pub use squared::Squared;

use crate::Loss;

/// What a loss's labels stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    /// Quantities.
    Numbers,
    /// One of two classes.
    TwoClasses,
    /// One of any number of classes.
    Classes,
}

/// A loss that the `objective` parameter can name.
#[derive(Debug)]
pub struct Builtin {
    /// Its name.
    pub name: &'static str,
    /// What its labels stand for.
    pub labels: Labels,
    /// Makes the loss, given the number of classes.
    pub make: fn(usize) -> Arc<dyn Loss>,
}

/// Every built-in loss.
pub const BUILTIN: &[Builtin] = &[
    Builtin { name: "reg:squarederror", labels: Labels::Numbers, make: |_| Arc::new(Squared) },
    Builtin { name: "reg:logistic", labels: Labels::Numbers, make: |_| Arc::new(Logistic) },
    Builtin { name: "binary:logistic", labels: Labels::TwoClasses, make: |_| Arc::new(Logistic) },
    Builtin { name: "binary:hinge", labels: Labels::TwoClasses, make: |_| Arc::new(Hinge) },
    Builtin { name: "multi:softprob", labels: Labels::Classes, make: Softmax::shared },
    Builtin { name: "multi:softmax", labels: Labels::Classes, make: Softmax::shared },
];

/// The floor under a probability's Hessian, which keeps a leaf of certain rows finite.
const MIN_HESSIAN: f64 = 1e-16;
