//! Which rows are in which node. Each block of rows is partitioned on its own, so that the work
//! stays in cache and threads share nothing.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};
use gbt_data::{BinColumn, BinnedMatrix, Feature};
use gbt_kernel::simd::{self, Level};
use rayon::prelude::*;

use super::Route;
use crate::NodeId;

/// Room past the end of a list of rows for one whole vector.
const SLACK: usize = 32;

/// A node's rows in one block.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    pub first_row: usize,
    /// Ascending offsets from `first_row`.
    pub rows: &'a [u16],
}

/// Some of a block's rows, with each node's together.
#[derive(Default)]
struct RowList {
    rows: Vec<u16>,
    nodes: Vec<Range<u32>>,
}

impl RowList {
    /// Puts the first `len` rows in the root.
    fn reset(&mut self, len: usize) {
        self.rows.clear();
        self.rows.extend((0..len + SLACK).map(|row| row as u16));
        self.nodes.clear();
        self.nodes.push(0..len as u32);
    }

    fn range(&self, node: NodeId) -> Range<usize> {
        self.nodes[node].start as usize..self.nodes[node].end as usize
    }
}

#[derive(Default)]
struct Block {
    sampled: RowList,
    /// Rows that only follow the splits, to get their leaf's value.
    unsampled: RowList,
}

pub(super) struct Rows {
    pub matrix: Arc<BinnedMatrix>,
    blocks: Vec<Block>,
}

impl Rows {
    pub fn new(matrix: Arc<BinnedMatrix>) -> Self {
        let count = matrix.rows().div_ceil(matrix.block_rows());
        Self { matrix, blocks: (0..count).map(|_| Block::default()).collect() }
    }

    pub fn reset(&mut self, sample: Option<&[bool]>) {
        let (rows, block_rows) = (self.matrix.rows(), self.matrix.block_rows());
        self.blocks.par_iter_mut().enumerate().for_each(|(index, block)| {
            let range = index * block_rows..rows.min((index + 1) * block_rows);
            block.sampled.reset(range.len());
            block.unsampled.reset(0);
            let Some(sample) = sample else { return };
            let mut scratch = SCRATCH.take().unwrap_or_default();
            scratch
                .flags
                .iter_mut()
                .zip(&sample[range.clone()])
                .for_each(|(flag, &is)| *flag = is.into());
            let sampled = scratch.divide(simd::level(), &mut block.sampled.rows);
            block.sampled.nodes[0].end = sampled as u32;
            block.unsampled.rows.splice(.., block.sampled.rows[sampled..].iter().copied());
            block.unsampled.nodes[0].end = (range.len() - sampled) as u32;
            SCRATCH.set(Some(scratch));
        });
    }

    /// The node's sampled rows.
    pub fn segments(&self, node: NodeId) -> Vec<Segment<'_>> {
        let segment = |(index, block): (usize, &'_ Block)| (index, block.sampled.range(node));
        let ranges =
            self.blocks.iter().enumerate().map(segment).filter(|(_, range)| !range.is_empty());
        ranges
            .map(|(index, range)| Segment {
                first_row: index * self.matrix.block_rows(),
                rows: &self.blocks[index].sampled.rows[range],
            })
            .collect()
    }

    pub fn partition(&mut self, routes: &[Route]) {
        let matrix = &*self.matrix;
        self.blocks.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, block)| {
            let mut scratch = SCRATCH.take().unwrap_or_default();
            for route in routes {
                let feature = &matrix.features()[route.feature];
                let column = matrix.column(index, feature);
                for list in [&mut block.sampled, &mut block.unsampled] {
                    let range = list.range(route.node);
                    let rows = &mut list.rows[range.start..range.end + SLACK];
                    scratch.set_flags(&rows[..range.len()], column, feature, route);
                    let middle = (range.start + scratch.divide(simd::level(), rows)) as u32;
                    list.nodes.extend([range.start as u32..middle, middle..range.end as u32]);
                }
            }
            SCRATCH.set(Some(scratch));
        });
    }

    pub fn add_leaf_values(&self, leaves: &[(NodeId, f64)], scores: &mut [f64]) {
        scores.par_chunks_mut(self.matrix.block_rows()).zip(&self.blocks).for_each(
            |(scores, block)| {
                for list in [&block.sampled, &block.unsampled] {
                    for &(node, value) in leaves {
                        list.rows[list.range(node)]
                            .iter()
                            .for_each(|&row| scores[usize::from(row)] += value);
                    }
                }
            },
        );
    }
}

struct Scratch {
    /// For each row of the node, whether it goes left.
    flags: Vec<u16>,
    left: Vec<u16>,
    right: Vec<u16>,
    /// For each row of the block, whether it parts from the common bin. All zero between uses.
    parted: Vec<u8>,
}

impl Default for Scratch {
    fn default() -> Self {
        let list = || vec![0; gbt_data::MAX_BLOCK_ROWS + SLACK];
        Self {
            flags: list(),
            left: list(),
            right: list(),
            parted: vec![0; gbt_data::MAX_BLOCK_ROWS],
        }
    }
}

thread_local! {
    static SCRATCH: std::cell::Cell<Option<Scratch>> = const { std::cell::Cell::new(None) };
}

impl Scratch {
    /// Moves the flagged rows to the front, keeping both sides in order, and counts them. `rows`
    /// ends with [`SLACK`] others, which it leaves alone.
    fn divide(&mut self, level: Level, rows: &mut [u16]) -> usize {
        let len = rows.len() - SLACK;
        if len == 0 {
            return 0;
        }
        let (flags, left, right) = (&self.flags[..], &mut self.left[..], &mut self.right[..]);
        let lefts = dispatch!(level, simd => compress(simd, rows, flags, left, right));
        rows[..lefts].copy_from_slice(&self.left[..lefts]);
        rows[lefts..len].copy_from_slice(&self.right[..len - lefts]);
        lefts
    }

    fn set_flags(&mut self, rows: &[u16], column: BinColumn<'_>, feature: &Feature, route: &Route) {
        #[inline(always)]
        fn fill(flags: &mut [u16], rows: &[u16], goes_left: impl Fn(usize) -> u8) {
            flags
                .iter_mut()
                .zip(rows)
                .for_each(|(flag, &row)| *flag = goes_left(row.into()).into());
        }
        if rows.is_empty() {
            return;
        }
        let (flags, left) = (&mut self.flags[..], &route.goes_left[..]);
        let common = left[usize::from(feature.common_bin)];
        match column {
            BinColumn::Bytes(bins) => {
                let left = &left[..256];
                fill(flags, rows, |row| left[usize::from(bins[row])]);
            }
            BinColumn::Words(bins) => fill(flags, rows, |row| left[usize::from(bins[row])]),
            // A split parts a feature's two bins.
            BinColumn::Bits(bits) => {
                fill(flags, rows, |row| bits[row / 8] >> (row % 8) & 1 ^ common)
            }
            BinColumn::Listed(listed, bins) if listed.len() > 12 * rows.len() => {
                let find = |row: usize| listed.binary_search(&(row as u16));
                fill(flags, rows, |row| find(row).map_or(common, |at| left[usize::from(bins[at])]));
            }
            BinColumn::Listed(listed, bins) => {
                let parted = &mut self.parted[..gbt_data::MAX_BLOCK_ROWS];
                for (&row, &bin) in listed.iter().zip(bins) {
                    parted[usize::from(row)] = left[usize::from(bin)] ^ common;
                }
                fill(flags, rows, |row| parted[row] ^ common);
                listed.iter().for_each(|&row| parted[usize::from(row)] = 0);
            }
        }
    }
}

/// Copies the flagged rows to `left` and the others to `right`, and counts the former. What follows
/// the last row in its vector lands after the rows on either side.
#[inline(always)]
fn compress<S: Simd>(
    simd: S,
    rows: &[u16],
    flags: &[u16],
    left: &mut [u16],
    right: &mut [u16],
) -> usize {
    let (len, lanes) = (rows.len() - SLACK, S::u16s::LEN);
    let (mut lefts, mut last) = (0, 0);
    for start in (0..len).step_by(lanes) {
        let rows = S::u16s::from_slice(simd, &rows[start..][..lanes]);
        let goes_right = S::u16s::from_slice(simd, &flags[start..][..lanes]).simd_eq(0);
        rows.compress(!goes_right).store_slice(&mut left[lefts..][..lanes]);
        rows.compress(goes_right).store_slice(&mut right[start - lefts..][..lanes]);
        last = (!goes_right).to_bitmask();
        lefts += last.count_ones() as usize;
    }
    lefts - (last >> ((len - 1) % lanes + 1)).count_ones() as usize
}

#[cfg(test)]
mod tests {
    use gbt_kernel::Key;

    use super::*;

    #[test]
    fn every_level_divides_as_a_plain_partition_does() {
        let mut scratch = Scratch::default();
        for (len, level) in (0..150).flat_map(|len| simd::levels().map(move |level| (len, level))) {
            let draw = |at: usize| Key::new(len as u64).child(at as u64).below(2) as u16;
            scratch.flags[..len + SLACK]
                .iter_mut()
                .zip(0..)
                .for_each(|(flag, at)| *flag = draw(at));
            let mut rows: Vec<u16> = (0..(len + SLACK) as u16).collect();
            let (left, right): (Vec<u16>, Vec<u16>) =
                rows[..len].iter().partition(|&&row| draw(row.into()) == 1);
            let expected = [&left, &right, &rows[len..]].concat();
            assert_eq!(scratch.divide(level, &mut rows), left.len());
            assert_eq!(rows, expected);
        }
    }
}
