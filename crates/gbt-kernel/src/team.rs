//! Statistics of rows that several workers hold between them.

use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use gbt_collective::{Collective, Op};

use crate::{ExactSum, abandon, paced};

/// The workers of the current [job](crate::within), or just this process. All of them must make the
/// same calls in the same order, so never from a parallel loop. A call that fails ends the job.
#[derive(Clone, Debug, Default)]
pub struct Team(pub(crate) Option<Arc<dyn Collective>>);

impl Team {
    /// That of the job that this thread works for.
    pub fn current() -> Self {
        crate::job::team()
    }

    /// The number of workers.
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(1, |link| link.size())
    }

    /// Whether there are others.
    pub fn is_shared(&self) -> bool {
        self.size() > 1
    }

    /// This worker's number.
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.rank())
    }

    /// [`Collective::reduce`], for items that are made of 64-bit words.
    pub fn reduce<T: Pod>(&self, items: &mut [T], op: Op) {
        if let Some(link) = self.0.as_ref().filter(|_| !items.is_empty()) {
            link.reduce(cast_slice_mut(items), op).unwrap_or_else(|error| abandon(error.into()));
        }
    }

    /// Every worker's items, by rank.
    pub fn gather<T: Pod>(&self, items: &[T]) -> Vec<Vec<T>> {
        let Some(link) = &self.0 else { return vec![items.to_vec()] };
        let all = link.gather(cast_slice(items)).unwrap_or_else(|error| abandon(error.into()));
        let items = |bytes: &Vec<u8>| {
            bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
        };
        all.iter().map(items).collect()
    }

    fn of_one(&self, count: usize, op: Op) -> usize {
        let mut word = [count as u64];
        self.reduce(&mut word, op);
        word[0] as usize
    }

    /// The sum of the workers' counts.
    pub fn sum(&self, count: usize) -> usize {
        self.of_one(count, Op::Add)
    }

    /// The sums of several counts each.
    pub fn sum_each(&self, counts: &mut [usize]) {
        if self.is_shared() {
            let mut words: Vec<u64> = counts.iter().map(|&count| count as u64).collect();
            self.reduce(&mut words, Op::Add);
            counts.iter_mut().zip(words).for_each(|(count, word)| *count = word as usize);
        }
    }

    /// The sum of the counts of the workers before this one.
    pub fn sum_before(&self, count: usize) -> usize {
        self.gather(&[count as u64])[..self.rank()].iter().flatten().sum::<u64>() as usize
    }

    /// The largest of the workers' counts.
    pub fn max(&self, count: usize) -> usize {
        self.of_one(count, Op::Max)
    }

    /// The least of them.
    pub fn min(&self, count: usize) -> usize {
        !self.max(!count)
    }

    /// Whether it holds for any worker.
    pub fn any(&self, holds: bool) -> bool {
        self.max(holds.into()) > 0
    }

    /// Whether all workers have this same word.
    pub fn agrees(&self, word: u64) -> bool {
        let mut ends = [word, !word];
        self.reduce(&mut ends, Op::Max);
        ends[0] == !ends[1]
    }

    /// Makes each sum that of all the workers' terms.
    pub fn merge(&self, sums: &mut [ExactSum]) {
        if self.is_shared() {
            let mut words: Vec<_> = sums.iter().flat_map(ExactSum::to_words).collect();
            self.reduce(&mut words, Op::Add);
            let each = words.chunks(words.len() / sums.len().max(1)).map(ExactSum::from_words);
            sums.iter_mut().zip(each).for_each(|(sum, all)| *sum = all);
        }
    }

    /// Of all the workers' `items`, each a value and its weight, the lowest value with at least
    /// `wanted` of the weight at or below it, or else the highest. It reorders them.
    pub fn select<T: Copy>(
        &self,
        mut items: &mut [T],
        read: impl Fn(&T) -> (f64, f64),
        wanted: f64,
    ) -> f64 {
        let (mut below, mut found) = (ExactSum::default(), f64::NAN);
        loop {
            // The pivot is the median of the worker that has the most left.
            let order = |a: &T, b: &T| read(a).0.total_cmp(&read(b).0);
            let half = (items.len().checked_sub(1)).map(|last| last / 2);
            let median =
                half.map_or(0.0, |half| read(&crate::order::select(items, half, &order)).0);
            let offers = self.gather(&[items.len() as f64, median]);
            let Some(&[(1.0..), pivot]) =
                offers.iter().max_by(|a, b| a[0].total_cmp(&b[0])).map(|it| &it[..])
            else {
                return found;
            };
            let (mut lower, mut upper, mut sums) = (0, 0, <[ExactSum; 2]>::default());
            for at in paced(0..items.len()) {
                let (value, weight) = read(&items[at]);
                let side = value.total_cmp(&pivot);
                if side.is_le() {
                    sums[usize::from(side.is_eq())].add(weight);
                    items.swap(at, upper);
                    upper += 1;
                }
                if side.is_lt() {
                    items.swap(upper - 1, lower);
                    lower += 1;
                }
            }
            self.merge(&mut sums);
            let [less, equal] = sums;
            let through = below.clone().merge(less).merge(equal);
            if through.value() >= wanted {
                (found, items) = (pivot, &mut items[..lower]);
            } else {
                found = if found >= pivot { found } else { pivot };
                (below, items) = (through, &mut items[upper..]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use gbt_collective::InProcess;

    use super::*;
    use crate::Key;

    #[test]
    fn workers_select_and_sum_as_a_sort_of_all_their_items_does() {
        let item = |at: u64| {
            (Key::new(at).below(40) as f64 - 20.0, 1.0 + Key::new(at).child(0).below(3) as f64)
        };
        let mut sorted: Vec<_> = (0..300).map(item).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let repeated: Vec<f64> =
            sorted.iter().flat_map(|&(value, weight)| vec![value; weight as usize]).collect();
        std::thread::scope(|scope| {
            for (link, share) in InProcess::group(3).into_iter().zip([0..0, 0..290, 290..300]) {
                let repeated = &repeated;
                scope.spawn(move || {
                    let (team, mut items) =
                        (Team(Some(Arc::new(link))), share.map(item).collect::<Vec<_>>());
                    for wanted in (1..repeated.len() + 40).step_by(37) {
                        let found = team.select(&mut items, |item| *item, wanted as f64);
                        assert_eq!(found, repeated[wanted.min(repeated.len()) - 1]);
                    }
                    let mut sum = [
                        items.iter().map(|item| item.0 * item.1 * 1e-310).collect(),
                        ExactSum::from_iter([[1e300, f64::INFINITY, -1.0][team.rank()]]),
                    ];
                    team.merge(&mut sum);
                    let whole: ExactSum =
                        (0..300).map(item).map(|item| item.0 * item.1 * 1e-310).collect();
                    assert_eq!(sum.map(|sum| sum.value()), [whole.value(), f64::INFINITY]);
                });
            }
        });
    }
}
