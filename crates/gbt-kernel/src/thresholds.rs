//! Finding where values lie among sorted thresholds, for binning and for scoring.

use crate::math::to_integer;

const PARTS_A_THRESHOLD: usize = 4;

/// Equal parts of a range. A value's part never falls as the value rises, and those at the ends take
/// all that lies beyond.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    parts_per_unit: f64,
    last: f64,
}

impl Scale {
    /// Parts that are numbered from 0 at `low` to `last` at `high`.
    pub fn new(low: f64, high: f64, last: usize) -> Self {
        let parts_per_unit = (last as f64 / (high - low)).clamp(f64::MIN_POSITIVE, f64::MAX);
        Self { low, parts_per_unit, last: last as f64 }
    }

    /// The part of `value`. NaN is in the first.
    #[inline(always)]
    pub fn part(self, value: f64) -> u32 {
        let position = (value - self.low) * self.parts_per_unit;
        let position = if position > 0.0 { position } else { 0.0 };
        to_integer(if position < self.last { position } else { self.last }) as u32
    }
}

/// Ascending thresholds. A value is compared only with those in its part of their range.
#[derive(Clone, Debug)]
pub struct Thresholds {
    count: usize,
    padded: Vec<f64>,
    scale: Scale,
    /// For each part, the number of thresholds in earlier ones.
    ranks: Vec<u32>,
    /// The steps of a binary search through the fullest part.
    steps: u32,
}

impl Thresholds {
    /// `all` must ascend.
    pub fn new(mut all: Vec<f64>) -> Self {
        let (count, last) = (all.len(), PARTS_A_THRESHOLD * all.len());
        let mut finite = all.iter().copied().filter(|threshold| threshold.is_finite());
        let low = finite.next().unwrap_or(0.0);
        let scale = Scale::new(low, finite.next_back().unwrap_or(low), last);

        let mut ranks = vec![0u32; last + 1];
        all.iter().for_each(|&threshold| ranks[scale.part(threshold) as usize] += 1);
        let steps = ranks.iter().max().map_or(0, |fullest| fullest.bit_width());
        ranks.iter_mut().fold(0, |below, rank| below + std::mem::replace(rank, below));

        all.resize(count + (1 << steps), f64::INFINITY);
        Self { count, padded: all, scale, ranks, steps }
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The thresholds, and then enough infinities that a search can overshoot.
    #[inline]
    pub fn padded(&self) -> &[f64] {
        &self.padded
    }

    /// The number of thresholds below `value`, which is 0 for NaN.
    #[inline]
    pub fn rank(&self, value: f64) -> usize {
        let start = self.ranks[self.scale.part(value) as usize] as usize;
        (0..self.steps).rev().fold(start, |rank, step| narrow(&self.padded, value, rank, step))
    }

    /// The [`rank`](Self::rank) of each of `values`, in passes that have no chain from one value to
    /// the next. `padded` is [`padded`](Self::padded) rounded down to their type, and `scratch` has a
    /// place for each of them.
    #[inline(always)]
    pub fn ranks<T: Copy + PartialOrd + Into<f64>>(
        &self,
        padded: &[T],
        values: &[T],
        scratch: &mut [u32],
    ) -> impl Iterator<Item = usize> {
        let (ranks, scale) = (&mut scratch[..values.len()], self.scale);
        for (rank, &value) in ranks.iter_mut().zip(values) {
            *rank = scale.part(value.into());
        }
        for rank in &mut *ranks {
            *rank = self.ranks[*rank as usize];
        }
        for step in (1..self.steps).rev() {
            for (rank, &value) in ranks.iter_mut().zip(values) {
                *rank = narrow(padded, value, *rank as usize, step) as u32;
            }
        }
        ranks.iter().zip(values).map(move |(&rank, &value)| narrow(padded, value, rank as usize, 0))
    }
}

/// One step of a binary search.
#[inline(always)]
fn narrow<T: Copy + PartialOrd>(thresholds: &[T], value: T, rank: usize, step: u32) -> usize {
    rank + (usize::from(value > thresholds[rank + (1 << step) - 1]) << step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_is_the_number_of_thresholds_below_however_those_are_spread() {
        let odd = [f64::NEG_INFINITY, f64::MIN, 0.0, 5e-324, f64::MAX, f64::INFINITY];
        let spreads: [&dyn Fn(f64) -> f64; 3] =
            [&|n| n - 9.0, &|n| (0.7 * n).exp(), &|n| n * 1e-320];
        let spread = |count| spreads.map(|at| (0..count).map(|n| at(f64::from(n))).collect());
        for all in [0, 1, 2, 255, 1000].into_iter().flat_map(spread).chain([odd.to_vec()]) {
            let near = all.iter().chain(&odd).flat_map(|it| [it.next_down(), *it, it.next_up()]);
            let values: Vec<f64> = near.chain([f64::NAN]).collect();
            let below = |value: &f64| all.iter().filter(|threshold| *threshold < value).count();
            let (thresholds, mut scratch) = (Thresholds::new(all.clone()), vec![0; values.len()]);
            let together = thresholds.ranks(thresholds.padded(), &values, &mut scratch);
            assert!(together.eq(values.iter().map(below)), "{all:?}");
            assert!(values.iter().all(|value| thresholds.rank(*value) == below(value)), "{all:?}");
        }
    }
}
