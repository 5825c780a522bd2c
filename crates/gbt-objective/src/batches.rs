//! Running a loss over all rows, in batches that stay in cache.

use std::ops::Range;

use fearless_simd::dispatch;
use gbt_kernel::simd;
use rayon::prelude::*;

use crate::{GradPair, Loss, Reach, Targets};

/// Scores for one call of the loss, which stay in the first-level cache.
const BATCH_SCORES: usize = 1024;
const TASK_BATCHES: usize = 8;

/// Raw scores in their parts, each for one output and then the next. The trees' sums are kept apart
/// from the start, which can be large enough to take their digits.
#[derive(Clone, Copy, Debug)]
pub struct Scores<'a> {
    /// The sums of the trees so far, if there are any.
    pub sums: Option<&'a [f64]>,
    /// The rows' offsets, if they have any.
    pub offsets: Option<&'a [f64]>,
    /// One constant for each output.
    pub start: &'a [f64],
}

impl<'a> Scores<'a> {
    /// The scores before any tree.
    pub fn flat(start: &'a [f64], offsets: Option<&'a [f64]>) -> Self {
        Self { sums: None, offsets, start }
    }

    /// Writes the scores of `rows`, which are among `count`.
    fn read(&self, count: usize, rows: &Range<usize>, out: &mut [f64]) {
        for (output, (out, &start)) in out.chunks_mut(rows.len()).zip(self.start).enumerate() {
            let part = |all: &'a [f64]| &all[output * count..][rows.clone()];
            dispatch!(simd::level(), _ => match (self.sums.map(part), self.offsets.map(part)) {
                (None, None) => out.fill(start),
                (Some(one), None) | (None, Some(one)) => {
                    out.iter_mut().zip(one).for_each(|(out, one)| *out = one + start);
                }
                (Some(sums), Some(offsets)) => {
                    for ((out, sum), offset) in out.iter_mut().zip(sums).zip(offsets) {
                        *out = sum + offset + start;
                    }
                }
            });
        }
    }
}

/// Runs of rows that each hold all the rows that `reach` ties together.
fn batches(reach: Reach, targets: &Targets<'_>, outputs: usize) -> Vec<Range<usize>> {
    let count = targets.rows();
    let size = (BATCH_SCORES / outputs).max(32).next_multiple_of(32);
    let end_of = |start: usize| {
        let end = count.min(start + size);
        match (reach, targets.query_ids) {
            (Reach::Row, _) => end,
            (Reach::Query, Some(ids)) => {
                end + ids[end..].iter().take_while(|&&id| id == ids[end - 1]).count()
            }
            _ => count,
        }
    };
    let batch = |start: usize| (start < count).then(|| start..end_of(start));
    std::iter::successors(batch(0), |last| batch(last.end)).collect()
}

/// Writes every row's derivatives, times its weight, for one output and then the next. It runs in
/// the current rayon pool.
pub fn derive<L: Loss + ?Sized>(
    loss: &L,
    targets: &Targets<'_>,
    scores: &Scores<'_>,
    out: &mut [GradPair],
) {
    let (count, outputs) = (targets.rows(), scores.start.len());
    let batches = batches(loss.reach(), targets, outputs);
    let mut planes: Vec<&mut [GradPair]> = out.chunks_mut(count.max(1)).collect();
    let take = |batches: &'_ [Range<usize>]| {
        let len = batches.iter().map(Range::len).sum();
        planes.iter_mut().filter_map(|plane| plane.split_off_mut(..len)).collect::<Vec<_>>()
    };
    let parts: Vec<_> = batches.chunks(TASK_BATCHES).map(take).collect();
    let tasks = batches.par_chunks(TASK_BATCHES).zip(parts);
    tasks.for_each_init(
        <(Vec<f64>, Vec<GradPair>)>::default,
        |(room, pairs), (batches, mut parts)| {
            for rows in batches {
                let targets = targets.slice(rows.clone());
                room.resize(rows.len() * outputs, 0.0);
                scores.read(count, rows, room);
                let within = rows.start - batches[0].start..rows.end - batches[0].start;
                if let [only] = &mut parts[..] {
                    loss.gradients(&targets, room, &mut only[within.clone()]);
                } else {
                    pairs.resize(room.len(), GradPair::default());
                    loss.gradients(&targets, room, pairs);
                    for (part, pairs) in parts.iter_mut().zip(pairs.chunks(rows.len())) {
                        part[within.clone()].copy_from_slice(pairs);
                    }
                }
                if let Some(weights) = targets.weights {
                    parts.iter_mut().for_each(|part| weigh(&mut part[within.clone()], weights));
                }
            }
        },
    );
}

fn weigh(pairs: &mut [GradPair], weights: &[f64]) {
    dispatch!(simd::level(), _ => for (pair, &weight) in pairs.iter_mut().zip(weights) {
        *pair = GradPair::new(f64::from(pair.g) * weight, f64::from(pair.h) * weight);
    });
}

/// A matrix of `rows` rows, given row by row, column by column.
pub fn transposed(matrix: &[f64], rows: usize) -> Vec<f64> {
    let width = matrix.len() / rows.max(1);
    let mut columns = Vec::with_capacity(matrix.len());
    (0..width).for_each(|column| columns.extend(matrix[column..].iter().step_by(width)));
    columns
}
