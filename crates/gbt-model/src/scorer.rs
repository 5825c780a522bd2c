//! Running rows through trees. A tile of rows is copied out column by column, and groups of rows
//! then walk each tree together without branches, so that their loads overlap.

use std::ops::Range;

use gbt_table::{Condition, Features};
use rayon::prelude::*;

use crate::Tree;

const TILE_ROWS: usize = 128;
const GROUP_ROWS: usize = 8;

/// Below this many pairs of a row and a tree, starting threads takes longer than they save.
const PARALLEL_WORK: usize = 50_000;

/// A node. A leaf leads to itself.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// Infinite unless the split is numeric.
    threshold: f64,
    /// Where the column starts in a tile.
    column: u32,
    left: u32,
    /// Where the split's bits start in [`Scorer::right_sets`].
    set: u32,
    /// The last bit, which stands for all later codes too.
    last_code: u16,
    missing_right: bool,
}

#[derive(Clone, Debug)]
struct Walk {
    output: usize,
    steps: Vec<Step>,
    values: Vec<f64>,
    categorical: bool,
    depth: usize,
}

/// Trees laid out for scoring.
#[derive(Clone, Debug)]
pub struct Scorer {
    walks: Vec<Walk>,
    /// The schema's columns that any tree reads, ascending.
    columns: Vec<usize>,
    /// For each of the schema's columns up to the last one read, one more than its position in
    /// `columns`, or 0. A tile's column 0 takes the entries that no tree reads.
    places: Vec<u32>,
    /// A bit for each code of each categorical split, set if it goes right. Byte 0 is no one's.
    right_sets: Vec<u8>,
}

impl Scorer {
    /// Lays out `trees`, which must be well formed, as those of a [`Model`](crate::Model) are.
    pub fn new(trees: &[Tree]) -> Self {
        let mut columns: Vec<_> =
            trees.iter().flat_map(Tree::branches).map(|(_, b)| b.column).collect();
        columns.sort_unstable();
        columns.dedup();
        let mut places = vec![0; columns.last().map_or(0, |last| last + 1)];
        columns.iter().zip(1..).for_each(|(&column, place)| places[column] = place);
        let mut scorer = Self { walks: Vec::new(), columns, places, right_sets: vec![0] };
        scorer.walks = trees.iter().map(|tree| scorer.lay_out(tree)).collect();
        scorer
    }

    fn lay_out(&mut self, tree: &Tree) -> Walk {
        let step = |(node, left): (&crate::Node, u32)| {
            let mut step = Step {
                threshold: f64::INFINITY,
                column: 0,
                left,
                set: 0,
                last_code: 0,
                missing_right: false,
            };
            let Some(branch) = &node.branch else { return step };
            step.column = self.places[branch.column] * TILE_ROWS as u32;
            (step.left, step.missing_right) = (branch.left as u32, !branch.missing_left);
            match &branch.condition {
                Condition::AtMost(threshold) => step.threshold = *threshold,
                Condition::OneOf(codes) => {
                    let start = self.right_sets.len();
                    (step.set, step.last_code) =
                        (start as u32, codes.last().map_or(0, |&c| c as u16 + 1));
                    self.right_sets.resize(start + usize::from(step.last_code) / 8 + 1, u8::MAX);
                    codes
                        .iter()
                        .for_each(|&c| self.right_sets[start + c as usize / 8] &= !(1 << (c % 8)));
                }
            }
            step
        };
        let steps: Vec<Step> = tree.nodes.iter().zip(0..).map(step).collect();
        let values = tree.nodes.iter().map(|node| node.value).collect();
        Walk {
            output: tree.output,
            depth: tree.depth(),
            categorical: steps.iter().any(|step| step.set > 0),
            steps,
            values,
        }
    }

    /// Whether this many rows are scored in the current rayon pool, and not on this thread.
    pub(crate) fn is_parallel(&self, rows: usize) -> bool {
        rows > TILE_ROWS && rows * (self.walks.len() + self.columns.len() / 8) > PARALLEL_WORK
    }

    /// Adds each tree's value to its output in `scores`, which has all outputs of each row in turn.
    /// `finish` then sees each run of whole rows once.
    pub fn add_scores(
        &self,
        features: &Features<'_>,
        scores: &mut [f64],
        finish: impl Fn(&mut [f64]) + Sync,
    ) {
        self.for_each_tile(features, scores, |tile, scores, outputs| {
            for walk in &self.walks {
                let leaves = self.leaves(walk, tile, scores.len() / outputs);
                for (row, leaf) in scores.chunks_exact_mut(outputs).zip(leaves) {
                    row[walk.output] += walk.values[leaf as usize];
                }
            }
            finish(scores);
        });
    }

    pub(crate) fn find_leaves(&self, features: &Features<'_>, out: &mut [f64]) {
        self.for_each_tile(features, out, |tile, out, trees| {
            for (tree, walk) in self.walks.iter().enumerate() {
                let leaves = self.leaves(walk, tile, out.len() / trees);
                out.chunks_exact_mut(trees)
                    .zip(leaves)
                    .for_each(|(row, leaf)| row[tree] = leaf.into());
            }
        });
    }

    /// Calls `visit(tile, its rows of out, their width)`.
    fn for_each_tile(
        &self,
        features: &Features<'_>,
        out: &mut [f64],
        visit: impl Fn(&[f64], &mut [f64], usize) + Sync,
    ) {
        if out.is_empty() {
            return;
        }
        let width = out.len() / features.rows();
        let blank = || {
            let absent =
                if let Features::Sparse(sparse) = features { sparse.absent() } else { 0.0 };
            vec![absent; (self.columns.len() + 1) * TILE_ROWS]
        };
        let run = |tile: &mut Vec<f64>, (index, out): (usize, &mut [f64])| {
            let rows = index * TILE_ROWS..index * TILE_ROWS + out.len() / width;
            self.with_tile(features, rows, tile, |tile| visit(tile, out, width));
        };
        if self.is_parallel(features.rows()) {
            out.par_chunks_mut(TILE_ROWS * width).enumerate().for_each_init(blank, run);
        } else {
            let mut tile = blank();
            out.chunks_mut(TILE_ROWS * width).enumerate().for_each(|part| run(&mut tile, part));
        }
    }

    /// Fills a blank `tile` with `rows`, calls `visit`, and leaves it blank for the next.
    fn with_tile(
        &self,
        features: &Features<'_>,
        rows: Range<usize>,
        tile: &mut [f64],
        visit: impl FnOnce(&[f64]),
    ) {
        match features {
            Features::Dense(dense) => {
                for (&column, values) in self.columns.iter().zip(tile.chunks_mut(TILE_ROWS).skip(1))
                {
                    dense.read(column, rows.start, &mut values[..rows.len()]);
                }
                visit(tile);
            }
            Features::Sparse(sparse) => {
                let cell = |row: usize, column: usize| {
                    self.places.get(column).map_or(0, |&place| place as usize) * TILE_ROWS + row
                        - rows.start
                };
                sparse.for_each(rows.clone(), |row, column, value| tile[cell(row, column)] = value);
                visit(tile);
                let absent = sparse.absent();
                for row in rows.clone() {
                    sparse
                        .columns(row..row + 1)
                        .iter()
                        .for_each(|&at| tile[cell(row, at as usize)] = absent);
                }
            }
        }
    }

    fn leaves(&self, walk: &Walk, tile: &[f64], rows: usize) -> [u32; TILE_ROWS] {
        let mut nodes = [0; TILE_ROWS];
        let groups = nodes.as_chunks_mut().0.iter_mut().zip((0..rows).step_by(GROUP_ROWS));
        for (nodes, start) in groups {
            if walk.categorical {
                self.descend::<true>(walk, &tile[start..], nodes);
            } else {
                self.descend::<false>(walk, &tile[start..], nodes);
            }
        }
        nodes
    }

    #[inline(always)]
    fn descend<const CATEGORICAL: bool>(
        &self,
        walk: &Walk,
        tile: &[f64],
        nodes: &mut [u32; GROUP_ROWS],
    ) {
        let steps = &walk.steps[..];
        for _ in 0..walk.depth {
            let mut moved = false;
            for (row, node) in nodes.iter_mut().enumerate() {
                let step = &steps[*node as usize];
                let value = tile[step.column as usize + row];
                let mut right = value > step.threshold;
                if CATEGORICAL {
                    let code = usize::from((value as u16).min(step.last_code));
                    let bit = self.right_sets[step.set as usize + code / 8] >> (code % 8) & 1;
                    right |= (bit == 1) & !value.is_nan();
                }
                let next = step.left + u32::from(right | (value.is_nan() & step.missing_right));
                moved |= next != *node;
                *node = next;
            }
            if !moved {
                break;
            }
        }
    }
}
