//! Running rows through trees. A tile of rows is copied out column by column first.

use std::ops::Range;

use gbt_table::Features;
use rayon::prelude::*;

use crate::Tree;

const TILE_ROWS: usize = 128;

/// Below this many pairs of a row and a tree, starting threads takes longer than they save.
const PARALLEL_WORK: usize = 50_000;

/// Trees laid out for scoring.
#[derive(Clone, Debug)]
pub struct Scorer {
    trees: Vec<Tree>,
    /// The schema's columns that any tree reads, ascending.
    columns: Vec<usize>,
    /// For each of the schema's columns up to the last one read, one more than its position in
    /// `columns`, or 0. A tile's column 0 takes the entries that no tree reads.
    places: Vec<u32>,
}

impl Scorer {
    /// Lays out `trees`, which must be well formed, as those of a [`Model`](crate::Model) are.
    pub fn new(trees: &[Tree]) -> Self {
        let mut columns: Vec<_> = trees.iter().flat_map(Tree::columns).collect();
        columns.sort_unstable();
        columns.dedup();
        let mut places = vec![0; columns.last().map_or(0, |last| last + 1)];
        columns.iter().zip(1..).for_each(|(&column, place)| places[column] = place);
        Self { trees: trees.to_vec(), columns, places }
    }

    /// Whether this many rows are scored in the current rayon pool, and not on this thread.
    pub(crate) fn is_parallel(&self, rows: usize) -> bool {
        rows > TILE_ROWS && rows * (self.trees.len() + self.columns.len() / 8) > PARALLEL_WORK
    }

    /// Adds each tree's value to its output in `scores`, which has all outputs of each row in turn.
    pub fn add_scores(&self, features: &Features<'_>, scores: &mut [f64]) {
        self.for_each_row(features, scores, |_, read, scores| {
            self.trees.iter().for_each(|tree| tree.add_to(scores, read));
        });
    }

    /// Calls `visit(row, its value in a column, its part of out)`.
    pub(crate) fn for_each_row(
        &self,
        features: &Features<'_>,
        out: &mut [f64],
        visit: impl Fn(usize, &dyn Fn(usize) -> f64, &mut [f64]) + Sync,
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
            self.with_tile(features, rows, tile, |tile| {
                for (row, out) in out.chunks_mut(width).enumerate() {
                    let read = |column: usize| tile[self.places[column] as usize * TILE_ROWS + row];
                    visit(index * TILE_ROWS + row, &read, out);
                }
            });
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
}
