//! One column's thresholds, and the rows of a tile that are above each.

use fearless_simd::{SimdFloatElement, prelude::*};
use gbt_kernel::math::to_integer;
use gbt_kernel::single;
use gbt_table::Number;

use super::rows::{RowSet, TILE_ROWS};

/// A ladder's sets are the missing rows, one for working in, and then one for each threshold.
pub(super) const MISSING: usize = 0;
const SPARE: usize = 1;
pub(super) const FIRST_ABOVE: usize = 2;

/// Comparing a vector with every threshold beats finding each value's rank up to about this many
/// thresholds for each of its lanes.
const COMPARES_A_LANE: usize = 6;

const BUCKETS_A_THRESHOLD: usize = 4;

/// A type that a tile's values can have.
pub(super) trait Float: Number + SimdFloatElement + PartialOrd {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    const NAN: Self;

    fn thresholds(ladder: &Ladder) -> &[Self];
}

impl Float for f32 {
    type Vector<S: Simd> = S::f32s;
    const NAN: Self = f32::NAN;

    fn thresholds(ladder: &Ladder) -> &[Self] {
        &ladder.singles
    }
}

impl Float for f64 {
    type Vector<S: Simd> = S::f64s;
    const NAN: Self = f64::NAN;

    fn thresholds(ladder: &Ladder) -> &[Self] {
        &ladder.doubles
    }
}

/// Equal parts of the range of the thresholds. A value's part never falls as the value rises, so
/// only the thresholds in the same part need comparing.
#[derive(Clone, Copy, Debug)]
struct Buckets {
    low: f64,
    scale: f64,
    last: f64,
}

impl Buckets {
    /// NaN is in the first.
    #[inline(always)]
    fn of(self, value: f64) -> u32 {
        let position = (value - self.low) * self.scale;
        let position = if position > 0.0 { position } else { 0.0 };
        to_integer(if position < self.last { position } else { self.last }) as u32
    }
}

#[derive(Clone, Debug)]
pub(super) struct Ladder {
    len: usize,
    /// Ascending, and then enough infinities that a search can overshoot.
    doubles: Vec<f64>,
    /// Those rounded down, which leaves every `f32` on the side that it was.
    singles: Vec<f32>,
    buckets: Buckets,
    /// For each bucket, the number of thresholds in earlier ones.
    ranks: Vec<u32>,
    /// The steps of a binary search through the fullest bucket.
    steps: u32,
}

impl Ladder {
    /// `doubles` must ascend.
    pub fn new(mut doubles: Vec<f64>) -> Self {
        let len = doubles.len();
        let mut finite = doubles.iter().copied().filter(|threshold| threshold.is_finite());
        let low = finite.next().unwrap_or(0.0);
        let last = (BUCKETS_A_THRESHOLD * len) as f64;
        let scale = last / (finite.next_back().unwrap_or(low) - low);
        let buckets = Buckets { low, scale: scale.clamp(f64::MIN_POSITIVE, f64::MAX), last };

        let mut ranks = vec![0u32; last as usize + 1];
        doubles.iter().for_each(|&threshold| ranks[buckets.of(threshold) as usize] += 1);
        let steps = ranks.iter().max().map_or(0, |fullest| fullest.bit_width());
        ranks.iter_mut().fold(0, |below, rank| below + std::mem::replace(rank, below));

        doubles.resize(len + (1 << steps), f64::INFINITY);
        let singles = doubles.iter().copied().map(single::floor).collect();
        Self { len, doubles, singles, buckets, ranks, steps }
    }

    /// The number of its thresholds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of its sets.
    pub fn sets(&self) -> usize {
        FIRST_ABOVE + self.len
    }

    /// The number of thresholds below `value`.
    #[inline]
    pub fn rank(&self, value: f64) -> usize {
        let start = self.ranks[self.buckets.of(value) as usize] as usize;
        (0..self.steps).rev().fold(start, |rank, step| narrow(&self.doubles, value, rank, step))
    }

    /// Fills the sets from a tile's values, 64 rows at a time.
    #[inline(always)]
    pub fn fill<S: Simd, T: Float>(&self, simd: S, words: &[[T; 64]], sets: &mut [RowSet]) {
        let (thresholds, sets) = (T::thresholds(self), &mut sets[..self.sets()]);
        if self.len <= COMPARES_A_LANE * T::Vector::<S>::LEN {
            for (values, word) in words.iter().zip(0..TILE_ROWS / 64) {
                // A copy stays in registers while the sets are written.
                let values = *values;
                for (set, &threshold) in sets[FIRST_ABOVE..].iter_mut().zip(thresholds) {
                    let threshold = T::Vector::<S>::splat(simd, threshold);
                    set.0[word] = bits(
                        simd,
                        &values,
                        #[inline(always)]
                        |x| x.simd_gt(threshold),
                    );
                }
            }
        } else {
            self.sort_into(words.as_flattened(), sets);
            accumulate(simd, sets);
        }
        for (word, values) in sets[MISSING].0.iter_mut().zip(words) {
            *word = bits(
                simd,
                values,
                #[inline(always)]
                |x| x.is_nan(),
            );
        }
    }

    /// Puts each row in the set of the highest threshold below it. Each pass has no chain from
    /// row to row.
    #[inline(always)]
    fn sort_into<T: Float>(&self, values: &[T], sets: &mut [RowSet]) {
        let (thresholds, mut ranks) = (T::thresholds(self), [0; TILE_ROWS]);
        let (ranks, buckets) = (&mut ranks[..values.len()], self.buckets);
        for (rank, value) in ranks.iter_mut().zip(values) {
            *rank = buckets.of(value.to_f64());
        }
        for rank in &mut *ranks {
            *rank = self.ranks[*rank as usize];
        }
        for step in (1..self.steps).rev() {
            for (rank, &value) in ranks.iter_mut().zip(values) {
                *rank = narrow(thresholds, value, *rank as usize, step) as u32;
            }
        }
        let sets = &mut sets[SPARE..];
        sets.fill(RowSet::NONE);
        for (word, (ranks, values)) in ranks.chunks(64).zip(values.chunks(64)).enumerate() {
            let mut bit = 1u64;
            for (&rank, &value) in ranks.iter().zip(values) {
                sets[narrow(thresholds, value, rank as usize, 0)].0[word] |= bit;
                bit <<= 1;
            }
        }
    }

    /// The set that takes a row with this value before the sets are [`accumulate`]d.
    #[inline]
    pub fn set_of(&self, value: f64) -> usize {
        if value.is_nan() { MISSING } else { SPARE + self.rank(value) }
    }
}

/// One step of a binary search.
#[inline(always)]
fn narrow<T: Float>(thresholds: &[T], value: T, rank: usize, step: u32) -> usize {
    rank + (usize::from(value > thresholds[rank + (1 << step) - 1]) << step)
}

/// Adds to each threshold's set the rows of the higher ones'.
#[inline(always)]
pub(super) fn accumulate<S: Simd>(simd: S, sets: &mut [RowSet]) {
    let mut above = RowSet::NONE.load(simd);
    for set in sets[FIRST_ABOVE..].iter_mut().rev() {
        above |= set.load(simd);
        set.store(above);
    }
}

/// A bit for each value that passes `test`.
#[inline(always)]
fn bits<S: Simd, T: Float>(
    simd: S,
    values: &[T; 64],
    test: impl Fn(T::Vector<S>) -> <T::Vector<S> as SimdBase<S>>::Mask,
) -> u64 {
    let (lanes, mut bits) = (T::Vector::<S>::LEN, 0);
    for vector in 0..64 / lanes {
        let values = T::Vector::<S>::from_slice(simd, &values[vector * lanes..][..lanes]);
        bits |= test(values).to_bitmask() << (vector * lanes);
    }
    bits
}
