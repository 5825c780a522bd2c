//! The row weights, and the trees that are fitted to them.

use gbt_kernel::math::ln;
use gbt_model::Node;
use gbt_objective::{GradPair, Link, Targets};
use gbt_split::{Gradients, RowClasses, SplitFinder};
use gbt_table::Schema;
use rayon::prelude::*;

use crate::booster::key_of;
use crate::constraints::Constraints;
use crate::grow::grow;
use crate::params::Settings;
use crate::{Error, sampling};

pub(super) const TASK_ROWS: usize = 8192;

pub(super) struct WeakLearner {
    finder: Box<dyn SplitFinder>,
    constraints: Constraints,
    pub gradients: Gradients,
    pairs: Vec<GradPair>,
    /// The weights' logs, in which a row that has long been easy can still come back.
    logs: Vec<f64>,
    /// The weights, which average 1.
    pub weights: Vec<f64>,
    /// The log of the sum of e to each of `logs`.
    log_total: f64,
    /// Each row's leaf in the last tree.
    pub leaves: Vec<f64>,
}

impl WeakLearner {
    pub fn new(
        finder: Box<dyn SplitFinder>,
        settings: &Settings,
        schema: &Schema,
        weights: impl Iterator<Item = f64>,
        classes: Option<RowClasses>,
    ) -> Result<Self, Error> {
        let (logs, constraints): (Vec<f64>, _) =
            (weights.map(ln).collect(), Constraints::new(settings, schema, finder.columns())?);
        let (count, gradients) = (logs.len(), Gradients::new(true).with_classes(classes));
        let (pairs, weights, leaves) =
            (vec![GradPair::default(); count], vec![0.0; count], vec![0.0; count]);
        let mut learner =
            Self { finder, constraints, gradients, pairs, logs, weights, log_total: 0.0, leaves };
        learner.reweigh(|_, _| 0.0);
        Ok(learner)
    }

    /// Grows a tree on each row's `pair(row, weight)`. The nodes' values are `-G / H`.
    pub fn fit(
        &mut self,
        settings: &Settings,
        round: usize,
        pair: impl Fn(usize, f64) -> GradPair + Sync,
    ) -> Result<Vec<Node>, Error> {
        let rows =
            (&mut self.pairs, &self.weights).into_par_iter().enumerate().with_min_len(TASK_ROWS);
        rows.for_each(|(row, (out, &weight))| *out = pair(row, weight));
        let key = key_of(settings, round).child(0);
        let sample = sampling::rows(key, self.pairs.len(), settings.subsample);
        let too_large = |_| {
            Error::Data("the labels are too large: their weighted distances from their mean must be within 3e38".into())
        };
        self.gradients.round(&self.pairs, sample, &settings.gain_rule()).map_err(too_large)?;
        let grown = grow(settings, &self.constraints, &self.gradients, &mut *self.finder, key)?;
        self.leaves.fill(0.0);
        grown.add_to(&mut self.leaves, &mut *self.finder, |leaf| leaf as f64)?;
        Ok(grown.nodes)
    }

    /// The weighted mean of `term(row, its leaf)`.
    pub fn mean(&self, term: impl Fn(usize, usize) -> f64 + Sync) -> f64 {
        let Self { weights, leaves, .. } = self;
        Targets::new(weights).mean(|row| weights[row] * term(row, leaves[row] as usize))
    }

    /// Multiplies each weight by e to `change(row, its leaf)`, and returns the factor `Z` by which
    /// that changed their sum.
    pub fn reweigh(&mut self, change: impl Fn(usize, usize) -> f64 + Sync) -> f64 {
        let rows =
            (&mut self.logs, &self.leaves).into_par_iter().enumerate().with_min_len(TASK_ROWS);
        let changed = rows.map(|(row, (log, &leaf))| {
            *log += change(row, leaf as usize);
            *log
        });
        let highest = changed.reduce(|| f64::MIN, f64::max);
        self.weights.par_chunks_mut(TASK_ROWS).zip(self.logs.par_chunks_mut(TASK_ROWS)).for_each(
            |(weights, logs)| {
                logs.iter_mut().for_each(|log| *log -= highest);
                weights.copy_from_slice(logs);
                Link::Exp.apply(weights, 1);
            },
        );
        let total = Targets::new(&self.weights).sum(|row| self.weights[row]);
        let scale = self.weights.len() as f64 / total;
        self.weights.iter_mut().for_each(|weight| *weight *= scale);
        let before = std::mem::replace(&mut self.log_total, ln(total));
        gbt_kernel::math::exp(highest + self.log_total - before)
    }
}
