//! One row through the top levels of many trees, with a tree in each byte of a vector.
//!
//! The row becomes a few bytes: its ranks among the thresholds. At each level, the turns so far
//! choose among that level's nodes, and a shuffle fetches the byte that the chosen one reads.

use std::collections::BTreeMap;

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x16, u8x64};

use super::keys::{NO_KEY, Test, key_number};
use super::ladder::Ladder;

/// The trees in a vector.
pub(super) const ABREAST: usize = 64;

/// A deeper level has too many nodes to choose among.
const MOST_LEVELS: u32 = 6;

/// The thresholds that one byte ranks a value among. No rank is above the last byte value.
const RUNGS: usize = 255;

/// A row's ranks.
pub(super) type Ranks = [u8; 256];

/// One node of each of [`ABREAST`] trees. It sends right a rank that is above its rung.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Nodes {
    ranks: [u8; ABREAST],
    rungs: [u8; ABREAST],
}

#[derive(Clone, Debug)]
pub(super) struct Top {
    pub levels: u32,
    /// Each key that is read, its thresholds, and where its ranks start.
    ladders: Vec<(u32, Ladder, usize)>,
    ranks: usize,
    /// For each group of trees, each level's nodes in fours.
    nodes: Vec<[Nodes; 4]>,
}

/// The fours of nodes in a level.
fn fours(level: u32) -> usize {
    (1usize << level).div_ceil(4)
}

impl Top {
    /// The top of a crown of `depth` levels of numeric splits, laid out as the walker's, unless a
    /// row needs too many ranks for it to pay.
    pub fn new(trees: usize, depth: u32, tests: &[Test]) -> Option<Self> {
        let (levels, mut by_key) = (depth.min(MOST_LEVELS), BTreeMap::<u32, Vec<u64>>::new());
        for place in (trees..trees << levels).filter(|&place| tests[place].key != NO_KEY) {
            by_key.entry(tests[place].key).or_default().push(tests[place].threshold);
        }
        let (mut ladders, mut ranks) = (Vec::new(), 0);
        for (key, mut thresholds) in by_key {
            thresholds.sort_unstable();
            thresholds.dedup();
            ladders.push((
                key,
                Ladder::new(thresholds.iter().copied().map(key_number).collect()),
                ranks,
            ));
            ranks += thresholds.len().div_ceil(RUNGS);
        }
        if ranks > size_of::<Ranks>() || 6 * ranks + ABREAST > trees * levels as usize {
            return None;
        }
        let leaves = [Nodes { ranks: [0; _], rungs: [u8::MAX; _] }; 4];
        let size: usize = (0..levels).map(fours).sum();
        let mut nodes = vec![leaves; trees.div_ceil(ABREAST) * size];
        for place in (trees..trees << levels).filter(|&place| tests[place].key != NO_KEY) {
            let level = (place / trees).ilog2();
            let (tree, path) = ((place >> level) - trees, place % (1 << level));
            let (_, ladder, first) =
                &ladders[ladders.partition_point(|(key, ..)| *key < tests[place].key)];
            let rung = ladder.rank(key_number(tests[place].threshold));
            let four = tree / ABREAST * size + (0..level).map(fours).sum::<usize>() + path / 4;
            let nodes = &mut nodes[four][path % 4];
            nodes.ranks[tree % ABREAST] = (first + rung / RUNGS) as u8;
            nodes.rungs[tree % ABREAST] = (rung % RUNGS) as u8;
        }
        Some(Self { levels, ladders, ranks, nodes })
    }

    /// The ranks of a row's keys.
    pub fn rank(&self, row: &[u64], ranks: &mut Ranks) {
        for (key, ladder, first) in &self.ladders {
            let key = row[*key as usize];
            let rank = if key == u64::MAX { usize::MAX } else { ladder.rank(key_number(key)) };
            for part in 0..ladder.len().div_ceil(RUNGS) {
                ranks[first + part] = rank.saturating_sub(part * RUNGS).min(RUNGS) as u8;
            }
        }
    }

    /// The turns that each tree of a group takes, the last in the lowest bit.
    pub fn descend(&self, level: Level, ranks: &Ranks, group: usize) -> [u8; ABREAST] {
        dispatch!(level, simd => self.descend_with(simd, ranks, group))
    }

    #[inline(always)]
    fn descend_with<S: Simd>(&self, simd: S, ranks: &Ranks, group: usize) -> [u8; ABREAST] {
        let mut nodes = &self.nodes[group * (0..self.levels).map(fours).sum::<usize>()..];
        let (zero, ranks) =
            (u8x64::splat(simd, 0), &ranks.as_chunks::<16>().0[..self.ranks.div_ceil(16)]);
        let (mut path, mut turns) = (zero, [mask8x64::splat(simd, false); 2]);
        for level in 0..self.levels {
            let (mut read, mut rung, mut earlier) = (zero, zero, path >> 2);
            for [a, b, c, d] in &nodes[..fours(level)] {
                let is_here = earlier.simd_eq(zero);
                read = is_here
                    .select(choose(simd, turns, [&a.ranks, &b.ranks, &c.ranks, &d.ranks]), read);
                rung = is_here
                    .select(choose(simd, turns, [&a.rungs, &b.rungs, &c.rungs, &d.rungs]), rung);
                earlier -= 1;
            }
            nodes = &nodes[fours(level)..];

            let (mut rank, mut block, within) = (zero, read >> 4, read & 15);
            for sixteen in ranks {
                let sixteen = u8x64::block_splat(u8x16::load_array_ref(simd, sixteen));
                rank = block.simd_eq(zero).select(sixteen.swizzle_dyn_within_blocks(within), rank);
                block -= 1;
            }
            turns = [turns[1], rank.simd_gt(rung)];
            path = path + path + turns[1].select(u8x64::splat(simd, 1), zero);
        }
        path.to_array()
    }
}

/// The bytes that the last two turns lead to.
#[inline(always)]
fn choose<S: Simd>(
    simd: S,
    [earlier, last]: [mask8x64<S>; 2],
    [a, b, c, d]: [&[u8; ABREAST]; 4],
) -> u8x64<S> {
    let left = last.select(u8x64::load_array_ref(simd, b), u8x64::load_array_ref(simd, a));
    let right = last.select(u8x64::load_array_ref(simd, d), u8x64::load_array_ref(simd, c));
    earlier.select(right, left)
}
