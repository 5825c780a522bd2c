//! `OSError` where the system refused, and `ValueError` for bad input.

use std::error::Error;
use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

const READING_FLAGS: [&str; 9] = [
    "--format",
    "--delimiter",
    "--decimal",
    "--date-order",
    "--encoding",
    "--empty-rows",
    "--percent",
    "--keep-totals",
    "--keep-case",
];

pub fn raise(error: impl Error + 'static) -> PyErr {
    raise_in("", error)
}

/// The same, with `place` before its message.
pub fn raise_in(place: &str, error: impl Error + 'static) -> PyErr {
    let chain = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let mut message = format!("{place}{error}");
    if READING_FLAGS.iter().any(|flag| message.contains(flag)) {
        message += " (in Python, as a keyword of gbt.File(path, ...))";
    }
    match chain.filter_map(|error| error.downcast_ref::<io::Error>()).next() {
        Some(cause) => io::Error::new(cause.kind(), message).into(),
        None => PyValueError::new_err(message),
    }
}
