//! Bins at the weighted quantiles of sorted blocks. Each step is a pass over the blocks, so that they
//! can be on disk.

use std::ops::Range;

use gbt_kernel::paced;
use gbt_kernel::paging::Budget;
use gbt_sketch::{Ruler, Summary};
use rayon::prelude::*;

use crate::bins::count_up_to;
use crate::columns::ColumnBlock;
use crate::cuts::{Census, between};
use crate::{Bins, CscBlock, Error, Layout, MAX_BINS, SortedBlocks, SortedColumn};

/// Each block's summary has this many times the final number of parts, so it adds little error.
const OVERSAMPLING: usize = 4;
/// A merged summary is pruned once it has more entries than this many blocks' summaries have.
const MERGED_BLOCKS: usize = 8;

/// One numeric column's proposal in the making.
struct Proposal {
    position: usize,
    parts: usize,
    /// Whether it has zeros without entries.
    zeros: bool,
    /// Summaries, each with the number of its blocks, which halves or more from one to the next.
    merged: Vec<(usize, Summary<f64>)>,
    /// Values that a cut may lie beside, ascending.
    marks: Vec<Mark>,
}

struct Mark {
    value: f64,
    is_top: bool,
    is_heavy: bool,
    /// The nearest stored values on either side.
    before: Option<f64>,
    after: Option<f64>,
}

impl Proposal {
    fn new(position: usize, column: &SortedColumn, parts: usize) -> Self {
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

    fn summarise(&mut self, block: &CscBlock, weights: &[f64]) -> Result<(), gbt_sketch::Error> {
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

    fn mark(&mut self) {
        let summaries = self.merged.drain(..).map(|(_, summary)| summary);
        let Some(summary) = summaries.rev().reduce(|later, it| it.merge(&later)) else { return };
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

    fn find_neighbours(&mut self, block: &CscBlock) {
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
    fn cuts(&self) -> Vec<f64> {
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

impl SortedBlocks {
    /// For each column, up to `parts` bins that hold about equal shares of the rows' `weights`,
    /// which must be positive. Zeros without entries, and missing values, get bins of their own.
    /// Each block is summarised alone, and the summaries are merged and pruned.
    ///
    /// # Errors
    ///
    /// Fails if a weight is not a positive number, or is lacking, or if a block is on disk and cannot
    /// be read.
    pub fn propose(&self, weights: &[f64], parts: usize) -> Result<Vec<Bins>, Error> {
        let weight = |row: usize| weights.get(row).copied().unwrap_or(f64::NAN);
        if let Some(bad) =
            paced(0..self.rows()).map(weight).find(|weight| !weight.is_finite() || *weight <= 0.0)
        {
            return Err(gbt_sketch::Error::Weight(bad).into());
        }
        // As many columns at a time as there is room for the summaries of.
        let kept = self
            .pages
            .len()
            .min(2 * MERGED_BLOCKS + MERGED_BLOCKS / 2 * self.pages.len().max(1).ilog2() as usize);
        let most = 32 * kept * OVERSAMPLING * parts;
        let room = Budget::current_share().min(1 << 28);
        let (mut bins, mut first, mut bytes) = (Vec::new(), 0, 0);
        for (position, column) in self.columns().iter().enumerate() {
            bytes += most.min(32 * (self.rows() - column.implied_rows));
            if bytes >= 2 * room || position + 1 == self.columns().len() {
                bins.append(&mut self.propose_for(first..position + 1, weights, parts)?);
                (first, bytes) = (position + 1, 0);
            }
        }
        Ok(bins)
    }

    fn propose_for(
        &self,
        positions: Range<usize>,
        weights: &[f64],
        parts: usize,
    ) -> Result<Vec<Bins>, Error> {
        let columns = self.columns();
        let numeric = positions.clone().filter(|&at| columns[at].levels.is_none());
        let mut proposals: Vec<_> =
            numeric.map(|at| Proposal::new(at, &columns[at], parts)).collect();
        let mut summarised = Ok(());
        self.for_each(|number, block| {
            let weights = &weights[number * self.block_rows()..];
            let ours = proposals.par_iter_mut().try_for_each(|it| it.summarise(block, weights));
            summarised = std::mem::replace(&mut summarised, Ok(())).and(ours);
        })?;
        summarised?;
        proposals.par_iter_mut().for_each(Proposal::mark);
        self.for_each(|_, block| {
            proposals.par_iter_mut().for_each(|it| it.find_neighbours(block))
        })?;
        let mut cuts = proposals.par_iter().map(Proposal::cuts).collect::<Vec<_>>().into_iter();
        let bins = |column: &SortedColumn| match column.levels {
            Some(levels) => Bins::categorical(levels, column.any_missing),
            None => Bins::numeric(cuts.next().unwrap_or_default(), true, column.any_missing),
        };
        Ok(columns[positions].iter().map(bins).collect())
    }

    /// The layout of the columns in these bins.
    pub(crate) fn layout(&self, bins: &[Bins]) -> Result<Layout, Error> {
        let implied = |(column, bins): (&SortedColumn, &Bins)| {
            let mut sizes = vec![0; bins.present() + 1];
            sizes[usize::from(bins.bin(column.implied))] = column.implied_rows;
            sizes
        };
        let mut sizes: Vec<Vec<usize>> = self.columns().iter().zip(bins).map(implied).collect();
        self.for_each(|_, block| {
            sizes.par_iter_mut().enumerate().for_each(|(position, sizes)| {
                let ours = bins[position].sizes(block.column(position).1);
                sizes.iter_mut().zip(ours).for_each(|(sum, size)| *sum += size);
            });
        })?;
        let census = |(column, bins, mut sizes): (&SortedColumn, &Bins, Vec<usize>)| {
            let missing = sizes.pop().unwrap_or(0);
            (column.column, Census::new(bins.clone(), sizes, missing))
        };
        Ok(Layout::new(
            (self.columns(), bins, sizes).into_par_iter().map(census).collect(),
            self.rows(),
        ))
    }

    /// Bins any block in that layout.
    pub(crate) fn binner<'a>(
        &self,
        layout: &'a Layout,
    ) -> impl Fn(&CscBlock) -> ColumnBlock + use<'a> {
        let sources: Vec<_> =
            self.columns().iter().map(|column| column.implied).enumerate().collect();
        move |block| block.bin(layout.features(), &sources, Bins::bin_sorted)
    }
}
