use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use gbt::params::Spec;
use gbt::{Files, Params, Round, Task, Trainer, Training, Value};
use pyo3::prelude::*;

use crate::data::PyDataset;
use crate::error::raise;
use crate::model::Model;

/// The model, the curves as (set, metric, values), the best round, and the notes.
type Trained = (Model, Vec<(String, String, Vec<f64>)>, Option<usize>, Vec<String>);

/// A parameter's value as text, which the parameter's own type then parses.
#[derive(FromPyObject)]
pub enum Setting {
    One(String),
    Many(Vec<String>),
}

fn params(settings: &[(String, Setting)]) -> PyResult<Params> {
    let value = |setting: &Setting| match setting {
        Setting::One(text) => text.as_str().into(),
        Setting::Many(texts) => {
            Value::List(texts.iter().map(|text| text.as_str().into()).collect())
        }
    };
    let mut params = Params::new();
    params
        .set_all(settings.iter().map(|(name, setting)| (name.as_str(), value(setting))))
        .map_err(raise)?;
    Ok(params)
}

#[pyfunction]
pub fn check_names(names: Vec<String>) -> PyResult<()> {
    names.iter().try_for_each(|name| Spec::find(name).map(drop)).map_err(raise)
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    settings: Vec<(String, Setting)>,
    data: PyDataset<'_>,
    classify: bool,
    target: Option<String>,
    valid: Vec<PyDataset<'_>>,
    on_round: Option<Py<PyAny>>,
) -> PyResult<Trained> {
    let mut trainer = Trainer::new(&params(&settings)?);
    for (index, set) in valid.iter().enumerate() {
        trainer = trainer.validate(format!("validation_{index}"), set.dataset()?);
    }
    let task = if classify { Task::Classification } else { Task::Regression };
    let mut data = data.dataset()?.with_task(task);
    if let Some(name) = target {
        data = data.with_target_name(name);
    }
    supervise(py, trainer, on_round, |trainer| trainer.train(&data).map_err(raise))
}

#[pyfunction]
pub fn train_files(
    py: Python<'_>,
    settings: Vec<(String, Setting)>,
    path: PathBuf,
    columns: (Option<String>, Option<String>, Vec<String>),
    valid: Vec<PathBuf>,
    on_round: Option<Py<PyAny>>,
) -> PyResult<Trained> {
    let mut files = Files::new();
    (files.target, files.weight, files.ignore) = columns;
    let trainer = Trainer::new(&params(&settings)?);
    supervise(py, trainer, on_round, |trainer| files.train(trainer, path, &valid).map_err(raise))
}

/// Trains on another thread, because only this one can see Ctrl-C. That, or an exception in
/// `on_round`, ends training after the round in hand.
fn supervise(
    py: Python<'_>,
    trainer: Trainer<'_>,
    on_round: Option<Py<PyAny>>,
    train: impl FnOnce(Trainer<'_>) -> PyResult<Training> + Send,
) -> PyResult<Trained> {
    let exception = std::sync::Arc::new(OnceLock::<PyErr>::new());
    let seen = exception.clone();
    let trainer = trainer.on_round(move |round| {
        let stop = on_round.as_ref().map_or(Ok(false), |callback| report(callback, round));
        let stop = stop.unwrap_or_else(|error| seen.set(error).is_ok());
        if stop || seen.get().is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    let result = py.detach(|| {
        std::thread::scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            let worker = scope.spawn(move || (train(trainer), running).0);
            while finished.recv_timeout(Duration::from_millis(100))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                if let Err(error) = Python::attach(|py| py.check_signals()) {
                    exception.get_or_init(|| error);
                }
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    });
    if let Some(error) = exception.get() {
        return Err(error.clone_ref(py));
    }
    let Training { model, curves, best_round, notes, .. } = result?;
    let curves = curves.into_iter().map(|curve| (curve.set, curve.metric, curve.values)).collect();
    Ok((Model(model), curves, best_round, notes))
}

/// Whether the callback asks to stop.
fn report(callback: &Py<PyAny>, round: &Round<'_>) -> PyResult<bool> {
    let latest: Vec<_> =
        round.curves.iter().map(|c| (&c.set, &c.metric, c.values[round.index])).collect();
    Python::attach(|py| callback.call1(py, (round.index, latest))?.is_truthy(py))
}
