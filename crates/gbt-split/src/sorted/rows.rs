//! The rows and their gradients, moved so that each node's are together. A node's scan then fetches
//! from a range that halves with each level, and soon fits the cache.

use std::ops::Range;

use gbt_kernel::{Buffer, GradPair, pace, paced};
use gbt_table::Condition;
use rayon::prelude::*;

use super::column::{Entries, Ranked, Working};
use crate::{Gradients, NodeId, Partition, Split, Sums};

pub(super) struct Node {
    /// Its rows' places.
    pub range: Range<usize>,
    pub sums: Sums,
    pub left: Option<NodeId>,
}

#[derive(Default)]
pub(super) struct Rows {
    /// The row at each place.
    pub order: Buffer<u32>,
    /// Its rounded derivatives, or zeros if it is outside the sample.
    pub pairs: Buffer<GradPair>,
    /// For each place in a node that has just been divided, where its row went.
    pub moves: Buffer<u32>,
    spare: Buffer<[u32; 3]>,
    pub nodes: Vec<Node>,
    /// 1 if rows are counted, else 0.
    pub row_unit: f64,
}

impl Rows {
    /// What a row takes in the arrays that are read at random, and so are never paged.
    pub const RESIDENT_BYTES: usize = size_of::<GradPair>() + size_of::<u32>();

    pub fn reset(&mut self, count: usize, gradients: &Gradients) {
        if self.order.len() != count {
            (self.pairs, self.moves) = (Buffer::zeroed(count), Buffer::zeroed(count));
            (self.order, self.spare) = (Buffer::paged(count), Buffer::paged(count));
        }
        self.row_unit = gradients.unit().rows;
        self.nodes = vec![Node { range: 0..count, sums: gradients.total(), left: None }];
        let places =
            (&mut self.order[..], &mut self.pairs[..]).into_par_iter().with_min_len(16_384);
        places.enumerate().for_each(|(row, (order, pair))| {
            if row % 16_384 == 0 {
                pace();
            }
            let sampled = gradients.sample().is_none_or(|sample| sample[row] != 0);
            let sums = if sampled { gradients.row(row) } else { Sums::default() };
            (*order, *pair) = (row as u32, GradPair::new(sums.g, sums.h));
        });
    }

    /// The sums of the rows at these places.
    #[inline]
    pub fn sum(&self, places: &[u32]) -> Sums {
        let pairs = &self.pairs[..];
        let (mut lanes, mut rows) = ([[0.0; 2]; 4], 0);
        let mut add = |lane: &mut [f64; 2], place: u32| {
            let pair = pairs[place as usize];
            *lane = [lane[0] + f64::from(pair.g), lane[1] + f64::from(pair.h)];
            rows += u32::from(pair.h.to_bits() != 0);
        };
        let (groups, rest) = places.as_chunks::<4>();
        for group in groups {
            lanes.iter_mut().zip(group).for_each(|(lane, &place)| add(lane, place));
        }
        rest.iter().for_each(|&place| add(&mut lanes[0], place));
        let [g, h] = [0, 1].map(|at| (lanes[0][at] + lanes[1][at]) + (lanes[2][at] + lanes[3][at]));
        Sums { g, h, rows: f64::from(rows) * self.row_unit }
    }

    pub fn partition(
        &mut self,
        partitions: &[Partition<'_>],
        columns: &[Ranked],
        working: &[Working],
    ) {
        let mut by_place: Vec<_> = partitions.iter().enumerate().collect();
        by_place.sort_by_key(|(_, partition)| self.nodes[partition.node].range.start);
        let (order, pairs) = (&mut self.order[..], &mut self.pairs[..]);
        let mut rest =
            Share { start: 0, order, pairs, moves: &mut self.moves, spare: &mut self.spare };
        let take = |(index, partition): (usize, &Partition<'_>)| {
            (index, rest.take(&self.nodes[partition.node].range))
        };
        let shares: Vec<_> = by_place.into_iter().map(take).collect();
        let divide = |(index, mut share): (usize, Share<'_>)| {
            let Partition { node, split, .. } = partitions[index];
            let position = columns.partition_point(|column| column.about.column < split.column);
            let segments = &working[position].segments;
            let at = segments
                .partition_point(|segment| self.nodes[segment.node].range.start < share.start);
            let segment = segments.get(at).filter(|segment| segment.node == node);
            let none = Entries { places: &[], ranks: &[] };
            share.flag(
                split,
                &columns[position],
                segment
                    .map_or(none, |segment| working[position].entries(&columns[position], segment)),
            );
            (index, share.divide())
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
            pace();
            paced(&self.order[self.nodes[node].range.clone()])
                .for_each(|&row| scores[row as usize] += value);
        }
    }
}

/// Copies the items at `places` to `out`. The unrolled loads overlap, and are faster than the vector
/// gathers that they would compile to inside a vector kernel.
#[inline(never)]
pub(super) fn fetch<T: Copy>(items: &[T], places: &[u32], out: &mut [T]) {
    let ((groups, rest), (out_groups, out_rest)) =
        (places.as_chunks::<8>(), out[..places.len()].as_chunks_mut::<8>());
    for (out, places) in out_groups.iter_mut().zip(groups) {
        for at in 0..8 {
            out[at] = items[places[at] as usize];
        }
    }
    out_rest.iter_mut().zip(rest).for_each(|(out, &place)| *out = items[place as usize]);
}

/// A part of the [`Rows`], from the place `start` on.
struct Share<'a> {
    start: usize,
    order: &'a mut [u32],
    pairs: &'a mut [GradPair],
    moves: &'a mut [u32],
    spare: &'a mut [[u32; 3]],
}

impl<'a> Share<'a> {
    /// Takes out these places, and leaves only those after them.
    fn take(&mut self, places: &Range<usize>) -> Self {
        fn part<'a, T>(rest: &mut &'a mut [T], within: &Range<usize>) -> &'a mut [T] {
            &mut rest.split_off_mut(..within.end).unwrap_or_default()[within.start..]
        }
        let within = places.start - self.start..places.end - self.start;
        self.start = places.end;
        Self {
            start: places.start,
            order: part(&mut self.order, &within),
            pairs: part(&mut self.pairs, &within),
            moves: part(&mut self.moves, &within),
            spare: part(&mut self.spare, &within),
        }
    }

    /// Sets `moves` to 1 for each row that goes left, and to 0 for the others.
    fn flag(&mut self, split: &Split, column: &Ranked, entries: Entries<'_>) {
        let goes_left = |rank: u32| match column.values[rank as usize] {
            value if value.is_nan() => split.missing_left,
            value => split.condition.holds(value),
        };
        let implied = goes_left(column.implied_rank);
        self.moves.fill(implied.into());
        let flag_together = |entries: Entries<'_>| {
            if entries.ranks.first().is_some_and(|&rank| goes_left(rank) != implied) {
                entries
                    .places
                    .iter()
                    .for_each(|&place| self.moves[place as usize - self.start] = (!implied).into());
            }
        };
        if let Condition::AtMost(threshold) = split.condition {
            let (low, rest) =
                entries.split_below(column.values.partition_point(|&v| v <= threshold) as u32);
            let (high, missing) = rest.split_below(column.missing_rank());
            [low, high, missing].into_iter().for_each(flag_together);
        } else {
            entries.runs().for_each(flag_together);
        }
    }

    /// Moves the flagged rows to the front, and returns the place after them.
    fn divide(self) -> usize {
        let lefts = self.moves.iter().sum::<u32>() as usize;
        let (mut left, mut right) = (0, lefts);
        for ((moved, &row), pair) in
            paced(self.moves.iter_mut().zip(&*self.order).zip(&*self.pairs))
        {
            let flag = *moved as usize;
            let place = std::hint::select_unpredictable(flag == 1, left, right);
            (left, right) = (left + flag, right + 1 - flag);
            (*moved, self.spare[place]) =
                ((self.start + place) as u32, [row, pair.g.to_bits(), pair.h.to_bits()]);
        }
        for ((row, pair), &[moved, g, h]) in
            paced(self.order.iter_mut().zip(self.pairs).zip(&*self.spare))
        {
            (*row, *pair) = (moved, GradPair { g: f32::from_bits(g), h: f32::from_bits(h) });
        }
        self.start + lefts
    }
}
