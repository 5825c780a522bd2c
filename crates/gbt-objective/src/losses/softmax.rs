use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::{ExactSum, simd};

use super::MIN_HESSIAN;
use crate::math::{decay, exp, ln};
use crate::metrics::MULTICLASS_LOG_LOSS;
use crate::{GradPair, Hessian, Link, Loss, Metric, Targets, best_constants};

/// Multinomial log loss, `ℓ = ln Σₖ eᶠᵏ − f_y`, for labels `0..classes`. It predicts a probability
/// for each class.
///
/// All the classes' trees step at once, so `h` is twice the Hessian's diagonal, which bounds the
/// whole Hessian from above.
#[derive(Clone, Copy, Debug)]
pub struct Softmax {
    /// The number of classes.
    pub classes: usize,
}

impl Loss for Softmax {
    fn name(&self) -> &str {
        "multi:softprob"
    }

    fn outputs(&self) -> usize {
        self.classes
    }

    fn hessian(&self) -> Hessian {
        Hessian::StandIn
    }

    fn link(&self) -> Link {
        Link::Softmax
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(MULTICLASS_LOG_LOSS))
    }

    fn check_labels(&self, labels: &[f64]) -> Result<(), String> {
        let label = labels[0];
        let is_class = label == (label as usize) as f64 && (label as usize) < self.classes;
        is_class.then_some(()).ok_or_else(|| format!("whole numbers below {}", self.classes))
    }

    fn start(&self, targets: &Targets<'_>, offsets: Option<&[f64]>) -> Vec<f64> {
        let mut sums = vec![ExactSum::default(); self.classes];
        for (row, &label) in gbt_kernel::paced(targets.labels).enumerate() {
            sums[label as usize].add(targets.weight(row));
        }
        targets.team().merge(&mut sums);
        let total: f64 = sums.iter().map(ExactSum::value).sum();
        let logs: Vec<f64> = sums.iter().map(|sum| ln(sum.value() / total + 1e-6)).collect();
        let centre = logs.iter().sum::<f64>() / self.classes as f64;
        let plain = logs.iter().map(|log| log - centre).collect();
        if offsets.is_some() { best_constants(self, targets, offsets, plain) } else { plain }
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        let rows = targets.rows();
        targets.sum(|row| {
            let ours = scores[row..].iter().step_by(rows);
            let highest = ours.clone().copied().fold(f64::NEG_INFINITY, f64::max);
            let label = scores[targets.labels[row] as usize * rows + row];
            highest + ln(ours.map(|f| exp(f - highest)).sum()) - label
        })
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        dispatch!(simd::level(), _ => gradients(targets.labels, scores, out));
    }
}

#[inline(always)]
fn gradients(labels: &[f64], scores: &[f64], out: &mut [GradPair]) {
    let rows = labels.len().max(1);
    let mut highest = vec![f64::NEG_INFINITY; rows];
    for scores in scores.chunks_exact(rows) {
        for (highest, &score) in highest.iter_mut().zip(scores) {
            *highest = highest.max(score);
        }
    }
    let (mut odds, mut totals) = (vec![0.0; scores.len()], vec![0.0; rows]);
    for (gaps, scores) in odds.chunks_exact_mut(rows).zip(scores.chunks_exact(rows)) {
        for ((gap, score), highest) in gaps.iter_mut().zip(scores).zip(&highest) {
            *gap = (score - highest) as f32;
        }
    }
    // A loop of `f32`s alone runs on twice as many at a time.
    for odds in &mut odds {
        *odds = decay(*odds);
    }
    for odds in odds.chunks_exact(rows) {
        totals.iter_mut().zip(odds).for_each(|(total, &odds)| *total += f64::from(odds));
    }
    // In `f64` a row's chances add up to 1 closely enough that one near 1 keeps its distance from it.
    let scales: Vec<f64> = totals.into_iter().map(f64::recip).collect();
    for (class, (out, odds)) in out.chunks_exact_mut(rows).zip(odds.chunks_exact(rows)).enumerate()
    {
        for (((pair, &odds), scale), &label) in out.iter_mut().zip(odds).zip(&scales).zip(labels) {
            let p = f64::from(odds) * scale;
            let hessian = (2.0 * p * (1.0 - p)).max(MIN_HESSIAN);
            *pair = GradPair::new(p - f64::from(label == class as f64), hessian);
        }
    }
}
