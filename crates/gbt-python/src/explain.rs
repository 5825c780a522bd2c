//! What `Model` explains.

use gbt::Explainer;
use gbt::explain::Permutation;
use gbt::table::ColumnType;
use numpy::{IntoPyArray, PyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::caller::stoppable;
use crate::data::{PyColumn, PyDataset, PyTable, all};
use crate::error::raise;
use crate::model::Model;
use crate::options::{Options, scoring, threads};

/// Explaining a row takes about as long as predicting this many.
const SHAP_COST: usize = 1000;

type Numbers<'py> = Bound<'py, PyArray1<f64>>;

#[pyfunction]
pub fn shap<'py>(
    model: &Bound<'py, Model>,
    features: PyTable<'py>,
    options: Options<'py>,
    interactions: bool,
) -> PyResult<Numbers<'py>> {
    let (py, options) = (model.py(), options.predict("margin")?);
    let table = features.table(options.threads)?;
    let model = model.get();
    gbt::check_scale(&model.0, &table).map_err(raise)?;
    let values = model.apply(py, table.rows() * SHAP_COST, &options, |options| {
        let explainer = Explainer::new(&model.0, options)?;
        if interactions { explainer.shap_interactions(&table) } else { explainer.shap(&table) }
    });
    Ok(values?.into_pyarray(py))
}

/// One column's grid: its numbers and their meaning, as `_data.py` has them, and its texts.
#[pyfunction]
pub fn grid<'py>(
    model: &Bound<'py, Model>,
    features: PyTable<'py>,
    column: usize,
    points: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, table) = (model.py(), features.table(None)?);
    let explainer = Explainer::new(&model.get().0, &gbt::Predict::new()).map_err(raise)?;
    let grid = py.detach(|| explainer.grid(&table, column, points)).map_err(raise)?;
    let (numbers, texts): (_, Vec<_>) =
        (grid.to_vec(), (0..grid.len()).map(|at| grid.text(at)).collect());
    match grid.column_type() {
        ColumnType::Text(levels) => {
            (numbers.into_pyarray(py), &levels[..], texts).into_bound_py_any(py)
        }
        ColumnType::Single => {
            (PyArray1::from_iter(py, numbers.iter().map(|&x| x as f32)), py.None(), texts)
                .into_bound_py_any(py)
        }
        other => (numbers.into_pyarray(py), (*other == ColumnType::Time).then_some("time"), texts)
            .into_bound_py_any(py),
    }
}

#[pyfunction]
pub fn partial_dependence<'py>(
    model: &Bound<'py, Model>,
    features: PyTable<'py>,
    columns: Vec<usize>,
    grids: Vec<PyColumn<'py>>,
    output: &str,
    options: Options<'py>,
) -> PyResult<Numbers<'py>> {
    let (py, options) = (model.py(), options.predict(output)?);
    let table = features.table(options.threads)?;
    let grids: Vec<_> = columns.into_iter().zip(all(&grids)?).collect();
    let rows = grids.iter().fold(table.rows(), |rows, (_, grid)| rows.saturating_mul(grid.len()));
    let model = model.get();
    let means = model.apply(py, rows, &options, |options| {
        Explainer::new(&model.0, options)?.partial_dependence(&table, &grids)
    });
    Ok(means?.into_pyarray(py))
}

#[pyfunction]
pub fn permutation_importance(
    model: &Bound<'_, Model>,
    data: PyDataset<'_>,
    metric: Option<String>,
    repeats: usize,
    seed: u64,
    n_jobs: i64,
) -> PyResult<(String, Vec<f64>, Vec<f64>)> {
    let (py, model, threads) = (model.py(), &model.get().0, threads(n_jobs)?);
    let (params, data) = (scoring(Vec::from_iter(metric)), data.dataset(threads)?);
    let measure =
        || gbt::permutation_importance(model, &data, &params, Permutation { repeats, seed });
    let (name, importance) = stoppable(py, threads, measure)?;
    let (means, deviations) = importance.iter().map(|rise| (rise.mean, rise.deviation)).unzip();
    Ok((name, means, deviations))
}
