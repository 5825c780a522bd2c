//! `gbt.File`, and the roles of its columns.

use std::path::PathBuf;
use std::str::FromStr;

use gbt::{Column, Files, Table};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::raise;

#[derive(FromPyObject)]
pub struct File {
    pub path: PathBuf,
    format: Option<String>,
    delimiter: Option<char>,
    decimal: Option<char>,
    date_order: Option<String>,
    encoding: Option<String>,
    empty_rows: Option<String>,
    percent: Option<String>,
    keep_totals: bool,
    keep_case: bool,
}

/// The names of the columns that are not features.
#[derive(Clone, Default, FromPyObject)]
pub struct Roles {
    pub target: Vec<String>,
    pub weight: Option<String>,
    pub offset: Vec<String>,
    pub group: Option<String>,
    pub time: Option<String>,
    ignore: Vec<String>,
}

/// Refuses a wanted name that is not among those found, and offers the nearest.
#[pyfunction]
pub fn require_columns(found: Vec<String>, wanted: Vec<String>) -> PyResult<()> {
    let empty = found.into_iter().map(|name| (name, Column::new(&[0.0; 0][..])));
    Table::from_named_columns(empty)
        .and_then(|table| table.positions(&wanted))
        .map(drop)
        .map_err(raise)
}

fn parsed<T: FromStr<Err: ToString>>(text: &Option<String>) -> PyResult<Option<T>> {
    let choice = text.as_deref().map(T::from_str).transpose();
    choice.map_err(|error| PyValueError::new_err(error.to_string()))
}

impl File {
    pub fn reader(&self, roles: Roles) -> PyResult<Files> {
        let mut files = Files::new();
        let (ours, read) = (&mut files.roles, &mut files.read);
        (ours.targets, ours.weight, ours.offsets) = (roles.target, roles.weight, roles.offset);
        (ours.group, ours.time, files.ignore) = (roles.group, roles.time, roles.ignore);
        (read.format, read.date_order) = (parsed(&self.format)?, parsed(&self.date_order)?);
        (read.decimal, read.encoding) = (self.decimal, self.encoding.clone());
        (read.empty_rows, read.percent) = (parsed(&self.empty_rows)?, parsed(&self.percent)?);
        (read.keep_totals, files.keep_case) = (self.keep_totals, self.keep_case);
        read.delimiter = (self.delimiter.map(u8::try_from).transpose())
            .map_err(|_| PyValueError::new_err("the delimiter must be an ASCII character"))?;
        Ok(files)
    }
}
