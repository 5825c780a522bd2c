#![doc = include_str!("../README.md")]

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
