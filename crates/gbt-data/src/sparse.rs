//! Binning a sparse table, in time and memory that follow its entries.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gbt_kernel::paging::{Budget, Lease};
use gbt_kernel::{Buffer, jump, pace};
use gbt_table::SparseFeatures;
use rayon::prelude::*;

use crate::columns::ColumnBlock;
use crate::cuts::Census;
use crate::{Bins, CscBlock, Feature};

/// A sparse table turned column by column, in blocks of rows.
pub(crate) struct Transposed<'a> {
    table: SparseFeatures<'a>,
    /// The columns that have an entry. Blocks number columns by their position here.
    pub used: Vec<usize>,
    positions: Vec<u32>,
    ranges: Vec<Range<usize>>,
    /// Empty if the current job has no room for them, and each is made when it is needed.
    kept: Vec<CscBlock>,
    _lease: Option<Lease>,
}

impl CscBlock {
    fn transpose(
        table: &SparseFeatures<'_>,
        range: Range<usize>,
        positions: &[u32],
        used: usize,
    ) -> Self {
        // Column c's cursor is entry c + 1, so that writing leaves each start in place.
        let mut all_starts = Buffer::zeroed(used + 2);
        let starts = &mut all_starts[..];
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
        Self { len: range.len(), starts: all_starts, rows, values }
    }
}

impl<'a> Transposed<'a> {
    pub fn new(table: SparseFeatures<'a>, width: usize, ranges: Vec<Range<usize>>) -> Self {
        let seen: Vec<AtomicBool> = (0..width).map(|_| false.into()).collect();
        let mark = |range: &Range<usize>| {
            pace();
            let entries = table.columns(range.clone());
            let flags = entries.iter().filter_map(|&at| seen.get(at as usize));
            // Reading first keeps the threads from fighting over common columns' cache lines.
            flags.filter(|seen| !seen.load(Relaxed)).for_each(|seen| seen.store(true, Relaxed));
            entries.len()
        };
        let entries: usize = ranges.par_iter().map(mark).sum();
        let used: Vec<usize> = (0..width).filter(|&column| seen[column].load(Relaxed)).collect();
        let mut positions = vec![0; width];
        used.iter().zip(0..).for_each(|(&column, position)| positions[column] = position);
        let lease =
            Budget::current().map(|it| it.lease(10 * entries + 8 * used.len() * ranges.len()));
        let has_room = lease.as_ref().is_none_or(Option::is_some);
        let mut made =
            Self { table, used, positions, ranges, kept: Vec::new(), _lease: lease.flatten() };
        if has_room {
            made.kept = (0..made.ranges.len()).into_par_iter().map(|at| made.make(at)).collect();
        }
        made
    }

    /// Where blocks have a column. One that only other workers use is past the last, and empty.
    pub fn position(&self, column: usize) -> usize {
        self.used.binary_search(&column).unwrap_or(self.used.len())
    }

    /// The value of a cell that has no entry.
    pub fn absent(&self) -> f64 {
        self.table.absent()
    }

    fn make(&self, block: usize) -> CscBlock {
        pace();
        CscBlock::transpose(
            &self.table,
            self.ranges[block].clone(),
            &self.positions,
            self.used.len(),
        )
    }

    pub fn with_block<T>(&self, block: usize, visit: impl FnOnce(&CscBlock) -> T) -> T {
        match self.kept.get(block) {
            Some(kept) => visit(kept),
            None => visit(&self.make(block)),
        }
    }

    /// Only the columns that can be split.
    pub fn censuses(&self, rows: usize, max_bin: usize) -> Vec<(usize, Census)> {
        let census = |column: usize, values: &mut [f64]| {
            let census = Census::of_numbers(values, (self.absent(), rows - values.len()), max_bin);
            (census.others > 0).then_some((column, census))
        };
        if self.kept.is_empty() {
            let (mut values, sizes) = self.values_by_column();
            let columns = parts(&mut values, sizes);
            return columns
                .into_par_iter()
                .zip(&self.used)
                .filter_map(|(it, &at)| census(at, it))
                .collect();
        }
        let gathered = |values: &mut Vec<f64>, (position, &column): (usize, &usize)| {
            values.clear();
            self.kept.iter().for_each(|block| values.extend(block.column(position).1));
            census(column, values)
        };
        self.used.par_iter().enumerate().map_init(Vec::new, gathered).flatten_iter().collect()
    }

    /// Every value, one column after another, and the number that each column has.
    pub fn values_by_column(&self) -> (Buffer<f64>, Vec<usize>) {
        let mut sizes = vec![0; self.used.len()];
        for range in &self.ranges {
            pace();
            let entries = self.table.columns(range.clone()).iter();
            entries
                .filter_map(|&at| self.positions.get(at as usize))
                .for_each(|&at| sizes[at as usize] += 1);
        }
        let mut values = Buffer::paged(sizes.iter().sum());
        let mut columns = parts(&mut values, sizes.iter().copied());
        for block in (0..self.ranges.len()).map(|at| self.make(at)) {
            spread(&mut columns, |position, out| {
                let ours = block.column(position).1;
                out[..ours.len()].copy_from_slice(ours);
                ours.len()
            });
        }
        (values, sizes)
    }

    /// Bins any block for these features.
    pub fn binner<'s>(
        &'s self,
        features: &'s [Feature],
    ) -> impl Fn(usize) -> ColumnBlock + Sync + 's {
        let sources: Vec<_> =
            features.iter().map(|feature| (self.position(feature.column), self.absent())).collect();
        move |block| self.with_block(block, |block| block.bin(features, &sources, Bins::bin_each))
    }
}

/// `items` cut into parts of these sizes.
pub(crate) fn parts<T>(
    mut items: &mut [T],
    sizes: impl IntoIterator<Item = usize>,
) -> Vec<&mut [T]> {
    sizes.into_iter().filter_map(|size| items.split_off_mut(..size)).collect()
}

/// Has `write(position, what is left of its column)` fill the front of each of `columns`, which lie
/// one after another in a paged buffer, and say how much it filled.
pub(crate) fn spread<T>(columns: &mut [&mut [T]], write: impl Fn(usize, &mut [T]) -> usize) {
    let mut skipped = 0;
    for (position, column) in columns.iter_mut().enumerate() {
        let written = write(position, column);
        skipped += column.len();
        *column = &mut std::mem::take(column)[written..];
        if skipped > 1 << 15 {
            skipped = 0;
            jump();
        }
    }
}
