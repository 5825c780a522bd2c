//! Rows in pages. One pass over them follows the last splits and sums the next nodes.

use std::sync::Arc;

use gbt_data::{Codes, Layout, PagedMatrix};
use gbt_kernel::paging::{Budget, Paging};
use rayon::prelude::*;

use super::accumulate::accumulate;
use super::histogram::{Histogram, Pool};
use super::queue::Queue;
use super::rows::{Lists, Segment};
use super::{BinnedRows, KEPT_BYTES, Route};
use crate::{FinderError, Gradients, NodeId, Sums};

/// The rows of a [`PagedMatrix`], for [`HistFinder::over`](crate::HistFinder::over).
pub struct PagedRows {
    matrix: PagedMatrix,
    lists: Lists,
    /// The splits that the next pass will follow.
    pending: Vec<Route>,
    histogram_bytes: usize,
    workers: Vec<Worker>,
    pools: Vec<Pool>,
}

#[derive(Default)]
struct Worker {
    room: Codes,
    /// Its sums so far, for each node and then each panel.
    histograms: Vec<Vec<Histogram>>,
}

impl PagedRows {
    /// The rows, summed by the threads of the current rayon pool.
    ///
    /// # Errors
    ///
    /// Fails if the current [job](gbt_kernel::within) has no room for two nodes' histograms.
    pub fn new(matrix: PagedMatrix) -> Result<Self, FinderError> {
        let layout = matrix.layout();
        let pair = 2 * size_of::<Sums>() * layout.cells();
        // Each thread has sums of its own, and as many again are kept for subtraction.
        let room = |paging: &Paging| 3 * paging.share / (paging.threads + 1);
        let (mut histogram_bytes, mut threads) = (KEPT_BYTES, rayon::current_num_threads());
        if let Some(budget) = Budget::current() {
            let what = format!("the histograms of {} columns", layout.features().len());
            budget.require(&what, |paging| 3 * paging.share >= pair)?;
            histogram_bytes = room(&budget);
            threads = threads.min(3 * budget.share / pair.max(1)).max(1);
        }
        Ok(Self {
            lists: Lists::new(layout.rows(), matrix.block_rows()),
            pending: Vec::new(),
            histogram_bytes,
            workers: (0..threads).map(|_| Worker::default()).collect(),
            pools: layout.panels().iter().map(|_| Pool::default()).collect(),
            matrix,
        })
    }
}

impl BinnedRows for PagedRows {
    fn layout(&self) -> &Arc<Layout> {
        self.matrix.layout()
    }

    fn histogram_bytes(&self) -> usize {
        self.histogram_bytes
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        self.pending.clear();
        self.lists.reset(gradients.sample());
        Ok(())
    }

    fn partition(&mut self, mut routes: Vec<Route>) -> Result<(), FinderError> {
        self.pending.append(&mut routes);
        Ok(())
    }

    fn sum(
        &mut self,
        gradients: &Gradients,
        nodes: &[NodeId],
        histograms: &mut [Vec<Histogram>],
    ) -> Result<(), FinderError> {
        let (layout, routes) = (&**self.matrix.layout(), std::mem::take(&mut self.pending));
        let (pools, counted) = (&self.pools, gradients.unit().rows > 0.0);
        self.workers[0].histograms = histograms.iter_mut().map(std::mem::take).collect();
        self.workers[1..].par_iter_mut().for_each(|worker| {
            worker.histograms =
                nodes.iter().map(|_| Pool::zeroed(pools, layout, counted)).collect();
        });
        self.matrix.for_each(
            &mut self.workers,
            self.lists.each().into_iter(),
            |worker, page, mut list| {
                list.partition(&routes, layout.features(), |feature| page.column(feature));
                for (index, panel) in layout.panels().iter().enumerate() {
                    let codes = page.codes(layout, index, &mut worker.room);
                    for (&node, histograms) in nodes.iter().zip(&mut worker.histograms) {
                        let (segment, first_row) =
                            (Segment { first_row: 0, rows: list.rows(node) }, list.range.start);
                        if !segment.rows.is_empty() {
                            accumulate(
                                (panel, codes),
                                gradients,
                                first_row,
                                &Queue::new(&[segment]),
                                &mut histograms[index],
                                false,
                            );
                        }
                    }
                }
            },
        )?;
        let mut sums: Vec<_> =
            self.workers.iter_mut().map(|it| std::mem::take(&mut it.histograms)).collect();
        histograms.swap_with_slice(&mut sums.swap_remove(0));
        histograms.par_iter_mut().enumerate().for_each(|(node, totals)| {
            for parts in &sums {
                totals.iter_mut().zip(&parts[node]).for_each(|(total, part)| total.add(part, 1.0));
            }
        });
        for parts in sums.into_iter().flatten() {
            pools.iter().zip(parts).for_each(|(pool, part)| pool.give(part));
        }
        Ok(())
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        let (features, routes) =
            (self.matrix.layout().features(), std::mem::take(&mut self.pending));
        let blocks = self.lists.each().into_iter().zip(scores.chunks_mut(self.matrix.block_rows()));
        Ok(self.matrix.for_each(&mut self.workers, blocks, |_, page, (mut list, scores)| {
            list.partition(&routes, features, |feature| page.column(feature));
            list.add_leaf_values(leaves, scores);
        })?)
    }
}
