//! Losses and metrics that are written in Python. `_custom.py` adapts the user's objects to the flat
//! arrays here.

use std::sync::Arc;

use gbt::objective::{Predictions, Reach, best_constants, metrics};
use gbt::{GradPair, LabelShape, Link, Loss, Metric, Targets};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::caller::Caller;

/// A Python object that any thread can hold.
#[derive(Clone)]
pub struct Shared(pub Arc<Py<PyAny>>);

impl FromPyObject<'_, '_> for Shared {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(Arc::new(object.to_owned().unbind())))
    }
}

impl Shared {
    /// Calls `method(targets, numbers)` on the calling thread. `targets` is the labels, their width,
    /// the weights and the queries.
    fn ask<T: Send + 'static>(
        &self,
        caller: &Caller,
        (method, targets, numbers): (&'static str, &Targets<'_>, &[f64]),
        read: fn(Bound<'_, PyAny>) -> PyResult<T>,
    ) -> Option<T> {
        let (object, labels, width) = (self.0.clone(), targets.labels.to_vec(), targets.width);
        let (weights, numbers) = (targets.weights.map(<[_]>::to_vec), numbers.to_vec());
        let queries: Option<Vec<isize>> =
            targets.query_ids.map(|ids| ids.iter().map(|&id| id as isize).collect());
        caller.ask(move |py| {
            let targets = (
                labels.into_pyarray(py),
                width,
                weights.map(|weights| weights.into_pyarray(py)),
                queries.map(|queries| queries.into_pyarray(py)),
            );
            read(object.bind(py).call_method1(method, (targets, numbers.into_pyarray(py)))?)
        })
    }
}

/// What an adapted loss says of itself.
#[derive(Default, FromPyObject)]
struct About {
    name: String,
    outputs: usize,
    link: String,
    has_value: bool,
    takes_queries: bool,
}

pub struct PyLoss {
    adapter: Shared,
    about: About,
    labels: LabelShape,
    caller: Caller,
}

impl PyLoss {
    pub fn new(adapter: &Shared, labels: LabelShape, caller: &Caller) -> Self {
        let (object, shape) = (adapter.0.clone(), (labels.classes, labels.width));
        let about = caller.ask(move |py| object.call_method1(py, "fit_to", shape)?.extract(py));
        Self {
            adapter: adapter.clone(),
            about: about.unwrap_or_default(),
            labels,
            caller: caller.clone(),
        }
    }
}

impl Loss for PyLoss {
    fn name(&self) -> &str {
        &self.about.name
    }

    fn outputs(&self) -> usize {
        self.about.outputs
    }

    fn label_width(&self) -> usize {
        self.labels.width
    }

    /// Without queries, one call a round costs least, and lets the loss compare rows.
    fn reach(&self) -> Reach {
        if self.about.takes_queries { Reach::Query } else { Reach::All }
    }

    /// Its start and its total would be those of one worker's rows.
    fn is_additive(&self) -> bool {
        false
    }

    fn link(&self) -> Link {
        match self.about.link.as_str() {
            "sigmoid" => Link::Sigmoid,
            "softmax" => Link::Softmax,
            "exp" => Link::Exp,
            "softplus" => Link::Softplus,
            _ => Link::Identity,
        }
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        let name = match self.link() {
            _ if self.about.has_value => return None,
            Link::Sigmoid => "logloss",
            Link::Softmax => "mlogloss",
            _ => "rmse",
        };
        metrics::named(name, &Default::default())
    }

    fn start(&self, targets: &Targets<'_>, offsets: Option<&[f64]>) -> Vec<f64> {
        let given: Option<Option<Vec<f64>>> =
            self.adapter.ask(&self.caller, ("start", targets, &[]), |start| start.extract());
        match given {
            Some(Some(start)) if offsets.is_none() => start,
            // A loss that compares a query's rows has no best constant.
            Some(guess) if self.about.takes_queries => guess.unwrap_or(vec![0.0; self.outputs()]),
            Some(guess) => {
                best_constants(self, targets, offsets, guess.unwrap_or(vec![0.0; self.outputs()]))
            }
            None => Vec::new(),
        }
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        let total = self.adapter.ask(&self.caller, ("total", targets, scores), |sum| sum.extract());
        total.unwrap_or(f64::NAN)
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        let call = ("gradients", &targets.weighted(None), scores);
        let pairs = self.adapter.ask(&self.caller, call, |pair| {
            let (g, h): (PyReadonlyArray1<'_, f64>, PyReadonlyArray1<'_, f64>) = pair.extract()?;
            let pairs = g.as_slice()?.iter().zip(h.as_slice()?);
            Ok(pairs.map(|(&g, &h)| GradPair::new(g, h)).collect::<Vec<_>>())
        });
        match pairs {
            Some(pairs) => out.iter_mut().zip(pairs).for_each(|(out, pair)| *out = pair),
            None => out.fill(GradPair::default()),
        }
    }
}

/// A `gbt.Metric`.
#[derive(Clone, FromPyObject)]
pub struct Custom {
    #[pyo3(attribute("_evaluate"))]
    function: Shared,
    name: String,
    higher_is_better: bool,
    #[pyo3(attribute("_takes_queries"))]
    takes_queries: bool,
}

pub struct PyMetric(pub Custom, pub Caller);

impl Metric for PyMetric {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn higher_is_better(&self) -> bool {
        self.0.higher_is_better
    }

    fn check(&self, targets: &Targets<'_>, _outputs: usize) -> Result<(), String> {
        let is_met = !self.0.takes_queries || targets.query_ids.is_some();
        is_met.then_some(()).ok_or_else(|| "each row's query (qid, or eval_qid)".into())
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        let call = ("__call__", targets, predictions.values);
        self.0.function.ask(&self.1, call, |score| score.extract()).unwrap_or(f64::NAN)
    }
}
