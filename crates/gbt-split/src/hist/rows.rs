//! Which rows are in which node. Each block of rows is partitioned on its own, so that the work
//! stays in cache and threads share nothing.

use std::ops::Range;
use std::sync::Arc;

use gbt_data::{BinColumn, BinnedMatrix, Feature};
use gbt_kernel::{Buffer, pace, simd};
use rayon::prelude::*;

use super::Route;
use super::divide::{SLACK, Scratch};
use crate::NodeId;

/// A node's rows in one block.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    pub first_row: usize,
    /// Ascending offsets from `first_row`.
    pub rows: &'a [u16],
}

/// Where a node is in its block's list: its sampled rows, and those that only follow the splits to
/// get their leaf's value.
type Place = [Range<u32>; 2];

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Every block's list of rows, with each node's together.
pub(super) struct Lists {
    count: usize,
    block_rows: usize,
    /// Each list ends with [`SLACK`].
    rows: Buffer<u16>,
    nodes: Vec<Vec<Place>>,
}

/// One block's list.
pub(super) struct List<'a> {
    pub range: Range<usize>,
    rows: &'a mut [u16],
    nodes: &'a mut Vec<Place>,
}

impl Lists {
    pub fn new(count: usize, block_rows: usize) -> Self {
        let blocks = count.div_ceil(block_rows);
        let rows = Buffer::paged(blocks * (block_rows + SLACK));
        Self { count, block_rows, rows, nodes: vec![Vec::new(); blocks] }
    }

    pub fn each(&mut self) -> Vec<List<'_>> {
        let (count, size) = (self.count, self.block_rows);
        let lists =
            self.rows.chunks_mut(size + SLACK).zip(&mut self.nodes).zip((0..).step_by(size));
        lists
            .map(|((rows, nodes), first)| List {
                range: first..count.min(first + size),
                rows,
                nodes,
            })
            .collect()
    }

    pub fn reset(&mut self, sample: Option<&[u8]>) {
        self.each().into_par_iter().for_each(|mut list| list.reset(sample));
    }
}

impl List<'_> {
    /// Puts its rows in the root.
    fn reset(&mut self, sample: Option<&[u8]>) {
        pace();
        let len = self.range.len();
        self.rows.iter_mut().enumerate().for_each(|(at, row)| *row = at as u16);
        let mut sampled = len as u32;
        if let Some(sample) = sample {
            Scratch::with(|scratch| {
                let flags = scratch.flags.iter_mut().zip(&sample[self.range.clone()]);
                flags.for_each(|(flag, &is)| *flag = is.into());
                sampled = scratch.divide(simd::level(), &mut self.rows[..len + SLACK]) as u32;
            });
        }
        self.nodes.clear();
        self.nodes.push([0..sampled, sampled..len as u32]);
    }

    /// The node's sampled rows.
    pub fn rows(&self, node: NodeId) -> &[u16] {
        &self.rows[wide(&self.nodes[node][0])]
    }

    pub fn partition<'c>(
        &mut self,
        routes: &[Route],
        features: &[Feature],
        column: impl Fn(&Feature) -> BinColumn<'c>,
    ) {
        pace();
        self.nodes.resize(self.nodes.len() + 2 * routes.len(), Place::default());
        Scratch::with(|scratch| {
            for route in routes {
                let feature = &features[route.feature];
                let [sampled, others] = self.nodes[route.node].clone().map(|range| {
                    let rows = &mut self.rows[range.start as usize..range.end as usize + SLACK];
                    scratch.set_flags(&rows[..range.len()], column(feature), feature, route);
                    let middle = range.start + scratch.divide(simd::level(), rows) as u32;
                    (range.start..middle, middle..range.end)
                });
                self.nodes[route.left] = [sampled.0, others.0];
                self.nodes[route.left + 1] = [sampled.1, others.1];
            }
        });
    }

    /// `scores` are those of its own rows.
    pub fn add_leaf_values(&self, leaves: &[(NodeId, f64)], scores: &mut [f64]) {
        pace();
        for &(node, value) in leaves {
            for range in &self.nodes[node] {
                self.rows[wide(range)].iter().for_each(|&row| scores[usize::from(row)] += value);
            }
        }
    }
}

/// The rows of a matrix in memory.
pub(super) struct Rows {
    pub matrix: Arc<BinnedMatrix>,
    pub lists: Lists,
}

impl Rows {
    pub fn new(matrix: Arc<BinnedMatrix>) -> Self {
        Self { lists: Lists::new(matrix.rows(), matrix.block_rows()), matrix }
    }

    /// The node's sampled rows.
    pub fn segments(&self, node: NodeId) -> Vec<Segment<'_>> {
        let Lists { block_rows, rows, nodes, .. } = &self.lists;
        let blocks = rows.chunks(block_rows + SLACK).zip(nodes).zip((0..).step_by(*block_rows));
        let segments = blocks.map(|((rows, nodes), first_row)| Segment {
            first_row,
            rows: &rows[wide(&nodes[node][0])],
        });
        segments.filter(|segment| !segment.rows.is_empty()).collect()
    }

    pub fn partition(&mut self, mut routes: Vec<Route>) {
        // A column then comes into the cache once for all its splits.
        routes.sort_by_key(|route| route.feature);
        let (matrix, lists) = (&*self.matrix, self.lists.each().into_par_iter());
        lists.enumerate().with_max_len(1).for_each(|(block, mut list)| {
            list.partition(&routes, matrix.features(), |feature| matrix.column(block, feature));
        });
    }

    pub fn add_leaf_values(&mut self, leaves: &[(NodeId, f64)], scores: &mut [f64]) {
        let blocks = scores.par_chunks_mut(self.matrix.block_rows()).zip(self.lists.each());
        blocks.for_each(|(scores, list)| list.add_leaf_values(leaves, scores));
    }
}
