//! A column's present values by rank, which is all that its cuts depend on.

use std::ops::Range;

use gbt_kernel::{jump, order, paced, single};

const FENCE: usize = 1 << 15;

pub(crate) trait Ranks {
    fn len(&self) -> usize;

    /// The [`sort_key`] of the value with this rank.
    fn key(&self, rank: usize) -> i64;

    /// The number of values whose keys are below `key`.
    fn below(&self, key: i64) -> usize;

    fn at(&self, rank: usize) -> f64 {
        from_sort_key(self.key(rank))
    }

    /// The ranks that have the same value as `rank`.
    fn run(&self, rank: usize) -> Range<usize> {
        self.below(self.key(rank))..self.below(self.key(rank) + 1)
    }

    /// The end of the ranks whose values round to the same `f32` as that of `rank`.
    fn end_when_rounded(&self, rank: usize) -> usize {
        self.below(sort_key(single::last_rounding_to(self.at(rank) as f32)) + 1)
    }
}

/// Values that are all at hand. A sparse column's zeros are counted, not stored.
pub(crate) struct Ranked<'a> {
    keys: &'a [i64],
    /// Every [`FENCE`]th key, so that a search of a paged column touches it in one place.
    fences: Vec<i64>,
    zeros: Range<usize>,
}

/// An integer that orders as `value` does, with −0 as 0 and NaN last.
#[inline]
pub(crate) fn sort_key(value: f64) -> i64 {
    if value.is_nan() { i64::MAX } else { flip((value + 0.0).to_bits() as i64) }
}

/// The inverse of [`sort_key`].
#[inline]
pub(crate) fn from_sort_key(key: i64) -> f64 {
    f64::from_bits(flip(key) as u64)
}

/// Maps a float's bits to an integer of the same order, and back.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl<'a> Ranked<'a> {
    /// It overwrites `values`. `absent` is the value, 0 or NaN, and the number of the other rows.
    pub fn new(values: &'a mut [f64], absent: (f64, usize)) -> Self {
        let zeros = if absent.0 == 0.0 { absent.1 } else { 0 };
        let keys: &mut [i64] = bytemuck::cast_slice_mut(values);
        let mut present = 0;
        for at in paced(0..keys.len()) {
            let value = f64::from_bits(keys[at] as u64);
            keys[present] = sort_key(value);
            present += usize::from(!value.is_nan());
        }
        let keys = &mut keys[..present];
        order::sort(keys, &i64::cmp);
        let fence = |run: &[i64]| {
            jump();
            run[0]
        };
        let stored =
            Self { keys, fences: keys.chunks(FENCE).skip(1).map(fence).collect(), zeros: 0..0 };
        let negatives = stored.below(0);
        Self { zeros: negatives..negatives + zeros, ..stored }
    }
}

impl Ranks for Ranked<'_> {
    fn len(&self) -> usize {
        self.keys.len() + self.zeros.len()
    }

    fn key(&self, rank: usize) -> i64 {
        match rank {
            _ if rank < self.zeros.start => self.keys[rank],
            _ if rank < self.zeros.end => 0,
            _ => self.keys[rank - self.zeros.len()],
        }
    }

    fn below(&self, key: i64) -> usize {
        if !self.fences.is_empty() {
            jump();
        }
        let start = FENCE * self.fences.partition_point(|&fence| fence < key);
        let run = &self.keys[start..self.keys.len().min(start + FENCE)];
        start + run.partition_point(|&other| other < key) + usize::from(key > 0) * self.zeros.len()
    }
}
