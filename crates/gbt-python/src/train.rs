use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use gbt::params::Spec;
use gbt::{
    CrossValidation, Curve, Dataset, Levels, Params, Round, Spool, Task, Trainer, Training, Value,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::caller::{Caller, stoppable, supervise};
use crate::custom::{Custom, PyLoss, PyMetric, Shared};
use crate::data::PyDataset;
use crate::diagnostics::PyDiagnostics;
use crate::error::{raise, raise_in};
use crate::files::{File, Roles};
use crate::model::{Model, scoring, threads};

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
    Custom(Custom),
}

/// What to train, whatever the data comes from.
#[derive(FromPyObject)]
pub struct Job {
    settings: Vec<(String, Setting)>,
    loss: Option<Shared>,
    metrics: Vec<Wanted>,
    init_model: Option<Py<Model>>,
    on_round: Option<Shared>,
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
    /// The number of rounds before those of the curves.
    first_round: usize,
    /// What the preset searched for, as `name=value`.
    chosen: Vec<String>,
    notes: Vec<String>,
}

fn plain(curves: Vec<Curve>) -> Vec<(String, String, Vec<f64>)> {
    curves.into_iter().map(|curve| (curve.set, curve.metric, curve.values)).collect()
}

fn keywords(chosen: &[(&str, Value)]) -> Vec<String> {
    chosen.iter().map(|(name, value)| format!("{name}={value}")).collect()
}

impl From<Training> for Trained {
    fn from(
        Training { model, curves, diagnostics, first_round, chosen, notes, .. }: Training,
    ) -> Self {
        Self {
            models: vec![Model(model)],
            curves: plain(curves),
            scores: Vec::new(),
            test_rows: Vec::new(),
            diagnostics: diagnostics.map(PyDiagnostics),
            first_round,
            chosen: keywords(&chosen),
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
        let CrossValidation { folds, test_rows, means, chosen, notes, .. } = result;
        let first_round = folds.first().map_or(0, |fold| fold.first_round);
        let models = folds.into_iter().map(|fold| Model(fold.model)).collect();
        Self {
            models,
            curves: plain(means),
            scores,
            test_rows,
            diagnostics: None,
            first_round,
            chosen: keywords(&chosen),
            notes,
        }
    }
}

#[pyfunction]
pub fn check_names(names: Vec<String>) -> PyResult<()> {
    names.iter().try_for_each(|name| Spec::find(name).map(drop)).map_err(raise)
}

pub fn task_of(estimator_type: &str) -> Task {
    match estimator_type {
        "classifier" => Task::Classification,
        "ranker" => Task::Ranking,
        _ => Task::Regression,
    }
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    job: Job,
    data: PyDataset<'_>,
    task: &str,
    valid: Vec<PyDataset<'_>>,
) -> PyResult<Trained> {
    let params = job.params()?;
    let data = data.dataset(params.threads())?.with_task(task_of(task));
    let valid =
        valid.iter().map(|set| set.dataset(params.threads())).collect::<PyResult<Vec<_>>>()?;
    let mut levels = Levels::new(&params, false);
    levels.note(&data);
    job.run(py, &params, &levels, data, valid)
}

#[pyfunction]
pub fn train_batches(
    job: Job,
    batches: &Bound<'_, PyIterator>,
    valid: Vec<Bound<'_, PyIterator>>,
) -> PyResult<Trained> {
    let params = job.params()?;
    let mut levels = Levels::new(&params, false);
    let data = spool(&params, batches, |batch| levels.note(batch))?;
    let valid = valid.iter().map(|set| spool(&params, set, |_| ())).collect::<PyResult<_>>()?;
    job.run(batches.py(), &params, &levels, data, valid)
}

/// Joins an iterator's data sets, of which only one is held at a time.
fn spool(
    params: &Params,
    batches: &Bound<'_, PyIterator>,
    mut note: impl FnMut(&Dataset<'_>),
) -> PyResult<Dataset<'static>> {
    let (py, mut spool) = (batches.py(), Spool::new(params).map_err(raise)?);
    for (index, batch) in batches.try_iter()?.enumerate() {
        let batch: PyDataset<'_> = batch?.extract()?;
        let batch = batch.dataset(params.threads())?;
        if batch.table().rows() > 0 {
            note(&batch);
            py.detach(|| spool.push(&batch))
                .map_err(|error| raise_in(&format!("batch {index}: "), error))?;
        }
    }
    py.detach(|| spool.finish()).map_err(raise)
}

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

#[pyfunction]
pub fn train_files(
    py: Python<'_>,
    job: Job,
    file: File,
    roles: Roles,
    valid: Vec<PathBuf>,
) -> PyResult<Trained> {
    let (params, files) = (job.params()?, file.reader(roles)?);
    supervise(py, |caller| {
        let trainer = job.trainer(&params, caller);
        match job.folds {
            Some(folds) => files.cross_validate(trainer, file.path, folds).map(Trained::from),
            None => files.train(trainer, file.path, &valid).map(Trained::from),
        }
        .map_err(raise)
    })
}

impl Job {
    pub fn params(&self) -> PyResult<Params> {
        let mut params = Params::new();
        let settings = self.settings.iter().map(|(name, setting)| (name.as_str(), setting.value()));
        params.set_all(settings).map_err(raise)?;
        Ok(params)
    }

    fn run(
        &self,
        py: Python<'_>,
        params: &Params,
        levels: &Levels,
        data: Dataset<'_>,
        valid: Vec<Dataset<'_>>,
    ) -> PyResult<Trained> {
        supervise(py, |caller| {
            let (data, notes) = match self.init_model {
                Some(_) => (data, Vec::new()),
                None => vetted(levels, data)?,
            };
            let mut trainer = self.trainer(params, caller);
            for (index, set) in valid.into_iter().enumerate() {
                trainer = trainer.validate(format!("validation_{index}"), set);
            }
            let mut trained = match self.folds {
                Some(folds) => trainer.cross_validate(&data, folds).map(Trained::from),
                None => trainer.train(&data).map(Trained::from),
            }
            .map_err(raise)?;
            trained.notes.extend(notes);
            Ok(trained)
        })
    }

    /// A trainer that ends when Python raises an exception.
    pub fn trainer<'a>(&'a self, params: &Params, caller: &'a Caller) -> Trainer<'a> {
        let initial = self.init_model.iter().map(|model| &model.get().0);
        let mut trainer = initial
            .fold(Trainer::new(params), Trainer::init_model)
            .stop_when(caller.has_failed.clone());
        if let Some(loss) = &self.loss {
            trainer = trainer.loss_for(|labels| PyLoss::new(loss, labels, caller));
        }
        for wanted in &self.metrics {
            trainer = match wanted {
                Wanted::Named(name) => trainer.named_metric(name),
                Wanted::Custom(metric) => trainer.metric(PyMetric(metric.clone(), caller.clone())),
            };
        }
        trainer.on_round(move |round| {
            let stop = self.on_round.as_ref().and_then(|callback| tell(caller, callback, round));
            if stop == Some(true) || caller.has_failed.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }
}

/// Labels are never merged, since scikit-learn's scorers would count `yes` for `Yes` as wrong.
fn vetted<'a>(levels: &Levels, data: Dataset<'a>) -> PyResult<(Dataset<'a>, Vec<String>)> {
    let problem = levels
        .labels(&data)
        .map_or_else(Some, |spellings| spellings.example().map(|example| format!("has {example}")));
    if let Some(problem) = problem {
        return Err(PyValueError::new_err(format!(
            "the target {problem}; write them one way, or give it as a categorical to keep them apart"
        )));
    }
    levels.features(data).map_err(raise)
}

/// Whether the callback asks to stop.
fn tell(caller: &Caller, callback: &Shared, round: &Round<'_>) -> Option<bool> {
    let latest =
        |curve: &Curve| (curve.set.clone(), curve.metric.clone(), curve.values[round.index]);
    let arguments = (round.index, round.total, round.curves.iter().map(latest).collect::<Vec<_>>());
    let callback = callback.0.clone();
    caller.ask(move |py| callback.call1(py, arguments)?.is_truthy(py))
}
