//! The split finders that `tree_method` names.

use std::sync::Arc;

use gbt_data::{BinnedMatrix, MAX_BLOCK_ROWS, SortedBlocks};
use gbt_split::{ApproxFinder, FinderError, HistFinder, SortedFinder, SplitFinder};
use gbt_table::{Schema, Table};

use crate::params::{Settings, TreeMethod};

/// `count` finders that share one copy of the data, to grow that many trees at a time.
pub(crate) fn built_in(
    settings: &Settings,
    schema: &Schema,
    table: &Table<'_>,
    count: usize,
) -> Result<Vec<Box<dyn SplitFinder>>, FinderError> {
    fn boxed<F: SplitFinder + 'static>(
        count: usize,
        make: impl Fn() -> F,
    ) -> Vec<Box<dyn SplitFinder>> {
        (0..count).map(|_| Box::new(make()) as _).collect()
    }
    let sorted = || SortedBlocks::new(schema, table, MAX_BLOCK_ROWS);
    let parts = if settings.sketch_eps > 0.0 {
        settings.sketch_eps.recip().ceil() as usize
    } else {
        settings.max_bin
    };
    let finder = match settings.tree_method {
        TreeMethod::Hist => {
            let matrix = Arc::new(BinnedMatrix::new(schema, table, settings.max_bin)?);
            return Ok(boxed(count, || HistFinder::new(matrix.clone())));
        }
        TreeMethod::Approx => {
            let blocks = Arc::new(sorted()?);
            return Ok(boxed(count, || ApproxFinder::new(blocks.clone(), parts)));
        }
        TreeMethod::ApproxLocal => SortedFinder::local(&sorted()?, parts)?,
        TreeMethod::Exact => SortedFinder::exact(&sorted()?)?,
    };
    Ok(boxed(count, || finder.clone()))
}
