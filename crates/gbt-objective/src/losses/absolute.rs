//! Losses with a corner. Each round rounds it off at a width that follows the residuals, so steps
//! have the labels' units, and leaves obey constraints as any other loss's do.

use std::sync::Arc;

use gbt_kernel::{Buffer, Op, pace};
use rayon::prelude::*;

use super::{PseudoHuber, softplus};
use crate::batches::{planes, planes_mut};
use crate::math::exp;
use crate::{GradPair, Hessian, Link, Loss, Metric, PointwiseLoss, Reach, Targets, metrics};

const TASK_ROWS: usize = 8192;

/// The width of a quantile's corner, as a share of the residuals' size.
const CORNER: f64 = 0.04;

/// The pinball loss, `ℓ = max(α(y − f), (α − 1)(y − f))`, for any label. It predicts each quantile
/// `α`, and sorts them so that they never cross.
#[derive(Clone, Debug)]
pub struct Quantiles {
    /// Each `α`, ascending.
    pub levels: Vec<f64>,
    /// Whether to take XGBoost's steps, which are slow on the cheap side of an extreme quantile.
    pub as_xgboost: bool,
}

/// Absolute error, `ℓ = |f − y|`, for any label. It predicts the median.
#[derive(Clone, Copy, Debug)]
pub struct Absolute {
    /// Whether the corner is as wide as the residuals, which draws the fit towards the mean.
    pub as_xgboost: bool,
}

/// The square of the mean root of the residuals, which is XGBoost's measure of them.
fn residual_size(targets: &Targets<'_>, scores: &[f64]) -> f64 {
    targets.mean(|row| (scores[row] - targets.labels[row]).abs().sqrt()).powi(2).max(1e-300)
}

/// The same, but no one row's weight or residual can take it over.
fn robust_size(targets: &Targets<'_>, scores: &[f64]) -> f64 {
    let root = |row: usize| (scores[row] - targets.labels[row]).abs().sqrt();
    let largest = |(scores, labels): (&[f64], &[f64])| {
        pace();
        scores.iter().zip(labels).map(|(score, label)| (score - label).abs().to_bits()).max()
    };
    let largest =
        scores.chunks(TASK_ROWS).zip(targets.labels.chunks(TASK_ROWS)).filter_map(largest);
    let mut largest = [largest.max().unwrap_or(0)];
    targets.team().reduce(&mut largest, Op::Max);
    let (largest, mut cap) = (f64::from_bits(largest[0]).sqrt(), f64::INFINITY);
    for _ in 0..4 {
        cap = 100.0 * targets.weighted(None).mean(|row| root(row).min(cap));
        if largest <= cap {
            break;
        }
    }
    (cap / 100.0).powi(2).max(1e-300)
}

/// One quantile's loss times `size`, with its corner rounded off.
struct Rounded {
    level: f64,
    size: f64,
    as_xgboost: bool,
}

impl PointwiseLoss for Rounded {
    fn name(&self) -> &str {
        "reg:quantileerror"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        let half_width = 0.5 * CORNER * self.size;
        self.size
            * (half_width * softplus((score - label) / half_width) - self.level * (score - label))
    }

    /// XGBoost's `h` is that of the parabola that touches the loss from above. Otherwise it is
    /// scaled on each side so that a row alone would step by its residual.
    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let x = (score - label) * (CORNER * self.size).recip();
        let (distance, tail) = (x.abs().max(1e-6), exp(-2.0 * x.abs().max(1e-6)));
        let secant = (1.0 - tail) / ((1.0 + tail) * distance);
        let tanh = if distance < 20.0 { secant * x } else { x.signum() };
        let g = 0.5 * self.size * (tanh + 1.0 - 2.0 * self.level);
        let side = 2.0 * if x > 0.0 { 1.0 - self.level } else { self.level };
        GradPair::new(
            g,
            0.5 / CORNER * if self.as_xgboost { secant.max(3e-4) } else { side * secant },
        )
    }
}

fn derive(loss: &impl Loss, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
    let tasks = (
        out.par_chunks_mut(TASK_ROWS),
        targets.labels.par_chunks(TASK_ROWS),
        scores.par_chunks(TASK_ROWS),
    );
    tasks.into_par_iter().for_each(|(out, labels, scores)| {
        pace();
        loss.gradients(&Targets::new(labels), scores, out);
    });
}

/// The lowest residual with at least `level` of the weight at or below it.
fn residual_quantile(targets: &Targets<'_>, offsets: Option<&[f64]>, level: f64) -> f64 {
    let residual = |row: usize| targets.labels[row] - offsets.map_or(0.0, |offsets| offsets[row]);
    let mut rows = Buffer::from_fn(targets.rows(), |row| [residual(row), targets.weight(row)]);
    let wanted = level * targets.total_weight();
    targets.team().select(&mut rows, |&[residual, weight]| (residual, weight), wanted)
}

impl Quantiles {
    fn rounded(&self, level: f64, targets: &Targets<'_>, scores: &[f64]) -> Rounded {
        let size = if self.as_xgboost {
            residual_size(targets, scores)
        } else {
            robust_size(targets, scores)
        };
        Rounded { level, size, as_xgboost: self.as_xgboost }
    }

    /// Each level with its rows of `scores`.
    fn planes<'a>(&'a self, scores: &'a [f64]) -> impl Iterator<Item = (f64, &'a [f64])> {
        self.levels.iter().copied().zip(planes(scores, self.levels.len()))
    }
}

impl Loss for Quantiles {
    fn name(&self) -> &str {
        "reg:quantileerror"
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn settings(&self) -> Vec<(String, f64)> {
        self.levels
            .iter()
            .enumerate()
            .map(|(at, &level)| (format!("quantile_alpha_{at}"), level))
            .collect()
    }

    fn outputs(&self) -> usize {
        self.levels.len()
    }

    fn reach(&self) -> Reach {
        Reach::All
    }

    fn hessian(&self) -> Hessian {
        Hessian::StandIn
    }

    fn link(&self) -> Link {
        if self.levels.len() > 1 { Link::Sorted } else { Link::Identity }
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(metrics::Pinball(self.levels.clone())))
    }

    fn start(&self, targets: &Targets<'_>, offsets: Option<&[f64]>) -> Vec<f64> {
        let rows = targets.rows();
        let start = |(at, &level): (usize, &f64)| {
            residual_quantile(targets, offsets.map(|all| &all[at * rows..][..rows]), level)
        };
        self.levels.iter().enumerate().map(start).collect()
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        let total = |(level, scores): (f64, &[f64])| {
            targets.sum(|row| metrics::pinball(level, targets.labels[row], scores[row]))
        };
        self.planes(scores).map(total).sum()
    }

    fn surrogate(&self, targets: &Targets<'_>, from: &[f64], scores: &[f64]) -> f64 {
        let total =
            |((level, from), scores)| self.rounded(level, targets, from).total(targets, scores);
        self.planes(from).zip(planes(scores, self.levels.len())).map(total).sum()
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        for ((level, scores), out) in self.planes(scores).zip(planes_mut(out, self.levels.len())) {
            derive(&self.rounded(level, targets, scores), targets, scores, out);
        }
    }
}

impl Absolute {
    fn wide(targets: &Targets<'_>, scores: &[f64]) -> PseudoHuber {
        PseudoHuber { slope: residual_size(targets, scores), as_xgboost: false }
    }

    fn median() -> Quantiles {
        Quantiles { levels: vec![0.5], as_xgboost: false }
    }
}

impl Loss for Absolute {
    fn name(&self) -> &str {
        "reg:absoluteerror"
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn outputs(&self) -> usize {
        1
    }

    fn reach(&self) -> Reach {
        Reach::All
    }

    fn hessian(&self) -> Hessian {
        Hessian::StandIn
    }

    fn link(&self) -> Link {
        Link::Identity
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(metrics::mae())
    }

    fn start(&self, targets: &Targets<'_>, offsets: Option<&[f64]>) -> Vec<f64> {
        Self::median().start(targets, offsets)
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        2.0 * Self::median().total(targets, scores)
    }

    fn surrogate(&self, targets: &Targets<'_>, from: &[f64], scores: &[f64]) -> f64 {
        if self.as_xgboost {
            Self::wide(targets, from).total(targets, scores)
        } else {
            Self::median().surrogate(targets, from, scores)
        }
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        if self.as_xgboost {
            derive(&Self::wide(targets, scores), targets, scores, out);
        } else {
            Self::median().gradients(targets, scores, out);
        }
    }
}
