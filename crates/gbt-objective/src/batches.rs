//! Running a loss over all rows, in batches that stay in cache.

use std::ops::Range;

use fearless_simd::dispatch;
use gbt_kernel::paging::{Budget, any_mapped};
use gbt_kernel::{Buffer, jump, pace, paced, simd};
use rayon::prelude::*;

use crate::{GradPair, Loss, Reach, Targets};

/// Scores for one call of the loss, which stay in the first-level cache.
const BATCH_SCORES: usize = 1024;
const TASK_BATCHES: usize = 8;
/// Batches that are listed at a time, so that the list does not grow with the rows.
const WAVE_BATCHES: usize = 1 << 13;
const RUN: usize = 1 << 15;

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

    /// One output's scores, of `count` rows.
    fn of_output(&self, count: usize, output: usize) -> Self {
        let plane = |all: &'a [f64]| &all[output * count..][..count];
        Self {
            sums: self.sums.map(plane),
            offsets: self.offsets.map(plane),
            start: &self.start[output..=output],
        }
    }

    /// Writes the scores of `rows`, which are among `count`.
    fn read(&self, count: usize, rows: &Range<usize>, out: &mut [f64]) {
        let planes = out.chunks_mut(rows.len()).enumerate();
        let runs = planes.flat_map(|(output, out)| {
            out.chunks_mut(RUN).zip(rows.clone().step_by(RUN)).map(move |run| (output, run))
        });
        for (output, (out, first)) in runs {
            pace_if_long(out.len());
            let (start, part) =
                (self.start[output], |all: &'a [f64]| &all[output * count + first..]);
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

/// Runs of about `size` rows that each hold all the rows that `reach` ties together.
fn batches(reach: Reach, targets: Targets<'_>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let count = targets.rows();
    let end_of = move |start: usize| {
        let end = count.min(start + size);
        match (reach, targets.query_ids) {
            (Reach::Row, _) => end,
            (Reach::Query, Some(ids)) => {
                end + ids[end..].iter().take_while(|&&id| id == ids[end - 1]).count()
            }
            _ => count,
        }
    };
    let batch = move |start: usize| (start < count).then(|| start..end_of(start));
    std::iter::successors(batch(0), move |last| batch(last.end))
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
    if count == 0 && loss.reach() == Reach::All {
        // A worker without rows still takes part in the others' sums.
        return loss.gradients(targets, &[], out);
    }
    let size = (BATCH_SCORES / outputs).max(32).next_multiple_of(32);
    let tile = (Budget::current_share() / (16 * outputs)).max(1).next_multiple_of(size);
    if outputs <= 2 || count <= tile || loss.reach() == Reach::All || !any_mapped() {
        return derive_in_batches(loss, targets, scores, size, out);
    }
    // A batch touches every output's plane. If those are paged, it works on a copy of a tile of rows.
    let (mut sums, mut pairs, start) = (Vec::new(), Vec::new(), vec![0.0; outputs]);
    for rows in batches(loss.reach(), *targets, tile) {
        sums.resize(rows.len() * outputs, 0.0);
        pairs.resize(sums.len(), GradPair::default());
        for (output, sums) in sums.chunks_mut(rows.len()).enumerate() {
            jump();
            scores.of_output(count, output).read(count, &rows, sums);
        }
        let copy = Scores { sums: Some(&sums), offsets: None, start: &start };
        derive_in_batches(loss, &targets.slice(rows.clone()), &copy, size, &mut pairs);
        for (plane, pairs) in out.chunks_mut(count).zip(pairs.chunks(rows.len())) {
            jump();
            plane[rows.clone()].copy_from_slice(pairs);
        }
    }
}

fn derive_in_batches<L: Loss + ?Sized>(
    loss: &L,
    targets: &Targets<'_>,
    scores: &Scores<'_>,
    size: usize,
    out: &mut [GradPair],
) {
    let (outputs, mut rest) = (scores.start.len(), batches(loss.reach(), *targets, size));
    let mut planes: Vec<_> = planes_mut(out, outputs).collect();
    loop {
        let batches: Vec<_> = paced(rest.by_ref().take(WAVE_BATCHES)).collect();
        if batches.is_empty() {
            return;
        }
        let take = |batches: &'_ [Range<usize>]| {
            let len = batches.iter().map(Range::len).sum();
            planes.iter_mut().filter_map(|plane| plane.split_off_mut(..len)).collect::<Vec<_>>()
        };
        let parts: Vec<_> = batches.chunks(TASK_BATCHES).map(take).collect();
        batches.par_chunks(TASK_BATCHES).zip(parts).for_each_init(
            Room::default,
            |room, (batches, mut parts)| {
                pace();
                for rows in batches {
                    room.derive(
                        loss,
                        targets,
                        scores,
                        rows,
                        &mut parts,
                        rows.start - batches[0].start,
                    );
                }
            },
        );
    }
}

/// What one thread derives its batches in.
#[derive(Default)]
struct Room {
    scores: Buffer<f64>,
    pairs: Buffer<GradPair>,
}

impl Room {
    /// Writes the derivatives of `rows` into each output's part, from `first` on.
    fn derive<L: Loss + ?Sized>(
        &mut self,
        loss: &L,
        targets: &Targets<'_>,
        scores: &Scores<'_>,
        rows: &Range<usize>,
        parts: &mut [&mut [GradPair]],
        first: usize,
    ) {
        let (len, within) = (rows.len() * parts.len(), first..first + rows.len());
        if self.scores.len() < len {
            self.scores = Buffer::paged(len);
            self.pairs = Buffer::paged(if parts.len() > 1 { len } else { 0 });
        }
        scores.read(targets.rows(), rows, &mut self.scores[..len]);
        let targets =
            if loss.reach() == Reach::All { *targets } else { targets.slice(rows.clone()) };
        let scores = &self.scores[..len];
        if let [only] = parts {
            loss.gradients(&targets, scores, &mut only[within.clone()]);
        } else {
            loss.gradients(&targets, scores, &mut self.pairs[..len]);
            for (part, pairs) in parts.iter_mut().zip(self.pairs.chunks(rows.len())) {
                for (to, from) in part[within.clone()].chunks_mut(RUN).zip(pairs.chunks(RUN)) {
                    pace_if_long(from.len());
                    to.copy_from_slice(from);
                }
            }
        }
        if let Some(weights) = targets.weights {
            parts.iter_mut().for_each(|part| weigh(&mut part[within.clone()], weights));
        }
    }
}

/// A batch of all the rows is gone through in runs, between which the job keeps to its limits.
fn pace_if_long(run: usize) {
    if run == RUN {
        pace();
    }
}

fn weigh(pairs: &mut [GradPair], weights: &[f64]) {
    for (pairs, weights) in pairs.chunks_mut(RUN).zip(weights.chunks(RUN)) {
        pace_if_long(pairs.len());
        dispatch!(simd::level(), _ => for (pair, &weight) in pairs.iter_mut().zip(weights) {
            *pair = GradPair::new(f64::from(pair.g) * weight, f64::from(pair.h) * weight);
        });
    }
}

/// Each of the `count` equal parts of `all`, even if they are empty.
pub fn planes<T>(all: &[T], count: usize) -> impl Iterator<Item = &[T]> {
    let len = all.len() / count.max(1);
    (0..count).map(move |at| &all[at * len..][..len])
}

/// The same, to be written.
pub fn planes_mut<T>(mut all: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
    let len = all.len() / count.max(1);
    (0..count).filter_map(move |_| all.split_off_mut(..len))
}

/// A matrix of `rows` rows, given row by row, column by column.
pub fn transposed(matrix: &[f64], rows: usize) -> Buffer<f64> {
    let width = matrix.len() / rows.max(1);
    let column = |column| matrix[column..].iter().step_by(width).copied();
    Buffer::collect(matrix.len(), (0..width).flat_map(column))
}
