//! Running a tile of rows through the blocks.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use gbt_kernel::Buffer;
use gbt_kernel::simd::prefetch;
use gbt_table::Features;

use super::block::{Block, Codes, Program};
use super::rows::{RowSet, TILE_ROWS, place};
use crate::Tree;

/// One thread's room for running up to [`TILE_ROWS`] rows at a time through a range of trees.
pub struct Tile<'a> {
    level: Level,
    trees: &'a [Tree],
    range: Range<usize>,
    blocks: &'a [Block],
    sets: Buffer<RowSet>,
    from: Buffer<RowSet>,
    /// For each output, the sum at each row's place.
    sums: Buffer<[f64; TILE_ROWS]>,
}

/// The trees of a block that are in `range`.
fn programs<'a>(
    block: &'a Block,
    range: &Range<usize>,
) -> impl Iterator<Item = (usize, &'a Program)> {
    let shared = block.trees.start.max(range.start)..block.trees.end.min(range.end);
    shared.map(|tree| (tree, &block.programs[tree - block.trees.start]))
}

impl<'a> Tile<'a> {
    pub(super) fn new(
        level: Level,
        trees: &'a [Tree],
        blocks: &'a [Block],
        range: Range<usize>,
    ) -> Self {
        let blocks = &blocks[blocks.partition_point(|block| block.trees.end <= range.start)..];
        let blocks = &blocks[..blocks.partition_point(|block| block.trees.start < range.end)];
        let sets = blocks.iter().map(|block| block.conditions.sets()).max();
        let from = blocks.iter().flat_map(|block| &block.programs).map(Program::scratch).max();
        let [sets, from] = [sets, from].map(|len| Buffer::zeroed(len.unwrap_or(0)));
        Self { level, trees, range, blocks, sets, from, sums: Buffer::default() }
    }

    /// Calls `visit` with each tree's position and, for each of its nodes, the `rows` that it would
    /// send right. The bits of rows past those mean nothing.
    ///
    /// # Errors
    ///
    /// Stops if `visit` fails.
    pub fn try_for_each_tree<E>(
        &mut self,
        features: &Features<'_>,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &[RowSet]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rights = Vec::new();
        for block in self.blocks {
            fill(self.level, block, features, rows.clone(), &mut self.sets);
            for (tree, program) in programs(block, &self.range) {
                let mut splits = program.splits.iter().map(|split| split.test.sets(&self.sets));
                rights.clear();
                rights.extend(self.trees[tree].nodes.iter().map(|node| {
                    let sets = node.branch.as_ref().and_then(|_| splits.next());
                    sets.map_or(RowSet::NONE, |[present, missing]| *present | *missing)
                }));
                visit(tree, &rights)?;
            }
        }
        Ok(())
    }

    /// Adds the trees' values to `scores`, which has all outputs of each of `rows` in turn.
    pub(super) fn add_scores(
        &mut self,
        features: &Features<'_>,
        rows: Range<usize>,
        scores: &mut [f64],
    ) {
        let outputs = scores.len() / rows.len();
        if self.sums.len() != outputs {
            self.sums = Buffer::zeroed(outputs);
        }
        let (sets, from, sums) = (&mut *self.sets, &mut *self.from, &mut *self.sums);
        for (row, scores) in scores.chunks_exact(outputs).enumerate() {
            sums.iter_mut().zip(scores).for_each(|(sums, &score)| sums[place(row)] = score);
        }
        let mut codes = Codes::default();
        for block in self.blocks {
            fill(self.level, block, features, rows.clone(), sets);
            dispatch!(self.level, simd => for (tree, program) in programs(block, &self.range) {
                program.run(simd, sets, from, &mut codes);
                // The next tree's sets are seldom still in the nearest cache.
                let next = block.programs.get(tree + 1 - block.trees.start);
                let mut ahead = next.map_or(&[][..], |next| &next.splits).iter();
                let mut look_ahead = || if let Some(split) = ahead.next() {
                    prefetch(sets.as_ptr().wrapping_add(split.test.present as usize));
                };
                let tree = &self.trees[tree];
                if tree.formulas().is_empty() {
                    for (sums, &start) in sums[tree.output..].iter_mut().zip(&program.values) {
                        codes.add(simd, &block.values[start..], rows.len(), sums, &mut look_ahead);
                    }
                    continue;
                }
                for (at, row) in rows.clone().enumerate() {
                    let leaf = program.nodes[codes.get(place(at))] as usize;
                    let sum = std::slice::from_mut(&mut sums[tree.output][place(at)]);
                    tree.add_leaf(leaf, sum, |column| features.get(row, column));
                }
            });
        }
        for (row, scores) in scores.chunks_exact_mut(outputs).enumerate() {
            scores.iter_mut().zip(&*sums).for_each(|(score, sums)| *score = sums[place(row)]);
        }
    }

    /// Fills `out` with each tree's leaf, for each of `rows` in turn.
    pub(super) fn find_leaves(
        &mut self,
        features: &Features<'_>,
        rows: Range<usize>,
        out: &mut [f64],
    ) {
        let mut codes = Codes::default();
        for block in self.blocks {
            fill(self.level, block, features, rows.clone(), &mut self.sets);
            for (tree, program) in programs(block, &self.range) {
                dispatch!(self.level, simd => program.run(simd, &self.sets, &mut self.from, &mut codes));
                for (row, leaves) in out.chunks_exact_mut(self.range.len()).enumerate() {
                    leaves[tree - self.range.start] = program.nodes[codes.get(place(row))].into();
                }
            }
        }
    }
}

fn fill(
    level: Level,
    block: &Block,
    features: &Features<'_>,
    rows: Range<usize>,
    sets: &mut [RowSet],
) {
    dispatch!(level, simd => block.conditions.fill(simd, features, rows, sets));
}
