//! One model in the making.

use gbt_model::{Model, Tree};
use gbt_split::SplitFinder;

use crate::booster::Booster;
use crate::problem::Problem;
use crate::validation::Validation;
use crate::{Error, Training, blocked, params};

pub(crate) struct Run<'a> {
    pub problem: Problem<'a>,
    pub validation: Validation<'a>,
    booster: Booster,
    trees: Vec<Tree>,
    /// The number of trees that it started with.
    inherited: usize,
    /// The trees as they were at the best round, if later rounds change them.
    best_trees: Option<Vec<Tree>>,
}

impl<'a> Run<'a> {
    pub fn new(
        problem: Problem<'a>,
        finders: Vec<Box<dyn SplitFinder>>,
        mut validation: Validation<'a>,
        trees: Vec<Tree>,
    ) -> Result<Self, Error> {
        let booster = Booster::new(&problem, finders, &trees)?;
        validation.add_trees(&trees);
        Ok(Self { problem, validation, booster, inherited: trees.len(), trees, best_trees: None })
    }

    /// Adds a round and scores it.
    pub fn step(&mut self) -> Result<(), Error> {
        let step = self.booster.round(&self.problem, &mut self.trees)?;
        self.validation.add_trees(&step.corrections);
        self.validation.add_trees(&step.trees);
        self.validation.measure(&self.problem.header);
        self.trees.extend(step.trees);
        Ok(())
    }

    /// The trees of the last round.
    pub fn latest(&self) -> &[Tree] {
        &self.trees[self.trees.len() - self.problem.header.trees_per_round..]
    }

    /// Tells it that the last round is the best so far.
    pub fn mark_best(&mut self) {
        if self.problem.settings.booster == params::Booster::Dart {
            self.best_trees = Some(self.trees.clone());
        }
    }

    /// `best` counts from the first round of this run.
    pub fn finish(mut self, best: Option<usize>) -> Result<Training, Error> {
        let new = &self.trees[self.inherited..];
        if !new.is_empty() && self.trees.iter().all(|tree| tree.leaves() == 1) {
            let note = blocked::explain(&mut self.booster, &self.problem)?;
            self.problem.notes.push(note);
        }
        drop(self.booster);
        let Problem { mut header, mut settings, notes, .. } = self.problem;
        let (mut trees, per_round) =
            (self.best_trees.unwrap_or(self.trees), header.trees_per_round);
        trees.truncate(best.map_or(usize::MAX, |best| self.inherited + (best + 1) * per_round));
        settings.n_estimators = trees.len() / per_round;
        header.params = settings.recorded();
        let first_round = self.inherited / per_round;
        let (curves, best_round) = (self.validation.curves, best.map(|best| first_round + best));
        Ok(Training { model: Model::new(header, trees)?, curves, first_round, best_round, notes })
    }
}
