//! The values of the `auto` preset that follow from the data or from other parameters.

use super::{GrowPolicy, Params};

/// What the preset may know of the training data.
pub(crate) struct Shape {
    /// The number of rows with positive weight.
    pub rows: usize,
    pub columns: usize,
    pub classes: bool,
    /// Whether a few labels are so far from the rest that no leaf can serve both.
    pub outliers: bool,
}

impl Shape {
    pub fn new(columns: usize, labels: &[f64], classes: bool) -> Self {
        Self { rows: labels.len(), columns, classes, outliers: !classes && has_outliers(labels) }
    }
}

/// The value with this share of `values` below it. It reorders them.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let rank = (share * (values.len() - 1) as f64) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

fn has_outliers(labels: &[f64]) -> bool {
    let mut distances = labels.to_vec();
    let median = quantile(&mut distances, 0.5);
    distances.iter_mut().for_each(|label| *label = (*label - median).abs());
    distances.retain(|&distance| distance > 0.0);
    !distances.is_empty() && quantile(&mut distances, 1.0) > 100.0 * quantile(&mut distances, 0.98)
}

/// The learning rate times the number of rounds.
const PATH_LENGTH: f64 = 15.0;

pub(super) fn rounds(user: &Params) -> usize {
    user.learning_rate.map_or(300, |rate| (PATH_LENGTH / rate).clamp(10.0, 3000.0).round() as usize)
}

pub(super) fn learning_rate(user: &Params) -> f64 {
    (PATH_LENGTH / user.n_estimators.unwrap_or(rounds(user)) as f64).clamp(0.01, 0.3)
}

pub(super) fn max_depth(user: &Params) -> usize {
    if user.grow_policy == Some(GrowPolicy::DepthWise) && user.max_leaves.is_none() { 6 } else { 0 }
}

pub(super) fn max_leaves(user: &Params, shape: &Shape) -> usize {
    let depth_is_limited = user.max_depth.unwrap_or(max_depth(user)) > 0;
    if depth_is_limited { 0 } else { (shape.rows.isqrt() / 4).clamp(8, 63) }
}

pub(super) fn by_node(user: &Params, shape: &Shape) -> f64 {
    let user_samples = user.colsample_bytree.or(user.colsample_bylevel).is_some();
    if user_samples { 1.0 } else { (4.0 / shape.columns as f64).clamp(0.5, 1.0) }
}

pub(super) fn min_child_samples(shape: &Shape) -> usize {
    if shape.outliers { 1 } else { (shape.rows / 100).clamp(1, 20) }
}

pub(super) fn min_category_samples(shape: &Shape) -> usize {
    (shape.rows.isqrt() / 7).clamp(1, 10)
}

/// Where a class is very rare its Hessians are tiny, and an unlimited Newton step overshoots.
pub(super) fn max_delta_step(shape: &Shape) -> f64 {
    if shape.classes { 10.0 } else { 0.0 }
}
