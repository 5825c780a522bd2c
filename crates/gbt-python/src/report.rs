//! The report, and the numbers of the plots.

use std::path::PathBuf;

use gbt::report::{
    Axis, Chart, Error, Mark, Recorded, ReportError, Reporter, Scale, Series, Subject,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::caller::{Caller, stoppable, supervise};
use crate::data::{PyDataset, PyTable};
use crate::error::raise;
use crate::files::{File, Roles};
use crate::model::Model;
use crate::options::{Options, scoring};

#[derive(IntoPyObject)]
pub struct PyChart {
    title: String,
    x: PyAxis,
    y: PyAxis,
    series: Vec<PySeries>,
}

#[derive(IntoPyObject)]
struct PyAxis {
    label: String,
    scale: &'static str,
    names: Vec<String>,
}

#[derive(IntoPyObject)]
struct PySeries {
    name: String,
    mark: &'static str,
    points: Vec<[f64; 2]>,
    shades: Vec<f64>,
}

impl From<Chart> for PyChart {
    fn from(Chart { title, x, y, series }: Chart) -> Self {
        let axis = |Axis { label, scale, .. }| {
            let (scale, names) = match scale {
                Scale::Numbers => ("numbers", Vec::new()),
                Scale::Counts => ("counts", Vec::new()),
                Scale::Times => ("times", Vec::new()),
                Scale::Names(names) => ("names", names),
            };
            PyAxis { label, scale, names }
        };
        let series = series.into_iter().map(|Series { name, mark, points }| {
            let (mark, shades) = match mark {
                Mark::Line | Mark::Area => ("line", Vec::new()),
                Mark::Guide => ("guide", Vec::new()),
                Mark::Dots => ("dots", Vec::new()),
                Mark::Bars => ("bars", Vec::new()),
                Mark::Shaded(shades) => ("shaded", shades),
            };
            PySeries { name, mark, points, shades }
        });
        Self { title, x: axis(x), y: axis(y), series: series.collect() }
    }
}

/// As (set, metric, values), with the rounds that the model had before them.
#[derive(FromPyObject)]
pub struct Curves(Vec<(String, String, Vec<f64>)>, usize);

impl Curves {
    fn recorded(self) -> Vec<Recorded> {
        let curves = self.0.into_iter();
        curves
            .map(|(set, metric, values)| Recorded { set, metric, first_round: self.1, values })
            .collect()
    }
}

/// The page, and the metrics. `rows` is a data set or, with `roles`, a file. `scored` has the
/// names of the metrics, and `n_jobs`.
#[pyfunction]
pub fn report(
    model: &Bound<'_, Model>,
    rows: &Bound<'_, PyAny>,
    roles: Option<Roles>,
    title: &str,
    curves: Curves,
    scored: (Vec<String>, i64),
    strict: bool,
) -> PyResult<(String, Vec<(String, f64)>)> {
    let (py, model, curves) = (model.py(), &model.get().0, curves.recorded());
    let (metrics, n_jobs) = scored;
    let mut params = scoring(metrics);
    params.set("n_jobs", n_jobs).map_err(raise)?;
    let reporter = |caller: &Caller| {
        Reporter::new(model, &params)
            .title(title)
            .recorded(&curves)
            .strict(strict)
            .stop_when(caller.has_failed.clone())
    };
    let refusal = |error: ReportError| match error.to_string().split_once("--strict=false") {
        Some((before, after)) => PyValueError::new_err(format!("{before}strict=False{after}")),
        None => raise(error),
    };
    let report = if let Some(roles) = roles {
        let file: File = rows.extract()?;
        let mut files = file.reader(roles)?;
        files.strict = (!strict).then_some(false);
        supervise(py, |caller| reporter(caller).on_files(&files, file.path).map_err(refusal))
    } else {
        let data: PyDataset<'_> = rows.extract()?;
        let data = data.dataset(params.threads())?;
        supervise(py, |caller| reporter(caller).on(&data).map_err(refusal))
    }?;
    Ok((report.html(), report.metrics))
}

#[pyfunction]
pub fn write_text(py: Python<'_>, path: PathBuf, text: &str) -> PyResult<()> {
    let write = || gbt::model::write_atomically(&path, |out| out.write_all(text.as_bytes()));
    let named = |error: std::io::Error| {
        std::io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    };
    Ok(py.detach(write).map_err(named)?)
}

#[pyfunction]
pub fn learning_curves(
    model: &Bound<'_, Model>,
    data: PyDataset<'_>,
    metrics: Vec<String>,
) -> PyResult<Vec<PyChart>> {
    let (params, data) = (scoring(metrics), data.dataset(None)?);
    let reporter = Reporter::new(&model.get().0, &params);
    let charts = supervise(model.py(), |caller| {
        reporter.stop_when(caller.has_failed.clone()).learning_curves(&data).map_err(raise)
    })?;
    Ok(charts.into_iter().map(PyChart::from).collect())
}

#[pyfunction]
pub fn recorded_curves(curves: Curves, kept: usize) -> Vec<PyChart> {
    gbt::report::recorded_curves(&curves.recorded(), kept).into_iter().map(PyChart::from).collect()
}

#[pyfunction]
pub fn importance_chart(model: &Model, kind: &str, most: usize) -> PyResult<PyChart> {
    Ok(gbt::report::importance_chart(&model.0, kind.parse().map_err(raise)?, most).into())
}

#[pyfunction]
pub fn shap_chart(
    model: &Bound<'_, Model>,
    features: PyTable<'_>,
    options: Options<'_>,
    output: Option<usize>,
    most: usize,
) -> PyResult<PyChart> {
    chart(model, &features, &options, |subject| subject.shap_summary(output, most))
}

#[pyfunction]
pub fn dependence_chart(
    model: &Bound<'_, Model>,
    features: PyTable<'_>,
    options: Options<'_>,
    column: usize,
) -> PyResult<PyChart> {
    chart(model, &features, &options, |subject| subject.dependence(column))
}

fn chart(
    model: &Bound<'_, Model>,
    features: &PyTable<'_>,
    options: &Options<'_>,
    make: impl FnOnce(Subject<'_>) -> Result<Chart, Error> + Send,
) -> PyResult<PyChart> {
    let (py, options) = (model.py(), options.predict("value")?);
    let subject = Subject::new(&model.get().0, features.table(options.threads)?, options.offsets);
    Ok(stoppable(py, options.threads, || subject.and_then(make))?.into())
}
