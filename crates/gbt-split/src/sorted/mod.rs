mod classes;
mod column;
mod rows;
mod search;
mod sweep;

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};

use gbt_data::SortedBlocks;
use gbt_kernel::paging::Budget;
use gbt_kernel::{Buffer, Team, pace};
use rayon::prelude::*;

use self::classes::Classed;
use self::column::{Ranked, Segment, Working};
use self::rows::Rows;
use self::search::View;
use self::sweep::Batch;
use crate::best::Best;
use crate::{FinderError, GainRule, Gradients, NodeId, Partition, Query, Split, SplitFinder};

/// The finder that scans sorted columns: the exact greedy algorithm, or the approximate one with
/// local proposals.
///
/// Each column keeps its entries in order within each node, and the nodes one after another. So one
/// pass along a column follows the last level's splits and scans the next level, and the columns
/// run in parallel. Rows without an entry are never visited: their sums come by subtraction.
pub struct SortedFinder {
    count: usize,
    columns: Arc<[Ranked]>,
    parts: Option<usize>,
    working: Vec<Working>,
    rows: Rows,
}

impl SortedFinder {
    /// Sets aside, in the current [job](gbt_kernel::within), what a finder for this many rows cannot
    /// page. Call it before the blocks are made, which would take that room.
    ///
    /// # Errors
    ///
    /// Fails if the job's memory limit is too small, and names one that is not.
    pub fn reserve(rows: usize) -> Result<(), FinderError> {
        let (Some(budget), bytes) = (Budget::current(), rows * Rows::RESIDENT_BYTES) else {
            return Ok(());
        };
        let what = format!("exact or local splits of {rows} rows (hist and approx need less)");
        Ok(budget.reserve(&what, bytes)?)
    }

    /// A finder that tries every threshold.
    ///
    /// # Errors
    ///
    /// Fails if there are 2³² rows or more.
    pub fn exact(blocks: &SortedBlocks) -> Result<Self, FinderError> {
        if Team::current().is_shared() {
            return Err("exact and local splits need all the rows on one worker; use the `tree_method` hist or approx".into());
        }
        u32::try_from(blocks.rows() + 2).map_err(|_| "sorted columns take fewer than 2³² rows")?;
        let columns = blocks.map_merged(|position, entries| {
            let about = &blocks.columns()[position];
            Ranked::new(about.clone(), blocks.rows() - about.implied_rows, entries)
        })?;
        Ok(Self {
            count: blocks.rows(),
            columns: columns.into(),
            parts: None,
            working: Vec::new(),
            rows: Rows::default(),
        })
    }

    /// A finder that tries, in each node, the thresholds that divide a column's Hessians into
    /// `parts`, which is the paper's 1/ε.
    ///
    /// # Errors
    ///
    /// Fails if there are 2³² rows or more.
    pub fn local(blocks: &SortedBlocks, parts: usize) -> Result<Self, FinderError> {
        Ok(Self { parts: Some(parts.max(2)), ..Self::exact(blocks)? })
    }
}

/// A clone shares the sorted columns, and has no tree started.
impl Clone for SortedFinder {
    fn clone(&self) -> Self {
        Self { columns: self.columns.clone(), working: Vec::new(), rows: Rows::default(), ..*self }
    }
}

/// One batch of queries.
struct Pass<'a> {
    rows: &'a Rows,
    queries: &'a [Query<'a>],
    /// For each node, its position among the queries.
    asked: Vec<Option<usize>>,
    parts: Option<usize>,
    classed: Option<Classed<'a>>,
}

/// What one thread has found in its columns, and the room that it works in.
struct Worker<'a> {
    best: Vec<Best<'a>>,
    spare: Buffer<u32>,
    segments: Vec<Segment>,
    batch: Box<Batch>,
}

impl Pass<'_> {
    fn column(
        &self,
        position: usize,
        column: &Ranked,
        working: &mut Working,
        worker: &mut Worker<'_>,
    ) {
        if self.asked[0].is_some() {
            let root = working.reset(column, self.rows);
            return self.segment(position, column, root, working, worker);
        }
        let mut segments = std::mem::take(&mut worker.segments);
        segments.append(&mut working.segments);
        for segment in segments.drain(..) {
            match self.rows.nodes[segment.node].left {
                Some(left) if self.asked[left].or(self.asked[left + 1]).is_some() => {
                    for child in
                        working.divide(column, &segment, left, self.rows, &mut worker.spare)
                    {
                        self.segment(position, column, child, working, worker);
                    }
                }
                Some(_) => {}
                None => self.segment(position, column, segment, working, worker),
            }
        }
        worker.segments = segments;
    }

    /// Searches a segment if its node is asked about, and keeps it if it could ever be split.
    fn segment(
        &self,
        position: usize,
        column: &Ranked,
        segment: Segment,
        working: &mut Working,
        worker: &mut Worker<'_>,
    ) {
        let (entries, node) =
            (working.entries(column, &segment), self.rows.nodes[segment.node].sums);
        let is_constant = segment.stored == node && entries.is_run();
        // One child would be made of these entries alone.
        if is_constant || !worker.best[0].rule.fills(segment.stored, 1) {
            return;
        }
        if let Some(query) =
            self.asked[segment.node].filter(|&at| self.queries[at].allows(position))
        {
            let view = View::new(column, self.rows, entries, segment.stored, node);
            let best = &mut worker.best[query];
            match &self.classed {
                Some(classed) => classed.search(query, &view, entries, best, self.parts),
                None => view.search(best, self.parts, &mut worker.batch),
            }
        }
        working.segments.push(segment);
    }
}

impl SplitFinder for SortedFinder {
    fn columns(&self) -> Vec<usize> {
        self.columns.iter().map(|column| column.about.column).collect()
    }

    fn wide_gradients(&self) -> bool {
        true
    }

    fn missing_columns(&self) -> Option<Vec<usize>> {
        Some(
            self.columns
                .iter()
                .filter(|it| it.about.any_missing)
                .map(|it| it.about.column)
                .collect(),
        )
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        self.working.resize_with(self.columns.len(), Working::default);
        self.rows.reset(self.count, gradients);
        Ok(())
    }

    fn find(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let mut asked = vec![None; self.rows.nodes.len()];
        queries.iter().enumerate().for_each(|(at, query)| asked[query.node] = Some(at));
        let classed =
            gradients.classes().map(|classes| Classed::new(classes, &self.rows, rule, queries));
        let pass = Pass { rows: &self.rows, queries, asked, parts: self.parts, classed };
        let nothing_yet = || queries.iter().map(|query| Best::new(rule, query)).collect::<Vec<_>>();

        // Columns differ greatly in size, so each thread takes a few at a time until none is left.
        let threads = rayon::current_num_threads().min(self.columns.len());
        let share = self.columns.len().div_ceil(64 * threads.max(1)).max(1);
        let shares = Mutex::new(self.working.chunks_mut(share).enumerate());
        let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = |_| {
            let mut worker = Worker {
                best: nothing_yet(),
                spare: SPARE.take(),
                segments: Vec::new(),
                batch: Batch::new(),
            };
            for (index, columns) in std::iter::from_fn(next) {
                for (working, position) in columns.iter_mut().zip(index * share..) {
                    pace();
                    pass.column(position, &self.columns[position], working, &mut worker);
                }
            }
            SPARE.set(worker.spare);
            worker.best
        };
        let mut best = nothing_yet();
        for found in (0..threads).into_par_iter().with_max_len(1).map(work).collect::<Vec<_>>() {
            best.iter_mut().zip(found).for_each(|(best, found)| best.merge(found));
        }
        Ok(best.into_iter().map(|best| best.split).collect())
    }

    fn partition(&mut self, partitions: &[Partition<'_>]) -> Result<(), FinderError> {
        self.rows.partition(partitions, &self.columns, &self.working);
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

thread_local! {
    static SPARE: Cell<Buffer<u32>> = Cell::default();
}
