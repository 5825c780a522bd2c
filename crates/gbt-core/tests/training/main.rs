//! Training, through the public API.

mod adaboost;
mod bad_input;
mod cascade;
mod constraints;
mod invariance;
mod losses;
mod modes;
mod paging;
mod random;
mod reference;
mod settings;
mod splits;
mod tuning;
mod workers;

use gbt_core::{Column, Dataset, Model, Params, Preset, Table, TreeMethod};
use gbt_kernel::Key;

/// Columns of features, and a noisy function of them.
#[derive(Clone)]
struct Sample {
    x: Vec<Vec<f64>>,
    y: Vec<f64>,
}

impl Sample {
    /// Six columns with `levels` values each. Column 1 is often missing, and column 2 mostly 0.
    fn new(seed: u64, rows: u64, levels: usize) -> Self {
        let cell = |column, row| match Key::new(seed).child(column).child(row) {
            key if column == 1 && key.child(0).unit() < 0.2 => f64::NAN,
            key if column == 2 && key.child(0).unit() < 0.8 => 0.0,
            key => key.below(levels) as f64 / levels as f64 * 4.0 - 2.0,
        };
        let x: Vec<Vec<f64>> =
            (0..6).map(|column| (0..rows).map(|row| cell(column, row)).collect()).collect();
        let label = |row: usize| {
            let noise = Key::new(seed).child(99).child(row as u64).unit() - 0.5;
            x[0][row].sin() + x[1][row].min(1.0) * x[3][row] / 2.0 + x[2][row] + noise
        };
        Self { y: (0..rows as usize).map(label).collect(), x }
    }

    fn map_labels(&self, map: impl Fn(f64) -> f64) -> Self {
        Self { x: self.x.clone(), y: self.y.iter().map(|&y| map(y)).collect() }
    }

    fn select(&self, rows: impl Iterator<Item = usize> + Clone) -> Self {
        let pick = |values: &Vec<f64>| rows.clone().map(|row| values[row]).collect();
        Self { x: self.x.iter().map(pick).collect(), y: pick(&self.y) }
    }

    fn table(&self) -> Table<'_> {
        Table::from_columns(self.x.iter().map(Column::new)).unwrap()
    }

    fn data(&self) -> Dataset<'_> {
        Dataset::new(self.table(), &self.y)
    }

    fn train(&self, params: &Params) -> Model {
        gbt_core::train(params, &self.data()).unwrap()
    }

    fn predict(&self, model: &Model) -> Vec<f64> {
        model.predict(&self.table()).unwrap()
    }
}

const METHODS: [TreeMethod; 4] =
    [TreeMethod::Hist, TreeMethod::Exact, TreeMethod::Approx, TreeMethod::ApproxLocal];

/// Each of `params` with each tree method.
fn by_method<const N: usize>(params: [Params; N]) -> impl Iterator<Item = Params> {
    params.into_iter().flat_map(|params| METHODS.map(|method| params.clone().tree_method(method)))
}

fn xgboost() -> Params {
    Params::new().preset(Preset::XGBoost).n_estimators(10)
}

fn auto() -> Params {
    Params::new().n_estimators(40)
}

#[track_caller]
fn assert_fails<T>(result: Result<T, impl ToString>, expected: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}

fn rmse(a: &[f64], b: &[f64]) -> f64 {
    (a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64).sqrt()
}
