//! Trees as programs on sets of rows.
//!
//! Number a tree's leaves from left to right, and call the rows whose leaf is number `n` or later
//! `from[n]`. A split whose leaves are `low..high`, with its right child's starting at `middle`,
//! gives `from[middle] = from[high] | (from[low] & right)`. Bit `b` of the Gray code of a row's leaf
//! number flips at each `n` with `b` trailing zeros, so it is the parity of those sets. A tree thus
//! costs a few instructions a split for a whole tile, whatever its shape.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::conditions::{Conditions, Test};
use super::rows::{RowSet, TILE_ROWS, transpose};
use crate::Tree;

/// A block is halved if it has more sets than this, which would leave the cache...
const MOST_SETS: usize = 1 << 14;

/// ...unless reading its columns once more would cost more than that saves.
const SETS_A_COLUMN: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub test: Test,
    low: u32,
    middle: u32,
    high: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Program {
    /// In the order of the tree's nodes.
    pub splits: Vec<Split>,
    /// For each leaf's code, its position among the tree's nodes.
    pub nodes: Vec<u32>,
    /// For each output that the tree adds to, where its values by code start in the block's.
    pub values: Vec<usize>,
}

/// Consecutive trees that share their conditions.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub trees: Range<usize>,
    pub conditions: Conditions,
    pub programs: Vec<Program>,
    /// Padded so that any byte can index any tree's.
    pub values: Vec<f64>,
}

impl Block {
    /// The blocks of the trees in `range`.
    pub fn cover(trees: &[Tree], range: Range<usize>) -> Vec<Self> {
        let (conditions, tests) = Conditions::new(&trees[range.clone()]);
        let parts = conditions.sets().div_ceil(MOST_SETS + SETS_A_COLUMN * conditions.columns());
        if parts > 1 && range.len() > 1 {
            let size = range.len().div_ceil(parts);
            let part = |start: usize| Self::cover(trees, start..range.end.min(start + size));
            return range.clone().step_by(size).flat_map(part).collect();
        }
        let (mut tests, mut values) = (tests.into_iter(), Vec::new());
        let programs = trees[range.clone()]
            .iter()
            .map(|tree| Program::new(tree, &mut tests, &mut values))
            .collect();
        values.extend([0.0; 256]);
        vec![Self { trees: range, conditions, programs, values }]
    }
}

impl Program {
    fn new(tree: &Tree, tests: &mut impl Iterator<Item = Test>, values: &mut Vec<f64>) -> Self {
        let mut leaves = vec![1u32; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            if let Some(branch) = &node.branch {
                leaves[index] = leaves[branch.left] + leaves[branch.left + 1];
            }
        }
        let mut lows = vec![0u32; tree.nodes.len()];
        let (mut splits, mut nodes) = (
            Vec::with_capacity(leaves[0] as usize - 1),
            vec![0; leaves[0].next_power_of_two() as usize],
        );
        for (index, node) in tree.nodes.iter().enumerate() {
            let low = lows[index];
            if let Some(branch) = &node.branch {
                let (middle, high) = (low + leaves[branch.left], low + leaves[index]);
                (lows[branch.left], lows[branch.left + 1]) = (low, middle);
                splits.extend(tests.next().map(|test| Split { test, low, middle, high }));
            } else {
                nodes[(low ^ (low >> 1)) as usize] = index as u32;
            }
        }
        let lay_out = |output: usize| {
            values.extend(nodes.iter().map(|&node| tree.values(node as usize)[output]));
            values.len() - nodes.len()
        };
        let values = (0..tree.values(0).len()).map(lay_out).collect();
        Self { splits, nodes, values }
    }

    /// The number of sets that [`run`](Self::run) works in.
    pub fn scratch(&self) -> usize {
        self.splits.len() + 9
    }

    /// Finds the code of each row's leaf.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, sets: &[RowSet], from: &mut [RowSet], codes: &mut Codes) {
        let (leaves, from) = (self.splits.len() + 1, &mut from[..self.scratch()]);
        from[0] = RowSet::ALL;
        from[leaves..][..8].fill(RowSet::NONE);
        for split in &self.splits {
            let [present, missing] = split.test.sets(sets);
            let right =
                from[split.low as usize].load(simd) & (present.load(simd) | missing.load(simd));
            let rows = right | from[split.high as usize].load(simd);
            from[split.middle as usize].store(rows);
        }

        codes.bytes = (self.nodes.len().ilog2() as usize).div_ceil(8).max(1);
        codes.planes[..codes.bytes].fill([RowSet::NONE; 8]);
        let planes = codes.planes.as_flattened_mut();
        let [mut ones, mut twos, mut fours] = [RowSet::NONE.load(simd); 3];
        for (eighth, from) in from.as_chunks::<8>().0.iter().enumerate() {
            if eighth > 0 {
                let plane = &mut planes[3 + eighth.trailing_zeros() as usize];
                plane.store(plane.load(simd) ^ from[0].load(simd));
            }
            ones ^=
                from[1].load(simd) ^ from[3].load(simd) ^ from[5].load(simd) ^ from[7].load(simd);
            twos ^= from[2].load(simd) ^ from[6].load(simd);
            fours ^= from[4].load(simd);
        }
        planes[0].store(ones);
        planes[1].store(twos);
        planes[2].store(fours);
        for planes in &mut codes.planes[..codes.bytes] {
            transpose(simd, planes);
        }
    }
}

/// The code of each row's leaf, at the row's [`place`](super::rows::place).
#[derive(Default)]
pub(super) struct Codes {
    /// An array for each byte of the codes, the lowest first.
    planes: [[RowSet; 8]; 4],
    bytes: usize,
}

impl Codes {
    #[inline(always)]
    pub fn get(&self, place: usize) -> usize {
        let byte =
            |planes: &[RowSet; 8]| (planes[place / 64].0[place / 8 % 8] >> (place % 8 * 8)) as u8;
        self.planes[..self.bytes]
            .iter()
            .rev()
            .fold(0, |code, planes| code << 8 | usize::from(byte(planes)))
    }

    /// Adds the value of each code to the sum at its place, for at least `rows` rows. `meanwhile` is
    /// called now and then, for work that can overlap with this.
    #[inline(always)]
    pub fn add<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        rows: usize,
        sums: &mut [f64; TILE_ROWS],
        mut meanwhile: impl FnMut(),
    ) {
        let (sums, words) = (sums.as_chunks_mut::<8>().0, rows.div_ceil(64));
        match values.first_chunk::<256>() {
            Some(values) if self.bytes == 1 => {
                for word in 0..words.min(8) {
                    for (set, codes) in self.planes[0].iter().enumerate() {
                        meanwhile();
                        let codes = codes.0[word].to_le_bytes();
                        add_eight(simd, &mut sums[set * 8 + word], |at| {
                            values[usize::from(codes[at])]
                        });
                    }
                }
            }
            _ => {
                let [low, high, ..] = &self.planes;
                for (eighth, sums) in sums.iter_mut().enumerate().filter(|(at, _)| at % 8 < words) {
                    if self.bytes == 2 {
                        let [low, high] = [low, high]
                            .map(|planes| planes[eighth / 8].0[eighth % 8].to_le_bytes());
                        add_eight(simd, sums, |at| {
                            values[usize::from(u16::from_le_bytes([low[at], high[at]]))]
                        });
                    } else {
                        add_eight(simd, sums, |at| values[self.get(eighth * 8 + at)]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn add_eight<S: Simd>(simd: S, sums: &mut [f64; 8], value: impl Fn(usize) -> f64) {
    let values = [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)];
    (fearless_simd::f64x8::load_array_ref(simd, sums)
        + fearless_simd::f64x8::load_array(simd, values))
    .store_array(sums);
}
