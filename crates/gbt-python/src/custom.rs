//! Losses and metrics that are written in Python. `_custom.py` adapts the user's objects to the flat
//! arrays here.

use std::sync::{Arc, OnceLock};

use gbt::objective::{Predictions, Reach, best_constants, metrics};
use gbt::{GradPair, LabelShape, Link, Loss, Metric, Targets};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

/// The first exception that Python raised during training. The traits have no way to return it.
#[derive(Clone, Default)]
pub struct Fault(Arc<OnceLock<PyErr>>);

impl Fault {
    /// Calls into Python, unless that has failed before.
    pub fn guard<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        let result = (!self.is_set()).then(|| Python::attach(call))?;
        result.map_err(|error| self.0.set(error)).ok()
    }

    pub fn is_set(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn raise(&self, py: Python<'_>) -> PyResult<()> {
        self.0.get().map_or(Ok(()), |error| Err(error.clone_ref(py)))
    }
}

type Array<'py> = Bound<'py, PyArray1<f64>>;

/// The labels, their width, and the weights.
fn arrays<'py>(py: Python<'py>, targets: &Targets<'_>) -> (Array<'py>, usize, Option<Array<'py>>) {
    let weights = targets.weights.map(|weights| PyArray1::from_slice(py, weights));
    (PyArray1::from_slice(py, targets.labels), targets.width, weights)
}

/// What an adapted loss says of itself.
#[derive(Default, FromPyObject)]
struct About {
    name: String,
    outputs: usize,
    link: String,
    has_value: bool,
}

pub struct PyLoss {
    adapter: Py<PyAny>,
    about: About,
    labels: LabelShape,
    fault: Fault,
}

impl PyLoss {
    pub fn new(adapter: &Py<PyAny>, labels: LabelShape, fault: &Fault) -> Self {
        let about = fault.guard(|py| {
            adapter.call_method1(py, "fit_to", (labels.classes, labels.width))?.extract(py)
        });
        let adapter = Python::attach(|py| adapter.clone_ref(py));
        Self { adapter, about: about.unwrap_or_default(), labels, fault: fault.clone() }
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

    /// One call a round costs least, and lets the loss compare rows.
    fn reach(&self) -> Reach {
        Reach::All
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
        let given = self
            .fault
            .guard(|py| self.adapter.call_method1(py, "start", arrays(py, targets))?.extract(py));
        match given {
            Some(Some(start)) if offsets.is_none() => start,
            Some(guess) => {
                best_constants(self, targets, offsets, guess.unwrap_or(vec![0.0; self.outputs()]))
            }
            None => Vec::new(),
        }
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        let call = |py: Python<'_>| {
            self.adapter
                .call_method1(py, "total", (arrays(py, targets), PyArray1::from_slice(py, scores)))?
                .extract(py)
        };
        self.fault.guard(call).unwrap_or(f64::NAN)
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        let done = self.fault.guard(|py| {
            let arguments = (
                PyArray1::from_slice(py, targets.labels),
                targets.width,
                PyArray1::from_slice(py, scores),
            );
            let (g, h): (PyReadonlyArray1<'_, f64>, PyReadonlyArray1<'_, f64>) =
                self.adapter.bind(py).call_method1("gradients", arguments)?.extract()?;
            let pairs = g.as_slice()?.iter().zip(h.as_slice()?);
            out.iter_mut().zip(pairs).for_each(|(out, (&g, &h))| *out = GradPair::new(g, h));
            Ok(())
        });
        if done.is_none() {
            out.fill(GradPair::default());
        }
    }
}

pub struct PyMetric {
    adapter: Py<PyAny>,
    name: String,
    higher_is_better: bool,
    fault: Fault,
}

impl PyMetric {
    pub fn new(adapter: &Bound<'_, PyAny>, fault: &Fault) -> PyResult<Self> {
        let (name, higher_is_better) = (
            adapter.getattr("name")?.extract()?,
            adapter.getattr("higher_is_better")?.is_truthy()?,
        );
        Ok(Self { adapter: adapter.clone().unbind(), name, higher_is_better, fault: fault.clone() })
    }
}

impl Metric for PyMetric {
    fn name(&self) -> &str {
        &self.name
    }

    fn higher_is_better(&self) -> bool {
        self.higher_is_better
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        let call = |py: Python<'_>| {
            let values = PyArray1::from_slice(py, predictions.values);
            self.adapter.call_method1(py, "_evaluate", (arrays(py, targets), values))?.extract(py)
        };
        self.fault.guard(call).unwrap_or(f64::NAN)
    }
}
