//! Trying settings on held-out rows. All trials share the bins of the run itself.

use std::sync::Arc;

use gbt_kernel::math::{exp, ln};
use gbt_objective::Metric;
use gbt_split::SplitFinder;
use rayon::prelude::*;

use super::holdout::Holdout;
use crate::Error;
use crate::booster::Booster;
use crate::params::Settings;
use crate::problem::Problem;

/// The rounds between two looks at the held-out loss.
const STRIDE: usize = 3;

/// How some settings did, over all the folds.
pub(super) struct Outcome {
    pub settings: Settings,
    /// The mean of the folds' lowest losses.
    pub loss: f64,
    /// The geometric mean of the rounds that those took.
    pub rounds: f64,
    /// The share of the folds that were still improving when their rounds ran out.
    pub unfinished: f64,
}

impl Outcome {
    /// Whether it used most of its rounds well.
    pub fn is_slow_to_overfit(&self) -> bool {
        self.rounds > 0.6 * self.settings.n_estimators as f64
    }
}

pub(super) struct Trials<'a, 'p> {
    pub problem: &'a Problem<'p>,
    folds: Vec<Holdout<'p>>,
    metric: Arc<dyn Metric>,
    /// One set for each fold that runs at a time.
    finders: Vec<Vec<Box<dyn SplitFinder>>>,
    /// How many more leaves trials may grow for each output.
    leaves_left: f64,
}

impl<'a, 'p> Trials<'a, 'p> {
    pub fn new(
        problem: &'a Problem<'p>,
        folds: Vec<Holdout<'p>>,
        metric: Arc<dyn Metric>,
        finders: Vec<Box<dyn SplitFinder>>,
        leaves_left: f64,
    ) -> Self {
        let mut sets: Vec<_> = (0..folds.len().min(finders.len())).map(|_| Vec::new()).collect();
        for (finder, set) in finders.into_iter().zip((0..sets.len()).cycle()) {
            sets[set].push(finder);
        }
        Self { problem, folds, metric, finders: sets, leaves_left }
    }

    pub fn into_finders(self) -> Vec<Box<dyn SplitFinder>> {
        self.finders.into_iter().flatten().collect()
    }

    /// The outcome of `settings`, if they beat `best`. They are not tried if as many rounds of
    /// them would be too much work.
    pub fn challenge(
        &mut self,
        best: &Outcome,
        settings: Settings,
    ) -> Result<Option<Outcome>, Error> {
        if self.leaves(&settings, best.rounds) > self.leaves_left {
            return Ok(None);
        }
        // A lead that rounding could give would let the labels' scale decide.
        Ok(Some(self.run(settings)?).filter(|it| it.loss < best.loss - 1e-6 * best.loss.abs()))
    }

    /// About the leaves that a trial grows if it is at its best after so many `rounds`.
    fn leaves(&self, settings: &Settings, rounds: f64) -> f64 {
        let run = (rounds as usize + patience(rounds as usize)).min(settings.n_estimators);
        (self.folds.len() * run) as f64 * tree_size(settings) as f64
    }

    /// Boosts on each fold until its loss stops falling, or for `n_estimators` rounds.
    pub fn run(&mut self, settings: Settings) -> Result<Outcome, Error> {
        let (problem, metric) = (self.problem, &self.metric);
        let shares = self.folds.par_chunks(self.folds.len().div_ceil(self.finders.len()));
        let run_share = |(folds, finders): (&[Holdout<'_>], &mut Vec<_>)| {
            let run_fold = |fold: &Holdout<'_>| {
                let mut booster = Booster::new(problem, &settings, std::mem::take(finders), &[])?;
                let lowest = lowest_loss(&mut booster, problem, &settings, fold, metric);
                *finders = booster.into_finders();
                lowest
            };
            folds.iter().map(run_fold).collect::<Result<Vec<_>, Error>>()
        };
        let lowest = shares.zip(&mut self.finders).with_max_len(1).map(run_share);
        let lowest =
            lowest.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        let mean = |of: &dyn Fn(f64, usize) -> f64| {
            lowest.iter().map(|&(loss, rounds)| of(loss, rounds)).sum::<f64>() / lowest.len() as f64
        };
        let rounds = exp(mean(&|_, rounds| ln(rounds.max(1) as f64)));
        self.leaves_left -= self.leaves(&settings, rounds);
        Ok(Outcome {
            loss: mean(&|loss, _| loss),
            rounds,
            unfinished: mean(&|_, rounds| f64::from(10 * rounds > 9 * settings.n_estimators)),
            settings,
        })
    }
}

/// The lowest loss on a fold's held-out rows, and the rounds that it took.
fn lowest_loss(
    booster: &mut Booster,
    problem: &Problem<'_>,
    settings: &Settings,
    fold: &Holdout<'_>,
    metric: &Arc<dyn Metric>,
) -> Result<(f64, usize), Error> {
    let (mut lowest, mut best_rounds) = (f64::INFINITY, 0);
    for rounds in 1..=settings.n_estimators {
        booster.grow_on(Some(&fold.trained), problem, settings, rounds - 1, 1.0)?;
        if rounds % STRIDE == 0 {
            let loss = fold.loss(problem, metric, booster.sums());
            if loss < lowest {
                (lowest, best_rounds) = (loss, rounds);
            } else if rounds >= best_rounds + patience(best_rounds) {
                break;
            }
        }
    }
    Ok((lowest, best_rounds))
}

/// A loss that takes long to reach its lowest also wanders for longer around it.
fn patience(best_rounds: usize) -> usize {
    12 + best_rounds / 5
}

/// The leaves of a tree. Limited only in depth, it seldom fills more than eight levels.
pub(super) fn tree_size(settings: &Settings) -> usize {
    match (settings.max_leaves, settings.max_depth) {
        (0, depth @ 1..8) => 1 << depth,
        (0, _) => 256,
        (leaves, _) => leaves,
    }
}
