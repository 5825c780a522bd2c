use std::sync::Arc;

use gbt_data::{BinnedMatrix, Bins, SortedBlocks};
use rayon::prelude::*;

use crate::{
    FinderError, GainRule, Gradients, HistFinder, NodeId, Partition, Query, Split, SplitFinder,
};

/// The approximate finder with global proposals. For each tree it sketches the sorted blocks with
/// the Hessians as weights, and then runs the histogram finder on bins at those quantiles.
pub struct ApproxFinder {
    blocks: Arc<SortedBlocks>,
    parts: usize,
    bins: Vec<Bins>,
    finder: Option<HistFinder>,
}

impl ApproxFinder {
    /// A finder whose candidates divide each column into `parts`, which is the paper's 1/ε.
    pub fn new(blocks: impl Into<Arc<SortedBlocks>>, parts: usize) -> Self {
        Self { blocks: blocks.into(), parts, bins: Vec::new(), finder: None }
    }

    fn finder(&mut self) -> Result<&mut HistFinder, FinderError> {
        self.finder.as_mut().ok_or_else(|| "no tree has been started".into())
    }
}

impl SplitFinder for ApproxFinder {
    fn columns(&self) -> Vec<usize> {
        self.blocks.columns().iter().map(|column| column.column).collect()
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        let rows = (0..self.blocks.rows()).into_par_iter().with_min_len(16_384);
        let hessians: Vec<f64> = rows.map(|row| gradients.row(row).h).collect();
        let bins = self.blocks.propose(&hessians, self.parts)?;
        if self.finder.is_none() || bins != self.bins {
            // The old bins go first, so that the two are never in memory together.
            self.finder = None;
            self.finder = Some(HistFinder::new(BinnedMatrix::from_sorted(&self.blocks, &bins)));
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
