//! The rows and their gradients, moved so that each node's are together. A node's scan then fetches
//! from a range that halves with each level, and soon fits the cache.

use std::ops::{Add, Range};

use gbt_kernel::Buffer;
use gbt_kernel::math::{from_integer, to_integer};
use rayon::prelude::*;

use super::column::{Entry, Ranked, Working};
use crate::{Gradients, NodeId, Partition, Sums};

/// `g` and `h` in whole units. A row outside the sample has neither.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub(super) struct Whole {
    pub g: i64,
    pub h: i64,
}

impl Add for Whole {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { g: self.g.wrapping_add(other.g), h: self.h.wrapping_add(other.h) }
    }
}

pub(super) struct Node {
    /// Its rows' places.
    pub range: Range<usize>,
    pub sums: Sums,
    pub left: Option<NodeId>,
}

#[derive(Default)]
pub(super) struct Rows {
    /// The row at each place.
    order: Vec<u32>,
    /// Its derivatives.
    pub pairs: Buffer<Whole>,
    /// For each place in a node that has just been divided, where its row went.
    pub moves: Buffer<u32>,
    pub nodes: Vec<Node>,
    pub unit: Sums,
}

impl Rows {
    pub fn reset(&mut self, count: usize, gradients: &Gradients) {
        if self.pairs.len() != count {
            (self.pairs, self.moves) = (Buffer::zeroed(count), Buffer::zeroed(count));
        }
        self.order.splice(.., 0..count as u32);
        self.unit = gradients.unit();
        self.nodes = vec![Node { range: 0..count, sums: gradients.total(), left: None }];
        let unit = self.unit;
        self.pairs.par_iter_mut().with_min_len(16_384).enumerate().for_each(|(row, pair)| {
            let sampled = gradients.sample().is_none_or(|sample| sample[row]);
            *pair = if sampled { whole(gradients.row(row), unit).0 } else { Whole::default() };
        });
    }

    /// The sums that a pair and a number of rows stand for.
    #[inline(always)]
    pub fn real(&self, pair: Whole, rows: i64) -> Sums {
        Sums { g: from_integer(pair.g), h: from_integer(pair.h), rows: from_integer(rows) }
            .times(self.unit)
    }

    pub fn sum(&self, entries: &[Entry]) -> Sums {
        let pairs = &self.pairs[..];
        let add = |(sum, rows): (Whole, i64), entry: &Entry| {
            let pair = pairs[entry.place()];
            (sum + pair, rows + i64::from(pair.h > 0))
        };
        let (sum, rows) = entries.iter().fold((Whole::default(), 0), add);
        self.real(sum, rows)
    }

    pub fn partition(
        &mut self,
        partitions: &[Partition<'_>],
        columns: &[Ranked],
        working: &[Working],
    ) {
        let mut by_place: Vec<_> = partitions.iter().enumerate().collect();
        by_place.sort_by_key(|(_, partition)| self.nodes[partition.node].range.start);
        let (mut order, mut pairs, mut moves) =
            (&mut self.order[..], &mut self.pairs[..], &mut self.moves[..]);
        let mut passed = 0;
        let take = |(index, partition): (usize, &Partition<'_>)| {
            let range = self.nodes[partition.node].range.clone();
            let (gap, len) = (range.start - std::mem::replace(&mut passed, range.end), range.len());
            let (order, pairs, moves) = (
                next(&mut order, gap, len),
                next(&mut pairs, gap, len),
                next(&mut moves, gap, len),
            );
            (index, Share { start: range.start, order, pairs, moves })
        };
        let shares: Vec<_> = by_place.into_iter().map(take).collect();
        let divide = |(index, share): (usize, Share<'_>)| {
            let position = columns
                .partition_point(|column| column.about.column < partitions[index].split.column);
            (index, share.divide(&partitions[index], &columns[position], &working[position]))
        };
        let mut middles: Vec<_> = shares.into_par_iter().map(divide).collect();
        middles.sort_unstable();
        for (partition, (_, middle)) in partitions.iter().zip(middles) {
            let parent = &mut self.nodes[partition.node];
            parent.left = Some(partition.left);
            let (left, range, sums) = (partition.split.left, parent.range.clone(), parent.sums);
            let children = [(range.start..middle, left), (middle..range.end, sums - left)];
            self.nodes.extend(children.map(|(range, sums)| Node { range, sums, left: None }));
        }
    }

    pub fn add_leaf_values(&self, leaves: &[(NodeId, f64)], scores: &mut [f64]) {
        for &(node, value) in leaves {
            self.order[self.nodes[node].range.clone()]
                .iter()
                .for_each(|&row| scores[row as usize] += value);
        }
    }
}

/// The inverse of [`Rows::real`].
#[inline(always)]
pub(super) fn whole(sums: Sums, unit: Sums) -> (Whole, i64) {
    (Whole { g: to_integer(sums.g / unit.g), h: to_integer(sums.h / unit.h) }, sums.rows as i64)
}

/// Takes `len` items from `rest`, after a gap.
fn next<'a, T>(rest: &mut &'a mut [T], gap: usize, len: usize) -> &'a mut [T] {
    &mut rest.split_off_mut(..gap + len).unwrap_or_default()[gap..]
}

/// One node's part of the [`Rows`].
struct Share<'a> {
    start: usize,
    order: &'a mut [u32],
    pairs: &'a mut [Whole],
    moves: &'a mut [u32],
}

impl Share<'_> {
    /// Moves the rows that go left to the front, and returns the place after them.
    fn divide(self, partition: &Partition<'_>, column: &Ranked, working: &Working) -> usize {
        let split = partition.split;
        let goes_left = |rank: u32| match column.values[rank as usize] {
            value if value.is_nan() => split.missing_left,
            value => split.condition.holds(value),
        };
        // At first `moves` has 1 for each row that goes left.
        self.moves.fill(goes_left(column.implied_rank).into());
        let segment = working.segments.iter().find(|segment| segment.node == partition.node);
        let entries = segment.map_or(&[][..], |segment| &working.entries[segment.range.clone()]);
        for run in entries.chunk_by(|a, b| a.rank() == b.rank()) {
            let flag = goes_left(run[0].rank()).into();
            run.iter().for_each(|entry| self.moves[entry.place() - self.start] = flag);
        }
        let lefts = self.moves.iter().sum::<u32>() as usize;
        let (old_order, old_pairs) = (self.order.to_vec(), self.pairs.to_vec());
        let (mut left, mut right) = (0, lefts);
        for ((moved, row), pair) in self.moves.iter_mut().zip(old_order).zip(old_pairs) {
            let flag = *moved as usize;
            let place = std::hint::select_unpredictable(flag == 1, left, right);
            (left, right) = (left + flag, right + 1 - flag);
            (*moved, self.order[place], self.pairs[place]) =
                ((self.start + place) as u32, row, pair);
        }
        self.start + lefts
    }
}
