//! Bins at the weighted quantiles of sorted blocks. Each step is a pass over the blocks, so that they
//! can be on disk.

use std::ops::Range;

use gbt_kernel::paging::Budget;
use gbt_kernel::{Team, paced};
use rayon::prelude::*;

use crate::columns::ColumnBlock;
use crate::cuts::Census;
use crate::proposal::{MERGED_BLOCKS, OVERSAMPLING, Proposal, merged_among, nearest_among};
use crate::{Bins, CscBlock, Error, Layout, SortedBlocks, SortedColumn};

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
        let (room, is_shared) = (Budget::current_share().min(1 << 28), Team::current().is_shared());
        let (mut bins, mut first, mut bytes) = (Vec::new(), 0, 0);
        for (position, column) in self.columns().iter().enumerate() {
            bytes += most.min(32 * (self.rows() - column.implied_rows));
            // Workers must take the same columns together, whatever their rows.
            let is_full = if is_shared { position + 1 - first == 64 } else { bytes >= 2 * room };
            if is_full || position + 1 == self.columns().len() {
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
        let (team, mut summaries) =
            (Team::current(), proposals.par_iter_mut().map(Proposal::summary).collect());
        if team.is_shared() {
            summaries = merged_among(&team, summaries, OVERSAMPLING * parts);
        }
        proposals.par_iter_mut().zip(summaries).for_each(|(it, summary)| it.mark(summary));
        self.for_each(|_, block| {
            proposals.par_iter_mut().for_each(|it| it.find_neighbours(block))
        })?;
        if team.is_shared() {
            nearest_among(&team, proposals.iter_mut().flat_map(|it| &mut it.marks).collect());
        }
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
        let mut totals = sizes.concat();
        Team::current().sum_each(&mut totals);
        sizes.iter_mut().flatten().zip(totals).for_each(|(size, total)| *size = total);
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
