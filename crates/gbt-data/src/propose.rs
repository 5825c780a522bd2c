//! Bins at the weighted quantiles of sorted blocks.

use gbt_sketch::{Error, Ruler, Summary};
use rayon::prelude::*;

use crate::bins::count_up_to;
use crate::cuts::{Census, between};
use crate::{Bins, MAX_BINS, SortedBlocks};

/// Each block's summary has this many times the final number of parts, so it adds little error.
const OVERSAMPLING: usize = 4;

impl SortedBlocks {
    /// For each column, up to `parts` bins that hold about equal shares of the rows' `weights`,
    /// which must be positive. Zeros without entries, and missing values, get bins of their own.
    /// Each block is summarised alone, and the summaries are merged and pruned.
    ///
    /// # Errors
    ///
    /// Fails if a weight is not a positive number, or is lacking.
    pub fn propose(&self, weights: &[f64], parts: usize) -> Result<Vec<Bins>, Error> {
        let weight = |row: usize| weights.get(row).copied().unwrap_or(f64::NAN);
        if let Some(bad) =
            (0..self.rows()).map(weight).find(|weight| !weight.is_finite() || *weight <= 0.0)
        {
            return Err(Error::Weight(bad));
        }
        let bins = |position: usize| {
            let column = &self.columns()[position];
            if let Some(levels) = column.levels {
                return Ok(Bins::categorical(levels, column.any_missing));
            }
            let zeros = column.implied == 0.0;
            // The bins of their own must not push a column that fits a byte into two.
            let room = if parts <= 256 { 256 } else { MAX_BINS };
            let parts =
                parts.min(room - usize::from(column.any_missing) - 2 * usize::from(zeros)).max(2);
            let summary =
                self.summarise(position, weights, parts, 0..self.blocks().len())?.prune(parts);
            Ok(Bins::numeric(self.cuts(position, &summary, parts, zeros), true, column.any_missing))
        };
        (0..self.columns().len()).into_par_iter().map(bins).collect()
    }

    fn present(&self, block: usize, position: usize) -> (&[u16], &[f64]) {
        let (rows, values) = self.blocks()[block].column(position);
        let present = values.partition_point(|value| !value.is_nan());
        (&rows[..present], &values[..present])
    }

    fn summarise(
        &self,
        position: usize,
        weights: &[f64],
        parts: usize,
        blocks: std::ops::Range<usize>,
    ) -> Result<Summary<f64>, Error> {
        if blocks.len() > 1 {
            let middle = blocks.start + blocks.len() / 2;
            let half = |blocks| self.summarise(position, weights, parts, blocks);
            return Ok(half(blocks.start..middle)?.merge(&half(middle..blocks.end)?));
        }
        let (rows, values) = self.present(blocks.start, position);
        let weights = &weights[blocks.start * self.block_rows()..];
        let weights: Vec<f64> = rows.iter().map(|&row| weights[usize::from(row)]).collect();
        // Values that are few enough for a bin each must all be kept, however light.
        let probes = values.iter().step_by(values.len() / (2 * parts) + 1);
        let next =
            |&end: &usize| values.get(end).map(|&value| end + count_up_to(&values[end..], value));
        let is_few = probes.clone().zip(probes.skip(1)).filter(|(a, b)| a != b).count() < parts
            && std::iter::successors(next(&0), next).nth(parts).is_none();
        Summary::from_sorted(values, &weights, (!is_few).then_some(OVERSAMPLING * parts))
    }

    /// A cut just above each of the summary's values, and on both sides of heavy ones and of `zeros`.
    fn cuts(&self, position: usize, summary: &Summary<f64>, parts: usize, zeros: bool) -> Vec<f64> {
        let blocks: Vec<_> =
            (0..self.blocks().len()).map(|block| self.present(block, position).1).collect();
        // A full summary's lowest value ends no share of the weight.
        let entries = &summary.entries()[usize::from(summary.entries().len() > parts)..];
        let mut tops: Vec<f64> = entries.iter().map(|entry| entry.value).collect();
        let before = |value: f64| {
            let last =
                |values: &&[f64]| values[..values.partition_point(|&v| v < value)].last().copied();
            blocks.iter().filter_map(last).reduce(f64::max)
        };
        let ruler = Ruler::new(summary.total_weight(), parts);
        let heavy = entries.iter().filter(|entry| ruler.is_heavy(entry.weight));
        let is_new =
            |top: &f64| entries.binary_search_by(|entry| entry.value.total_cmp(top)).is_err();
        let spare = parts.saturating_sub(tops.len());
        tops.extend(heavy.filter_map(|entry| before(entry.value)).filter(is_new).take(spare));
        if zeros {
            tops.extend(before(0.0).into_iter().chain([0.0]));
        }
        tops.sort_by(f64::total_cmp);
        tops.dedup();
        let mut rests = blocks;
        let cut = |top: f64| {
            rests.iter_mut().for_each(|rest| *rest = &rest[count_up_to(rest, top)..]);
            let above = rests.iter().filter_map(|rest| rest.first().copied());
            Some(between(top, above.chain((zeros && top < 0.0).then_some(0.0)).reduce(f64::min)?))
        };
        tops.into_iter().filter_map(cut).collect()
    }

    pub(crate) fn census(&self, position: usize, bins: &Bins) -> Census {
        let (column, mut sizes) = (&self.columns()[position], vec![0; bins.present() + 1]);
        sizes[usize::from(bins.bin(column.implied))] = column.implied_rows;
        for block in self.blocks() {
            sizes
                .iter_mut()
                .zip(bins.sizes(block.column(position).1))
                .for_each(|(sum, size)| *sum += size);
        }
        let missing = sizes.pop().unwrap_or(0);
        Census::new(bins.clone(), sizes, missing)
    }
}
