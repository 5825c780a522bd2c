//! Memory that Python lends: NumPy's arrays and Arrow's streams.
#![allow(unsafe_code)]

use arrow_array::ffi_stream::ArrayStreamReader;
use gbt::table::{ColumnType, Number, Values};
use gbt::{Column, Table};
use numpy::ndarray::{ArrayView1, ArrayView2, ArrayViewD, Axis, Zip, s};
use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::raise;

/// The arrays of any object that has Arrow's C stream interface.
pub fn arrow_stream(source: &Bound<'_, PyAny>) -> PyResult<ArrayStreamReader> {
    let capsule = source.call_method0(intern!(source.py(), "__arrow_c_stream__"))?;
    let stream = capsule.cast::<PyCapsule>()?.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: by Arrow's PyCapsule interface, a capsule of that name points to an `ArrowArrayStream`.
    // The reader moves it out and marks it released, so the capsule does not release it again.
    // It takes the arrays' content on trust, so `ArrowColumn` validates each before reading it.
    unsafe { ArrayStreamReader::from_raw(stream.as_ptr().cast()) }.map_err(raise)
}

fn view<'a, T: Element>(array: &'a Bound<'_, PyArrayDyn<T>>) -> ArrayViewD<'a, T> {
    // SAFETY: the reference keeps the array alive, `Array::extract` has checked its alignment and
    // its booleans, and nothing here writes to an array. A registered borrow would only exclude other
    // Rust extensions, not Python, and costs the square of a frame's columns, which are views of one
    // block.
    unsafe { array.as_array() }
}

/// A vector with any stride, and which of its rows are missing.
struct View<'a, T>(ArrayView1<'a, T>, Option<ArrayView1<'a, bool>>);

impl<T: Number> Values for View<'_, T> {
    fn column_type(&self) -> ColumnType {
        T::TYPE
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, row: usize) -> f64 {
        if self.1.is_some_and(|mask| mask[row]) { f64::NAN } else { self.0[row].to_f64() }
    }

    fn read(&self, start: usize, out: &mut [f64]) {
        let rows = s![start..start + out.len()];
        let pairs = Zip::from(out).and(self.0.slice(rows));
        match self.1 {
            None => pairs.for_each(|to, from| *to = from.to_f64()),
            Some(mask) => pairs.and(mask.slice(rows)).for_each(|to, from, &is_missing| {
                *to = if is_missing { f64::NAN } else { from.to_f64() };
            }),
        }
    }
}

fn column<'a, T: Number>(
    values: ArrayView1<'a, T>,
    mask: Option<ArrayView1<'a, bool>>,
) -> Column<'a> {
    match (values.to_slice(), mask) {
        (Some(values), None) => Column::new(values),
        _ => Column::new(View(values, mask)),
    }
}

fn vector<'a, T: Element>(array: &'a Bound<'_, PyArrayDyn<T>>) -> PyResult<ArrayView1<'a, T>> {
    view(array).into_dimensionality().map_err(|_| PyTypeError::new_err("expected one column"))
}

fn table<'a, T: Element + Number>(array: &'a Bound<'_, PyArrayDyn<T>>) -> PyResult<Table<'a>> {
    let matrix: ArrayView2<'a, T> = view(array).into_dimensionality().map_err(raise)?;
    match (matrix.to_slice(), matrix.ncols()) {
        (Some(cells), width @ 1..) => Table::from_rows(cells, width),
        (_, width) => Table::from_columns(
            (0..width).map(|at| column(matrix.index_axis_move(Axis(1), at), None)),
        ),
    }
    .map_err(raise)
}

/// NumPy takes any byte but 0 for true, and a view can have such bytes. A Rust `bool` must be 0 or 1.
fn plain_booleans(flags: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
    let bytes = flags.call_method1("view", ("u1",))?.cast_into::<PyArrayDyn<u8>>()?;
    let is_plain = view(&bytes).fold(0, |bits, byte| bits | byte) <= 1;
    if is_plain { Ok(flags) } else { bytes.call_method1("astype", ("?",)) }
}

macro_rules! arrays {
    ($($variant:ident $kind:literal $number:ty),*) => {
        /// A NumPy array of numbers or booleans.
        pub enum Array<'py> {
            $($variant(Bound<'py, PyArrayDyn<$number>>),)*
        }

        impl<'py> FromPyObject<'_, 'py> for Array<'py> {
            type Error = PyErr;

            fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                let array = object.cast::<PyUntypedArray>()?;
                // NumPy calls any empty array aligned, wherever it points.
                let is_readable = array.is_aligned() && !array.is_empty();
                let object = if is_readable { object.to_owned() } else { object.call_method0("copy")? };
                let dtype = array.dtype();
                let object = if dtype.kind() == b'b' { plain_booleans(object)? } else { object };
                $(if (dtype.kind(), dtype.itemsize()) == ($kind, size_of::<$number>()) {
                    return Ok(Self::$variant(object.cast_into()?));
                })*
                Err(PyTypeError::new_err("expected a NumPy array of numbers or booleans"))
            }
        }

        impl Array<'_> {
            /// A vector as a column, which is missing wherever `mask` is true.
            pub fn column<'a>(&'a self, mask: Option<&'a Self>) -> PyResult<Column<'a>> {
                let mask = mask.map(Self::flags).transpose()?;
                match self {
                    $(Self::$variant(array) if mask.is_none_or(|mask| mask.len() == array.len()) => {
                        Ok(column(vector(array)?, mask))
                    })*
                    _ => Err(PyValueError::new_err("the mask is not as long as the values")),
                }
            }

            pub fn table(&self) -> PyResult<Table<'_>> {
                match self {
                    $(Self::$variant(array) => table(array),)*
                }
            }
        }
    };
}
arrays!(
    F64 b'f' f64, F32 b'f' f32, I64 b'i' i64, I32 b'i' i32, I16 b'i' i16, I8 b'i' i8,
    U64 b'u' u64, U32 b'u' u32, U16 b'u' u16, U8 b'u' u8, Bool b'b' bool
);

impl Array<'_> {
    fn flags(&self) -> PyResult<ArrayView1<'_, bool>> {
        match self {
            Self::Bool(flags) => vector(flags),
            _ => Err(PyTypeError::new_err("expected a mask of booleans")),
        }
    }
}
