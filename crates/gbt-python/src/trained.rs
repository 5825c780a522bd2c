//! What training gives back.

use gbt::{CrossValidation, Curve, Training, Value};
use pyo3::prelude::*;

use crate::diagnostics::PyDiagnostics;
use crate::model::Model;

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
    pub notes: Vec<String>,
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
