//! Binning a dense table. It is read in tiles, because a row-major one keeps neighbouring columns
//! in the same cache line.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use gbt_kernel::paging::Budget;
use gbt_kernel::{Buffer, Team, Thresholds, pace, simd};
use gbt_table::{DenseFeatures, Kind, Schema};
use rayon::prelude::*;

use crate::columns::ColumnBlock;
use crate::cuts::Census;
use crate::{Bins, Feature};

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
        let cuts: Vec<_> = group.iter().map(|it| Thresholds::new(it.bins.cuts().into())).collect();
        for start in (0..rows.len()).step_by(TILE_ROWS) {
            pace();
            let values = &mut values[..TILE_ROWS.min(rows.len() - start)];
            for ((feature, cuts), bins) in group.iter().zip(&cuts).zip(bins.chunks_mut(rows.len()))
            {
                table.read(feature.column, rows.start + start, values);
                bin_tile(simd::level(), &feature.bins, cuts, values, &mut bins[start..]);
            }
        }
        for (feature, bins) in group.iter().zip(bins.chunks(rows.len())) {
            block.push_all(feature, bins);
        }
    }
    block
}

/// [`Bins::bin`] for each of a tile's values.
fn bin_tile(level: Level, bins: &Bins, cuts: &Thresholds, values: &[f64], out: &mut [u16]) {
    if bins.is_categorical() {
        return bins.bin_each(values, out);
    }
    let (missing, mut scratch) = (bins.present() as u16, [0; TILE_ROWS]);
    dispatch!(level, _ => {
        for (bin, rank) in out.iter_mut().zip(cuts.ranks(cuts.padded(), values, &mut scratch)) {
            *bin = rank as u16;
        }
        for (bin, value) in out.iter_mut().zip(values) {
            *bin |= u16::from(value.is_nan()) * missing;
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_bins_a_tile_as_the_plain_search_does() {
        for (level, count) in simd::levels().flat_map(|it| [0, 1, 255, 1000].map(|n| (it, n))) {
            let bins = Bins::numeric((0..count).map(f64::from).collect(), true, true);
            let cuts = Thresholds::new(bins.cuts().into());
            let mut values: Vec<f64> = (-2..2 * count + 2).map(|n| f64::from(n) / 2.0).collect();
            values.extend([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
            for values in values.chunks(TILE_ROWS) {
                let mut found = vec![u16::MAX; values.len()];
                bin_tile(level, &bins, &cuts, values, &mut found);
                assert_eq!(found, Vec::from_iter(values.iter().map(|&value| bins.bin(value))));
            }
        }
    }
}
