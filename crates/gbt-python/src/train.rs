use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use gbt::params::Spec;
use gbt::{CrossValidation, Curve, Files, Params, Round, Task, Trainer, Training, Value};
use pyo3::prelude::*;

use crate::custom::{Fault, PyLoss, PyMetric};
use crate::data::PyDataset;
use crate::diagnostics::PyDiagnostics;
use crate::error::raise;
use crate::model::Model;

/// A parameter's value as text, which the parameter's own type then parses.
#[derive(FromPyObject)]
enum Setting {
    One(String),
    Many(Vec<Setting>),
}

impl Setting {
    fn value(&self) -> Value {
        match self {
            Self::One(text) => text.as_str().into(),
            Self::Many(items) => Value::List(items.iter().map(Self::value).collect()),
        }
    }
}

#[derive(FromPyObject)]
enum Wanted {
    Named(String),
    Custom(Py<PyAny>),
}

/// What to train, whatever the data comes from.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Job {
    settings: Vec<(String, Setting)>,
    loss: Option<Py<PyAny>>,
    metrics: Vec<Wanted>,
    init_model: Option<Py<Model>>,
    on_round: Option<Py<PyAny>>,
    /// For cross-validation.
    folds: Option<usize>,
}

/// One model, or one for each fold.
#[derive(IntoPyObject)]
pub struct Trained {
    models: Vec<Model>,
    /// As (set, metric, values).
    curves: Vec<(String, String, Vec<f64>)>,
    /// As (metric, mean, deviation, folds).
    scores: Vec<(String, f64, f64, Vec<f64>)>,
    test_rows: Vec<Vec<usize>>,
    diagnostics: Option<PyDiagnostics>,
    notes: Vec<String>,
}

fn plain(curves: Vec<Curve>) -> Vec<(String, String, Vec<f64>)> {
    curves.into_iter().map(|curve| (curve.set, curve.metric, curve.values)).collect()
}

impl From<Training> for Trained {
    fn from(Training { model, curves, diagnostics, notes, .. }: Training) -> Self {
        Self {
            models: vec![Model(model)],
            curves: plain(curves),
            scores: Vec::new(),
            test_rows: Vec::new(),
            diagnostics: diagnostics.map(PyDiagnostics),
            notes,
        }
    }
}

impl From<CrossValidation> for Trained {
    fn from(result: CrossValidation) -> Self {
        let scores = result
            .scores()
            .into_iter()
            .map(|each| (each.metric, each.mean, each.deviation, each.folds))
            .collect();
        let CrossValidation { folds, test_rows, means, notes, .. } = result;
        let models = folds.into_iter().map(|fold| Model(fold.model)).collect();
        Self { models, curves: plain(means), scores, test_rows, diagnostics: None, notes }
    }
}

#[pyfunction]
pub fn check_names(names: Vec<String>) -> PyResult<()> {
    names.iter().try_for_each(|name| Spec::find(name).map(drop)).map_err(raise)
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    job: Job,
    data: PyDataset<'_>,
    task: &str,
    valid: Vec<PyDataset<'_>>,
) -> PyResult<Trained> {
    let data = data.dataset()?.with_task(match task {
        "classifier" => Task::Classification,
        "ranker" => Task::Ranking,
        _ => Task::Regression,
    });
    let (fault, valid) = (Fault::default(), valid.iter().map(PyDataset::dataset));
    let mut trainer = job.trainer(py, &fault)?;
    for (index, set) in valid.enumerate() {
        trainer = trainer.validate(format!("validation_{index}"), set?);
    }
    supervise(py, &fault, || match job.folds {
        Some(folds) => trainer.cross_validate(&data, folds).map(Trained::from).map_err(raise),
        None => trainer.train(&data).map(Trained::from).map_err(raise),
    })
}

#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    model: &Model,
    data: PyDataset<'_>,
    metrics: Vec<String>,
) -> PyResult<Vec<(String, f64)>> {
    let (data, params) = (data.dataset()?, Params::new().eval_metric(metrics));
    py.detach(|| gbt::evaluate(&model.0, &data, &params)).map_err(raise)
}

/// The names of a file's columns that are not features.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Columns {
    target: Vec<String>,
    weight: Option<String>,
    offset: Vec<String>,
    group: Option<String>,
    time: Option<String>,
    ignore: Vec<String>,
}

#[pyfunction]
pub fn train_files(
    py: Python<'_>,
    job: Job,
    path: PathBuf,
    columns: Columns,
    valid: Vec<PathBuf>,
) -> PyResult<Trained> {
    let (mut files, fault) = (Files::new(), Fault::default());
    (files.roles.targets, files.roles.weight, files.ignore) =
        (columns.target, columns.weight, columns.ignore);
    (files.roles.offsets, files.roles.group, files.roles.time) =
        (columns.offset, columns.group, columns.time);
    let trainer = job.trainer(py, &fault)?;
    supervise(py, &fault, || match job.folds {
        Some(folds) => files.cross_validate(trainer, path, folds).map(Trained::from).map_err(raise),
        None => files.train(trainer, path, &valid).map(Trained::from).map_err(raise),
    })
}

impl Job {
    /// A trainer that ends after the round in which there is a `fault`.
    fn trainer<'a>(&'a self, py: Python<'_>, fault: &'a Fault) -> PyResult<Trainer<'a>> {
        let mut params = Params::new();
        params
            .set_all(self.settings.iter().map(|(name, setting)| (name.as_str(), setting.value())))
            .map_err(raise)?;
        let mut trainer = self
            .init_model
            .iter()
            .map(|model| &model.get().0)
            .fold(Trainer::new(&params), Trainer::init_model);
        if let Some(loss) = &self.loss {
            trainer = trainer.loss_for(|labels| PyLoss::new(loss, labels, fault));
        }
        for wanted in &self.metrics {
            trainer = match wanted {
                Wanted::Named(name) => trainer.named_metric(name),
                Wanted::Custom(metric) => trainer.metric(PyMetric::new(metric.bind(py), fault)?),
            };
        }
        Ok(trainer.on_round(move |round| {
            let stop = self
                .on_round
                .as_ref()
                .and_then(|callback| fault.guard(|py| report(py, callback, round)));
            if stop == Some(true) || fault.is_set() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        }))
    }
}

/// Trains on another thread, because only this one can see Ctrl-C.
fn supervise(
    py: Python<'_>,
    fault: &Fault,
    train: impl FnOnce() -> PyResult<Trained> + Send,
) -> PyResult<Trained> {
    let result = py.detach(|| {
        std::thread::scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            let worker = scope.spawn(move || (train(), running).0);
            while finished.recv_timeout(Duration::from_millis(100))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                fault.guard(|py| py.check_signals());
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    });
    fault.raise(py).and(result)
}

/// Whether the callback asks to stop.
fn report(py: Python<'_>, callback: &Py<PyAny>, round: &Round<'_>) -> PyResult<bool> {
    let latest: Vec<_> =
        round.curves.iter().map(|c| (&c.set, &c.metric, c.values[round.index])).collect();
    callback.call1(py, (round.index, latest))?.is_truthy(py)
}
