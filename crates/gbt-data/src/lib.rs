#![doc = include_str!("../README.md")]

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
pub use panel::{CELL_ALIGNMENT, Codes, MAX_PANEL_CELLS, Panel, Slot};
pub use sorted::{SortedBlocks, SortedColumn};
