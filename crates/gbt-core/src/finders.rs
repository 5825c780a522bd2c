//! The split finders that `tree_method` and `device` name.

use std::sync::Arc;

use gbt_data::{BinnedMatrix, MAX_BLOCK_ROWS, PagedMatrix, SortedBlocks};
use gbt_kernel::Team;
use gbt_kernel::paging::{Budget, Lease};
use gbt_split::{ApproxFinder, FinderError, HistFinder, PagedRows, SortedFinder, SplitFinder};
use gbt_table::{Schema, Table};

use crate::params::{Device, Settings, TreeMethod};

type Finders = Vec<Box<dyn SplitFinder>>;

fn boxed<F: SplitFinder + 'static>(count: usize, make: impl Fn() -> F) -> Finders {
    (0..count).map(|_| Box::new(make()) as _).collect()
}

/// Up to `count` finders that share one copy of the data, to grow that many trees at a time.
pub(crate) fn built_in(
    settings: &Settings,
    schema: &Schema,
    table: &Table<'_>,
    count: usize,
) -> Result<Finders, FinderError> {
    let (rows, entries, budget) = (table.rows(), gbt_data::entries(table), Budget::current());
    if settings.device == Device::Gpu {
        if let Some(budget) = &budget {
            let bytes = HistFinder::bytes(rows, entries);
            budget.require("training on a GPU", |paging| paging.resident >= 2 * bytes)?;
        }
        return on_gpu(|| BinnedMatrix::new(schema, table, settings.max_bin), count);
    }
    // Each further finder has histograms, gradients and, for sorted columns, a copy of its own.
    let each = 32 * rows + if settings.tree_method == TreeMethod::Hist { 0 } else { 24 * entries };
    let count =
        budget.as_ref().map_or(count, |it| count.min(it.spare() / (each + it.share)).max(1));
    // Workers exchange sums in one order, so they grow one tree at a time.
    let count = if Team::current().is_shared() { 1 } else { count };
    let sorted = || SortedBlocks::new(schema, table, MAX_BLOCK_ROWS);
    let parts = if settings.sketch_eps > 0.0 {
        settings.sketch_eps.recip().ceil() as usize
    } else {
        settings.max_bin
    };
    let finder = match settings.tree_method {
        TreeMethod::Hist => {
            let fits =
                |it: Arc<Budget>| it.lease(HistFinder::bytes(rows, entries)).map(Lease::keep);
            if budget.is_some_and(|budget| fits(budget).is_none()) {
                let rows = PagedRows::new(PagedMatrix::new(schema, table, settings.max_bin)?)?;
                return Ok(vec![Box::new(HistFinder::over(rows))]);
            }
            let matrix = Arc::new(BinnedMatrix::new(schema, table, settings.max_bin)?);
            return Ok(boxed(count, || HistFinder::new(matrix.clone())));
        }
        TreeMethod::Approx => {
            let blocks = Arc::new(sorted()?);
            return Ok(boxed(count, || ApproxFinder::new(blocks.clone(), parts)));
        }
        TreeMethod::Exact => {
            SortedFinder::reserve(rows)?;
            SortedFinder::exact(&sorted()?)?
        }
        TreeMethod::ApproxLocal => {
            SortedFinder::reserve(rows)?;
            SortedFinder::local(&sorted()?, parts)?
        }
    };
    Ok(boxed(count, || finder.clone()))
}

#[cfg(feature = "gpu")]
fn on_gpu(
    bin: impl FnOnce() -> Result<BinnedMatrix, gbt_table::Error> + Send,
    count: usize,
) -> Result<Finders, FinderError> {
    /// Each finder has its own rows and gradients on the device.
    const MOST_FINDERS: usize = 4;
    let (device, matrix) = rayon::join(gbt_gpu::Device::open, bin);
    let matrix = gbt_gpu::GpuMatrix::new(&device?, &matrix?)?;
    (0..count.min(MOST_FINDERS)).map(|_| Ok(Box::new(matrix.finder()?) as _)).collect()
}

#[cfg(not(feature = "gpu"))]
fn on_gpu<T>(_: impl FnOnce() -> T, _: usize) -> Result<Finders, FinderError> {
    Err("the `device` gpu needs a build of gbt with its `gpu` feature".into())
}
