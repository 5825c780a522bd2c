//! Reads CSV, TSV, LIBSVM and Parquet files, and Arrow record batches, into [`Table`]s.
//!
//! A file gives the table that its author meant or, where that is in doubt, an [`Error`] that
//! names the place and the option that settles it. The crate's README has the rules. Work runs on
//! the current rayon pool, and the result does not depend on its size.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("houses.csv");
//! std::fs::write(&path, "town;price\nYork;1.250,5\nBath;980\n")?;
//! let mut frame = gbt_io::read(&path, &gbt_io::ReadOptions::default())?;
//! assert_eq!(frame.table.remove("price")?.to_vec(), [1250.5, 980.0]);
//! assert!(frame.origin.locate(1).ends_with("houses.csv, line 3"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrow;
mod cell;
mod chunked;
mod csv;
mod dictionary;
mod error;
mod header;
mod libsvm;
mod lines;
mod options;
mod origin;
mod parquet;
mod source;

use std::path::Path;

use gbt_table::{Column, Table};
use rayon::prelude::*;

pub use crate::arrow::from_arrow;
pub use crate::csv::MAX_CSV_COLUMNS;
pub use crate::error::Error;
pub use crate::lines::MAX_LINE_BYTES;
pub use crate::options::{Columns, DateOrder, EmptyRows, Format, ReadOptions};
pub use crate::origin::Origin;
use crate::source::Source;

/// What a file, or a folder of files, holds.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The columns that were kept, in the file's order.
    pub table: Table<'static>,
    /// The labels of a LIBSVM file that has them.
    pub labels: Option<Column<'static>>,
    /// The `qid:` of each row of a LIBSVM file that has any, missing where a row has none.
    pub queries: Option<Column<'static>>,
    /// The columns that the file calls categorical, each with whether its levels kept their order.
    pub dictionaries: std::collections::HashMap<String, bool>,
    /// The name of every column, kept or not. LIBSVM has none.
    pub header: Vec<String>,
    /// Where each row came from.
    pub origin: Origin,
}

/// Reads a file, a folder of files with the same columns, or standard input if `path` is `-`.
///
/// # Errors
///
/// Fails if the data cannot be read, is damaged or over a limit, or could mean two things.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Frame, Error> {
    options.check()?;
    let sources = Source::load_all(path)?;
    let is_parquet = |source: &Source| source.is_parquet(options.format);
    if all_or_none(&sources, is_parquet, |source| &source.path, "Parquet")? {
        return parquet::read(&sources, &options.columns);
    }
    let texts = in_order(sources.par_iter().map(|source| source.decode(options)))?;
    let is_libsvm = |text: &source::Text<'_>| {
        options.format.map_or_else(|| libsvm::recognise(text), |f| f == Format::Libsvm)
    };
    if all_or_none(&texts, is_libsvm, |text| text.path, "LIBSVM")? {
        libsvm::read(&texts)
    } else {
        csv::read(&texts, options)
    }
}

/// Whether every file is in the named format. It is an error if only some are.
fn all_or_none<T>(
    files: &[T],
    has_format: impl Fn(&T) -> bool,
    path: impl Fn(&T) -> &Path,
    format: &str,
) -> Result<bool, Error> {
    match files.iter().partition::<Vec<_>, _>(|file| has_format(file)) {
        (with, without) if !with.is_empty() && !without.is_empty() => {
            let other = path(with[0]).display();
            let problem = format!(
                "it is not {format}, but {other} is; the files of a folder must have one format"
            );
            Err(Error::file(path(without[0]), problem))
        }
        (with, _) => Ok(!with.is_empty()),
    }
}

/// Collects parallel results. The error is the first in order, whichever thread was quickest.
fn in_order<T: Send, E: Send>(
    results: impl ParallelIterator<Item = Result<T, E>>,
) -> Result<Vec<T>, E> {
    results.collect::<Vec<_>>().into_iter().collect()
}
