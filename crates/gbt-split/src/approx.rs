use std::sync::Arc;

use gbt_data::{BinnedMatrix, Bins, PagedMatrix, SortedBlocks};
use gbt_kernel::Buffer;
use gbt_kernel::paging::{Budget, Lease};

use crate::{
    FinderError, GainRule, Gradients, HistFinder, NodeId, PagedRows, Partition, Query, Split,
    SplitFinder,
};

/// The approximate finder with global proposals. For each tree it sketches the sorted blocks with
/// the Hessians as weights, and then runs the histogram finder on bins at those quantiles.
pub struct ApproxFinder {
    blocks: Arc<SortedBlocks>,
    parts: usize,
    bins: Vec<Bins>,
    finder: Option<HistFinder>,
    lease: Option<Lease>,
}

impl ApproxFinder {
    /// A finder whose candidates divide each column into `parts`, which is the paper's 1/ε.
    pub fn new(blocks: impl Into<Arc<SortedBlocks>>, parts: usize) -> Self {
        Self { blocks: blocks.into(), parts, bins: Vec::new(), finder: None, lease: None }
    }

    fn finder(&mut self) -> Result<&mut HistFinder, FinderError> {
        self.finder.as_mut().ok_or_else(|| "no tree has been started".into())
    }
}

impl SplitFinder for ApproxFinder {
    fn columns(&self) -> Vec<usize> {
        self.blocks.columns().iter().map(|column| column.column).collect()
    }

    fn missing_columns(&self) -> Option<Vec<usize>> {
        Some(self.blocks.columns().iter().filter(|it| it.any_missing).map(|it| it.column).collect())
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        let hessians = Buffer::from_fn(self.blocks.rows(), |row| gradients.row(row).h);
        let bins = self.blocks.propose(&hessians, self.parts)?;
        drop(hessians);
        if self.finder.is_none() || bins != self.bins {
            // The old bins go first, so that the two are never in memory together.
            (self.finder, self.lease) = (None, None);
            let blocks = &self.blocks;
            let entries = blocks.columns().iter().map(|it| blocks.rows() - it.implied_rows).sum();
            self.lease = Budget::current()
                .and_then(|it| it.lease(HistFinder::bytes(blocks.rows(), entries)));
            self.finder = Some(if self.lease.is_some() || Budget::current().is_none() {
                HistFinder::new(BinnedMatrix::from_sorted(blocks, &bins)?)
            } else {
                HistFinder::over(PagedRows::new(PagedMatrix::from_sorted(blocks, &bins)?)?)
            });
            self.bins = bins;
        }
        self.finder()?.start_tree(gradients)
    }

    fn find(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError> {
        self.finder()?.find(gradients, rule, queries)
    }

    fn partition(&mut self, partitions: &[Partition<'_>]) -> Result<(), FinderError> {
        self.finder()?.partition(partitions)
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        self.finder()?.add_leaf_values(leaves, scores)
    }
}
