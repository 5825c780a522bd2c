//! The values of the `auto` preset that follow from the data or from other parameters.

use gbt_kernel::{Buffer, Team, order};
use gbt_objective::{Link, Targets};

use super::{Booster, GrowPolicy, Params, TreeMethod};

/// Past this, overfitting is a small risk, and a search would cost much for little.
pub(crate) const MOST_SEARCHED_ROWS: usize = 1_000_000;

/// What the preset may know of the training data.
pub(crate) struct Shape {
    /// The number of rows with positive weight.
    pub rows: usize,
    pub columns: usize,
    /// Whether a few labels or weights are so far from the rest that they would decide any metric.
    pub outliers: bool,
    /// The labels' median distance from their median, among those that differ from it.
    pub spread: f64,
    /// That of the loss, once it is known.
    pub link: Link,
    /// A typical row's Hessian where that has the labels' units, and otherwise 1.
    pub curvature: f64,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            rows: 0,
            columns: 0,
            outliers: false,
            spread: 1.0,
            link: Link::Identity,
            curvature: 1.0,
        }
    }
}

impl Shape {
    pub fn new(columns: usize, targets: &Targets<'_>, classes: bool) -> Self {
        let mut shape =
            Self { rows: targets.team().sum(targets.rows()), columns, ..Self::default() };
        for column in (0..targets.width).filter(|_| !classes) {
            let mut distances = targets.column(column);
            let median = quantile(&mut distances, 0.5);
            distances.update(|_, run| run.iter_mut().for_each(|it| *it = (*it - median).abs()));
            distances.retain(|distance| distance > 0.0 && distance.is_finite());
            if targets.team().any(!distances.is_empty()) {
                let [half, most, all] =
                    [0.5, 0.98, 1.0].map(|share| quantile(&mut distances, share));
                shape.outliers |= all > 100.0 * most;
                shape.spread = if column == 0 { half } else { shape.spread.max(half) };
            }
        }
        if let Some(weights) = targets.weights {
            let mut weights = Buffer::from(weights);
            let [most, all] = [0.98, 1.0].map(|share| quantile(&mut weights, share));
            shape.outliers |= all > 1000.0 * most;
        }
        shape
    }
}

/// The value with this share of all the workers' `values` below it. It reorders them.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let team = Team::current();
    let rank = (share * (team.sum(values.len()) - 1) as f64) as usize;
    if team.is_shared() {
        return team.select(values, |&value| (value, 1.0), (rank + 1) as f64);
    }
    order::select(values, rank, &f64::total_cmp)
}

/// The quantiles that the loss fits, if it fits any.
fn quantile_levels(user: &Params) -> Option<&[f64]> {
    let objective = user.objective.as_deref()?.to_lowercase();
    let is_quantile = matches!(&*objective, "reg:absoluteerror" | "reg:quantileerror");
    is_quantile.then(|| user.quantile_alpha.as_deref().unwrap_or(&[0.5]))
}

/// The learning rate times the number of rounds. A median's steps are short, since the rows that are
/// nearest to it hold it back. An extreme quantile rests on few rows, and soon overfits.
pub(crate) fn path_length(user: &Params) -> f64 {
    let Some(levels) = quantile_levels(user) else { return 15.0 };
    let centrality =
        levels.iter().map(|level| 4.0 * level * (1.0 - level)).sum::<f64>() / levels.len() as f64;
    (45.0 * centrality).max(12.0)
}

/// Very many rows bear a longer path.
fn path_for_rows(user: &Params, shape: &Shape) -> f64 {
    path_length(user) * if shape.rows > MOST_SEARCHED_ROWS { 4.0 } else { 1.0 }
}

pub(super) fn rounds(user: &Params, shape: &Shape) -> usize {
    let usual = if shape.rows > MOST_SEARCHED_ROWS { 700 } else { 300 };
    let at_rate =
        |rate: f64| (path_for_rows(user, shape) / rate).clamp(10.0, 3000.0).round() as usize;
    user.learning_rate.map_or(usual, at_rate)
}

fn is_forest(user: &Params) -> bool {
    user.num_parallel_tree > Some(1)
}

/// A forest that is not boosted has only its trees' depth to fit with.
fn is_single_forest(user: &Params) -> bool {
    is_forest(user) && user.n_estimators == Some(1)
}

/// The share of distinct rows in a bootstrap sample.
pub(super) fn subsample(user: &Params) -> f64 {
    if is_forest(user) { 0.632 } else { 1.0 }
}

pub(super) fn learning_rate(user: &Params, shape: &Shape) -> f64 {
    if is_single_forest(user) {
        return 1.0;
    }
    (path_for_rows(user, shape) / user.n_estimators.unwrap_or(rounds(user, shape)) as f64)
        .clamp(0.01, 0.3)
}

pub(super) fn max_depth(user: &Params) -> usize {
    if user.grow_policy == Some(GrowPolicy::DepthWise) && user.max_leaves.is_none() { 6 } else { 0 }
}

pub(super) fn max_leaves(user: &Params, shape: &Shape) -> usize {
    let depth_is_limited = user.max_depth.unwrap_or(max_depth(user)) > 0;
    match (depth_is_limited, is_single_forest(user)) {
        (true, _) => 0,
        (false, true) => 4096,
        (false, false) if shape.rows > MOST_SEARCHED_ROWS => 160,
        (false, false) => (shape.rows.isqrt() / 4).clamp(8, 63),
    }
}

pub(super) fn by_node(user: &Params, shape: &Shape) -> f64 {
    if user.samples_columns() { 1.0 } else { (4.0 / shape.columns as f64).clamp(0.5, 1.0) }
}

/// A quantile of a few rows says little.
pub(super) fn min_child_samples(user: &Params, shape: &Shape) -> usize {
    let is_needed = quantile_levels(user).is_some() && !shape.outliers && !is_single_forest(user);
    if is_needed { (shape.rows / 100).clamp(1, 20) } else { 1 }
}

/// A single forest has no later rounds to make up what the penalty takes, and until an outlier is
/// fitted it draws every split.
pub(super) fn reg_lambda(user: &Params, shape: &Shape) -> f64 {
    match shape.link {
        _ if is_single_forest(user) || shape.outliers => 0.03 * shape.curvature,
        _ if quantile_levels(user).is_some() => 0.03 * shape.curvature,
        Link::Sigmoid | Link::Softmax => 0.2,
        _ => 2.0 * shape.curvature,
    }
}

/// A few long steps cannot average the noise away.
pub(super) fn split_noise(user: &Params, shape: &Shape) -> f64 {
    let is_slow = user.n_estimators.is_none() || learning_rate(user, shape) <= 0.05;
    let is_possible = user.tree_method.is_none_or(|method| method == TreeMethod::Hist)
        && !user.booster.is_some_and(Booster::reweighs_rows);
    if is_slow && is_possible && !shape.outliers { 0.3 } else { 0.0 }
}

pub(super) fn min_category_samples(shape: &Shape) -> usize {
    (shape.rows.isqrt() / 7).clamp(1, 10)
}

/// Where a class is very rare or a mean very low, Hessians are tiny, and an unlimited Newton step
/// overshoots.
pub(super) fn max_delta_step(shape: &Shape) -> f64 {
    match shape.link {
        Link::Sigmoid | Link::Softmax | Link::Step => 10.0,
        Link::Exp => 1.0,
        _ => 0.0,
    }
}
