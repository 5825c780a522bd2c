//! Which rows are in which node. Each block of rows is partitioned on its own, so that the work
//! stays in cache and threads share nothing.

use std::ops::Range;
use std::sync::Arc;

use gbt_data::{BinColumn, BinnedMatrix, Feature};
use gbt_kernel::{Buffer, pace, simd};
use rayon::prelude::*;

use super::Route;
use super::divide::Scratch;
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
    block_rows: usize,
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
        Self { block_rows, rows: Buffer::paged(count), nodes: vec![Vec::new(); blocks] }
    }

    pub fn each(&mut self) -> Vec<List<'_>> {
        let size = self.block_rows;
        let lists = self.rows.chunks_mut(size).zip(&mut self.nodes).zip((0..).step_by(size));
        lists
            .map(|((rows, nodes), first)| List { range: first..first + rows.len(), rows, nodes })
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
        let sampled = sample.map_or(len, |sample| {
            let sample = &sample[self.range.clone()];
            Scratch::with(|scratch| scratch.divide(simd::level(), self.rows, |row| sample[row]))
        }) as u32;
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
                    let (level, rows) = (simd::level(), &mut self.rows[wide(&range)]);
                    let lefts = scratch.follow(level, rows, column(feature), feature, route);
                    let middle = range.start + lefts as u32;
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
        // The rows are labelled first, so that the scores, which are four times as large, are met in order.
        Scratch::with(|scratch| {
            let labels = &mut *scratch.spare;
            for leaves in leaves.chunks(u16::MAX.into()) {
                labels[..scores.len()].fill(u16::MAX);
                for (label, &(node, _)) in leaves.iter().enumerate() {
                    for range in &self.nodes[node] {
                        let rows = self.rows[wide(range)].iter();
                        rows.for_each(|&row| labels[usize::from(row)] = label as u16);
                    }
                }
                for (score, &label) in scores.iter_mut().zip(&*labels) {
                    if let Some((_, value)) = leaves.get(usize::from(label)) {
                        *score += value;
                    }
                }
            }
        });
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

    pub fn blocks(&self) -> usize {
        self.lists.nodes.len().max(1)
    }

    /// The node's sampled rows.
    pub fn segments(&self, node: NodeId) -> Vec<Segment<'_>> {
        let Lists { block_rows, rows, nodes } = &self.lists;
        let blocks = rows.chunks(*block_rows).zip(nodes).zip((0..).step_by(*block_rows));
        let segments = blocks.map(|((rows, nodes), first_row)| Segment {
            first_row,
            rows: &rows[wide(&nodes[node][0])],
        });
        let mut all = Vec::with_capacity(nodes.len());
        all.extend(segments.filter(|segment| !segment.rows.is_empty()));
        all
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
