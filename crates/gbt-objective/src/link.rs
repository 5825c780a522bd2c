use fearless_simd::dispatch;
use gbt_kernel::math::{exp, sigmoid, softplus};
use gbt_kernel::simd;
use serde::{Deserialize, Serialize};

/// How a row's raw scores become its prediction. A model stores its link, so it predicts without
/// the loss that trained it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Link {
    /// The score itself.
    Identity,
    /// 1 / (1 + e⁻ᶠ), a probability.
    Sigmoid,
    /// eᶠ, a positive mean.
    Exp,
    /// 1 if the score is positive, else 0.
    Step,
    /// eᶠᵏ / Σⱼ eᶠʲ, a probability for each of a row's scores.
    Softmax,
    /// The row's scores in ascending order, so that quantiles never cross.
    Sorted,
    /// 1 / (1 + e⁻ᵃᶠ) for this slope a.
    ScaledSigmoid(f64),
    /// ln(1 + eᶠ), a positive intensity.
    Softplus,
    /// f·|f|, for a model that was fitted to its labels' square roots.
    SignedSquare,
    /// eᶠ − 1, for a model that was fitted to ln(1 + y).
    ExpMinusOne,
}

impl Link {
    /// Turns scores into predictions in place. Each row's `outputs` scores are adjacent.
    pub fn apply(self, scores: &mut [f64], outputs: usize) {
        dispatch!(simd::level(), _ => match self {
            Self::Identity => {}
            Self::Sigmoid => for f in scores { *f = sigmoid(*f) },
            Self::Exp => for f in scores { *f = exp(*f) },
            Self::ExpMinusOne => for f in scores { *f = exp(*f) - 1.0 },
            Self::Step => for f in scores { *f = f64::from(*f > 0.0) },
            Self::Softmax => softmax(scores, outputs),
            Self::Sorted => for row in scores.chunks_exact_mut(outputs) {
                row.sort_unstable_by(f64::total_cmp);
            },
            Self::ScaledSigmoid(slope) => for f in scores { *f = sigmoid(slope * *f) },
            Self::Softplus => for f in scores { *f = softplus(*f) },
            Self::SignedSquare => for f in scores { *f *= f.abs() },
        });
    }
}

#[inline(always)]
fn softmax(scores: &mut [f64], outputs: usize) {
    for row in scores.chunks_exact_mut(outputs) {
        let highest = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        row.iter_mut().for_each(|f| *f -= highest);
    }
    for f in &mut *scores {
        *f = exp(*f);
    }
    for row in scores.chunks_exact_mut(outputs) {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|p| *p /= total);
    }
}
