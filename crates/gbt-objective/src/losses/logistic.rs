use std::sync::Arc;

use super::{MIN_HESSIAN, mean_label, require, softplus};
use crate::math::{decay, ln};
use crate::metrics::LogLoss;
use crate::{GradPair, Link, Metric, PointwiseLoss, Targets};

/// Log loss, `ℓ = ln(1 + eᶠ) − yf`, for labels from 0 to 1. It predicts a probability.
#[derive(Clone, Copy, Debug)]
pub struct Logistic;

impl PointwiseLoss for Logistic {
    fn name(&self) -> &str {
        "binary:logistic"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        softplus(score) - label * score
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        gradient(label as f32, score as f32, decay(score as f32))
    }

    /// Loops of `f32`s alone run on twice as many rows at a time, and short ones overlap better.
    #[inline(always)]
    fn gradient_each(&self, labels: &[f64], scores: &[f64], out: &mut [GradPair]) {
        const RUN: usize = 256;
        let [mut short_labels, mut short_scores, mut odds] = [[0.0; RUN]; 3];
        for ((out, labels), scores) in
            out.chunks_mut(RUN).zip(labels.chunks(RUN)).zip(scores.chunks(RUN))
        {
            short_labels.iter_mut().zip(labels).for_each(|(to, &from)| *to = from as f32);
            short_scores.iter_mut().zip(scores).for_each(|(to, &from)| *to = from as f32);
            for (odds, &score) in odds.iter_mut().zip(&short_scores) {
                *odds = decay(score);
            }
            for (at, pair) in out.iter_mut().enumerate().take(RUN) {
                *pair = gradient(short_labels[at], short_scores[at], odds[at]);
            }
        }
    }

    fn link(&self) -> Link {
        Link::Sigmoid
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(LogLoss))
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        require((0.0..=1.0).contains(&label), "from 0 to 1")
    }

    fn start(&self, targets: &Targets<'_>) -> Option<f64> {
        let p = mean_label(targets).clamp(f64::EPSILON, 1.0 - f64::EPSILON);
        Some(ln(p / (1.0 - p)))
    }
}

/// `odds` are those of the less likely class, whose chance keeps its digits however sure the model is.
#[inline(always)]
fn gradient(label: f32, score: f32, odds: f32) -> GradPair {
    let larger = (1.0 + odds).recip();
    let smaller = odds * larger;
    let (sure, doubt) = if score > 0.0 { (1.0, -smaller) } else { (0.0, smaller) };
    GradPair { g: sure - label + doubt, h: (smaller * larger).max(MIN_HESSIAN as f32) }
}
