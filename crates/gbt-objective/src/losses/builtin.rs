//! The losses that the `objective` parameter can name.

use std::sync::Arc;

use super::*;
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
    /// Grades of relevance to a query.
    Grades,
    /// Times to an event, perhaps censored.
    Times,
}

/// The settings of the built-in losses and metrics, each of which reads its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The number of classes.
    pub classes: usize,
    /// The number of labels a row.
    pub label_width: usize,
    /// Whether to take XGBoost's derivatives where gbt has steadier ones.
    pub as_xgboost: bool,
    /// The quantiles to predict, ascending.
    pub quantiles: Vec<f64>,
    /// The residual at which [`PseudoHuber`] turns from square to linear.
    pub huber_slope: f64,
    /// The power of [`Tweedie`].
    pub tweedie_power: f64,
    /// The limit on a leaf's value, or 0 for none.
    pub max_delta_step: f64,
    /// The distribution of [`Aft`]'s noise.
    pub aft_distribution: Distribution,
    /// Its scale.
    pub aft_scale: f64,
    /// Whether NDCG's gain is 2ʸ − 1, and not y.
    pub exponential_gain: bool,
    /// The ranks that [`LambdaMart`] attends to.
    pub top_ranks: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            classes: 2,
            label_width: 1,
            as_xgboost: false,
            quantiles: vec![0.5],
            huber_slope: 1.0,
            tweedie_power: 1.5,
            max_delta_step: 0.0,
            aft_distribution: Distribution::Normal,
            aft_scale: 1.0,
            exponential_gain: true,
            top_ranks: 32,
        }
    }
}

/// A loss that the `objective` parameter can name.
#[derive(Debug)]
pub struct Builtin {
    /// Its name.
    pub name: &'static str,
    /// What its labels stand for.
    pub labels: Labels,
    /// Makes the loss.
    pub make: fn(&Options) -> Arc<dyn Loss>,
}

macro_rules! builtins {
    (|$options:ident| $($name:literal, $labels:ident: $loss:expr;)*) => {
        &[$(Builtin {
            name: $name,
            labels: Labels::$labels,
            make: |#[allow(unused_variables)] $options| Arc::new($loss),
        },)*]
    };
}

/// Every built-in loss.
pub const BUILTIN: &[Builtin] = builtins! {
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
