//! The forms that `_columns.py` and `_data.py` make, as tables. No numbers are copied.

use gbt::table::ColumnType;
use gbt::{Column, Dataset, Names, SparseRows, Table};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::arrow::ArrowColumn;
use crate::error::raise;
use crate::files::Roles;
use crate::lent::Array;

/// One value a row.
pub enum PyColumn<'py> {
    Plain(Array<'py>),
    /// With whether each row is missing.
    Masked(Array<'py>, Array<'py>),
    /// With what the numbers stand for.
    Typed(Array<'py>, ColumnType),
    /// With the texts that they are positions in, whose order is only that of first appearance.
    Texts(Array<'py>, ColumnType),
    Arrow(Bound<'py, ArrowColumn>),
}

// This is by hand because a derived one raises and catches an exception for each form that it tries.
impl<'py> FromPyObject<'_, 'py> for PyColumn<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(column) = object.cast::<ArrowColumn>() {
            return Ok(Self::Arrow(column.to_owned()));
        }
        if !object.is_instance_of::<PyTuple>() {
            return object.extract().map(Self::Plain);
        }
        let (values, more): (Array<'py>, Bound<'py, PyAny>) = object.extract()?;
        if more.is_instance_of::<PyList>() || more.is_instance_of::<PyTuple>() {
            let levels = ColumnType::Text(more.extract::<Vec<String>>()?.into());
            let form = if more.is_instance_of::<PyList>() { Self::Texts } else { Self::Typed };
            return Ok(form(values, levels));
        }
        Ok(match more.cast::<PyString>().map(|name| name.to_str()) {
            Ok(Ok("time")) => Self::Typed(values, ColumnType::Time),
            Ok(Ok("boolean")) => Self::Typed(values, ColumnType::Boolean),
            Ok(Ok("integer")) => Self::Typed(values, ColumnType::Integer),
            _ => Self::Masked(values, more.extract()?),
        })
    }
}

impl PyColumn<'_> {
    fn column(&self) -> PyResult<Column<'_>> {
        match self {
            Self::Plain(values) => values.column(None),
            Self::Masked(values, mask) => values.column(Some(mask)),
            Self::Typed(values, meaning) => Ok(values.column(None)?.with_type(meaning.clone())),
            Self::Texts(values, levels) => {
                Ok(values.column(None)?.with_type(levels.clone()).with_arbitrary_order(true))
            }
            Self::Arrow(column) => column.get().column(),
        }
    }

    fn arrow(&self) -> Option<&ArrowColumn> {
        if let Self::Arrow(column) = self { Some(column.get()) } else { None }
    }
}

pub fn all<'a>(columns: &'a [PyColumn<'_>]) -> PyResult<Vec<Column<'a>>> {
    columns.iter().map(PyColumn::column).collect()
}

/// Features.
pub enum PyTable<'py> {
    Matrix(Array<'py>),
    Columns(Python<'py>, Vec<PyColumn<'py>>, Option<Vec<String>>),
    Sparse(usize, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyColumn<'py>),
}

impl<'py> FromPyObject<'_, 'py> for PyTable<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.cast::<PyTuple>().map(|parts| parts.len()) {
            Err(_) => object.extract().map(Self::Matrix),
            Ok(2) => {
                object.extract().map(|(columns, names)| Self::Columns(object.py(), columns, names))
            }
            Ok(_) => object.extract().map(|(width, starts, columns, values)| {
                Self::Sparse(width, starts, columns, values)
            }),
        }
    }
}

impl PyTable<'_> {
    pub fn table(&self, threads: Option<usize>) -> PyResult<Table<'_>> {
        match self {
            Self::Matrix(matrix) => return matrix.table(),
            Self::Columns(py, columns, names) => {
                let from_arrow: Vec<_> = columns.iter().filter_map(PyColumn::arrow).collect();
                ArrowColumn::prepare(*py, &from_arrow, threads)?;
                match names {
                    Some(names) => Table::from_named_columns(names.iter().zip(all(columns)?)),
                    None => Table::from_columns(all(columns)?),
                }
            }
            Self::Sparse(width, offsets, columns, values) => {
                SparseRows::new(*width, offsets.to_vec()?, columns.as_slice()?, values.column()?)
                    .and_then(Table::from_sparse)
            }
        }
        .map_err(raise)
    }
}

/// Features, and the columns that go with them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PyDataset<'py> {
    table: PyTable<'py>,
    labels: Vec<PyColumn<'py>>,
    weights: Option<PyColumn<'py>>,
    offsets: Vec<PyColumn<'py>>,
    groups: Option<PyColumn<'py>>,
    time: Option<PyColumn<'py>>,
    names: Roles,
}

impl PyDataset<'_> {
    pub fn dataset(&self, threads: Option<usize>) -> PyResult<Dataset<'_>> {
        let (mut names, given) = (Names::default(), self.names.clone());
        (names.targets, names.offsets, names.group) = (given.target, given.offset, given.group);
        (names.weight, names.time) = (given.weight, given.time);
        let data = Dataset::with_label_columns(self.table.table(threads)?, all(&self.labels)?)
            .with_names(names);
        let data = all(self.weights.as_slice())?.into_iter().fold(data, Dataset::with_weights);
        let data = all(&self.offsets)?.into_iter().fold(data, Dataset::with_offset);
        let data = all(self.groups.as_slice())?.into_iter().fold(data, Dataset::with_groups);
        Ok(all(self.time.as_slice())?.into_iter().fold(data, Dataset::with_time))
    }
}
