//! Where each node's rows are on the device, and the plans that move and sum them.
//!
//! Each shard has two lists of its sampled rows. A node's rows are a span of one, and its children
//! get the same span of the other. How many go left comes back with the children's histograms, so a
//! level takes one submission. Until then, the kernel that sums looks the number up itself.

use std::ops::Range;

use gbt_split::NodeId;

use crate::Error;
use crate::kernels::RUN_ROWS;
use crate::matrix::Shard;
use crate::tiles::{Band, Tiling};
use crate::tree::Tree;

/// Where kernels find the list of all rows in order, which needs no memory.
pub(crate) const IN_ORDER: u32 = 1 << 30;
/// Fewer rows than this are not worth the clearing and flushing of a workgroup's cells.
const FEWEST_ROWS: usize = 2048;

#[derive(Clone, Copy)]
enum List {
    InOrder,
    First,
    Second,
}

impl List {
    /// The list of a node's children.
    fn next(self) -> Self {
        if matches!(self, Self::First) { Self::Second } else { Self::First }
    }

    fn start(self, shard: &Shard) -> u32 {
        match self {
            Self::InOrder => IN_ORDER,
            Self::First => 0,
            Self::Second => shard.rows.len() as u32,
        }
    }
}

/// The word of a shard's lists at which the sample waits to be read, as a byte for each row.
pub(crate) fn sample_start(shard: &Shard) -> usize {
    List::Second.start(shard) as usize
}

/// Which of its span's rows are a node's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Whole,
    Left,
    Right,
}

struct Node {
    list: List,
    /// In each shard.
    spans: Vec<Range<u32>>,
}

/// Rows that have yet to be moved.
struct Division {
    /// Their node. `None` is all the rows, of which the sample goes left to make the root.
    parent: Option<NodeId>,
    from: List,
}

#[derive(Default)]
pub(crate) struct Nodes {
    nodes: Vec<Node>,
    /// The nodes from here on are the children of `waiting`, and have their parents' spans.
    first_new: usize,
    waiting: Vec<Division>,
    shards: usize,
}

impl Nodes {
    pub fn new(shards: &[Shard], sampled: bool) -> Self {
        let spans = shards.iter().map(|shard| 0..shard.rows.len() as u32).collect();
        let list = if sampled { List::InOrder.next() } else { List::InOrder };
        let sampling = sampled.then_some(Division { parent: None, from: List::InOrder });
        Self {
            nodes: vec![Node { list, spans }],
            first_new: usize::from(!sampled),
            waiting: sampling.into_iter().collect(),
            shards: shards.len(),
        }
    }

    /// Adds the children of `parent`, whose own rows must have been counted.
    pub fn divide(&mut self, parent: NodeId) {
        let Node { list, spans } = &self.nodes[parent];
        self.waiting.push(Division { parent: Some(parent), from: *list });
        let children = [(); 2].map(|()| Node { list: list.next(), spans: spans.clone() });
        self.nodes.extend(children);
    }

    /// The words that count the rows of the waiting divisions: none, if none wait.
    pub fn tally_words(&self) -> usize {
        self.tally(self.waiting.len(), 0)
    }

    fn tally(&self, division: usize, shard: usize) -> usize {
        2 * (division * self.shards + shard)
    }

    /// Takes note of how the device divided the rows.
    pub fn settle(&mut self, tallies: &[u32]) -> Result<(), Error> {
        for (at, node) in self.nodes[self.first_new..].iter_mut().enumerate() {
            let tallies = tallies[2 * (at / 2) * self.shards..].chunks(2);
            for (span, tally) in node.spans.iter_mut().zip(tallies) {
                if tally[0] as usize + tally[1] as usize != span.len() {
                    return Err(Error::failed("a kernel lost count of its rows"));
                }
                let middle = span.start + tally[0];
                *span = if at % 2 == 0 { span.start..middle } else { middle..span.end };
            }
        }
        self.waiting.clear();
        self.first_new = self.nodes.len();
        Ok(())
    }

    /// The plan of `divide.wgsl` for one shard.
    pub fn division_plan(&self, tree: &Tree, index: usize, shard: &Shard) -> Vec<u32> {
        let span = |division: usize| &self.nodes[self.first_new + 2 * division].spans[index];
        let runs = |division| span(division).len().div_ceil(RUN_ROWS as usize);
        let groups: usize = (0..self.waiting.len()).map(runs).sum();
        let routes = tree.routes_since(self.waiting.first().and_then(|d| d.parent).unwrap_or(0));
        let mut plan = vec![groups as u32, sample_start(shard) as u32];
        for (division, &Division { parent, from }) in self.waiting.iter().enumerate() {
            let (span, to) = (span(division), from.next().start(shard));
            let route = parent.map_or(0, |parent| routes.position(parent, 2 + 6 * groups));
            let tally = self.tally(division, index) as u32;
            for first in span.clone().step_by(RUN_ROWS as usize) {
                let len = RUN_ROWS.min(span.end - first);
                plan.extend([
                    from.start(shard) + first,
                    len,
                    route,
                    tally,
                    to + span.start,
                    to + span.end,
                ]);
            }
        }
        plan.extend(routes.words());
        plan
    }

    /// The plan of `sum.wgsl` for one shard.
    pub fn sum_plan(
        &self,
        nodes: &[NodeId],
        band: &Band,
        &Tiling { most_rows, workgroups, .. }: &Tiling,
        index: usize,
        shard: &Shard,
    ) -> Vec<u32> {
        // A new node that is summed is most often the smaller of two.
        let likely_rows = |&node: &NodeId| {
            let is_child = node >= self.first_new.max(1);
            self.nodes[node].spans[index].len().div_ceil(1 + usize::from(is_child))
        };
        let work = nodes.iter().map(likely_rows).sum::<usize>() * band.tiles.len();
        let fewest_rows = FEWEST_ROWS.min(most_rows);
        let group_rows = (work / workgroups).clamp(fewest_rows, most_rows);
        let header = [0, band.tiles.start, band.tiles.len(), band.cells, fewest_rows];
        let mut plan = header.map(|word| word as u32).to_vec();
        for (out, node) in (0..).zip(nodes) {
            let (side, tally) = match node.checked_sub(self.first_new) {
                None => (Side::Whole, 0),
                Some(at) => ([Side::Left, Side::Right][at % 2], self.tally(at / 2, index) as u32),
            };
            let Node { list, spans } = &self.nodes[*node];
            let (first, len) = (list.start(shard) + spans[index].start, spans[index].len() as u32);
            let parts = likely_rows(node).div_ceil(group_rows) as u32;
            plan.extend(
                (0..parts).flat_map(|part| [first, len, side as u32, tally, part, parts, out]),
            );
            plan[0] += parts * band.tiles.len() as u32;
        }
        plan
    }
}
