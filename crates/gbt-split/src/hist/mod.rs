mod accumulate;
mod add;
mod classes;
mod divide;
mod family;
mod histogram;
mod marks;
mod paged;
mod queue;
mod rows;
mod search;
mod source;

use std::collections::BTreeMap;
use std::sync::Arc;

use gbt_data::{BinnedMatrix, Layout};
use gbt_kernel::paging::Budget;
use gbt_kernel::{Op, Team, pace};
use rayon::prelude::*;

use self::family::{Family, Outcome, PanelWork, families};
pub use self::histogram::Histogram;
use self::histogram::Pool;
pub use self::paged::PagedRows;
use self::rows::Rows;
pub use self::source::{BinnedRows, Route};
use crate::best::Best;
use crate::{FinderError, GainRule, Gradients, NodeId, Partition, Query, Split, SplitFinder, Sums};

/// Histograms kept for subtraction take at most this much, or two bytes for each entry of the data.
const KEPT_BYTES: usize = 256 << 20;

/// The histogram finder: it sums each node's gradients by bin, and scans the sums.
///
/// Of two siblings only the smaller is summed. The other is their parent less it. The workers of the
/// current [`Team`] add their sums together, so all of them find the same splits.
pub struct HistFinder {
    layout: Arc<Layout>,
    source: Source,
    nodes: Vec<Node>,
    /// For a node whose children may need them, its histogram of each panel.
    kept: BTreeMap<NodeId, Vec<Option<Histogram>>>,
    pools: Vec<Pool>,
    team: Team,
    /// How many nodes' histograms may be kept at once.
    room: usize,
}

enum Source {
    Memory(Rows),
    Elsewhere(Box<dyn BinnedRows>),
}

#[derive(Clone, Copy)]
struct Node {
    /// The root's own number for the root.
    parent: NodeId,
    sums: Sums,
}

impl HistFinder {
    /// A finder over `matrix`. Several can share one, to grow trees at the same time.
    pub fn new(matrix: impl Into<Arc<BinnedMatrix>>) -> Self {
        let matrix = matrix.into();
        Self::with(matrix.layout().clone(), Source::Memory(Rows::new(matrix)))
    }

    /// A finder over rows that are kept elsewhere. It finds the same splits, but not those that
    /// part [classes](Gradients::classes).
    pub fn over(rows: impl BinnedRows + 'static) -> Self {
        Self::with(rows.layout().clone(), Source::Elsewhere(Box::new(rows)))
    }

    /// About the most memory that a matrix with this many rows and entries takes.
    pub fn bytes(rows: usize, entries: usize) -> usize {
        4 * entries + 12 * rows
    }

    fn with(layout: Arc<Layout>, source: Source) -> Self {
        let pools = layout.panels().iter().map(|_| Pool::default()).collect();
        let (team, bytes) = (
            Team::current(),
            match &source {
                Source::Memory(_) => {
                    KEPT_BYTES.max(2 * layout.entries()).min(Budget::current_share())
                }
                Source::Elsewhere(rows) => rows.histogram_bytes(),
            },
        );
        let room = team.min(bytes / (size_of::<Sums>() * layout.cells()).max(1));
        Self { layout, source, nodes: Vec::new(), kept: BTreeMap::new(), pools, team, room }
    }

    /// Each of `nodes`' histograms of all the workers' rows.
    fn sum(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        nodes: &[NodeId],
    ) -> Result<Vec<Vec<Histogram>>, FinderError> {
        let (layout, pools) = (&*self.layout, &self.pools);
        let mut histograms: Vec<Vec<_>> = match &mut self.source {
            Source::Memory(rows) => {
                let of_node = |&node: &NodeId| {
                    let segments = rows.segments(node);
                    let count = segments.iter().map(|segment| segment.rows.len()).sum();
                    let of_panel = |(index, (pool, codes))| {
                        PanelWork {
                            layout,
                            index,
                            codes: Some(codes),
                            pool,
                            gradients,
                            rule,
                            queries: &[],
                        }
                        .build(codes, &segments, count)
                    };
                    pools.par_iter().zip(rows.matrix.codes()).enumerate().map(of_panel).collect()
                };
                nodes.par_iter().with_max_len(1).map(of_node).collect()
            }
            Source::Elsewhere(rows) => {
                let zeroed = |_| Pool::zeroed(pools, layout, rule.counts_rows());
                let mut histograms: Vec<_> = nodes.par_iter().map(zeroed).collect();
                rows.sum(gradients, nodes, &mut histograms)?;
                histograms
            }
        };
        if self.team.is_shared() {
            let planes: Vec<_> =
                histograms.iter_mut().flatten().map(Histogram::planes_mut).collect();
            let mut all = planes.iter().map(|planes| &**planes).collect::<Vec<_>>().concat();
            self.team.reduce(&mut all, Op::AddFloats);
            let mut rest = &all[..];
            planes
                .into_iter()
                .for_each(|to| to.copy_from_slice(rest.split_off(..to.len()).unwrap_or_default()));
        }
        Ok(histograms)
    }

    /// The best splits of queries whose histograms fit in memory together.
    fn find_together(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError> {
        let parents = queries.iter().map(|query| self.nodes[query.node].parent);
        let mut inherited: BTreeMap<_, _> =
            parents.filter_map(|node| self.kept.remove_entry(&node)).collect();
        let room = self.room.saturating_sub(self.kept.len());
        let is_fused = matches!(self.source, Source::Memory(_)) && !self.team.is_shared();
        let mut ready = BTreeMap::new();
        let unfused = (!is_fused).then(|| families(&self.nodes, None, queries, room));
        if let Some(families) = &unfused {
            let summed = |family: &Family<'_>| {
                let summed = family.summed(inherited.contains_key(&family.parent));
                family
                    .members
                    .iter()
                    .zip(summed)
                    .filter(|(_, is)| *is)
                    .map(|(it, _)| it.node)
                    .collect::<Vec<_>>()
            };
            let nodes: Vec<_> = families.iter().flat_map(summed).collect();
            let histograms = self.sum(gradients, rule, &nodes)?.into_iter().map(Vec::into_iter);
            ready.extend(nodes.into_iter().zip(histograms));
        }
        let memory = match &self.source {
            Source::Memory(rows) if is_fused => Some(rows),
            _ => None,
        };
        let families = unfused.unwrap_or_else(|| families(&self.nodes, memory, queries, room));
        let (layout, pools) = (&*self.layout, &self.pools);

        let panels = pools.len();
        // By panel first, so that a thread tends to meet the same panel at every level.
        let mut tasks = Vec::with_capacity(panels * families.len());
        for panel in 0..panels {
            for family in &families {
                let parent = inherited.get_mut(&family.parent).and_then(|all| all[panel].take());
                let ready = [0, 1].map(|at| ready.get_mut(&family.members.get(at)?.node)?.next());
                tasks.push((panel, family, parent, ready));
            }
        }
        let run = |(index, family, parent, ready): (usize, &Family<'_>, _, _)| {
            pace();
            let (pool, codes) = (&pools[index], memory.map(|rows| &rows.matrix.codes()[index]));
            PanelWork { layout, index, codes, pool, gradients, rule, queries }
                .family(family, parent, ready)
        };
        let outcomes: Vec<_> = tasks.into_par_iter().with_max_len(1).map(run).collect();

        let mut best: Vec<_> = queries.iter().map(|query| Best::new(rule, query)).collect();
        let mut kept = Vec::new();
        for Outcome { query, panel, best: found, histogram } in
            outcomes.into_iter().flatten().flatten()
        {
            best[query].merge(found);
            kept.extend(histogram.map(|histogram| (query, panel, histogram)));
        }
        for (query, panel, histogram) in kept {
            if best[query].split.is_some() {
                let none_yet = || (0..panels).map(|_| None).collect();
                self.kept.entry(queries[query].node).or_insert_with(none_yet)[panel] =
                    Some(histogram);
            } else {
                pools[panel].give(histogram);
            }
        }
        Ok(best.into_iter().map(|best| best.split).collect())
    }
}

impl SplitFinder for HistFinder {
    fn columns(&self) -> Vec<usize> {
        self.layout.features().iter().map(|feature| feature.column).collect()
    }

    fn missing_columns(&self) -> Option<Vec<usize>> {
        let gappy = self.layout.features().iter().filter(|it| it.bins.missing_bin().is_some());
        Some(gappy.map(|feature| feature.column).collect())
    }

    fn bins(&self) -> usize {
        self.layout.features().iter().map(|feature| feature.bins.count()).sum()
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        for histograms in std::mem::take(&mut self.kept).into_values() {
            for (pool, histogram) in self.pools.iter().zip(histograms) {
                histogram.into_iter().for_each(|histogram| pool.give(histogram));
            }
        }
        self.nodes = vec![Node { parent: 0, sums: gradients.total() }];
        match &mut self.source {
            Source::Memory(rows) => rows.lists.reset(gradients.sample()),
            Source::Elsewhere(rows) => rows.start_tree(gradients)?,
        }
        Ok(())
    }

    fn find(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError> {
        let together = match (&self.source, gradients.classes()) {
            (Source::Memory(rows), Some(classes)) if !self.team.is_shared() => {
                let (matrix, pools) = (&*rows.matrix, &self.pools);
                let search = classes::Search { matrix, pools, gradients, classes, rule };
                let split =
                    |query: &Query<'_>| search.best_split(query, &rows.segments(query.node));
                return Ok(queries.par_iter().map(split).collect());
            }
            (_, Some(_)) => {
                return Err("AdaBoost with three or more classes, or with the error criterion, needs its rows in one CPU's memory".into());
            }
            (Source::Memory(_), None) if !self.team.is_shared() => usize::MAX,
            (_, None) => self.room.max(1).next_multiple_of(2),
        };
        let mut splits = Vec::with_capacity(queries.len());
        for queries in queries.chunks(together) {
            splits.append(&mut self.find_together(gradients, rule, queries)?);
        }
        Ok(splits)
    }

    fn partition(&mut self, partitions: &[Partition<'_>]) -> Result<(), FinderError> {
        for &Partition { node: parent, split, .. } in partitions {
            let sides = [split.left, self.nodes[parent].sums - split.left];
            self.nodes.extend(sides.map(|sums| Node { parent, sums }));
        }
        let layout = &*self.layout;
        let routes =
            partitions.par_iter().with_min_len(32).map(|each| Route::new(layout, each)).collect();
        match &mut self.source {
            Source::Memory(rows) => rows.partition(routes),
            Source::Elsewhere(rows) => rows.partition(routes)?,
        }
        Ok(())
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        match &mut self.source {
            Source::Memory(rows) => rows.add_leaf_values(leaves, scores),
            Source::Elsewhere(rows) => rows.add_leaf_values(leaves, scores)?,
        }
        Ok(())
    }
}
