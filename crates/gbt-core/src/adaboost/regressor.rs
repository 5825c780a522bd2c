//! Drucker's AdaBoost.R2. Each tree is fitted to the weights themselves, not to a sample drawn by
//! them, so the model does not depend on a seed.

use gbt_kernel::math::{exp, ln};
use gbt_model::Tree;
use gbt_objective::GradPair;
use gbt_split::SplitFinder;

use super::diagnostics::{Diagnostics, RoundReport};
use super::weak::WeakLearner;
use crate::Error;
use crate::params::RelativeLoss;
use crate::problem::Problem;
use crate::run::{Learner, Reading, Step};

pub(crate) struct Regressor {
    weak: WeakLearner,
    rounds: Vec<RoundReport>,
    best_weights: Option<Vec<f64>>,
    /// Why there can be no more rounds.
    ended: Option<&'static str>,
}

impl Regressor {
    pub fn new(finder: Box<dyn SplitFinder>, problem: &Problem<'_>) -> Result<Self, Error> {
        let targets = problem.rows.targets();
        let weights = (0..targets.rows()).map(|row| targets.weight(row));
        let weak =
            WeakLearner::new(finder, &problem.settings, &problem.header.schema, weights, None)?;
        Ok(Self { weak, rounds: Vec::new(), best_weights: None, ended: None })
    }
}

impl Learner for Regressor {
    fn round(
        &mut self,
        problem: &Problem<'_>,
        earlier: &mut [Tree],
    ) -> Result<Option<Step>, Error> {
        if self.ended.is_some() {
            return Ok(None);
        }
        let (settings, label) =
            (&problem.settings, |row: usize| problem.rows.labels[row] - problem.header.start[0]);
        let nodes = self.weak.fit(settings, earlier.len(), |row, weight| {
            GradPair::new(-weight * label(row), weight)
        })?;
        let miss = |row: usize, leaf: usize| (nodes[leaf].value - label(row)).abs();
        let leaves = self.weak.leaves.iter().enumerate();
        let (worst, size) = leaves.fold((0f64, 0f64), |most, (row, &leaf)| {
            (most.0.max(miss(row, leaf as usize)), most.1.max(label(row).abs()))
        });
        let loss = |row: usize, leaf: usize| match (settings.loss, miss(row, leaf) / worst) {
            (RelativeLoss::Linear, share) => share,
            (RelativeLoss::Square, share) => share * share,
            (RelativeLoss::Exponential, share) => 1.0 - exp(-share),
        };
        // Leaves come from `f32` derivatives, so a perfect fit is off by that much.
        let error = if worst <= f64::from(f32::EPSILON) * size {
            0.0
        } else {
            self.weak.mean(loss).max(1e-300)
        };
        self.ended = match error {
            0.0 => Some("the last learner made no error"),
            0.5.. => Some("a learner's mean loss reached one half"),
            _ => None,
        };
        if error >= 0.5 && !earlier.is_empty() {
            return Ok(None);
        }
        let mut alpha = 1.0;
        if self.ended.is_none() {
            alpha = settings.learning_rate * ln((1.0 - error) / error);
            self.weak.reweigh(|row, leaf| -alpha * (1.0 - loss(row, leaf)));
        }
        self.rounds.push(RoundReport { error, alpha, training_error: None, bound: None });
        Ok(Some(Step::new(vec![Tree::new(0, nodes)], Reading::Median(alpha))))
    }

    fn mark_best(&mut self, _: &Problem<'_>, _: &[Tree]) {
        self.best_weights = Some(self.weak.weights.clone());
    }

    fn finish(
        mut self: Box<Self>,
        problem: &mut Problem<'_>,
        trees: &mut Vec<Tree>,
    ) -> Result<Option<Diagnostics>, Error> {
        let ended = self.ended.filter(|_| trees.len() == self.rounds.len());
        self.rounds.truncate(trees.len());
        problem.header.votes = self.rounds.iter().map(|round| round.alpha).collect();
        problem.notes.extend(super::blocked(problem, trees));
        let weights = self.best_weights.unwrap_or(self.weak.weights);
        Ok(Some(Diagnostics {
            rounds: self.rounds,
            ended,
            ..Diagnostics::new(problem, trees, weights)
        }))
    }
}
