//! Arrays of Python objects.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyList};

/// Each object's position among the distinct ones, or −1 for `None` and NaN; and the distinct ones.
#[pyfunction]
pub fn factorize<'py>(
    objects: PyReadonlyArray1<'py, Py<PyAny>>,
) -> PyResult<(Bound<'py, PyArray1<i32>>, Bound<'py, PyList>)> {
    let (py, objects) = (objects.py(), objects.as_array());
    let known = PyDict::new(py);
    let look_up = |object: &Bound<'py, PyAny>| {
        if object.is_none() || object.cast::<PyFloat>().is_ok_and(|float| float.value().is_nan()) {
            return Ok(-1);
        }
        let next = known.len() as i32;
        known
            .get_item(object)?
            .map_or_else(|| known.set_item(object, next).map(|()| next), |code| code.extract())
    };
    // A column of texts is mostly the same few objects over again, so their addresses are tried first.
    let mut recent = vec![(std::ptr::null_mut(), 0); objects.len().next_power_of_two().min(4096)];
    let mask = recent.len() - 1;
    let code = |object: &Py<PyAny>| {
        let slot = &mut recent[(object.as_ptr() as usize >> 4) & mask];
        if slot.0 != object.as_ptr() {
            *slot = (object.as_ptr(), look_up(object.bind(py))?);
        }
        Ok(slot.1)
    };
    let codes = objects.iter().map(code).collect::<PyResult<Vec<i32>>>()?;
    Ok((codes.into_pyarray(py), known.keys()))
}
