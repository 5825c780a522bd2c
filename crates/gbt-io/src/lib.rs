#![doc = include_str!("../README.md")]

mod arrow;
mod cell;
mod chunked;
mod columnar;
mod csv;
mod dictionary;
mod error;
mod handle;
mod header;
mod join;
mod levels;
mod libsvm;
mod lines;
mod options;
mod origin;
mod percent;
mod source;
mod stream;
mod text;
mod window;
mod write;

use gbt_table::{Column, Table};
use rayon::prelude::*;

pub use crate::arrow::{from_arrow, from_arrow_arrays};
pub use crate::csv::MAX_CSV_COLUMNS;
pub use crate::error::Error;
pub use crate::levels::{Spellings, misread};
pub use crate::lines::MAX_LINE_BYTES;
pub use crate::options::{Columns, DateOrder, EmptyRows, Format, ReadOptions};
pub use crate::origin::Origin;
pub use crate::percent::Percent;
pub use crate::source::display_name;
pub use crate::stream::{Next, Stream, estimated_bytes, read};
pub use crate::write::{Cells, Form, Sheet};

/// What a file, or a folder of files, holds.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The columns that were kept, in the file's order.
    pub table: Table<'static>,
    /// The labels of a LIBSVM file that has them.
    pub labels: Option<Column<'static>>,
    /// The `qid:` of each row of a LIBSVM file that has any, missing where a row has none.
    pub queries: Option<Column<'static>>,
    /// Those of [`ReadOptions::copies`] that the file has, in that order.
    pub copies: Vec<Cells>,
    /// The name of every column, kept or not. LIBSVM has none.
    pub header: Vec<String>,
    /// The columns whose cells are like `51%`, and whose values are therefore fractions.
    pub percentages: Vec<String>,
    /// Where each row came from.
    pub origin: Origin,
}

/// Collects parallel results. The error is the first in order, whichever thread was quickest.
fn in_order<T: Send, E: Send>(
    results: impl ParallelIterator<Item = Result<T, E>>,
) -> Result<Vec<T>, E> {
    results.collect::<Vec<_>>().into_iter().collect()
}
