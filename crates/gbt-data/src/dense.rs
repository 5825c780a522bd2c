//! Binning a dense table. It is read in tiles, because a row-major one keeps neighbouring columns
//! in the same cache line.

use std::ops::Range;

use gbt_kernel::paging::Budget;
use gbt_kernel::{Buffer, Team, pace};
use gbt_table::{DenseFeatures, Kind, Schema};
use rayon::prelude::*;

use crate::Feature;
use crate::bins::BinSearch;
use crate::columns::ColumnBlock;
use crate::cuts::Census;

const TILE_ROWS: usize = 256;
const TILE_COLUMNS: usize = 16;

pub(crate) fn censuses(
    table: &DenseFeatures<'_>,
    schema: &Schema,
    rows: usize,
    max_bin: usize,
) -> Vec<(usize, Census)> {
    // All threads' copies together are no larger than the bins that replace them.
    let threads = rayon::current_num_threads();
    let fitting =
        Budget::current().map_or(usize::MAX, |it| it.spare() / (8 * threads * rows.max(1)));
    let group = (schema.width() / (4 * threads)).min(fitting).clamp(1, TILE_COLUMNS);
    let groups = schema.width().div_ceil(group);
    let census_group = |values: &mut [f64], first: usize| {
        let columns = first..schema.width().min(first + group);
        for start in (0..rows).step_by(TILE_ROWS) {
            pace();
            for (column, values) in columns.clone().zip(values.chunks_mut(rows)) {
                table.read(column, start, &mut values[start..rows.min(start + TILE_ROWS)]);
            }
        }
        let census = |(column, values): (usize, &mut [f64])| match schema.kind(column) {
            Kind::Category(known) => {
                (column, Census::of_categories(values, known.levels().len(), &Team::default()))
            }
            _ => (column, Census::of_numbers(values, (0.0, 0), max_bin)),
        };
        columns.zip(values.chunks_mut(rows.max(1))).map(census).collect::<Vec<_>>()
    };
    let workers = (0..threads.min(groups)).into_par_iter().with_max_len(1);
    let worker = |worker: usize| {
        let mut values = Buffer::paged(group * rows);
        let mine = (worker..groups).step_by(threads);
        mine.flat_map(|index| census_group(&mut values, index * group)).collect::<Vec<_>>()
    };
    let mut censuses: Vec<_> = workers.flat_map_iter(worker).collect();
    censuses.sort_by_key(|&(column, _)| column);
    censuses
}

pub(crate) fn block(
    table: &DenseFeatures<'_>,
    features: &[Feature],
    rows: Range<usize>,
) -> ColumnBlock {
    let mut block = ColumnBlock::new(rows.len(), features);
    let mut bins = Buffer::zeroed(TILE_COLUMNS.min(features.len()) * rows.len());
    let mut values = [0.0; TILE_ROWS];
    for group in features.chunks(TILE_COLUMNS) {
        let searches: Vec<_> = group.iter().map(|feature| BinSearch::new(&feature.bins)).collect();
        for start in (0..rows.len()).step_by(TILE_ROWS) {
            pace();
            let values = &mut values[..TILE_ROWS.min(rows.len() - start)];
            for ((feature, search), bins) in
                group.iter().zip(&searches).zip(bins.chunks_mut(rows.len()))
            {
                table.read(feature.column, rows.start + start, values);
                search.apply(values, &mut bins[start..]);
            }
        }
        for (feature, bins) in group.iter().zip(bins.chunks(rows.len())) {
            block.push_all(feature, bins);
        }
    }
    block
}
