//! A long column's ranks without a full sort. Its cuts look at only a few of its values.

use std::cell::RefCell;

use fearless_simd::dispatch;
use gbt_kernel::paging::Budget;
use gbt_kernel::{Buffer, Key, Scale, pace, simd};

use crate::ranks::{Ranks, from_sort_key, sort_key};

/// Fewer values than this are as quickly sorted.
const LEAST_VALUES: usize = 4096;
const MOST_BUCKETS: usize = 1 << 14;

/// A scale of `count` parts over the bulk of the values.
fn scale_of(values: &[f64], count: usize) -> Scale {
    let draw = |at| values[Key::new(at).below(values.len())];
    let sample = (0..256).map(draw).filter(|value| value.is_finite());
    let (low, high) = sample.fold((f64::MAX, f64::MIN), |(a, b), it| (a.min(it), b.max(it)));
    Scale::new(low, high, count - 1)
}

/// Values dealt into buckets that ascend. Each is sorted when it is first looked into.
pub(crate) struct Buckets {
    scale: Scale,
    starts: Vec<usize>,
    /// The keys, and whether each bucket's are sorted.
    keys: RefCell<(Buffer<i64>, Vec<bool>)>,
}

impl Buckets {
    /// `None` if there are few values, or no room for a copy.
    pub fn new(values: &[f64]) -> Option<Self> {
        let room = Budget::current_share() / rayon::current_num_threads();
        if values.len() < LEAST_VALUES || 10 * values.len() > room {
            return None;
        }
        pace();
        let count = (values.len() / 4).min(MOST_BUCKETS);
        let (scale, mut buckets) = (scale_of(values, count), vec![0u16; values.len()]);
        dispatch!(simd::level(), _ => for (bucket, &value) in buckets.iter_mut().zip(values) {
            // NaN goes after the last.
            *bucket = (scale.part(value) | (u32::from(value.is_nan()) * count as u32)) as u16;
        });
        // A bucket's cursor is the next entry, so that dealing leaves each start in place.
        let mut starts = vec![0; count + 3];
        buckets.iter().for_each(|&bucket| starts[usize::from(bucket) + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut all = Buffer::zeroed(values.len());
        let keys = &mut all[..];
        for (&value, &bucket) in values.iter().zip(&buckets) {
            let cursor = &mut starts[usize::from(bucket) + 1];
            keys[*cursor] = sort_key(value);
            *cursor += 1;
        }
        starts.truncate(count + 1);
        Some(Self { scale, starts, keys: RefCell::new((all, vec![false; count])) })
    }

    fn with_sorted<T>(&self, bucket: usize, visit: impl FnOnce(&[i64]) -> T) -> T {
        let (keys, is_sorted) = &mut *self.keys.borrow_mut();
        let keys = &mut keys[self.starts[bucket]..self.starts[bucket + 1]];
        if !std::mem::replace(&mut is_sorted[bucket], true) {
            keys.sort_unstable();
        }
        visit(keys)
    }
}

impl Ranks for Buckets {
    fn len(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    fn key(&self, rank: usize) -> i64 {
        let bucket = self.starts.partition_point(|&start| start <= rank) - 1;
        self.with_sorted(bucket, |keys| keys[rank - self.starts[bucket]])
    }

    fn below(&self, key: i64) -> usize {
        let value = from_sort_key(key.clamp(sort_key(f64::NEG_INFINITY), sort_key(f64::INFINITY)));
        let bucket = self.scale.part(value) as usize;
        self.starts[bucket] + self.with_sorted(bucket, |keys| keys.partition_point(|&it| it < key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ranks::Ranked;

    #[test]
    fn buckets_rank_as_a_full_sort_does() {
        let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324, -0.0];
        let shapes: [&dyn Fn(f64) -> f64; 7] = [
            &|u| u - 0.5,
            &|u| (700.0 * u).exp(),
            &|u| (3.0 * u).floor(),
            &|u| if u < 0.999 { 1.0 } else { u },
            &|u| if u < 0.999 { f64::NAN } else { u },
            &|u| odd[(7.0 * u) as usize],
            &|u| odd.get((700.0 * u) as usize).copied().unwrap_or(u * 1e-310),
        ];
        for shape in shapes {
            let mut values: Vec<f64> =
                (0..5000).map(|at| shape(Key::new(at).child(1).unit())).collect();
            let buckets = Buckets::new(&values).unwrap();
            let sorted = Ranked::new(&mut values, (0.0, 0));
            assert_eq!(buckets.len(), sorted.len());
            for rank in (0..sorted.len()).rev() {
                assert_eq!(
                    (buckets.key(rank), buckets.run(rank)),
                    (sorted.key(rank), sorted.run(rank))
                );
                assert_eq!(buckets.end_when_rounded(rank), sorted.end_when_rounded(rank));
            }
        }
    }
}
