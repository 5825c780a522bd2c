//! The rounds of gradient boosting: gradients at the current scores, then trees for each output.

use std::sync::{Mutex, PoisonError};

use gbt_kernel::{Buffer, Key, pace};
use gbt_model::{Scorer, Tree};
use gbt_objective::GradPair;
use gbt_objective::batches::{Scores, derive, planes, planes_mut};
use gbt_split::{BadGradient, Gradients, SplitFinder};
use rayon::prelude::*;

use crate::constraints::Constraints;
use crate::dart::{self, Dropout};
use crate::grow::grow;
use crate::params::{self, SamplingMethod, Settings};
use crate::problem::Problem;
use crate::run::{Learner, Reading, Step};
use crate::{Diagnostics, Error, Part, blocked, sampling};

/// What growing one tree at a time needs.
struct Grower {
    finder: Box<dyn SplitFinder>,
    gradients: Gradients,
    weighted: Buffer<GradPair>,
}

pub(crate) struct Booster {
    /// The sum of the trees so far, for each output and then each row.
    sums: Buffer<f64>,
    /// In the same order.
    pairs: Buffer<GradPair>,
    growers: Vec<Grower>,
    constraints: Constraints,
    /// The trees as they were at the best round, if later rounds change them.
    best_trees: Option<Vec<Tree>>,
}

impl Booster {
    /// A booster that goes on from `trees`.
    pub fn new(
        problem: &Problem<'_>,
        settings: &Settings,
        finders: Vec<Box<dyn SplitFinder>>,
        trees: &[Tree],
    ) -> Result<Self, Error> {
        let constraints = Constraints::new(settings, &problem.header.schema, finders[0].columns())?;
        let grower = |finder: Box<dyn SplitFinder>| Grower {
            gradients: Gradients::new(finder.wide_gradients()),
            finder,
            weighted: Buffer::default(),
        };
        let (len, growers) = (
            problem.rows.count() * problem.loss.outputs(),
            finders.into_iter().map(grower).collect(),
        );
        let mut booster = Self {
            sums: Buffer::paged(len),
            pairs: Buffer::paged(len),
            growers,
            constraints,
            best_trees: None,
        };
        if !trees.is_empty() {
            booster.add(&row_sums(problem, trees)?, 1.0, problem.loss.outputs());
        }
        Ok(booster)
    }

    /// The sum of the trees so far, for each output and then each row.
    pub fn sums(&self) -> &[f64] {
        &self.sums
    }

    pub fn into_finders(self) -> Vec<Box<dyn SplitFinder>> {
        self.growers.into_iter().map(|grower| grower.finder).collect()
    }

    /// The number of columns that can be split.
    pub fn columns(&self) -> usize {
        self.constraints.columns()
    }

    /// Adds sums that come row by row, times `factor`.
    fn add(&mut self, sums: &[f64], factor: f64, outputs: usize) {
        for (output, plane) in planes_mut(&mut self.sums, outputs).enumerate() {
            let run = 16_384usize.div_ceil(outputs);
            plane.par_chunks_mut(run).zip(sums.par_chunks(run * outputs)).for_each(
                |(ours, rows)| {
                    pace();
                    ours.iter_mut()
                        .zip(rows.chunks(outputs))
                        .for_each(|(sum, row)| *sum += factor * row[output]);
                },
            );
        }
    }

    /// Grows each output's trees, shrinks them by `factor` more than usual, and adds them to the sums.
    pub fn grow(
        &mut self,
        problem: &Problem<'_>,
        settings: &Settings,
        round: usize,
        factor: f64,
    ) -> Result<Vec<Tree>, Error> {
        self.grow_on(None, problem, settings, round, factor)
    }

    /// The same from only the `trained` rows. The others follow the splits, and so get sums too.
    pub fn grow_on(
        &mut self,
        trained: Option<&[u8]>,
        problem: &Problem<'_>,
        settings: &Settings,
        round: usize,
        factor: f64,
    ) -> Result<Vec<Tree>, Error> {
        let (rows, start) = (&problem.rows, &problem.header.start);
        let scores = Scores { sums: Some(&self.sums), offsets: problem.offsets.as_deref(), start };
        derive(&*problem.loss, &rows.targets(), &scores, &mut self.pairs);

        let (forest, constraints) = (settings.num_parallel_tree, &self.constraints);
        let rate = factor * settings.learning_rate / forest as f64;
        let outputs = Mutex::new(
            planes_mut(&mut self.sums, start.len())
                .zip(planes(&self.pairs, start.len()))
                .enumerate(),
        );
        let next = || outputs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = |grower: &mut Grower| {
            let trees = |(output, (sums, pairs)): (usize, (&mut [f64], &[GradPair]))| {
                let tree = |member: usize| {
                    let key = key_of(settings, round).child((member * start.len() + output) as u64);
                    grower
                        .sample(settings, pairs, trained, key)
                        .map_err(|bad| unusable(problem, bad, round))?;
                    let mut grown =
                        grow(settings, constraints, &grower.gradients, &mut *grower.finder, key)?;
                    grown.nodes.iter_mut().for_each(|node| node.value *= rate);
                    grown.add_to(sums, &mut *grower.finder, |leaf| grown.nodes[leaf].value)?;
                    Ok(Tree::new(output, grown.nodes))
                };
                (output, (0..forest).map(tree).collect::<Result<Vec<_>, Error>>())
            };
            std::iter::from_fn(next).map(trees).collect::<Vec<_>>()
        };
        let mut trees: Vec<_> =
            self.growers.par_iter_mut().with_max_len(1).flat_map_iter(work).collect();
        trees.sort_by_key(|&(output, _)| output);
        let trees = trees.into_iter().map(|(_, trees)| trees).collect::<Result<Vec<_>, _>>()?;
        Ok(trees.into_iter().flatten().collect())
    }
}

impl Learner for Booster {
    fn round(
        &mut self,
        problem: &Problem<'_>,
        earlier: &mut [Tree],
    ) -> Result<Option<Step>, Error> {
        let (settings, per_round) = (&problem.settings, problem.header.trees_per_round);
        let (round, outputs) = (earlier.len() / per_round, problem.loss.outputs());
        let Some(dropout) =
            Dropout::draw(settings, key_of(settings, round), earlier.len(), per_round)
        else {
            return Ok(Some(Step::new(
                self.grow(problem, settings, round, 1.0)?,
                Reading::Sum(1.0),
            )));
        };
        let mut dropped: Vec<_> = dropout.trees.iter().map(|&at| earlier[at].clone()).collect();
        let sums = row_sums(problem, &dropped)?;
        self.add(&sums, -1.0, outputs);
        let trees = self.grow(problem, settings, round, dropout.new)?;
        self.add(&sums, dropout.kept, outputs);
        // Last, so that a round that is stopped leaves them as they were.
        dropout.trees.iter().for_each(|&at| dart::scale_tree(&mut earlier[at], dropout.kept));
        dropped.iter_mut().for_each(|tree| dart::scale_tree(tree, dropout.kept - 1.0));
        Ok(Some(Step { corrections: dropped, ..Step::new(trees, Reading::Sum(1.0)) }))
    }

    fn mark_best(&mut self, problem: &Problem<'_>, trees: &[Tree]) {
        self.best_trees =
            (problem.settings.booster == params::Booster::Dart).then(|| trees.to_vec());
    }

    fn finish(
        mut self: Box<Self>,
        problem: &mut Problem<'_>,
        trees: &mut Vec<Tree>,
    ) -> Result<Option<Diagnostics>, Error> {
        if let Some(best) = self.best_trees.take() {
            *trees = best;
        }
        if !trees.is_empty() && trees.iter().all(|tree| tree.leaves() == 1) {
            let note = blocked::explain(&mut self, problem)?;
            problem.notes.push(note);
        }
        Ok(None)
    }
}

impl Grower {
    /// Rounds the derivatives, and marks one tree's rows.
    fn sample(
        &mut self,
        settings: &Settings,
        pairs: &[GradPair],
        trained: Option<&[u8]>,
        key: Key,
    ) -> Result<(), BadGradient> {
        let (rule, share) = (settings.gain_rule(), settings.subsample);
        if settings.sampling_method == SamplingMethod::Uniform || share == 1.0 {
            let sample = sampling::rows(key, pairs.len(), share);
            return self.gradients.round(pairs, sampling::among(trained, sample), &rule);
        }
        self.gradients.round(pairs, None, &rule)?;
        let sample = sampling::rows_by_gradient(
            key,
            pairs,
            share,
            self.gradients.typical_step(),
            &mut self.weighted,
        );
        self.gradients.round(&self.weighted, sampling::among(trained, Some(sample)), &rule)
    }
}

pub(crate) fn key_of(settings: &Settings, round: usize) -> Key {
    Key::new(settings.random_state as u64).child(round as u64)
}

/// What `trees` add to each training row's outputs.
fn row_sums(problem: &Problem<'_>, trees: &[Tree]) -> Result<Buffer<f64>, Error> {
    let features = problem.header.schema.bind(&problem.rows.data.table)?;
    let mut sums = Buffer::paged(problem.rows.count() * problem.loss.outputs());
    Scorer::new(trees).add_scores(&features, &mut sums);
    Ok(sums)
}

fn unusable(problem: &Problem<'_>, BadGradient { row, pair }: BadGradient, round: usize) -> Error {
    let reason = format!(
        "in round {round} the loss gave the gradient {} and the Hessian {}, but both must be within \
         ±3e38 once weighted, and the Hessian must not be negative",
        pair.g, pair.h
    );
    problem.rows.error(row, Part::Row, reason)
}
