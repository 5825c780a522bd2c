//! The rounds of boosting: gradients at the current scores, then a tree for each output.

use std::sync::{Mutex, PoisonError};

use fearless_simd::dispatch;
use gbt_kernel::{Buffer, Key, simd};
use gbt_model::Tree;
use gbt_objective::{GradPair, Loss, Targets};
use gbt_split::{BadGradient, Gradients, SplitFinder};
use rayon::prelude::*;

use crate::dataset::Rows;
use crate::grow::grow;
use crate::params::Settings;
use crate::{Error, Part, sampling};

/// Scores for one call of the loss, which stay in the first-level cache.
const BATCH_SCORES: usize = 1024;
const TASK_BATCHES: usize = 8;

/// What growing one tree at a time needs.
struct Grower {
    finder: Box<dyn SplitFinder>,
    gradients: Gradients,
}

pub(crate) struct Booster<'a> {
    rows: &'a Rows<'a>,
    targets: Targets<'a>,
    loss: &'a dyn Loss,
    start: &'a [f64],
    /// The sum of the trees so far, for each output and then each row. It leaves out `start`, which
    /// can be large enough to take their digits.
    scores: Buffer<f64>,
    /// In the same order.
    pairs: Buffer<GradPair>,
    growers: Vec<Grower>,
    columns: usize,
}

impl<'a> Booster<'a> {
    pub fn new(
        finders: Vec<Box<dyn SplitFinder>>,
        rows: &'a Rows<'a>,
        labels: &'a [f64],
        loss: &'a dyn Loss,
        start: &'a [f64],
    ) -> Self {
        let grower = |finder: Box<dyn SplitFinder>| Grower {
            gradients: Gradients::new(finder.wide_gradients()),
            finder,
        };
        let growers: Vec<_> = finders.into_iter().map(grower).collect();
        let (len, columns) = (labels.len() * start.len(), growers[0].finder.columns().len());
        let (scores, pairs) = (Buffer::zeroed(len), Buffer::zeroed(len));
        Self { rows, targets: rows.targets(labels), loss, start, scores, pairs, growers, columns }
    }

    /// The number of columns that can be split.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Grows one tree for each output, and adds them to the scores.
    pub fn round(&mut self, settings: &Settings, round: usize) -> Result<Vec<Tree>, Error> {
        self.update_gradients();
        let (count, rows, columns) = (self.targets.labels.len(), self.rows, self.columns);
        let (key, rule) =
            (Key::new(settings.random_state as u64).child(round as u64), settings.gain_rule());
        let outputs = self.scores.chunks_mut(count).zip(self.pairs.chunks(count)).enumerate();
        let outputs = Mutex::new(outputs);
        let next = || outputs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = |Grower { finder, gradients }: &mut Grower| {
            let tree = |(output, (scores, pairs)): (usize, (&mut [f64], &[GradPair]))| {
                let key = key.child(output as u64);
                let nodes = gradients
                    .round(pairs, sampling::rows(key, count, settings.subsample), &rule)
                    .map_err(|bad| unusable(rows, bad, round))
                    .and_then(|()| {
                        Ok(grow(settings, gradients, &mut **finder, columns, key, scores)?)
                    });
                (output, nodes)
            };
            std::iter::from_fn(next).map(tree).collect::<Vec<_>>()
        };
        let mut trees: Vec<_> =
            self.growers.par_iter_mut().with_max_len(1).flat_map_iter(work).collect();
        trees.sort_by_key(|&(output, _)| output);
        trees.into_iter().map(|(output, nodes)| Ok(Tree::new(output, nodes?))).collect()
    }

    fn update_gradients(&mut self) {
        let (count, outputs) = (self.targets.labels.len(), self.start.len());
        let batch_rows = (BATCH_SCORES / outputs).max(32).next_multiple_of(32);
        let task_rows = batch_rows * TASK_BATCHES;
        let mut tasks: Vec<Vec<&mut [GradPair]>> = Vec::new();
        tasks.resize_with(count.div_ceil(task_rows), Vec::new);
        for plane in self.pairs.chunks_mut(count) {
            tasks
                .iter_mut()
                .zip(plane.chunks_mut(task_rows))
                .for_each(|(task, part)| task.push(part));
        }
        let (all_scores, start, loss, all_targets) =
            (&self.scores[..], self.start, self.loss, self.targets);
        let blank =
            || (vec![0.0; batch_rows * outputs], vec![GradPair::default(); batch_rows * outputs]);
        tasks.into_par_iter().enumerate().for_each_init(
            blank,
            |(scores, pairs), (task, mut parts)| {
                for offset in (0..parts[0].len()).step_by(batch_rows) {
                    let (first, len) =
                        (task * task_rows + offset, batch_rows.min(parts[0].len() - offset));
                    let (scores, pairs) =
                        (&mut scores[..len * outputs], &mut pairs[..len * outputs]);
                    for (output, scores) in scores.chunks_mut(len).enumerate() {
                        add_start(&all_scores[output * count + first..], start[output], scores);
                    }
                    let targets = all_targets.slice(first..first + len);
                    loss.gradients(&targets, scores, pairs);
                    for (part, pairs) in parts.iter_mut().zip(pairs.chunks(len)) {
                        weigh(pairs, targets.weights, &mut part[offset..offset + len]);
                    }
                }
            },
        );
    }
}

fn add_start(sums: &[f64], start: f64, scores: &mut [f64]) {
    dispatch!(simd::level(), _ => for (score, sum) in scores.iter_mut().zip(sums) {
        *score = sum + start;
    });
}

fn weigh(pairs: &[GradPair], weights: Option<&[f64]>, out: &mut [GradPair]) {
    let Some(weights) = weights else { return out.copy_from_slice(pairs) };
    dispatch!(simd::level(), _ => for ((out, pair), &weight) in out.iter_mut().zip(pairs).zip(weights) {
        *out = GradPair::new(f64::from(pair.g) * weight, f64::from(pair.h) * weight);
    });
}

fn unusable(rows: &Rows<'_>, BadGradient { row, pair }: BadGradient, round: usize) -> Error {
    let problem = format!(
        "in round {round} the loss gave the gradient {} and the Hessian {}, but both must be within \
         ±3e38 once weighted, and the Hessian must not be negative",
        pair.g, pair.h
    );
    rows.error(row, Part::Label, problem)
}
