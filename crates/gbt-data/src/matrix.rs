use std::sync::Arc;

use gbt_table::{Error, Features, Schema, Table};
use rayon::prelude::*;

use crate::columns::{ColumnBlock, Store};
use crate::sparse::Transposed;
use crate::{
    BinColumn, Bins, CELL_ALIGNMENT, Codes, CscBlock, Layout, Panel, SortedBlocks, dense, layout,
};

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
        let (rows, max_bin) = (table.rows(), max_bin.clamp(2, MAX_BINS));
        let block_rows = layout::block_rows(rows);
        let ranges = layout::ranges(rows, block_rows);
        let (layout, blocks): (_, Vec<_>) = match schema.bind(table)? {
            Features::Dense(table) => {
                let layout = Layout::new(dense::censuses(&table, schema, rows, max_bin), rows);
                let block = |range| dense::block(&table, layout.features(), range);
                let blocks = ranges.into_par_iter().map(block).collect();
                (layout, blocks)
            }
            Features::Sparse(table) => {
                let transposed = Transposed::new(&table, schema.width(), &ranges);
                let layout = Layout::new(transposed.censuses(rows, max_bin), rows);
                let blocks = transposed.into_blocks(layout.features());
                (layout, blocks)
            }
        };
        Ok(Self::with_codes(layout, block_rows, blocks))
    }

    /// Bins `sorted` by `bins`, which [`SortedBlocks::propose`] gave for it.
    pub fn from_sorted(sorted: &SortedBlocks, bins: &[Bins]) -> Self {
        let census = |(position, bins): (usize, &Bins)| {
            (sorted.columns()[position].column, sorted.census(position, bins))
        };
        let layout = Layout::new(bins.par_iter().enumerate().map(census).collect(), sorted.rows());
        let sources: Vec<_> =
            sorted.columns().iter().map(|column| column.implied).enumerate().collect();
        let bin = |block: &CscBlock| block.bin(layout.features(), &sources, Bins::bin_sorted);
        let blocks = sorted.blocks().par_iter().map(bin).collect();
        Self::with_codes(layout, sorted.block_rows(), blocks)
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
