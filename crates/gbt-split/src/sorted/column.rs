//! One sorted column, with each node's entries together.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use gbt_data::SortedColumn;
use gbt_kernel::{Buffer, simd};

use super::rows::{Rows, fetch};
use crate::{NodeId, Sums};

/// Entries whose new places are fetched together.
const BATCH: usize = 256;

/// A run of a column's entries, by ascending value.
#[derive(Clone, Copy)]
pub(super) struct Entries<'a> {
    /// Each one's row, as its place in [`Rows`].
    pub places: &'a [u32],
    /// Each one's value, as its rank among the column's distinct values.
    pub ranks: &'a [u32],
}

impl Entries<'_> {
    pub fn len(self) -> usize {
        self.places.len()
    }

    pub fn split_at(self, at: usize) -> (Self, Self) {
        let (places, ranks) = (self.places.split_at(at), self.ranks.split_at(at));
        (Self { places: places.0, ranks: ranks.0 }, Self { places: places.1, ranks: ranks.1 })
    }

    /// Those below `rank`, and the others. Often one side has them all.
    pub fn split_below(self, rank: u32) -> (Self, Self) {
        self.split_at(match self.ranks {
            [first, ..] if *first >= rank => 0,
            [.., last] if *last < rank => self.len(),
            ranks => ranks.partition_point(|&other| other < rank),
        })
    }

    /// Whether they all have one value.
    pub fn is_run(self) -> bool {
        self.ranks.first() == self.ranks.last()
    }

    /// The entries of each value in turn.
    pub fn runs(mut self) -> impl Iterator<Item = Self> {
        self.ranks.chunk_by(u32::eq).map(move |ranks| {
            let run;
            (run, self) = self.split_at(ranks.len());
            run
        })
    }
}

/// A column as every tree starts with it.
pub(super) struct Ranked {
    pub about: SortedColumn,
    /// The distinct values by rank: the implied one among them, and NaN last.
    pub values: Buffer<f64>,
    pub implied_rank: u32,
    /// Each row's place is its own number.
    places: Buffer<u32>,
    ranks: Buffer<u32>,
}

impl Ranked {
    /// `entries` are the `count` rows whose value is not the implied one, by value.
    pub fn new(
        about: SortedColumn,
        count: usize,
        entries: impl Iterator<Item = (f64, usize)>,
    ) -> Self {
        let (mut places, mut ranks) = (Buffer::paged(count), Buffer::paged(count));
        let (mut room, mut len) = (Buffer::<f64>::paged(count + 2), 0);
        let (values, mut zero_is_due) = (&mut room[..], about.implied == 0.0);
        let mut rank_of = |value: f64| {
            if len == 0 || values[len - 1].to_bits() != value.to_bits() {
                (values[len], len) = (value, len + 1);
            }
            len as u32 - 1
        };
        for ((value, row), (place, rank)) in entries.zip(places.iter_mut().zip(&mut *ranks)) {
            if zero_is_due && (value > 0.0 || value.is_nan()) {
                zero_is_due = false;
                rank_of(0.0);
            }
            (*place, *rank) = (row as u32, rank_of(if value.is_nan() { f64::NAN } else { value }));
        }
        zero_is_due.then(|| rank_of(0.0));
        rank_of(f64::NAN);
        let values = Buffer::from(&room[..len]);
        let implied_rank = if about.implied == 0.0 {
            values.partition_point(|&v| v < 0.0)
        } else {
            values.len() - 1
        };
        Self { about, values, implied_rank: implied_rank as u32, places, ranks }
    }

    fn entries(&self) -> Entries<'_> {
        Entries { places: &self.places, ranks: &self.ranks }
    }

    pub fn missing_rank(&self) -> u32 {
        self.values.len() as u32 - 1
    }
}

/// One node's entries in one column, still in the order of their values.
#[derive(Clone)]
pub(super) struct Segment {
    pub node: NodeId,
    pub range: Range<usize>,
    /// The sums of their rows. The node's other rows have the implied value.
    pub stored: Sums,
}

/// A column in the tree being grown.
#[derive(Default)]
pub(super) struct Working {
    places: Buffer<u32>,
    ranks: Buffer<u32>,
    /// Those of the nodes that the column could still split, in the order of their places.
    pub segments: Vec<Segment>,
}

impl Working {
    /// The root's are the column's own, so a stump copies nothing.
    pub fn entries<'a>(&'a self, column: &'a Ranked, segment: &Segment) -> Entries<'a> {
        if segment.node == 0 {
            return column.entries();
        }
        Entries {
            places: &self.places[segment.range.clone()],
            ranks: &self.ranks[segment.range.clone()],
        }
    }

    /// Gives the root all of the column's entries, and returns its segment.
    pub fn reset(&mut self, column: &Ranked, rows: &Rows) -> Segment {
        self.segments.clear();
        let stored = if column.about.implied_rows > 0 {
            rows.sum(&column.places)
        } else {
            rows.nodes[0].sums
        };
        Segment { node: 0, range: 0..column.places.len(), stored }
    }

    /// Follows a node's partition, given its left child, and returns both children's segments.
    pub fn divide(
        &mut self,
        column: &Ranked,
        segment: &Segment,
        left: NodeId,
        rows: &Rows,
        spare: &mut Buffer<u32>,
    ) -> [Segment; 2] {
        let is_run = self.entries(column, segment).is_run();
        if segment.node == 0 {
            self.places.clone_from(&column.places);
            if self.ranks.is_empty() || !is_run {
                self.ranks.clone_from(&column.ranks);
            }
        }
        let (places, ranks) =
            (&mut self.places[segment.range.clone()], &mut self.ranks[segment.range.clone()]);
        if spare.len() < 2 * places.len() {
            *spare = Buffer::paged(2 * places.len());
        }
        let (moves, middle) = (&rows.moves[..], rows.nodes[left].range.end as u32);
        let lefts = dispatch!(simd::level(), simd => if is_run {
            divide(simd, [&mut *places], moves, middle, spare)
        } else {
            divide(simd, [&mut *places, ranks], moves, middle, spare)
        });
        let stored = if segment.stored == rows.nodes[segment.node].sums {
            rows.nodes[left].sums
        } else if 2 * lefts <= places.len() {
            rows.sum(&places[..lefts])
        } else {
            segment.stored - rows.sum(&places[lefts..])
        };
        let middle = segment.range.start + lefts;
        [
            Segment { node: left, range: segment.range.start..middle, stored },
            Segment {
                node: left + 1,
                range: middle..segment.range.end,
                stored: segment.stored - stored,
            },
        ]
    }
}

/// Gives each entry its row's new place, moves those before `middle` to the front in order, and
/// counts them. The first of `planes` is the places, and the others move along with it.
#[inline(always)]
fn divide<S: Simd, const PLANES: usize>(
    simd: S,
    mut planes: [&mut [u32]; PLANES],
    moves: &[u32],
    middle: u32,
    spare: &mut [u32],
) -> usize {
    let (len, lanes, mut lefts) = (planes[0].len(), S::u32s::LEN, 0);
    let mut moved = [0; BATCH];
    for batch in (0..len).step_by(BATCH) {
        let moved = &mut moved[..BATCH.min(len - batch)];
        fetch(moves, &planes[0][batch..][..moved.len()], moved);
        let vectors = moved.chunks_exact(lanes);
        let rest = vectors.remainder();
        for (places, at) in vectors.zip((batch..).step_by(lanes)) {
            let places = S::u32s::from_slice(simd, places);
            let goes_left = places.simd_lt(middle);
            for (index, plane) in planes.iter_mut().enumerate() {
                simd::prefetch(plane.as_ptr().wrapping_add(at + 4 * BATCH));
                let values = if index == 0 {
                    places
                } else {
                    S::u32s::from_slice(simd, &plane[at..][..lanes])
                };
                // Merging spares AMD's `vpcompress` a wait for its last result.
                values.compress_merge(goes_left, values).store_slice(&mut plane[lefts..][..lanes]);
                let right = &mut spare[index * len + at - lefts..][..lanes];
                values.compress_merge(!goes_left, values).store_slice(right);
            }
            lefts += goes_left.to_bitmask().count_ones() as usize;
        }
        for (&place, at) in rest.iter().zip(len - rest.len()..) {
            for (index, plane) in planes.iter_mut().enumerate() {
                let value = if index == 0 { place } else { plane[at] };
                (plane[lefts], spare[index * len + at - lefts]) = (value, value);
            }
            lefts += usize::from(place < middle);
        }
    }
    for (index, plane) in planes.iter_mut().enumerate() {
        plane[lefts..].copy_from_slice(&spare[index * len..][..len - lefts]);
    }
    lefts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_divides_as_a_plain_partition_does() {
        let moves: Vec<u32> = (0..2048).map(|place| place * 701 % 2048).collect();
        for (len, level) in
            [0, 7, 16, 100, 2003].into_iter().flat_map(|len| simd::levels().map(move |l| (len, l)))
        {
            let (mut places, mut ranks): (Vec<u32>, Vec<u32>) =
                ((0..len).collect(), (0..len).collect());
            let (left, right): (Vec<u32>, Vec<u32>) =
                (0..len).partition(|&at| moves[at as usize] < 900);
            let lefts = dispatch!(level, simd => divide(simd, [&mut places, &mut ranks], &moves, 900, &mut [0; 4006]));
            assert_eq!((lefts, &ranks), (left.len(), &[left, right].concat()));
            assert!(places.iter().zip(ranks).all(|(&place, old)| place == moves[old as usize]));
        }
    }
}
