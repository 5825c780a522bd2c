//! Gradient boosting and AdaBoost, on data in memory or, through a [`Spool`], on disk.
//!
//! ```
//! use gbt_core::{Dataset, Model, Params, Table};
//!
//! let x: Vec<f64> = (0..400).map(f64::from).collect();
//! let y: Vec<f64> = x.chunks(2).map(|row| row[0].sqrt()).collect();
//! let data = Dataset::new(Table::from_rows(&x, 2)?, &y);
//! let model = gbt_core::train(&Params::new().max_depth(4), &data)?;
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("model.gbt");
//! model.save(&path)?;
//! let predictions = Model::load(&path)?.predict(&Table::from_rows(&[100.0, 101.0], 2)?)?;
//! assert!((predictions[0] - 10.0).abs() < 0.2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Trainer`] adds validation sets, cross-validation, resuming, callbacks, and losses and metrics of your own.

mod adaboost;
mod blocked;
mod booster;
mod checkpoint;
mod class_weights;
mod constraints;
mod cross_validation;
mod dart;
mod dataset;
mod error;
mod evaluate;
mod finders;
mod fingerprint;
mod folds;
mod goal;
mod grow;
pub mod params;
mod problem;
mod progress;
mod rows;
mod run;
mod sampling;
mod spool;
mod task;
mod trainer;
mod tuning;
mod validation;
mod workers;

pub use adaboost::{Diagnostics, RoundReport, StageReport};
pub use cross_validation::{CrossValidation, Score};
pub use dataset::{Dataset, Names};
pub use error::{Error, Part};
pub use evaluate::{Evaluation, evaluate};
pub use gbt_kernel::collective;
pub use gbt_kernel::paging::Paging;
pub use gbt_model::{self as model, Importance, Model, Output, Predict, Value};
pub use gbt_objective::{
    self as objective, GradPair, Hessian, Link, Loss, Metric, PointwiseLoss, Targets, check_loss,
    math,
};
pub use gbt_split as split;
pub use gbt_table::{self as table, Column, SparseRows, Table};
pub use goal::LabelShape;
pub use params::{Booster, Device, GrowPolicy, Params, Preset, SamplingMethod, TreeMethod};
pub use progress::{Round, Training};
pub use spool::Spool;
pub use task::{MAX_INFERRED_CLASSES, Task};
pub use trainer::{Trainer, train};
pub use validation::Curve;
