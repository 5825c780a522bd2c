use std::collections::BTreeMap;
use std::path::PathBuf;

use gbt::table::Classes;
use gbt::{Output, Params, Value};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::data::PyTable;
use crate::error::raise;

#[pyclass(frozen, module = "gbt._native")]
pub struct Model(pub gbt::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| gbt::Model::load(path)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| gbt::Model::from_bytes(bytes)).map(Self).map_err(raise)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        features: PyTable<'py>,
        output: &str,
        n_jobs: i64,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (table, output) = (features.table()?, output.parse().map_err(raise)?);
        let mut params = Params::new();
        params.set("n_jobs", n_jobs).map_err(raise)?;
        let values = py
            .detach(|| {
                self.0.predict_with(
                    &table,
                    &gbt::Predict::new().output(output).threads(params.threads()),
                )
            })
            .map_err(raise)?;
        let width = if output == Output::Leaf { self.0.trees().len() } else { self.0.outputs() };
        values.into_pyarray(py).reshape([table.rows(), width])
    }

    fn importance<'py>(&self, py: Python<'py>, kind: &str) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.0.importance(kind.parse().map_err(raise)?).into_pyarray(py))
    }

    #[getter]
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let labels = |classes: &Classes| match classes {
            Classes::Boolean(labels) => labels.into_bound_py_any(py),
            Classes::Integer(labels) => labels.into_bound_py_any(py),
            Classes::Float(labels) => labels.into_bound_py_any(py),
            Classes::Text(labels) => labels.into_bound_py_any(py),
        };
        self.0.header().classes.as_ref().map(labels).transpose()
    }

    #[getter]
    fn names(&self) -> Option<&[String]> {
        self.0.header().schema.names()
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.header().schema.width()
    }

    #[getter]
    fn rounds(&self) -> usize {
        self.0.rounds()
    }

    #[getter]
    fn params<'py>(&self, py: Python<'py>) -> PyResult<BTreeMap<&str, Bound<'py, PyAny>>> {
        let params = self.0.header().params.iter();
        params.map(|(name, value)| Ok((name.as_str(), to_python(py, value)?))).collect()
    }
}

fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Integer(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(values) => {
            let items: PyResult<Vec<_>> = values.iter().map(|value| to_python(py, value)).collect();
            items?.into_bound_py_any(py)
        }
    }
}
