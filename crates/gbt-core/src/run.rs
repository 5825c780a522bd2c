//! One model in the making.

use gbt_model::{Model, Tree};

use crate::problem::Problem;
use crate::validation::Validation;
use crate::{Diagnostics, Error, Training};

/// A way to boost.
pub(crate) trait Learner: Send {
    /// The round after those in `earlier`, which it may scale. `None` if there can be no more.
    fn round(&mut self, problem: &Problem<'_>, earlier: &mut [Tree])
    -> Result<Option<Step>, Error>;

    /// The last of these rounds is the best so far, and so may be the last that is kept.
    fn mark_best(&mut self, _problem: &Problem<'_>, _trees: &[Tree]) {}

    /// Completes the header, the notes and the trees that are kept.
    fn finish(
        self: Box<Self>,
        problem: &mut Problem<'_>,
        trees: &mut Vec<Tree>,
    ) -> Result<Option<Diagnostics>, Error>;
}

/// How a round changed the model.
pub(crate) struct Step {
    pub trees: Vec<Tree>,
    /// What was taken off earlier trees, as trees to add.
    pub corrections: Vec<Tree>,
    pub reading: Reading,
}

/// How the trees so far make a score.
#[derive(Clone, Copy)]
pub(crate) enum Reading {
    /// Their sum, times this.
    Sum(f64),
    /// Their weighted median. This is the new tree's vote.
    Median(f64),
    /// As a cascade whose last stage has this threshold, and perhaps ends here.
    Stage { threshold: f64, closes: bool },
}

impl Step {
    pub fn new(trees: Vec<Tree>, reading: Reading) -> Self {
        Self { trees, corrections: Vec::new(), reading }
    }
}

pub(crate) struct Run<'a> {
    pub problem: Problem<'a>,
    pub validation: Validation<'a>,
    learner: Box<dyn Learner + 'a>,
    trees: Vec<Tree>,
    /// The number of trees that it started with.
    inherited: usize,
}

impl<'a> Run<'a> {
    pub fn new(
        problem: Problem<'a>,
        learner: Box<dyn Learner + 'a>,
        mut validation: Validation<'a>,
        trees: Vec<Tree>,
    ) -> Self {
        validation.add_trees(&trees);
        Self { problem, validation, learner, inherited: trees.len(), trees }
    }

    /// Adds a round and scores it, and says whether there was one to add.
    pub fn step(&mut self) -> Result<bool, Error> {
        let Some(step) = self.learner.round(&self.problem, &mut self.trees)? else {
            return Ok(false);
        };
        self.validation.add_trees(&step.corrections);
        self.validation.add_trees(&step.trees);
        self.validation.measure(&self.problem.header, step.reading);
        self.trees.extend(step.trees);
        Ok(true)
    }

    /// The trees of the last round.
    pub fn latest(&self) -> &[Tree] {
        &self.trees[self.trees.len().saturating_sub(self.problem.header.trees_per_round)..]
    }

    /// Tells it that the last round is the best so far.
    pub fn mark_best(&mut self) {
        self.learner.mark_best(&self.problem, &self.trees);
    }

    /// `best` counts from the first round of this run.
    pub fn finish(self, best: Option<usize>) -> Result<Training, Error> {
        let Self { mut problem, validation, learner, mut trees, inherited } = self;
        let per_round = problem.header.trees_per_round;
        trees.truncate(best.map_or(usize::MAX, |best| inherited + (best + 1) * per_round));
        let diagnostics = learner.finish(&mut problem, &mut trees)?;
        let Problem { mut header, mut settings, notes, .. } = problem;
        settings.n_estimators = trees.len() / per_round;
        header.params = settings.recorded();
        let first_round = inherited / per_round;
        let (curves, best_round) = (validation.curves, best.map(|best| first_round + best));
        Ok(Training {
            model: Model::new(header, trees)?,
            curves,
            first_round,
            best_round,
            diagnostics,
            notes,
        })
    }
}
