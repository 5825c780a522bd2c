//! Rows that the histogram finder does not hold itself.

use std::sync::Arc;

use gbt_data::Layout;
use gbt_table::Condition;

use super::Histogram;
use crate::{FinderError, Gradients, NodeId, Partition};

/// Binned rows on disk, on a device or on other machines, which are summed for many nodes at once.
/// [`HistFinder::over`](crate::HistFinder::over) adds the subtraction of siblings and the search.
///
/// # Errors
///
/// Any method may fail if the rows are out of reach.
pub trait BinnedRows: Send {
    /// The features, and the cells that they add to.
    fn layout(&self) -> &Arc<Layout>;

    /// The most bytes of histograms that one call of [`sum`](Self::sum) should fill, and as many
    /// again that the finder may keep.
    fn histogram_bytes(&self) -> usize {
        super::KEPT_BYTES
    }

    /// Puts every row in node 0. Rows outside the gradients' sample only follow the splits.
    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError>;

    /// Moves rows to their nodes' children. It may wait until they are next needed.
    fn partition(&mut self, routes: Vec<Route>) -> Result<(), FinderError>;

    /// Adds the sampled rows of each of `nodes` to its histograms, which start at zero. Those of
    /// `nodes[n]` are `histograms[n]`, one for each panel.
    ///
    /// A [sparse](gbt_data::Feature::sparse) feature's common bin must stay zero, as must the
    /// cells that pad a slot or the flags.
    fn sum(
        &mut self,
        gradients: &Gradients,
        nodes: &[NodeId],
        histograms: &mut [Vec<Histogram>],
    ) -> Result<(), FinderError>;

    /// Adds each value to the scores of the rows in its node.
    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError>;
}

/// A split in terms of bins.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route {
    /// The node that it divides.
    pub node: NodeId,
    /// Its left child, which takes the next unused number. The right child is `left + 1`.
    pub left: NodeId,
    /// The feature's position in the layout.
    pub feature: usize,
    /// 1 for each bin that goes left. It has at least 256 entries, so a byte can index it unchecked.
    pub goes_left: Vec<u8>,
}

impl Route {
    pub(super) fn new(layout: &Layout, &Partition { node, split, left }: &Partition<'_>) -> Self {
        let feature = layout.features().partition_point(|feature| feature.column < split.column);
        let bins = &layout.features()[feature].bins;
        let mut goes_left = vec![0; bins.count().max(256)];
        match &split.condition {
            Condition::AtMost(threshold) => goes_left[..=usize::from(bins.bin(*threshold))].fill(1),
            Condition::OneOf(codes) => codes.iter().for_each(|&code| goes_left[code as usize] = 1),
        }
        if let Some(bin) = bins.missing_bin() {
            goes_left[bin] = split.missing_left.into();
        }
        Self { node, left, feature, goes_left }
    }
}
