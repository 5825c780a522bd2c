mod accumulate;
mod classes;
mod histogram;
mod rows;
mod search;

use std::collections::BTreeMap;
use std::sync::Arc;

use gbt_data::{BinnedMatrix, Panel};
use rayon::prelude::*;

use self::histogram::{Histogram, Pool};
use self::rows::{Rows, Segment};
use self::search::best_split;
use crate::best::Best;
use crate::{FinderError, GainRule, Gradients, NodeId, Partition, Query, Split, SplitFinder};

/// Histograms kept for subtraction take at most this much, or two bytes for each entry of the data.
const KEPT_BYTES: usize = 256 << 20;

/// The histogram finder: it sums each node's gradients by bin, and scans the sums.
///
/// Of two siblings only the smaller is summed. The other is their parent less it.
pub struct HistFinder {
    matrix: Arc<BinnedMatrix>,
    rows: Rows,
    /// Each node's parent, but the root's own number for the root.
    parents: Vec<NodeId>,
    /// For a node whose children may need them, its histogram of each panel.
    kept: BTreeMap<NodeId, Vec<Option<Histogram>>>,
    pools: Vec<Pool>,
}

impl HistFinder {
    /// A finder over `matrix`. Several can share one, to grow trees at the same time.
    pub fn new(matrix: impl Into<Arc<BinnedMatrix>>) -> Self {
        let matrix = matrix.into();
        let pools = matrix.panels().iter().map(|_| Pool::default()).collect();
        Self {
            rows: Rows::new(matrix.clone()),
            matrix,
            parents: Vec::new(),
            kept: BTreeMap::new(),
            pools,
        }
    }

    /// How many nodes' histograms may be kept at once.
    fn room(&self) -> usize {
        let panels = self.matrix.panels();
        let entries: usize = panels.iter().map(|panel| panel.entries).sum();
        let cells: usize = panels.iter().map(|panel| panel.cells).sum();
        KEPT_BYTES.max(2 * entries) / (size_of::<crate::Sums>() * cells).max(1)
    }

    fn families(&self, queries: &[Query<'_>]) -> Vec<Family<'_>> {
        let mut room = self.room().saturating_sub(self.kept.len());
        let mut asked = BTreeMap::<NodeId, Vec<(NodeId, usize)>>::new();
        for (index, query) in queries.iter().enumerate() {
            asked.entry(self.parents[query.node]).or_default().push((query.node, index));
        }
        let family = |(parent, asked): (NodeId, Vec<(NodeId, usize)>)| {
            // Left children have odd numbers.
            let sibling =
                |node: NodeId| (node > 0).then(|| if node % 2 == 1 { node + 1 } else { node - 1 });
            let member = |node| {
                let query = asked.iter().find(|(asked, _)| *asked == node).map(|&(_, index)| index);
                let keep = room > 0 && query.is_some_and(|index| !queries[index].last_level);
                room -= usize::from(keep);
                let segments = self.rows.segments(node);
                Member { query, keep, rows: segments.iter().map(|s| s.rows.len()).sum(), segments }
            };
            let mut members: Vec<_> =
                [asked[0].0].into_iter().chain(sibling(asked[0].0)).map(member).collect();
            members.sort_by_key(|member| member.rows);
            Family { parent, members }
        };
        asked.into_iter().map(family).collect()
    }
}

/// The root, or two siblings with the smaller first.
struct Family<'a> {
    parent: NodeId,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    /// Its position among the queries, if it is one.
    query: Option<usize>,
    /// Whether its children could use its histograms.
    keep: bool,
    rows: usize,
    segments: Vec<Segment<'a>>,
}

/// What one panel gave for one query.
struct Outcome<'a> {
    query: usize,
    panel: usize,
    best: Best<'a>,
    histogram: Option<Histogram>,
}

/// One panel's share of a batch.
struct PanelWork<'a> {
    matrix: &'a BinnedMatrix,
    index: usize,
    pool: &'a Pool,
    gradients: &'a Gradients,
    rule: &'a GainRule,
    queries: &'a [Query<'a>],
    /// A histogram of more rows than this is shared between threads.
    grain: usize,
}

impl<'a> PanelWork<'a> {
    fn panel(&self) -> &Panel {
        &self.matrix.panels()[self.index]
    }

    /// The rows that take as long to sum as one pass over the cells.
    fn rows_per_pass(&self) -> usize {
        self.panel().cells * self.matrix.rows() / (self.panel().entries + 4 * self.matrix.rows())
    }

    /// Each histogram is scanned as soon as it is made, while it is in cache.
    fn family(&self, family: &Family<'_>, parent: Option<Histogram>) -> [Option<Outcome<'a>>; 2] {
        let own =
            |member: &Member<'_>| member.query.map(|_| self.build(&member.segments, member.rows));
        let (small, large) = (&family.members[0], family.members.get(1));
        let (first, second) = match (parent, large.filter(|large| large.query.is_some())) {
            (Some(mut parent), Some(_)) => {
                let histogram = self.build(&small.segments, small.rows);
                parent.add(&histogram, -1.0);
                (Some(histogram), Some(parent))
            }
            (parent, large) => {
                parent.into_iter().for_each(|parent| self.pool.give(parent));
                (own(small), large.and_then(own))
            }
        };
        [self.search(Some(small), first), self.search(large, second)]
    }

    fn search(
        &self,
        member: Option<&Member<'_>>,
        histogram: Option<Histogram>,
    ) -> Option<Outcome<'a>> {
        let (member, mut histogram) = (member?, histogram?);
        let features = self.matrix.features();
        let scan = |query| {
            best_split(features, self.panel(), &mut histogram, self.rule, &self.queries[query])
        };
        let best = member.query.map(scan);
        let histogram = if member.keep && member.rows > self.rows_per_pass() {
            Some(histogram)
        } else {
            self.pool.give(histogram);
            None
        };
        Some(Outcome { query: member.query?, panel: self.index, best: best?, histogram })
    }

    fn build(&self, segments: &[Segment<'_>], rows: usize) -> Histogram {
        if rows <= self.grain.max(16 * self.rows_per_pass()) || segments.len() < 2 {
            let mut histogram = self.pool.take(self.panel().cells, self.rule.counts_rows());
            accumulate::build(self.panel(), self.gradients, segments, &mut histogram);
            return histogram;
        }
        let (head, tail) = segments.split_at(segments.len() / 2);
        let head_rows = head.iter().map(|segment| segment.rows.len()).sum();
        let (mut sum, part) =
            rayon::join(|| self.build(head, head_rows), || self.build(tail, rows - head_rows));
        sum.add(&part, 1.0);
        self.pool.give(part);
        sum
    }
}

impl SplitFinder for HistFinder {
    fn columns(&self) -> Vec<usize> {
        self.matrix.features().iter().map(|feature| feature.column).collect()
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        for histograms in std::mem::take(&mut self.kept).into_values() {
            for (pool, histogram) in self.pools.iter().zip(histograms) {
                histogram.into_iter().for_each(|histogram| pool.give(histogram));
            }
        }
        self.parents = vec![0];
        self.rows.reset(gradients.sample());
        Ok(())
    }

    fn find(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError> {
        let (matrix, panels) = (&*self.matrix, self.matrix.panels().len());
        if let Some(classes) = gradients.classes() {
            let search = classes::Search { matrix, pools: &self.pools, gradients, classes, rule };
            let split =
                |query: &Query<'_>| search.best_split(query, &self.rows.segments(query.node));
            return Ok(queries.par_iter().map(split).collect());
        }
        let parents = queries.iter().map(|query| self.parents[query.node]);
        let mut inherited: BTreeMap<_, _> =
            parents.filter_map(|node| self.kept.remove_entry(&node)).collect();
        let families = self.families(queries);

        let summed: usize = families.iter().map(|family| family.members[0].rows).sum();
        let threads = rayon::current_num_threads();
        let grain = if threads > 1 { summed * panels / (4 * threads) } else { usize::MAX };
        // By panel first, so that a thread tends to meet the same panel at every level.
        let mut tasks = Vec::with_capacity(panels * families.len());
        for panel in 0..panels {
            for family in &families {
                let parent = inherited.get_mut(&family.parent).and_then(|all| all[panel].take());
                tasks.push((panel, family, parent));
            }
        }
        let run = |(index, family, parent): (usize, &Family<'_>, _)| {
            let pool = &self.pools[index];
            PanelWork { matrix, index, pool, gradients, rule, queries, grain }
                .family(family, parent)
        };
        let outcomes: Vec<_> = tasks.into_par_iter().with_max_len(1).map(run).collect();

        let mut best: Vec<_> = queries.iter().map(|query| Best::new(rule, query)).collect();
        let mut kept = Vec::new();
        for outcome in outcomes.into_iter().flatten().flatten() {
            best[outcome.query].merge(outcome.best);
            kept.extend(
                outcome.histogram.map(|histogram| (outcome.query, outcome.panel, histogram)),
            );
        }
        for (query, panel, histogram) in kept {
            if best[query].split.is_some() {
                let none_yet = || (0..panels).map(|_| None).collect();
                self.kept.entry(queries[query].node).or_insert_with(none_yet)[panel] =
                    Some(histogram);
            } else {
                self.pools[panel].give(histogram);
            }
        }
        Ok(best.into_iter().map(|best| best.split).collect())
    }

    fn partition(&mut self, partitions: &[Partition<'_>]) -> Result<(), FinderError> {
        self.parents.extend(partitions.iter().flat_map(|partition| [partition.node; 2]));
        self.rows.partition(partitions);
        Ok(())
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        self.rows.add_leaf_values(leaves, scores);
        Ok(())
    }
}
