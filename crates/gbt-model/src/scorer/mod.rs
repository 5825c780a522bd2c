//! Running rows through trees. Many rows go a [`Tile`] at a time, as sets of bits; a few go one at
//! a time, through the [`Walker`]. Both add a row's leaves in the order of the trees.

mod block;
mod conditions;
mod keys;
mod ladder;
mod rows;
mod tile;
mod top;
mod walker;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gbt_kernel::simd::{self, Level};
use gbt_table::{Condition, Features};
use rayon::prelude::*;

use self::block::Block;
pub(crate) use self::keys::Row;
pub use self::rows::{RowSet, TILE_ROWS};
pub use self::tile::Tile;
use self::walker::Walker;
use crate::Tree;

/// Below about this many cycles of work, starting threads takes longer than they save.
const PARALLEL_CYCLES: usize = 1_500_000;

/// What is worked out once for a list of trees. Each layout is made when it is first needed.
#[derive(Debug)]
pub(crate) struct Layouts {
    blocks: OnceLock<Vec<Block>>,
    walker: OnceLock<Option<Walker>>,
    columns: Vec<usize>,
    /// Whether every leaf is one constant.
    scalar: bool,
    /// Roughly the cycles that a tile takes however few rows it has, that each row adds to that,
    /// and that a row takes alone.
    tile_cycles: usize,
    tile_row_cycles: usize,
    walk_cycles: usize,
}

impl Layouts {
    pub fn new(trees: &[Tree]) -> Self {
        let cost = |condition: &Condition| match condition {
            Condition::AtMost(_) => 14,
            Condition::OneOf(codes) => 14 + codes.len().min(200),
        };
        let splits =
            trees.iter().flat_map(Tree::branches).map(|(_, branch)| cost(&branch.condition));
        // Columns recur, so remembering recent ones leaves few to sort.
        let mut recent = [usize::MAX; 256];
        let is_new =
            |&column: &usize| std::mem::replace(&mut recent[column % 256], column) != column;
        let mut columns: Vec<usize> = trees.iter().flat_map(Tree::columns).filter(is_new).collect();
        columns.sort_unstable();
        columns.dedup();
        let steps: usize = trees.iter().map(Tree::depth).sum();
        Self {
            blocks: OnceLock::new(),
            walker: OnceLock::new(),
            scalar: trees.iter().all(|tree| tree.leaf_values.is_scalar()),
            tile_cycles: splits.sum::<usize>() + 200 * trees.len(),
            tile_row_cycles: trees.len() + 4 * columns.len(),
            walk_cycles: 3 * (steps + trees.len()) + 10 * columns.len().min(4 * steps),
            columns,
        }
    }
}

/// Trees laid out for scoring.
#[derive(Clone, Debug)]
pub struct Scorer<'a> {
    trees: &'a [Tree],
    layouts: Cow<'a, Arc<Layouts>>,
    range: Range<usize>,
    level: Level,
}

impl<'a> Scorer<'a> {
    /// A scorer of `trees`, which must be well formed, as those of a [`Model`](crate::Model) are.
    pub fn new(trees: &'a [Tree]) -> Self {
        let layouts = Cow::Owned(Arc::new(Layouts::new(trees)));
        Self { trees, layouts, range: 0..trees.len(), level: simd::level() }
    }

    pub(crate) fn with(trees: &'a [Tree], layouts: &'a Arc<Layouts>, range: Range<usize>) -> Self {
        Self { trees, layouts: Cow::Borrowed(layouts), range, level: simd::level() }
    }

    /// The same scorer on another instruction set, which changes no result.
    pub fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The positions of the trees that it scores.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The columns that any of the trees read, in its range or not, ascending.
    pub fn columns(&self) -> &[usize] {
        &self.layouts.columns
    }

    /// Room for one thread to see which way rows go at every split.
    pub fn tile(&self) -> Tile<'_> {
        let cover = || Block::cover(self.trees, 0..self.trees.len());
        Tile::new(self.level, self.trees, self.layouts.blocks.get_or_init(cover), self.range())
    }

    /// Adds each tree's value to its output in `scores`, which has all outputs of each row in turn.
    /// Many rows are shared among the threads of the current rayon pool.
    pub fn add_scores(&self, features: &Features<'_>, scores: &mut [f64]) {
        self.for_each_part(features.rows(), scores, |room, rows, scores| {
            self.add_part(room, features, rows, scores);
        });
    }

    /// Whether this many rows are better scored one at a time.
    pub(crate) fn walks(&self, rows: usize) -> bool {
        let (rows, costs) = (rows.min(TILE_ROWS), &self.layouts);
        rows * costs.walk_cycles
            <= costs.tile_cycles + rows.next_multiple_of(64) * costs.tile_row_cycles
    }

    /// Whether this many rows are scored in the current rayon pool, and not on this thread.
    pub(crate) fn is_parallel(&self, rows: usize) -> bool {
        let costs = &self.layouts;
        let row_cycles =
            costs.walk_cycles.min(costs.tile_row_cycles + costs.tile_cycles / TILE_ROWS);
        rows > TILE_ROWS && rows.saturating_mul(row_cycles + 20) > PARALLEL_CYCLES
    }

    /// Calls `visit` with each tile of rows and its part of `out`.
    pub(crate) fn for_each_part<'s>(
        &'s self,
        rows: usize,
        out: &mut [f64],
        visit: impl Fn(&mut Room<'s>, Range<usize>, &mut [f64]) + Sync,
    ) {
        if out.is_empty() {
            return;
        }
        let size = out.len() / rows * TILE_ROWS;
        let run = |room: &mut Room<'s>, (index, out): (usize, &mut [f64])| {
            gbt_kernel::pace();
            visit(room, index * TILE_ROWS..rows.min((index + 1) * TILE_ROWS), out);
        };
        if self.is_parallel(rows) {
            let least = (rows / TILE_ROWS / (8 * rayon::current_num_threads())).max(1);
            out.par_chunks_mut(size)
                .enumerate()
                .with_min_len(least)
                .for_each_init(Room::default, run);
        } else {
            let mut room = Room::default();
            out.chunks_mut(size).enumerate().for_each(|part| run(&mut room, part));
        }
    }

    pub(crate) fn add_part<'s>(
        &'s self,
        room: &mut Room<'s>,
        features: &Features<'_>,
        rows: Range<usize>,
        scores: &mut [f64],
    ) {
        if !self.walks(rows.len()) {
            return room.tile.get_or_insert_with(|| self.tile()).add_scores(features, rows, scores);
        }
        for (scores, row) in scores.chunks_exact_mut(scores.len() / rows.len()).zip(rows) {
            self.add_row(&Row::new(|column| features.get(row, column)), scores);
        }
    }

    pub(crate) fn find_leaves<'s>(
        &'s self,
        room: &mut Room<'s>,
        features: &Features<'_>,
        rows: Range<usize>,
        out: &mut [f64],
    ) {
        if !self.walks(rows.len()) {
            return room.tile.get_or_insert_with(|| self.tile()).find_leaves(features, rows, out);
        }
        for (out, row) in out.chunks_exact_mut(self.range.len()).zip(rows) {
            let found = |tree: usize, leaf: usize| out[tree - self.range.start] = leaf as f64;
            self.for_each_leaf(&Row::new(|column| features.get(row, column)), found);
        }
    }

    fn walker(&self) -> Option<&Walker> {
        self.layouts.walker.get_or_init(|| Walker::new(self.trees)).as_ref()
    }

    /// Calls `visit` with each tree's position, and that of the leaf that one row reaches.
    pub(crate) fn for_each_leaf(
        &self,
        row: &Row<'_, impl Fn(usize) -> f64>,
        mut visit: impl FnMut(usize, usize),
    ) {
        let Some(walker) = self.walker() else {
            return self
                .range()
                .for_each(|tree| visit(tree, self.trees[tree].find_leaf(&row.read)));
        };
        walker.walk(self.level, row, self.range(), |trees, places| {
            trees.zip(places).for_each(|(tree, &place)| visit(tree, walker.leaf(place)));
        });
    }

    /// Adds the trees' values to one row's `scores`.
    pub(crate) fn add_row(&self, row: &Row<'_, impl Fn(usize) -> f64>, scores: &mut [f64]) {
        let Some(walker) = self.walker().filter(|_| self.layouts.scalar) else {
            return self.for_each_leaf(row, |tree, leaf| {
                let tree = &self.trees[tree];
                tree.add_leaf(leaf, &mut scores[tree.output..], &row.read);
            });
        };
        walker.walk(self.level, row, self.range(), |trees, places| match scores {
            [score] => *score = places.iter().fold(*score, |sum, &place| sum + walker.value(place)),
            _ => {
                for (tree, &place) in self.trees[trees].iter().zip(places) {
                    scores[tree.output] += walker.value(place);
                }
            }
        });
    }
}

/// One thread's buffers, each made when it is first needed.
#[derive(Default)]
pub(crate) struct Room<'a> {
    tile: Option<Tile<'a>>,
    /// Trees' values, each with its tree.
    pub ranked: Vec<(f64, usize)>,
}
