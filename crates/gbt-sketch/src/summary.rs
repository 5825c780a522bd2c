use std::cmp::Ordering;

use num_traits::Float;
use serde::{Deserialize, Serialize};

use crate::{Error, Ruler, check};

/// A value, and what is known of its rank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<T> {
    /// The value.
    pub value: T,
    /// At least this much weight lies below it.
    pub min_rank: f64,
    /// At most this much weight lies at or below it.
    pub max_rank: f64,
    /// At least this much weight lies at it.
    pub weight: f64,
}

impl<T> Entry<T> {
    /// The least weight below any higher value.
    fn min_rank_after(&self) -> f64 {
        self.min_rank + self.weight
    }

    /// The most weight at or below any lower value.
    fn max_rank_before(&self) -> f64 {
        self.max_rank - self.weight
    }
}

/// Some of a set of weighted values in ascending order, the lowest and highest among them, each
/// with bounds on its rank. Values of weight 0 are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary<T> {
    entries: Vec<Entry<T>>,
}

impl<T> Default for Summary<T> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

/// A summary again, from its [`entries`](Summary::entries).
impl<T> FromIterator<Entry<T>> for Summary<T> {
    fn from_iter<I: IntoIterator<Item = Entry<T>>>(entries: I) -> Self {
        Self { entries: entries.into_iter().collect() }
    }
}

impl<T: Float> Summary<T> {
    /// The exact summary of `(value, weight)` pairs in any order.
    ///
    /// # Errors
    ///
    /// Fails on a NaN value, or on a weight that is negative or not finite.
    pub fn new(items: impl IntoIterator<Item = (T, f64)>) -> Result<Self, Error> {
        let mut items: Vec<(T, f64)> = items.into_iter().collect();
        items.iter().try_for_each(|&(value, weight)| check(value, weight))?;
        items.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        let (values, weights): (Vec<T>, Vec<f64>) = items.into_iter().unzip();
        Self::from_sorted(&values, &weights, None)
    }

    /// The summary of ascending `values`, in one pass. It is exact or, given a number of `parts`,
    /// has at most `parts + 1` entries and an error of at most `1 / parts`.
    ///
    /// # Errors
    ///
    /// Fails as [`new`](Self::new) does, or if the values do not ascend or match the weights in number.
    pub fn from_sorted(values: &[T], weights: &[f64], parts: Option<usize>) -> Result<Self, Error> {
        if values.len() != weights.len() {
            return Err(Error::Lengths(values.len(), weights.len()));
        }
        let total = checked_total(values, weights)?;
        let ruler = parts.map(|parts| Ruler::new(total, parts));
        let Some(last) = weights.iter().rposition(|&weight| weight > 0.0) else {
            return Ok(Self::default());
        };
        let (mut entries, mut rank, mut mark, mut next) = (Vec::new(), 0.0, 0.0, 0);
        while next <= last {
            let mut at = next;
            // Most values fall between marks, and are passed eight at a time.
            while let Some([a, b, c, d, e, f, g, h]) = weights[at..last].first_chunk() {
                let after = rank + (((a + b) + (c + d)) + ((e + f) + (g + h)));
                if after >= mark {
                    break;
                }
                (rank, at) = (after, at + 8);
            }
            while at < last && (rank + weights[at] < mark || weights[at] == 0.0) {
                rank += weights[at];
                at += 1;
            }
            let value = values[at];
            let is_same = |index: &usize| values[*index] == value;
            let passed: f64 = (next..at).rev().take_while(is_same).map(|at| weights[at]).sum();
            next = at + (at..=last).take_while(is_same).count();
            let ahead: f64 = weights[at..next].iter().sum();
            entries.push(Entry {
                value,
                min_rank: rank - passed,
                max_rank: rank + ahead,
                weight: passed + ahead,
            });
            rank += ahead;
            // Rounding must not leave room for one more entry before the last.
            let is_full = parts.is_some_and(|parts| entries.len() >= parts);
            mark =
                if is_full { f64::INFINITY } else { ruler.map_or(0.0, |ruler| ruler.after(rank)) };
        }
        Ok(Self { entries })
    }

    /// The entries, by ascending value.
    pub fn entries(&self) -> &[Entry<T>] {
        &self.entries
    }

    /// The weight of all the values.
    pub fn total_weight(&self) -> f64 {
        self.entries.last().map_or(0.0, |last| last.max_rank)
    }

    /// The most by which any value's rank is in doubt, as a share of the total weight.
    pub fn error(&self) -> f64 {
        let at = self.entries.iter().map(|entry| entry.max_rank_before() - entry.min_rank);
        let between =
            self.entries.array_windows().map(|[a, b]| b.max_rank_before() - a.min_rank_after());
        at.chain(between).fold(0.0, |error, doubt| (doubt / self.total_weight()).max(error))
    }

    /// What is known of the rank of any value.
    pub fn rank(&self, value: T) -> Entry<T> {
        self.rank_at(self.entries.partition_point(|entry| entry.value < value), value)
    }

    /// `at` is the position of the first entry that is not below `value`.
    fn rank_at(&self, at: usize, value: T) -> Entry<T> {
        match self.entries.get(at) {
            Some(entry) if entry.value == value => *entry,
            above => Entry {
                value,
                min_rank: self.entries[..at].last().map_or(0.0, Entry::min_rank_after),
                max_rank: above.map_or(self.total_weight(), Entry::max_rank_before),
                weight: 0.0,
            },
        }
    }

    /// A value whose rank is within half the [`error`](Self::error) of `share` of the total weight,
    /// unless the summary is empty.
    pub fn quantile(&self, share: f64) -> Option<T> {
        Some(self.entries.get(self.position(share * self.total_weight()))?.value)
    }

    fn position(&self, rank: f64) -> usize {
        let middle = |entry: &Entry<T>| entry.min_rank.midpoint(entry.max_rank);
        let above = self.entries.partition_point(|entry| middle(entry) <= rank);
        match (self.entries[..above].last(), self.entries.get(above)) {
            (Some(low), Some(high))
                if 2.0 * rank >= low.min_rank_after() + high.max_rank_before() =>
            {
                above
            }
            _ => above.saturating_sub(1),
        }
    }

    /// The summary of both summaries' values. Its error is at most the larger of theirs.
    pub fn merge(&self, other: &Self) -> Self {
        let mut entries = Vec::with_capacity(self.entries.len() + other.entries.len());
        let (mut ours, mut theirs) = (0, 0);
        loop {
            let heads =
                [self.entries.get(ours), other.entries.get(theirs)].map(|e| e.map(|e| e.value));
            let value = match heads {
                [Some(a), Some(b)] => {
                    if b < a {
                        b
                    } else {
                        a
                    }
                }
                [Some(only), None] | [None, Some(only)] => only,
                [None, None] => return Self { entries },
            };
            let (a, b) = (self.rank_at(ours, value), other.rank_at(theirs, value));
            let (min_rank, max_rank) = (a.min_rank + b.min_rank, a.max_rank + b.max_rank);
            entries.push(Entry { value, min_rank, max_rank, weight: a.weight + b.weight });
            // Unless it is above, so that even a deserialised NaN is passed.
            let [step_ours, step_theirs] = heads.map(|head| {
                head.is_some_and(|head| head.partial_cmp(&value) != Some(Ordering::Greater))
            });
            (ours, theirs) = (ours + usize::from(step_ours), theirs + usize::from(step_theirs));
        }
    }

    /// A summary of at most `parts + 1` entries, whose error is at most `1 / parts` more.
    pub fn prune(&self, parts: usize) -> Self {
        let (parts, last) = (parts.max(1), self.entries.len().saturating_sub(1));
        if last <= parts {
            return self.clone();
        }
        let inner =
            (1..parts).map(|part| self.position(self.total_weight() * part as f64 / parts as f64));
        let mut kept: Vec<usize> = [0].into_iter().chain(inner).chain([last]).collect();
        kept.dedup();
        Self { entries: kept.into_iter().map(|at| self.entries[at]).collect() }
    }
}

/// The sum of the weights. The usual case, in which nothing is wrong, has no branches.
fn checked_total<T: Float>(values: &[T], weights: &[f64]) -> Result<f64, Error> {
    let ascend = values
        .iter()
        .zip(values.get(1..).unwrap_or_default())
        .fold(true, |all, (a, b)| all & (a <= b));
    let signs = weights.iter().fold(0, |signs, weight| signs | weight.to_bits()) >> 63;
    let (groups, rest) = weights.as_chunks::<8>();
    let lanes =
        groups.iter().fold([0.0; 8], |sums, group| std::array::from_fn(|i| sums[i] + group[i]));
    let total: f64 = lanes.iter().chain(rest).sum();
    if !ascend || signs != 0 || !total.is_finite() || values.len() == 1 {
        values.iter().zip(weights).try_for_each(|(&value, &weight)| check(value, weight))?;
    }
    match ascend {
        true if total.is_finite() => Ok(total),
        true => Err(Error::Weight(total)),
        false => Err(Error::Unsorted),
    }
}
