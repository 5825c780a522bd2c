//! One column's thresholds, and the rows of a tile that are above each.

use fearless_simd::{SimdFloatElement, prelude::*};
use gbt_kernel::{Thresholds, single};
use gbt_table::Number;

use super::rows::{RowSet, TILE_ROWS};

/// A ladder's sets are the missing rows, one for working in, and then one for each threshold.
pub(super) const MISSING: usize = 0;
const SPARE: usize = 1;
pub(super) const FIRST_ABOVE: usize = 2;

/// Comparing a vector with every threshold beats finding each value's rank up to about this many
/// thresholds for each of its lanes.
const COMPARES_A_LANE: usize = 6;

/// A type that a tile's values can have.
pub(super) trait Float: Number + SimdFloatElement + PartialOrd + Into<f64> {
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
        ladder.doubles.padded()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Ladder {
    doubles: Thresholds,
    /// Those rounded down, which leaves every `f32` on the side that it was.
    singles: Vec<f32>,
}

impl Ladder {
    /// `doubles` must ascend.
    pub fn new(doubles: Vec<f64>) -> Self {
        let doubles = Thresholds::new(doubles);
        Self { singles: doubles.padded().iter().copied().map(single::floor).collect(), doubles }
    }

    /// The number of its thresholds.
    pub fn len(&self) -> usize {
        self.doubles.count()
    }

    /// The number of its sets.
    pub fn sets(&self) -> usize {
        FIRST_ABOVE + self.len()
    }

    /// The number of thresholds below `value`.
    #[inline]
    pub fn rank(&self, value: f64) -> usize {
        self.doubles.rank(value)
    }

    /// Fills the sets from a tile's values, 64 rows at a time.
    #[inline(always)]
    pub fn fill<S: Simd, T: Float>(&self, simd: S, words: &[[T; 64]], sets: &mut [RowSet]) {
        let (thresholds, sets) = (T::thresholds(self), &mut sets[..self.sets()]);
        if self.len() <= COMPARES_A_LANE * T::Vector::<S>::LEN {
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
            self.sort_into(words, sets);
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

    /// Puts each row in the set of the highest threshold below it.
    #[inline(always)]
    fn sort_into<T: Float>(&self, words: &[[T; 64]], sets: &mut [RowSet]) {
        let (sets, mut scratch) = (&mut sets[SPARE..], [0; 64]);
        sets.fill(RowSet::NONE);
        for (values, word) in words.iter().zip(0..TILE_ROWS / 64) {
            let mut bit = 1u64;
            for rank in self.doubles.ranks(T::thresholds(self), values, &mut scratch) {
                sets[rank].0[word] |= bit;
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
