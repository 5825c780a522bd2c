#![doc = include_str!("../README.md")]

mod dependence;
mod edit;
mod error;
mod permutation;
mod shap;

use gbt_kernel::simd::{self, Level};
use gbt_model::{Model, Predict, Scorer};

pub use error::Error;
pub use permutation::{Permutation, Shuffled};

/// A model, with the threads, rounds and offsets under which to explain it.
#[derive(Clone, Debug)]
pub struct Explainer<'a> {
    model: &'a Model,
    options: Predict<'a>,
    scorer: Scorer<'a>,
    level: Level,
}

impl<'a> Explainer<'a> {
    /// An explainer of the predictions that `options` describes. SHAP explains the margin, whatever
    /// their `output` is.
    ///
    /// # Errors
    ///
    /// Fails if the rounds do not fit the model.
    pub fn new(model: &'a Model, options: &Predict<'a>) -> Result<Self, Error> {
        let scorer = model.scorer(options.rounds.clone())?;
        Ok(Self { model, options: options.clone(), scorer, level: simd::level() })
    }

    /// The same explainer on another instruction set, which changes no result.
    pub fn at_level(self, level: Level) -> Self {
        Self { level, scorer: self.scorer.at_level(level), ..self }
    }
}
