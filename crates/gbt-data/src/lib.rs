//! Training data in the form that split finders scan.
//!
//! A [`BinnedMatrix`] holds each cell as the number of its bin, twice: by column in blocks of
//! rows, to partition nodes, and by row in [`Panel`]s, to build histograms. The layout follows the
//! content, so a mostly zero table costs only its other cells whether it came sparse or dense.
//!
//! A [`PagedMatrix`] has the same bins in pages, which need not fit in memory.
//!
//! [`SortedBlocks`] holds the values themselves, each column sorted once, for exact splits and for
//! proposing bins from weighted quantiles.
//!
//! ```
//! use gbt_data::BinnedMatrix;
//! use gbt_table::{Schema, Table};
//!
//! let table = Table::from_rows(&[1.0, 5.0, f64::NAN, 2.0], 1)?;
//! let (schema, _) = Schema::learn(&table, &Default::default())?;
//! let matrix = BinnedMatrix::new(&schema, &table, 256)?;
//! let bins = &matrix.features()[0].bins;
//! assert_eq!(bins.cuts(), [1.5, 3.5]);
//! assert_eq!(bins.missing_bin(), Some(3));
//! # Ok::<(), gbt_table::Error>(())
//! ```

mod binning;
mod bins;
mod buckets;
mod columns;
mod csc;
mod cuts;
mod dense;
mod error;
mod layout;
mod matrix;
mod paged;
mod pages;
mod panel;
mod proposal;
mod propose;
mod ranks;
mod shared;
mod sorted;
mod sparse;
mod tally;
mod transpose;

pub use binning::entries;
pub use bins::Bins;
pub use columns::{BinColumn, MAX_BLOCK_ROWS};
pub use csc::CscBlock;
pub use cuts::between;
pub use error::Error;
pub use layout::Layout;
pub use matrix::{BinnedMatrix, Feature, MAX_BINS};
pub use paged::{BinPage, PagedMatrix};
pub use panel::{CELL_ALIGNMENT, Codes, MAX_BYTE_SLOTS, MAX_PANEL_CELLS, Panel, Slot};
pub use sorted::{SortedBlocks, SortedColumn};
