//! What training tells its caller, as it goes and at the end.

use gbt_model::{Model, Tree};

use crate::{Curve, Diagnostics, Value};

/// What a callback is told after each round.
#[derive(Debug)]
#[non_exhaustive]
pub struct Round<'a> {
    /// The round, from 0 at the first of this run.
    pub index: usize,
    /// The number of rounds that training runs unless it is stopped.
    pub total: usize,
    /// This round's trees.
    pub trees: &'a [Tree],
    /// Each validation set's metrics so far.
    pub curves: &'a [Curve],
}

/// A model, and how its training went.
#[derive(Debug)]
#[non_exhaustive]
pub struct Training {
    /// The model. With early stopping it ends at the best round.
    pub model: Model,
    /// Each validation set's metrics, for every round that was run.
    pub curves: Vec<Curve>,
    /// The round that the curves start at: 0, or the number of rounds in the initial model.
    pub first_round: usize,
    /// The best round, from 0, if early stopping was on.
    pub best_round: Option<usize>,
    /// How AdaBoost or a cascade went.
    pub diagnostics: Option<Diagnostics>,
    /// The parameters that the `auto` preset searched for, or none if it made no search. Setting them
    /// gives the same model without one.
    pub chosen: Vec<(&'static str, Value)>,
    /// Things that the user should know, such as a column that looks like an id.
    pub notes: Vec<String>,
}

impl Training {
    /// Each curve, with its value for the model that was kept.
    pub fn scores(&self) -> impl Iterator<Item = (&Curve, f64)> {
        let last = self.model.rounds().checked_sub(self.first_round + 1);
        self.curves.iter().filter_map(move |curve| Some((curve, *curve.values.get(last?)?)))
    }
}
