//! One column's cuts at its weighted quantiles, worked out a block at a time.

use gbt_kernel::{Op, Team};
use gbt_sketch::{Entry, Ruler, Summary};

use crate::bins::count_up_to;
use crate::cuts::between;
use crate::ranks::{from_sort_key, sort_key};
use crate::{CscBlock, MAX_BINS, SortedColumn};

/// Each block's summary has this many times the final number of parts, so it adds little error.
pub(crate) const OVERSAMPLING: usize = 4;
/// A merged summary is pruned once it has more entries than this many blocks' summaries have.
pub(crate) const MERGED_BLOCKS: usize = 8;

/// One numeric column's proposal in the making.
pub(crate) struct Proposal {
    position: usize,
    parts: usize,
    /// Whether it has zeros without entries.
    zeros: bool,
    /// Summaries, each with the number of its blocks, which halves or more from one to the next.
    merged: Vec<(usize, Summary<f64>)>,
    /// Values that a cut may lie beside, ascending.
    pub marks: Vec<Mark>,
}

pub(crate) struct Mark {
    value: f64,
    is_top: bool,
    is_heavy: bool,
    /// The nearest stored values on either side.
    before: Option<f64>,
    after: Option<f64>,
}

impl Proposal {
    pub fn new(position: usize, column: &SortedColumn, parts: usize) -> Self {
        let zeros = column.implied == 0.0;
        // The bins of their own must not push a column that fits a byte into two.
        let room = if parts <= 256 { 256 } else { MAX_BINS };
        let parts = parts.min(room - usize::from(column.any_missing) - 2 * usize::from(zeros));
        Self { position, parts: parts.max(2), zeros, merged: Vec::new(), marks: Vec::new() }
    }

    fn present<'a>(&self, block: &'a CscBlock) -> (&'a [u16], &'a [f64]) {
        let (rows, values) = block.column(self.position);
        let present = values.partition_point(|value| !value.is_nan());
        (&rows[..present], &values[..present])
    }

    pub fn summarise(
        &mut self,
        block: &CscBlock,
        weights: &[f64],
    ) -> Result<(), gbt_sketch::Error> {
        let ((rows, values), parts) = (self.present(block), self.parts);
        let weights: Vec<f64> = rows.iter().map(|&row| weights[usize::from(row)]).collect();
        // Values that are few enough for a bin each must all be kept, however light.
        let probes = values.iter().step_by(values.len() / (2 * parts) + 1);
        let next =
            |&end: &usize| values.get(end).map(|&value| end + count_up_to(&values[end..], value));
        let is_few = probes.clone().zip(probes.skip(1)).filter(|(a, b)| a != b).count() < parts
            && std::iter::successors(next(&0), next).nth(parts).is_none();
        let size = OVERSAMPLING * parts;
        let mut last = (1, Summary::from_sorted(values, &weights, (!is_few).then_some(size))?);
        while let Some((blocks, earlier)) = self.merged.pop_if(|(blocks, _)| *blocks == last.0) {
            last = (2 * blocks, earlier.merge(&last.1));
            if last.1.entries().len() > MERGED_BLOCKS * (size + 1) {
                last.1 = last.1.prune(MERGED_BLOCKS * size / 2);
            }
        }
        self.merged.push(last);
        Ok(())
    }

    pub fn summary(&mut self) -> Summary<f64> {
        let summaries = self.merged.drain(..).map(|(_, summary)| summary);
        summaries.rev().reduce(|later, it| it.merge(&later)).unwrap_or_default()
    }

    pub fn mark(&mut self, summary: Summary<f64>) {
        let summary = summary.prune(self.parts);
        let ruler = Ruler::new(summary.total_weight(), self.parts);
        let mark =
            |value, is_top, is_heavy| Mark { value, is_top, is_heavy, before: None, after: None };
        // A full summary's lowest value ends no share of the weight.
        let entries = &summary.entries()[usize::from(summary.entries().len() > self.parts)..];
        self.marks =
            entries.iter().map(|it| mark(it.value, true, ruler.is_heavy(it.weight))).collect();
        if self.zeros {
            self.marks
                .insert(self.marks.partition_point(|it| it.value < 0.0), mark(0.0, false, false));
        }
    }

    pub fn find_neighbours(&mut self, block: &CscBlock) {
        let (values, mut passed) = (self.present(block).1, 0);
        for mark in &mut self.marks {
            let below = passed + count_up_to(&values[passed..], mark.value.next_down());
            let below = if mark.value == f64::NEG_INFINITY { 0 } else { below };
            passed = below + count_up_to(&values[below..], mark.value);
            mark.before =
                mark.before.into_iter().chain(values[..below].last().copied()).reduce(f64::max);
            mark.after = mark.after.into_iter().chain(values.get(passed).copied()).reduce(f64::min);
        }
    }

    /// A cut just above each of the summary's values, and on both sides of heavy ones and of zeros.
    pub fn cuts(&self) -> Vec<f64> {
        let tops: Vec<f64> = self.marks.iter().filter(|it| it.is_top).map(|it| it.value).collect();
        let above = |mark: &Mark| (mark.value, mark.after);
        let below = |mark: &Mark| Some((mark.before?, Some(mark.value)));
        let is_new = |(top, _): &(f64, _)| tops.binary_search_by(|it| it.total_cmp(top)).is_err();
        let heavy = self.marks.iter().filter(|mark| mark.is_heavy).filter_map(below).filter(is_new);
        let mut gaps: Vec<_> = self.marks.iter().map(above).collect();
        gaps.extend(heavy.take(self.parts.saturating_sub(tops.len())));
        gaps.extend(self.marks.iter().filter(|mark| !mark.is_top).filter_map(below));
        gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
        gaps.dedup_by_key(|gap| gap.0);
        let cut = |(top, next): (f64, Option<f64>)| {
            let zero = (self.zeros && top < 0.0).then_some(0.0);
            Some(between(top, next.into_iter().chain(zero).reduce(f64::min)?))
        };
        gaps.into_iter().filter_map(cut).collect()
    }
}

/// Each column's summary of all the workers' rows. They send at most `size` parts of their own.
pub(crate) fn merged_among(team: &Team, own: Vec<Summary<f64>>, size: usize) -> Vec<Summary<f64>> {
    let mut rows = Vec::new();
    for (at, summary) in own.iter().enumerate() {
        let row = |it: &Entry<f64>| [at as f64, it.value, it.min_rank, it.max_rank, it.weight];
        rows.extend(summary.prune(size).entries().iter().map(row));
    }
    let mut all = vec![Summary::default(); own.len()];
    for rows in team.gather(&rows) {
        for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
            let entry = |&[_, value, min_rank, max_rank, weight]: &[f64; 5]| Entry {
                value,
                min_rank,
                max_rank,
                weight,
            };
            let merged = &mut all[rows[0][0] as usize];
            *merged = merged.merge(&rows.iter().map(entry).collect());
        }
    }
    all
}

/// Gives each mark the nearest of all the workers' neighbours.
pub(crate) fn nearest_among(team: &Team, mut marks: Vec<&mut Mark>) {
    // A word that orders as `sign` times the value does, with 0 for none.
    let word = |value: Option<f64>, sign: f64| value.map_or(0, |it| sort_key(sign * it) ^ i64::MIN);
    let value =
        |word: i64, sign: f64| (word != 0).then(|| sign * from_sort_key(word ^ i64::MIN) + 0.0);
    let mut words: Vec<_> =
        marks.iter().map(|it| [word(it.before, 1.0), word(it.after, -1.0)]).collect();
    team.reduce(&mut words, Op::Max);
    for (mark, [before, after]) in marks.iter_mut().zip(words) {
        (mark.before, mark.after) = (value(before, 1.0), value(after, -1.0));
    }
}
