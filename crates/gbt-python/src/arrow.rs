//! Columns from Polars, pyarrow, and anything else that speaks Arrow.

use std::sync::OnceLock;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayReader, ArrayRef};
use arrow_schema::DataType;
use gbt::Column;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::raise;
use crate::lent::arrow_stream;

/// Columns with more cells to convert than this are shared among threads.
const PARALLEL_CELLS: usize = 100_000;

/// One column's arrays. They are converted only if the column is read.
#[pyclass(frozen, module = "gbt._native")]
pub struct ArrowColumn {
    name: String,
    data_type: DataType,
    arrays: Vec<ArrayRef>,
    converted: OnceLock<Result<Column<'static>, String>>,
}

#[pymethods]
impl ArrowColumn {
    #[new]
    fn new(source: &Bound<'_, PyAny>, name: String) -> PyResult<Self> {
        let (data_type, arrays) = read(source)?;
        Ok(Self { name, data_type, arrays, converted: OnceLock::new() })
    }

    fn __len__(&self) -> usize {
        self.arrays.iter().map(|array| array.len()).sum()
    }
}

impl ArrowColumn {
    fn converted(&self) -> &Result<Column<'static>, String> {
        self.converted.get_or_init(|| match self.data_type {
            // Polars exports a column of Python objects so, and their addresses mean nothing.
            DataType::FixedSizeBinary(8) => {
                Err("has Python objects or 8-byte values; cast it to texts or numbers".into())
            }
            _ => {
                // pyarrow lends texts that are not UTF-8, and keys past a dictionary's end.
                let valid =
                    self.arrays.iter().try_for_each(|array| array.to_data().validate_full());
                valid.map_err(|error| format!("is malformed: {error}"))?;
                gbt::io::from_arrow_arrays(&self.data_type, &self.arrays)
            }
        })
    }

    pub fn column(&self) -> PyResult<Column<'static>> {
        self.converted()
            .clone()
            .map_err(|problem| PyTypeError::new_err(format!("{} {problem}", self.name)))
    }

    /// Converts large columns together, without the GIL.
    pub fn prepare(py: Python<'_>, columns: &[&Self], threads: Option<usize>) -> PyResult<()> {
        let copied = columns.iter().filter(|column| !column.data_type.is_numeric());
        if copied.map(|column| column.__len__()).sum::<usize>() < PARALLEL_CELLS {
            return Ok(());
        }
        let convert =
            || columns.par_iter().with_max_len(1).for_each(|column| _ = column.converted());
        py.detach(|| gbt_kernel::with_threads(threads, convert)).map_err(raise)
    }
}

fn read(source: &Bound<'_, PyAny>) -> PyResult<(DataType, Vec<ArrayRef>)> {
    let stream = arrow_stream(source)?;
    let data_type = stream.field().data_type().clone();
    // A stream may be computed as it is read, on threads that need the GIL.
    let arrays = source.py().detach(|| stream.collect::<Result<_, _>>());
    Ok((data_type, arrays.map_err(raise)?))
}

/// A table's columns and their names.
#[pyfunction]
pub fn arrow_columns(source: &Bound<'_, PyAny>) -> PyResult<(Vec<ArrowColumn>, Vec<String>)> {
    let (DataType::Struct(fields), batches) = read(source)? else {
        return Err(PyTypeError::new_err("X must have rows and columns, but is one column"));
    };
    let columns = fields.iter().enumerate().map(|(at, field)| {
        let column = ArrowColumn {
            name: format!("column `{}`", field.name()),
            data_type: field.data_type().clone(),
            arrays: batches.iter().map(|batch| batch.as_struct().column(at).clone()).collect(),
            converted: OnceLock::new(),
        };
        (column, field.name().clone())
    });
    Ok(columns.unzip())
}
