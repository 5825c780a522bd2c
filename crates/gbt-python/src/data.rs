//! NumPy arrays as tables, without copies.

use gbt::table::{ColumnType, Number, Values};
use gbt::{Column, Dataset, Names, SparseRows, Table};
use numpy::ndarray::{ArrayView1, Axis, Ix1, s};
use numpy::{Element, PyArrayMethods, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::error::raise;

struct View<'a, T>(ArrayView1<'a, T>);

impl<T: Number> Values for View<'_, T> {
    fn column_type(&self) -> ColumnType {
        T::TYPE
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, row: usize) -> f64 {
        self.0[row].to_f64()
    }

    fn read(&self, start: usize, out: &mut [f64]) {
        let rows = self.0.slice(s![start..start + out.len()]);
        numpy::ndarray::Zip::from(out).and(rows).for_each(|to, from| *to = from.to_f64());
    }
}

/// The columns of a matrix, or a vector as one column.
fn columns<'a, T: Element + Number>(array: &'a PyReadonlyArrayDyn<'_, T>) -> Vec<Column<'a>> {
    let array = array.as_array();
    let matrix = if array.ndim() == 1 { array.insert_axis(Axis(1)) } else { array };
    let column = |at| matrix.clone().index_axis_move(Axis(1), at).into_dimensionality::<Ix1>().ok();
    let width = matrix.shape().get(1).copied().unwrap_or(0);
    (0..width).filter_map(column).map(|view| Column::new(View(view))).collect()
}

macro_rules! arrays {
    ($($variant:ident $number:ty),*) => {
        /// An array that is borrowed for reading.
        pub enum Array<'py> {
            $($variant(PyReadonlyArrayDyn<'py, $number>),)*
        }

        impl<'py> FromPyObject<'_, 'py> for Array<'py> {
            type Error = PyErr;

            fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                $(if let Ok(array) = object.extract() {
                    return Ok(Self::$variant(array));
                })*
                Err(PyTypeError::new_err("expected a NumPy array of numbers or booleans"))
            }
        }

        impl Array<'_> {
            fn columns(&self) -> Vec<Column<'_>> {
                match self {
                    $(Self::$variant(array) => columns(array),)*
                }
            }
        }
    };
}
arrays!(F64 f64, F32 f32, I64 i64, I32 i32, I16 i16, I8 i8, U64 u64, U32 u32, U16 u16, U8 u8, Bool bool);

#[derive(FromPyObject)]
enum Meaning {
    Named(String),
    Levels(Vec<String>),
}

/// A vector, and what it stands for if its dtype does not say.
#[derive(FromPyObject)]
pub struct PyColumn<'py>(Array<'py>, Option<Meaning>);

impl PyColumn<'_> {
    fn column(&self) -> PyResult<Column<'_>> {
        let [column] = <[Column<'_>; 1]>::try_from(self.0.columns())
            .map_err(|_| PyTypeError::new_err("expected one column"))?;
        let column_type = match &self.1 {
            None => return Ok(column),
            Some(Meaning::Levels(levels)) => ColumnType::Text(levels.as_slice().into()),
            Some(Meaning::Named(name)) => match name.as_str() {
                "time" => ColumnType::Time,
                "boolean" => ColumnType::Boolean,
                _ => ColumnType::Integer,
            },
        };
        Ok(column.with_type(column_type))
    }
}

/// Features, in the forms that `_data.py` makes.
#[derive(FromPyObject)]
pub enum PyTable<'py> {
    Columns(Vec<PyColumn<'py>>, Option<Vec<String>>),
    Sparse(usize, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyColumn<'py>),
    Matrix(Array<'py>),
}

impl PyTable<'_> {
    pub fn table(&self) -> PyResult<Table<'_>> {
        match self {
            Self::Matrix(matrix) => Table::from_columns(matrix.columns()),
            Self::Columns(columns, names) => {
                let columns = all(columns)?;
                match names {
                    Some(names) => Table::from_named_columns(names.iter().zip(columns)),
                    None => Table::from_columns(columns),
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
    label_names: Vec<String>,
    weights: Option<PyColumn<'py>>,
    offsets: Vec<PyColumn<'py>>,
    groups: Option<PyColumn<'py>>,
    time: Option<PyColumn<'py>>,
}

pub fn all<'a>(columns: &'a [PyColumn<'_>]) -> PyResult<Vec<Column<'a>>> {
    columns.iter().map(PyColumn::column).collect()
}

impl PyDataset<'_> {
    pub fn dataset(&self) -> PyResult<Dataset<'_>> {
        let mut names = Names::default();
        names.targets.clone_from(&self.label_names);
        let data =
            Dataset::with_label_columns(self.table.table()?, all(&self.labels)?).with_names(names);
        let data = all(self.weights.as_slice())?.into_iter().fold(data, Dataset::with_weights);
        let data = all(&self.offsets)?.into_iter().fold(data, Dataset::with_offset);
        let data = all(self.groups.as_slice())?.into_iter().fold(data, Dataset::with_groups);
        Ok(all(self.time.as_slice())?.into_iter().fold(data, Dataset::with_time))
    }
}
