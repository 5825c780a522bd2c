//! Binning a sparse table, in time and memory that follow its entries.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gbt_kernel::Buffer;
use gbt_table::SparseFeatures;
use rayon::prelude::*;

use crate::columns::ColumnBlock;
use crate::cuts::Census;
use crate::{Bins, CscBlock, Feature};

/// A sparse table turned column by column, in blocks of rows.
pub(crate) struct Transposed {
    /// The columns that have an entry. Blocks number columns by their position here.
    pub used: Vec<usize>,
    pub blocks: Vec<CscBlock>,
    pub absent: f64,
}

impl CscBlock {
    fn transpose(
        table: &SparseFeatures<'_>,
        range: Range<usize>,
        positions: &[u32],
        used: usize,
    ) -> Self {
        // Column c's cursor is entry c + 1, so that writing leaves each start in place.
        let mut starts = vec![0; used + 2];
        let entries = table.columns(range.clone());
        for &position in entries.iter().filter_map(|&column| positions.get(column as usize)) {
            starts[position as usize + 2] += 1;
        }
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let (mut rows, mut values) = (Buffer::zeroed(entries.len()), Buffer::zeroed(entries.len()));
        let (row_of, value_of) = (&mut rows[..], &mut values[..]);
        table.for_each(range.clone(), |row, column, value| {
            if let Some(&position) = positions.get(column) {
                let cursor = &mut starts[position as usize + 1];
                (row_of[*cursor], value_of[*cursor]) = ((row - range.start) as u16, value);
                *cursor += 1;
            }
        });
        Self { len: range.len(), starts, rows, values }
    }
}

impl Transposed {
    pub fn new(table: &SparseFeatures<'_>, width: usize, ranges: &[Range<usize>]) -> Self {
        let seen: Vec<AtomicBool> = (0..width).map(|_| false.into()).collect();
        ranges.par_iter().for_each(|range| {
            let flags = table.columns(range.clone()).iter().filter_map(|&at| seen.get(at as usize));
            // Reading first keeps the threads from fighting over common columns' cache lines.
            flags.filter(|seen| !seen.load(Relaxed)).for_each(|seen| seen.store(true, Relaxed));
        });
        let used: Vec<usize> = (0..width).filter(|&column| seen[column].load(Relaxed)).collect();
        let mut positions = vec![0; width];
        used.iter().zip(0..).for_each(|(&column, position)| positions[column] = position);
        let block = |range: &Range<usize>| {
            CscBlock::transpose(table, range.clone(), &positions, used.len())
        };
        let blocks = ranges.par_iter().map(block).collect();
        Self { used, blocks, absent: table.absent() }
    }

    pub fn censuses(&self, rows: usize, max_bin: usize) -> Vec<(usize, Census)> {
        let census = |values: &mut Vec<f64>, (position, &column): (usize, &usize)| {
            values.clear();
            self.blocks.iter().for_each(|block| values.extend(block.column(position).1));
            let absent = (self.absent, rows - values.len());
            (column, Census::of_numbers(values, absent, max_bin))
        };
        self.used.par_iter().enumerate().map_init(Vec::new, census).collect()
    }

    pub fn into_blocks(self, features: &[Feature]) -> Vec<ColumnBlock> {
        let position = |feature: &Feature| self.used.partition_point(|&at| at < feature.column);
        let sources: Vec<_> =
            features.iter().map(|feature| (position(feature), self.absent)).collect();
        self.blocks
            .into_par_iter()
            .map(|block| block.bin(features, &sources, Bins::bin_each))
            .collect()
    }
}
