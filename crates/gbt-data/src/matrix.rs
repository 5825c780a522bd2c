use std::sync::Arc;

use gbt_table::{Error, Schema, Table};
use rayon::prelude::*;

use crate::columns::{ColumnBlock, Store};
use crate::{BinColumn, Bins, CELL_ALIGNMENT, Codes, Layout, Panel, SortedBlocks, binning, layout};

/// The most bins that a numeric column can have.
pub const MAX_BINS: usize = gbt_table::MAX_LEVELS;

/// A column that has more than one bin, and so can be split.
#[derive(Clone, Debug)]
pub struct Feature {
    /// Its position in the schema.
    pub column: usize,
    /// Its bins.
    pub bins: Bins,
    /// The bin with the most rows.
    pub common_bin: u16,
    /// Whether its panel leaves out the rows in the common bin.
    pub sparse: bool,
    /// The number of rows outside the common bin.
    pub(crate) others: usize,
    pub(crate) store: Store,
    /// Its position among the features with the same store.
    pub(crate) place: usize,
}

impl Feature {
    pub(crate) fn is_flag(&self) -> bool {
        self.sparse && self.bins.count() == 2
    }

    /// How many of a table's `rows` its panel holds.
    pub(crate) fn entries(&self, rows: usize) -> usize {
        if self.sparse { self.others } else { rows }
    }

    /// The cells that it takes in a histogram.
    pub(crate) fn cells(&self) -> usize {
        if self.is_flag() { 1 } else { self.bins.count().next_multiple_of(CELL_ALIGNMENT) }
    }
}

/// A table with each cell replaced by the number of its bin.
pub struct BinnedMatrix {
    layout: Arc<Layout>,
    block_rows: usize,
    blocks: Vec<ColumnBlock>,
    codes: Vec<Codes>,
}

impl BinnedMatrix {
    /// Bins `table` as `schema` reads it, in the current rayon pool. A numeric column gets up to
    /// `max_bin` bins, one of them for missing values if it has any. A categorical column gets one
    /// for each level.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the schema.
    pub fn new(schema: &Schema, table: &Table<'_>, max_bin: usize) -> Result<Self, Error> {
        let block_rows = layout::block_rows(table.rows());
        let (layout, blocks) =
            binning::bin(schema, table, max_bin, block_rows, |_, count, bin| {
                (0..count).into_par_iter().map(bin).collect()
            })?;
        Ok(Self::with_codes(layout, block_rows, blocks))
    }

    /// Bins `sorted` by `bins`, which [`SortedBlocks::propose`] gave for it.
    ///
    /// # Errors
    ///
    /// Fails if a block is on disk and cannot be read.
    pub fn from_sorted(sorted: &SortedBlocks, bins: &[Bins]) -> Result<Self, crate::Error> {
        let layout = sorted.layout(bins)?;
        let mut blocks: Vec<_> = (0..sorted.pages.len()).map(|_| ColumnBlock::default()).collect();
        let (bin, mut workers) = (sorted.binner(&layout), vec![(); rayon::current_num_threads()]);
        sorted
            .pages
            .for_each(&mut workers, blocks.iter_mut(), |(), block, out| *out = bin(block))?;
        drop(bin);
        Ok(Self::with_codes(layout, sorted.block_rows(), blocks))
    }

    fn with_codes(layout: Layout, block_rows: usize, blocks: Vec<ColumnBlock>) -> Self {
        let codes = |panel: &Panel| panel.codes(layout.features(), &blocks);
        let codes = layout.panels().par_iter().map(codes).collect();
        Self { layout: layout.into(), block_rows, blocks, codes }
    }

    /// Its features and panels.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.layout.rows()
    }

    /// The number of rows in each block but the last, which may have fewer.
    pub fn block_rows(&self) -> usize {
        self.block_rows
    }

    /// The columns that can be split, in the schema's order.
    pub fn features(&self) -> &[Feature] {
        self.layout.features()
    }

    /// The panels. Each feature is in one.
    pub fn panels(&self) -> &[Panel] {
        self.layout.panels()
    }

    /// The rows of each panel.
    pub fn codes(&self) -> &[Codes] {
        &self.codes
    }

    /// The bins of one of [`features`](Self::features) in one block of rows.
    #[inline]
    pub fn column(&self, block: usize, feature: &Feature) -> BinColumn<'_> {
        self.blocks[block].column(feature)
    }
}
