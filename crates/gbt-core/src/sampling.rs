//! Which rows and columns a tree sees. Every draw is keyed by its place, not by its turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::{Buffer, GradPair, Key, Team, pace, simd};
use gbt_split::Sample;
use rayon::prelude::*;

use crate::params::Settings;

const TASK_ROWS: usize = 32_768;

/// What a tree's key is used for.
#[derive(Clone, Copy)]
pub(crate) enum Draw {
    Rows,
    TreeColumns,
    LevelColumns,
    Nodes,
}

impl Draw {
    pub fn of(self, tree: Key) -> Key {
        tree.child(self as u64)
    }
}

/// For each row, whether it takes part in the tree. `None` if all do.
pub(crate) fn rows(tree: Key, rows: usize, share: f64) -> Option<Sample> {
    let key = Draw::Rows.of(tree);
    (share < 1.0).then(|| {
        let before = Team::current().sum_before(rows);
        Sample::from_runs(rows, |first, sample| {
            dispatch!(simd::level(), _ => for (at, sampled) in sample.iter_mut().enumerate() {
                *sampled = (key.child((before + first + at) as u64).unit() < share).into();
            });
        })
    })
}

/// The rows that are in both, where `None` has all.
pub(crate) fn among(trained: Option<&[u8]>, sample: Option<Sample>) -> Option<Sample> {
    let Some(trained) = trained else { return sample };
    let Some(mut sample) = sample else { return Some(trained.into()) };
    sample.update(|first, run| run.iter_mut().zip(&trained[first..]).for_each(|(a, b)| *a &= b));
    Some(sample)
}

/// Gradient-based sampling. A row's chance follows the size of its derivatives, up to 1, so that
/// about `share` of the rows are taken. Those are divided by their chances into `weighted`, which
/// leaves every sum unbiased. `step` is a typical leaf's value, which gives `h` the units of `g`.
pub(crate) fn rows_by_gradient(
    tree: Key,
    pairs: &[GradPair],
    share: f64,
    step: f64,
    weighted: &mut Buffer<GradPair>,
) -> Sample {
    /// Sizes are counted by their exponent and four more bits.
    const DROPPED_BITS: u32 = 19;
    let size = |pair: &GradPair| {
        (f64::from(pair.g).powi(2) + (0.3 * step * f64::from(pair.h)).powi(2)).sqrt()
    };
    let count = |mut counts: Vec<usize>, pairs: &[GradPair]| {
        pace();
        pairs
            .iter()
            .for_each(|pair| counts[((size(pair) as f32).to_bits() >> DROPPED_BITS) as usize] += 1);
        counts
    };
    let none = || vec![0; 1 << (32 - DROPPED_BITS)];
    let add = |a: Vec<usize>, b: Vec<usize>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    let (team, mut counts) =
        (Team::current(), pairs.par_chunks(TASK_ROWS).fold(none, count).reduce(none, add));
    team.sum_each(&mut counts);
    let (rows, before) = (counts.iter().sum::<usize>() as f64, team.sum_before(pairs.len()));

    // The size from which a row is certain: the first at which the smaller ones fill the rest.
    let (mut wanted, mut below, mut certain) = (share * rows - rows, 0.0, f64::MIN_POSITIVE);
    for (bucket, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
        let middle = f64::from(f32::from_bits((2 * bucket as u32 + 1) << (DROPPED_BITS - 1)));
        if wanted > 0.0 && below / wanted <= middle {
            break;
        }
        (wanted, below) = (wanted + count as f64, below + count as f64 * middle);
        certain = below / wanted;
    }

    if weighted.len() != pairs.len() {
        *weighted = Buffer::paged(pairs.len());
    }
    let (key, mut sample) = (Draw::Rows.of(tree), Sample::paged(pairs.len()));
    let tasks = (
        sample.par_chunks_mut(TASK_ROWS),
        weighted.par_chunks_mut(TASK_ROWS),
        pairs.par_chunks(TASK_ROWS),
    );
    tasks.into_par_iter().enumerate().for_each(|(task, (sample, weighted, pairs))| {
        pace();
        dispatch!(simd::level(), _ => for (at, ((sampled, out), pair)) in sample.iter_mut().zip(weighted).zip(pairs).enumerate() {
            // A floor on the chance is a ceiling on the weight.
            let chance = (size(pair) * certain.recip()).max(share / 16.0).min(1.0);
            *sampled = (key.child((before + task * TASK_ROWS + at) as u64).unit() < chance).into();
            let weight = if *sampled == 1 { chance.recip() } else { 1.0 };
            *out = GradPair::new(f64::from(pair.g) * weight, f64::from(pair.h) * weight);
        });
    });
    sample
}

/// For each column that can be split, whether it is allowed. `None` allows all.
pub(crate) type Allowed = Option<Arc<[bool]>>;

/// Samples columns for a tree, from those for each level, and from those for each node.
pub(crate) struct ColumnSampler<'a> {
    settings: &'a Settings,
    columns: usize,
    key: Key,
    tree: Allowed,
    levels: BTreeMap<usize, Allowed>,
}

impl<'a> ColumnSampler<'a> {
    pub fn new(settings: &'a Settings, columns: usize, key: Key) -> Self {
        let tree = narrow(None, columns, settings.colsample_bytree, Draw::TreeColumns.of(key));
        Self { settings, columns, key, tree, levels: BTreeMap::new() }
    }

    /// `permitted` is what the node's constraints leave.
    pub fn for_node(&mut self, depth: usize, node: Key, permitted: Allowed) -> Allowed {
        let level = self.levels.entry(depth).or_insert_with(|| {
            let key = Draw::LevelColumns.of(self.key).child(depth as u64);
            narrow(self.tree.clone(), self.columns, self.settings.colsample_bylevel, key)
        });
        let offered = match (&*level, permitted) {
            (Some(level), Some(permitted)) => {
                Some(level.iter().zip(&*permitted).map(|(a, b)| a & b).collect())
            }
            (level, permitted) => level.clone().or(permitted),
        };
        narrow(offered, self.columns, self.settings.colsample_bynode, node)
    }
}

/// `share` of the columns that `from` allows, rounded down but at least one.
fn narrow(from: Allowed, columns: usize, share: f64, key: Key) -> Allowed {
    if share >= 1.0 {
        return from;
    }
    let mut left = from.as_ref().map_or(columns, |from| from.iter().filter(|&&is| is).count());
    let mut wanted = ((share * left as f64 + 1e-9) as usize).max(1);
    let draw = |column: usize| {
        let offered = from.as_ref().is_none_or(|from| from[column]);
        let taken = offered && key.child(column as u64).below(left) < wanted;
        (left, wanted) = (left - usize::from(offered), wanted - usize::from(taken));
        taken
    };
    Some((0..columns).map(draw).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_sampled_at_their_share() {
        let sampled =
            rows(Key::new(1), 100_000, 0.3).unwrap().iter().filter(|&&is| is == 1).count();
        assert!((29_500..30_500).contains(&sampled));
    }

    #[test]
    fn gradient_based_samples_have_their_share_and_unbiased_sums() {
        let pair = |row| GradPair::new((Key::new(row).unit() * 4.0).powi(4) - 9.0, 1.0);
        let pairs: Vec<_> = (0..2000).map(pair).collect();
        let (mut taken, mut sums, mut weighted) = (0, [0.0; 2], Buffer::default());
        for seed in 0..400 {
            let sample = rows_by_gradient(Key::new(seed), &pairs, 0.3, 40.0, &mut weighted);
            for (pair, _) in weighted.iter().zip(&*sample).filter(|(_, sampled)| **sampled == 1) {
                (taken, sums) =
                    (taken + 1, [sums[0] + f64::from(pair.g), sums[1] + f64::from(pair.h)]);
            }
        }
        let g: f64 = pairs.iter().map(|pair| f64::from(pair.g)).sum();
        for ratio in [f64::from(taken) / 600.0, sums[0] / g, sums[1] / 2000.0] {
            assert!((ratio / 400.0 - 1.0).abs() < 0.01, "{ratio}");
        }
    }

    #[test]
    fn column_samples_nest_and_are_uniform() {
        let mut times = [0; 10];
        for seed in 0..5000 {
            let outer = narrow(None, 10, 0.7, Key::new(seed)).unwrap();
            let inner = narrow(Some(outer.clone()), 10, 0.5, Key::new(seed).child(99)).unwrap();
            assert_eq!([&outer, &inner].map(|set| set.iter().filter(|&&is| is).count()), [7, 3]);
            for column in (0..10).filter(|&column| inner[column]) {
                assert!(outer[column]);
                times[column] += 1;
            }
        }
        assert!(times.iter().all(|times| (1380..1620).contains(times)), "{times:?}");
    }
}
