//! Writing results to a file or to standard output.

use std::io::{self, Write};
use std::path::Path;

use gbt::model::write_atomically;

use crate::failure::Failure;

/// Writes to `path` if there is one, and else to `out`.
pub fn write_to(
    path: Option<&Path>,
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let Some(path) = path else { return Ok(write(out)?) };
    write_atomically(path, write)
        .map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))
}

/// Keeps the kind of the system's error, which tells a closed pipe.
pub fn from_csv(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// `text` with an apostrophe before it if a spreadsheet would run it as a formula.
pub fn inert(text: &str) -> String {
    let body = text.trim_start();
    let is_formula =
        body.len() > 1 && body.starts_with(['=', '+', '-', '@']) && body.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text.into() }
}
