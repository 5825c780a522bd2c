//! The steps from a table to blocks of bins, wherever the blocks then go.

use std::ops::Range;

use gbt_kernel::Team;
use gbt_table::{Error, Features, Schema, Table};

use crate::columns::ColumnBlock;
use crate::shared::{self, Share};
use crate::sparse::Transposed;
use crate::{Layout, MAX_BINS, dense, layout};

/// Makes the block of bins that has this number.
pub(crate) type Binner<'a> = &'a (dyn Fn(usize) -> ColumnBlock + Sync);

/// Finds the layout of `table`, and what `store(layout, blocks, binner)` makes of its blocks.
pub(crate) fn bin<T>(
    schema: &Schema,
    table: &Table<'_>,
    max_bin: usize,
    block_rows: usize,
    store: impl FnOnce(&Layout, usize, Binner<'_>) -> T,
) -> Result<(Layout, T), Error> {
    let (rows, max_bin) = (table.rows(), max_bin.clamp(2, MAX_BINS));
    let ranges: Vec<Range<usize>> = layout::ranges(rows, block_rows);
    let team = Some(Team::current()).filter(Team::is_shared);
    Ok(match schema.bind(table)? {
        Features::Dense(table) => {
            let censuses = match team {
                Some(team) => shared::censuses(&team, Share::Dense(&table), schema, rows, max_bin),
                None => dense::censuses(&table, schema, rows, max_bin),
            };
            let layout = Layout::new(censuses, rows);
            let block = |at: usize| dense::block(&table, layout.features(), ranges[at].clone());
            let stored = store(&layout, ranges.len(), &block);
            (layout, stored)
        }
        Features::Sparse(table) => {
            let blocks = ranges.len();
            let transposed = Transposed::new(table, schema.width(), ranges);
            let censuses = match team {
                Some(team) => {
                    shared::censuses(&team, Share::Sparse(&transposed), schema, rows, max_bin)
                }
                None => transposed.censuses(rows, max_bin),
            };
            let layout = Layout::new(censuses, rows);
            let stored = store(&layout, blocks, &transposed.binner(layout.features()));
            (layout, stored)
        }
    })
}

/// The cells of a dense table, or the entries of a sparse one.
pub fn entries(table: &Table<'_>) -> usize {
    let rows = table.rows();
    table.sparse().map_or(rows * table.width(), |matrix| matrix.columns(0..rows).len())
}
