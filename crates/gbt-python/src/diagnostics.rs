use gbt::{Diagnostics, RoundReport, StageReport};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// AdaBoost's diagnostics, which become the fields of `gbt.Diagnostics`.
pub struct PyDiagnostics(pub Diagnostics);

impl<'py> IntoPyObject<'py> for PyDiagnostics {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let (
            Diagnostics {
                rounds, stages, rows, weights, margins, importances, columns, ended, ..
            },
            fields,
        ) = (self.0, PyDict::new(py));
        let by_round = |get: fn(&RoundReport) -> Option<f64>| {
            rounds.iter().filter_map(get).collect::<Vec<_>>().into_pyarray(py)
        };
        fields.set_item("errors", by_round(|round| Some(round.error)))?;
        fields.set_item("alphas", by_round(|round| Some(round.alpha)))?;
        fields.set_item("training_errors", by_round(|round| round.training_error))?;
        fields.set_item("bounds", by_round(|round| round.bound))?;
        fields.set_item(
            "rows",
            rows.into_iter().map(|row| row as isize).collect::<Vec<_>>().into_pyarray(py),
        )?;
        fields.set_item("weights", weights.into_pyarray(py))?;
        fields.set_item("margins", margins.into_pyarray(py))?;
        fields.set_item("importances", importances.into_pyarray(py))?;
        fields.set_item("columns", columns)?;
        let stage = |stage: &StageReport| {
            (stage.trees, stage.negatives, stage.detection_rate, stage.false_positive_rate)
        };
        fields.set_item("stages", stages.iter().map(stage).collect::<Vec<_>>())?;
        fields.set_item("ended", ended)?;
        Ok(fields)
    }
}
