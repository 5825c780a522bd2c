//! Two siblings in one panel: the smaller is summed, the larger subtracted, and both are searched.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use gbt_data::{Codes, Layout, Panel};
use rayon::prelude::*;

use super::histogram::{Histogram, Pool};
use super::rows::{Rows, Segment};
use super::search::best_split;
use super::{Node, accumulate};
use crate::best::Best;
use crate::{GainRule, Gradients, NodeId, Query, Sums};

const TASK_SEGMENTS: usize = 128;

/// The root, or two siblings with the smaller first.
pub(super) struct Family<'a> {
    pub parent: NodeId,
    pub members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub node: NodeId,
    /// Its position among the queries, if it is one.
    pub query: Option<usize>,
    /// Whether its children could use its histograms.
    pub keep: bool,
    /// Its rows, if they are in memory.
    pub rows: usize,
    pub segments: Vec<Segment<'a>>,
    /// The bits of the best score in its panels so far, which spares the others most of their work.
    bar: AtomicI64,
}

impl Family<'_> {
    /// Whether each member must be summed from its rows.
    pub fn summed(&self, has_parent: bool) -> [bool; 2] {
        let [small, large] =
            [0, 1].map(|at| self.members.get(at).is_some_and(|member| member.query.is_some()));
        if has_parent && large { [true, false] } else { [small, large] }
    }
}

/// The queries by parent. At most `room` of them keep their histograms.
pub(super) fn families<'a>(
    nodes: &[Node],
    rows: Option<&'a Rows>,
    queries: &[Query<'_>],
    room: usize,
) -> Vec<Family<'a>> {
    let mut asked = BTreeMap::<NodeId, Vec<(NodeId, usize)>>::new();
    for (index, query) in queries.iter().enumerate() {
        asked.entry(nodes[query.node].parent).or_default().push((query.node, index));
    }
    let family = |(parent, asked): (NodeId, Vec<(NodeId, usize)>)| {
        // Left children have odd numbers.
        let sibling =
            |node: NodeId| (node > 0).then(|| if node % 2 == 1 { node + 1 } else { node - 1 });
        let member = |node| {
            let query = asked.iter().find(|(asked, _)| *asked == node).map(|&(_, index)| index);
            let segments = rows.map_or(Vec::new(), |rows| rows.segments(node));
            let rows = segments.iter().map(|segment| segment.rows.len()).sum();
            let bar = AtomicI64::new(f64::MIN.to_bits() as i64);
            Member { node, query, keep: false, rows, segments, bar }
        };
        let mut members: Vec<_> =
            [asked[0].0].into_iter().chain(sibling(asked[0].0)).map(member).collect();
        // Where the rows are not at hand to count, the Hessians stand in for them.
        let size = |sums: Sums| (sums.rows.to_bits(), sums.h.to_bits());
        members.sort_by_key(|member| (member.rows, size(nodes[member.node].sums)));
        Family { parent, members }
    };
    // More threads bring more blocks, and so more segments to list.
    let task = TASK_SEGMENTS.div_ceil(rows.map_or(1, Rows::blocks));
    let mut families: Vec<_> =
        Vec::from_iter(asked).into_par_iter().with_min_len(task).map(family).collect();
    let members = families.iter_mut().flat_map(|family| &mut family.members);
    let parents = members.filter(|it| it.query.is_some_and(|index| !queries[index].last_level));
    parents.take(room).for_each(|member| member.keep = true);
    families
}

/// What one panel gave for one query.
pub(super) struct Outcome<'a> {
    pub query: usize,
    pub panel: usize,
    pub best: Best<'a>,
    pub histogram: Option<Histogram>,
}

/// One panel's share of a batch.
pub(super) struct PanelWork<'a> {
    pub layout: &'a Layout,
    pub index: usize,
    /// The panel's rows, if they are in memory.
    pub codes: Option<&'a Codes>,
    pub pool: &'a Pool,
    pub gradients: &'a Gradients,
    pub rule: &'a GainRule,
    pub queries: &'a [Query<'a>],
    /// A histogram of more rows than this is shared between threads.
    pub grain: usize,
}

impl<'a> PanelWork<'a> {
    fn panel(&self) -> &Panel {
        &self.layout.panels()[self.index]
    }

    /// The rows that take as long to sum as one pass over the cells.
    fn rows_per_pass(&self) -> usize {
        self.panel().cells * self.layout.rows() / (self.panel().entries + 4 * self.layout.rows())
    }

    /// Each histogram is scanned as soon as it is made, while it is in cache. Those of rows that are
    /// not in memory come `ready`.
    pub fn family(
        &self,
        family: &Family<'_>,
        parent: Option<Histogram>,
        ready: [Option<Histogram>; 2],
    ) -> [Option<Outcome<'a>>; 2] {
        let summed = family.summed(parent.is_some());
        let own = |at: usize, ready: Option<Histogram>| {
            let (codes, member) = (self.codes.filter(|_| summed[at]), family.members.get(at)?);
            ready.or_else(|| Some(self.build(codes?, &member.segments, member.rows)))
        };
        let ([first, second], large) = (ready, family.members.get(1));
        let first = own(0, first);
        let second = match (parent, &first) {
            (Some(mut parent), Some(first)) if large.is_some_and(|it| it.query.is_some()) => {
                parent.add(first, -1.0);
                Some(parent)
            }
            (parent, _) => {
                parent.into_iter().for_each(|parent| self.pool.give(parent));
                own(1, second)
            }
        };
        [self.search(family.members.first(), first), self.search(large, second)]
    }

    fn search(
        &self,
        member: Option<&Member<'_>>,
        histogram: Option<Histogram>,
    ) -> Option<Outcome<'a>> {
        let (member, mut histogram) = (member?, histogram?);
        let features = self.layout.features();
        let scan = |query| {
            let (query, bar) =
                (&self.queries[query], f64::from_bits(member.bar.load(Relaxed) as u64));
            let best = Best::new(self.rule, query).at_least(bar);
            let best = best_split(features, self.panel(), &mut histogram, best, query);
            // Positive scores order as their bits do, and any other is still a safe bar.
            member.bar.fetch_max(best.bar().to_bits() as i64, Relaxed);
            best
        };
        let best = member.query.map(scan);
        let is_worth_keeping = self.codes.is_none() || member.rows > self.rows_per_pass();
        let histogram = if member.keep && is_worth_keeping {
            Some(histogram)
        } else {
            self.pool.give(histogram);
            None
        };
        Some(Outcome { query: member.query?, panel: self.index, best: best?, histogram })
    }

    pub fn build(&self, codes: &Codes, segments: &[Segment<'_>], rows: usize) -> Histogram {
        if rows <= self.grain.max(16 * self.rows_per_pass()) || segments.len() < 2 {
            let mut histogram = self.pool.take(self.panel().cells, self.rule.counts_rows());
            accumulate::build((self.panel(), codes), self.gradients, segments, &mut histogram);
            return histogram;
        }
        let (head, tail) = segments.split_at(segments.len() / 2);
        let head_rows = head.iter().map(|segment| segment.rows.len()).sum();
        let (mut sum, part) = rayon::join(
            || self.build(codes, head, head_rows),
            || self.build(codes, tail, rows - head_rows),
        );
        sum.add(&part, 1.0);
        self.pool.give(part);
        sum
    }
}
