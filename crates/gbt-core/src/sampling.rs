//! Which rows and columns a tree sees. Every draw is keyed by its place, not by its turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::{Key, simd};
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
pub(crate) fn rows(tree: Key, rows: usize, share: f64) -> Option<Vec<bool>> {
    (share < 1.0).then(|| {
        let (key, mut sample) = (Draw::Rows.of(tree), vec![false; rows]);
        sample.par_chunks_mut(TASK_ROWS).enumerate().for_each(|(task, sample)| {
            dispatch!(simd::level(), _ => for (at, sampled) in sample.iter_mut().enumerate() {
                *sampled = key.child((task * TASK_ROWS + at) as u64).unit() < share;
            });
        });
        sample
    })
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

    pub fn for_node(&mut self, depth: usize, node: Key) -> Allowed {
        let level = self.levels.entry(depth).or_insert_with(|| {
            let key = Draw::LevelColumns.of(self.key).child(depth as u64);
            narrow(self.tree.clone(), self.columns, self.settings.colsample_bylevel, key)
        });
        narrow(level.clone(), self.columns, self.settings.colsample_bynode, node)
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
        let sampled = rows(Key::new(1), 100_000, 0.3).unwrap().iter().filter(|&&is| is).count();
        assert!((29_500..30_500).contains(&sampled));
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
