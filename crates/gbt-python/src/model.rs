use std::collections::BTreeMap;
use std::path::PathBuf;

use gbt::model::Coverage;
use gbt::table::{Classes, Kind, Number};
use gbt::{Link, Output, Predict, Table, Value};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::caller::stoppable;
use crate::data::{PyDataset, PyTable};
use crate::error::raise;
use crate::files::{File, Roles};
use crate::options::{Options, only, scoring, threads};

/// This many pairs of a row and a tree take long enough to be worth a thread that watches for Ctrl-C.
const LONG_WORK: usize = 50_000_000;

#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    model: &Model,
    data: PyDataset<'_>,
    metrics: Vec<String>,
    n_jobs: i64,
) -> PyResult<Vec<(String, f64)>> {
    let threads = threads(n_jobs)?;
    let data = data.dataset(threads)?;
    stoppable(py, threads, || gbt::evaluate(&model.0, &data, &scoring(metrics)))
}

#[pyclass(frozen, module = "gbt._native")]
pub struct Model(pub gbt::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| gbt::load(path)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| gbt::Model::from_bytes(bytes)).map(Self).map_err(raise)
    }

    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: &str,
        float32_input: bool,
    ) -> PyResult<()> {
        let save = || {
            let rounded =
                float32_input.then(|| gbt::interop::for_float32_input(&self.0)).transpose()?;
            gbt::interop::save(rounded.as_ref().unwrap_or(&self.0), path, format.parse()?)
        };
        py.detach(save).map_err(raise)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        features: PyTable<'py>,
        output: &str,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let options = options.predict(output)?;
        let table = features.table(options.threads)?;
        let values =
            self.apply(py, table.rows(), &options, |options| self.0.predict_with(&table, options))?;
        gbt::check_scale(&self.0, &table).map_err(raise)?;
        self.warn_if_recoded(py, &table)?;
        self.shaped(py, values, table.rows(), &options)
    }

    fn predict_file<'py>(
        &self,
        py: Python<'py>,
        file: File,
        output: &str,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (mut files, options) = (file.reader(Roles::default())?, options.predict(output)?);
        files.strict = options.strict.then_some(true);
        let width = self.0.width(&options).map_err(raise)?.max(1);
        let predict =
            |options: &Predict<'_>| files.predict_with(&self.0, file.path, options.clone());
        let values = self.apply(py, usize::MAX, &options, predict)?;
        let rows = values.len() / width;
        self.shaped(py, values, rows, &options)
    }

    /// `predict` without the cost of a table, or `None` unless `array` is a row-major matrix of floats.
    #[pyo3(signature = (array, output, options, /))]
    fn predict_rows<'py>(
        &self,
        array: &Bound<'py, PyAny>,
        output: &str,
        options: Option<Options<'py>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let options =
            options.as_ref().map_or_else(|| only(output), |options| options.predict(output))?;
        if let Ok(matrix) = array.cast::<PyArray2<f32>>() {
            return self.predict_matrix(matrix, &options);
        }
        array
            .cast::<PyArray2<f64>>()
            .map_or(Ok(None), |matrix| self.predict_matrix(matrix, &options))
    }

    fn importance<'py>(&self, py: Python<'py>, kind: &str) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.0.importance(kind.parse().map_err(raise)?).into_pyarray(py))
    }

    /// Each node's two lines of text, and its left child unless it is a leaf.
    fn describe(&self, index: usize) -> PyResult<Vec<([String; 2], Option<usize>)>> {
        let (trees, schema) = (self.0.trees(), &self.0.header().schema);
        let absent =
            || PyValueError::new_err(format!("there is no tree {index} among {}", trees.len()));
        let tree = trees.get(index).ok_or_else(absent)?;
        let lefts = tree.nodes.iter().map(|node| node.branch.as_ref().map(|branch| branch.left));
        Ok(lefts.enumerate().map(|(at, left)| (tree.describe(schema, at), left)).collect())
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

    /// Whether it reads a column by the positions of its categories, having no names for them.
    #[getter]
    fn reads_codes(&self) -> bool {
        let schema = &self.0.header().schema;
        schema.is_imported() && (0..schema.width()).any(|column| *schema.kind(column) == Kind::Code)
    }

    #[getter]
    fn loss(&self) -> &str {
        &self.0.header().loss
    }

    /// Whether it reads a sparse table as the same rows with their zeros. A model with categories
    /// refuses one, and a model from XGBoost takes an absent entry for missing.
    #[getter]
    fn suits_sparse(&self) -> bool {
        self.0.header().schema.suits_sparse()
    }

    /// Whether each output says yes or no, or the chance of yes.
    #[getter]
    fn has_chances(&self) -> bool {
        matches!(self.0.header().link, Link::Sigmoid | Link::ScaledSigmoid(_) | Link::Step)
    }

    #[getter]
    fn outputs(&self) -> usize {
        self.0.outputs()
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

impl Model {
    /// Does `work` without the GIL. It takes about as long as predicting `rows` rows, and if that
    /// is long, Ctrl-C can end it.
    pub fn apply<'a, T: Send, E: std::error::Error + Send + 'static>(
        &self,
        py: Python<'_>,
        rows: usize,
        options: &Predict<'a>,
        work: impl FnOnce(&Predict<'a>) -> Result<T, E> + Send,
    ) -> PyResult<T> {
        if rows.saturating_mul(self.0.trees().len().max(1)) < LONG_WORK {
            return py.detach(|| work(options)).map_err(raise);
        }
        stoppable(py, options.threads, || work(&options.clone().threads(None)))
    }

    /// Warns of a column whose categories seem to be the model's, written another way.
    fn warn_if_recoded(&self, py: Python<'_>, table: &Table<'_>) -> PyResult<()> {
        if table.rows() == 1 {
            return Ok(());
        }
        let mut coverage = Coverage::new(&self.0);
        coverage.add(table).map_err(raise)?;
        coverage.unmatched().filter(|column| column.looks_recoded()).try_for_each(|column| {
            let message = format!("{column}, so all count as missing; write them as in training");
            py.import("warnings")?.call_method1("warn", (message, py.None(), 2)).map(drop)
        })
    }

    fn predict_matrix<'py, T: Element + Number>(
        &self,
        matrix: &Bound<'py, PyArray2<T>>,
        options: &Predict<'_>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (&[rows, width @ (1..)], true) = (matrix.shape(), matrix.is_c_contiguous()) else {
            return Ok(None);
        };
        let py = matrix.py();
        let predict = |cells: &[T]| {
            self.apply(py, rows, options, |options| self.0.predict_rows(cells, width, options))
        };
        // Copying one row is quicker than registering a borrow of it.
        let values = match rows {
            1 => matrix.to_vec().ok().map(|cells| predict(&cells)),
            _ => matrix.try_readonly()?.as_slice().ok().map(predict),
        };
        let Some(values) = values.transpose()? else { return Ok(None) };
        self.shaped(py, values, rows, options).map(Some)
    }

    /// A vector if a row has one value or margin, and else a matrix.
    fn shaped<'py>(
        &self,
        py: Python<'py>,
        values: Vec<f64>,
        rows: usize,
        options: &Predict<'_>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let shape = [rows, self.0.width(options).map_err(raise)?];
        Ok(match (options.output, shape) {
            (Output::Leaf, _) => PyArray1::from_iter(py, values.iter().map(|&leaf| leaf as i32))
                .reshape(shape)?
                .into_any(),
            (_, [1, 1]) => PyArray1::from_slice(py, &values).into_any(),
            (_, [_, 1]) => values.into_pyarray(py).into_any(),
            _ => values.into_pyarray(py).reshape(shape)?.into_any(),
        })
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
