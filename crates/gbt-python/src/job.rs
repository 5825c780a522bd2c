//! `_training.py`'s `Job`, as parameters and a trainer.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use gbt::params::Spec;
use gbt::{Curve, Dataset, Params, Round, Trainer, Value};
use pyo3::prelude::*;

use crate::caller::Caller;
use crate::custom::{Custom, PyLoss, PyMetric, Shared};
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
    Custom(Custom),
}

/// What to train, whatever the data comes from.
#[derive(FromPyObject)]
pub struct Job {
    settings: Vec<(String, Setting)>,
    loss: Option<Shared>,
    metrics: Vec<Wanted>,
    pub init_model: Option<Py<Model>>,
    on_round: Option<Shared>,
    /// For cross-validation.
    pub folds: Option<usize>,
}

#[pyfunction]
pub fn check_names(names: Vec<String>) -> PyResult<()> {
    names.iter().try_for_each(|name| Spec::find(name).map(drop)).map_err(raise)
}

impl Job {
    pub fn params(&self) -> PyResult<Params> {
        let mut params = Params::new();
        let settings = self.settings.iter().map(|(name, setting)| (name.as_str(), setting.value()));
        params.set_all(settings).map_err(raise)?;
        Ok(params)
    }

    /// A trainer that validates on `valid`, and ends when Python raises an exception.
    pub fn trainer<'a>(
        &'a self,
        params: &Params,
        valid: impl IntoIterator<Item = Dataset<'a>>,
        caller: &'a Caller,
    ) -> Trainer<'a> {
        let initial = self.init_model.iter().map(|model| &model.get().0);
        let mut trainer = initial
            .fold(Trainer::new(params), Trainer::init_model)
            .stop_when(caller.has_failed.clone());
        for (index, set) in valid.into_iter().enumerate() {
            trainer = trainer.validate(format!("validation_{index}"), set);
        }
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

/// Whether the callback asks to stop.
fn tell(caller: &Caller, callback: &Shared, round: &Round<'_>) -> Option<bool> {
    let latest =
        |curve: &Curve| (curve.set.clone(), curve.metric.clone(), curve.values[round.index]);
    let arguments = (round.index, round.total, round.curves.iter().map(latest).collect::<Vec<_>>());
    let callback = callback.0.clone();
    caller.ask(move |py| callback.call1(py, arguments)?.is_truthy(py))
}
