//! One model in the making.

use gbt_model::{Model, Tree};

use crate::checkpoint::Checkpoint;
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
    checkpoint: Option<Checkpoint>,
}

impl<'a> Run<'a> {
    /// A run that adds to `trees`, or to those of its checkpoint, with what `learner` makes of them.
    pub fn new(
        mut problem: Problem<'a>,
        mut validation: Validation<'a>,
        trees: Vec<Tree>,
        learner: impl FnOnce(&mut Problem<'a>, &[Tree]) -> Result<Box<dyn Learner + 'a>, Error>,
    ) -> Result<Self, Error> {
        let (inherited, checkpoint) = (trees.len(), Checkpoint::new(&problem, &validation, &trees));
        let saved = checkpoint.as_ref().map(|it| it.load(&mut validation.curves)).transpose()?;
        let trees = saved.flatten().unwrap_or(trees);
        let learner = learner(&mut problem, &trees)?;
        validation.add_trees(&trees);
        Ok(Self { problem, validation, learner, inherited, trees, checkpoint })
    }

    /// The rounds that it has added, those from its checkpoint included.
    pub fn rounds(&self) -> usize {
        self.trees.len().saturating_sub(self.inherited) / self.problem.header.trees_per_round
    }

    /// Adds a round and scores it, and says whether there was one to add.
    pub fn step(&mut self) -> Result<bool, Error> {
        let Some(step) = self.learner.round(&self.problem, &mut self.trees)? else {
            return Ok(false);
        };
        // The trees go in first, since the job may be stopped while they are scored.
        let known = self.trees.len();
        self.trees.extend(step.trees);
        self.validation.add_trees(&step.corrections);
        self.validation.add_trees(&self.trees[known..]);
        self.validation.measure(&self.problem.header, step.reading);
        Ok(true)
    }

    /// Saves its checkpoint if that is due, or `at_once`. A later round of DART loses the best one's
    /// trees, so only a round that `may_be_last` is saved.
    pub fn save(&mut self, may_be_last: bool, at_once: bool) -> Result<(), Error> {
        let is_whole = may_be_last || self.problem.settings.booster != crate::Booster::Dart;
        let is_scored = self.validation.curves.iter().all(|it| it.values.len() == self.rounds());
        match self
            .checkpoint
            .as_mut()
            .filter(|it| is_whole && is_scored && (at_once || it.is_due()))
        {
            Some(file) => file.save(&self.problem, &self.trees, &self.validation.curves),
            None => Ok(()),
        }
    }

    /// Removes its checkpoint, once no round is left.
    pub fn conclude(&mut self) {
        self.problem.notes.extend(self.checkpoint.take().and_then(Checkpoint::remove));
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
        let Self { mut problem, validation, learner, mut trees, inherited, .. } = self;
        let per_round = problem.header.trees_per_round;
        trees.truncate(best.map_or(usize::MAX, |best| inherited + (best + 1) * per_round));
        let diagnostics = learner.finish(&mut problem, &mut trees)?;
        let Problem { mut header, mut settings, chosen, notes, .. } = problem;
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
            chosen,
            notes,
        })
    }
}
