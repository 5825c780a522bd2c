mod pairs;

use std::f64::consts::LOG2_E;
use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::simd;

use self::pairs::{Ranked, worth};
use super::{require, softplus};
use crate::math::{from_integer, ln, power_of_two, to_integer};
use crate::{GradPair, Hessian, Link, Loss, Metric, Reach, Targets, metrics};

/// What swapping two rows of a query is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relevance {
    /// The change in NDCG.
    Ndcg {
        /// Whether the gain is 2ʸ − 1, and not y.
        exponential: bool,
    },
    /// The change in average precision, for labels 0 and 1.
    Map,
    /// 1.
    Pairwise,
}

/// LambdaMART, with XGBoost's weights. Within a query, each pair of rows with different labels, one
/// of them among the `top` by score, adds
///
/// ```text
/// Δ · ln(1 + exp(f_worse − f_better)) / (|f_worse − f_better| + 0.01)
/// ```
///
/// where Δ is the worth of swapping them, and all but the logarithm is fixed for the round. A query's
/// gradients are then scaled so that their size L becomes log₂(1 + L).
#[derive(Clone, Copy, Debug)]
pub struct LambdaMart {
    /// What gives Δ.
    pub relevance: Relevance,
    /// The ranks that matter.
    pub top: usize,
}

/// NDCG's gain.
#[inline(always)]
pub(crate) fn gain(label: f64, exponential: bool) -> f64 {
    let whole = to_integer(label);
    match whole {
        _ if !exponential => label,
        0..32 if from_integer(whole) == label => power_of_two(whole) - 1.0,
        _ => libm::exp2(label) - 1.0,
    }
}

/// NDCG's discount of the first `ranks`.
pub(crate) fn discounts(ranks: usize) -> Vec<f64> {
    (0..ranks).map(|rank| (ln(rank as f64 + 2.0) * LOG2_E).recip()).collect()
}

impl Loss for LambdaMart {
    fn name(&self) -> &str {
        match self.relevance {
            Relevance::Ndcg { .. } => "rank:ndcg",
            Relevance::Map => "rank:map",
            Relevance::Pairwise => "rank:pairwise",
        }
    }

    fn outputs(&self) -> usize {
        1
    }

    fn reach(&self) -> Reach {
        Reach::Query
    }

    /// Both rows of a pair step at once, so `h` is twice the Hessian's diagonal.
    fn hessian(&self) -> Hessian {
        Hessian::StandIn
    }

    fn link(&self) -> Link {
        Link::Identity
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(match self.relevance {
            Relevance::Map => metrics::Ranking::map(Some(self.top)),
            other => metrics::Ranking::ndcg(
                Some(self.top),
                other != Relevance::Ndcg { exponential: false },
            ),
        }))
    }

    fn check_labels(&self, labels: &[f64]) -> Result<(), String> {
        self.relevance.check_label(labels[0])
    }

    /// Only differences of scores matter, so no constant is better than another.
    fn start(&self, _: &Targets<'_>, _: Option<&[f64]>) -> Vec<f64> {
        vec![0.0]
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        self.surrogate(targets, scores, scores)
    }

    fn surrogate(&self, targets: &Targets<'_>, from: &[f64], scores: &[f64]) -> f64 {
        let (mut ranked, mut sum) = (Ranked::default(), 0.0);
        for rows in targets.queries() {
            self.rank(&targets.labels[rows.clone()], &from[rows.clone()], &mut ranked);
            let scale = self.pull(&mut ranked) * targets.weight(rows.start);
            let score = |rank: usize| scores[rows.start + ranked.row(rank)];
            for (i, j) in
                (0..self.top.min(rows.len())).flat_map(|i| (i + 1..rows.len()).map(move |j| (i, j)))
            {
                let (gain_gap, gap) =
                    (ranked.gains[i] - ranked.gains[j], ranked.behind[j] - ranked.behind[i]);
                let worth = worth(gain_gap, self.most_gain(), ranked.upper[i] - ranked.lower[j])
                    / (gap + ranked.least_gap);
                let lead = (score(j) - score(i)) * f64::from(gain_gap.signum());
                sum += scale * f64::from(worth) * softplus(lead);
            }
        }
        sum
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        let mut ranked = Ranked::default();
        dispatch!(simd::level(), _ => for rows in targets.queries() {
            self.rank(&targets.labels[rows.clone()], &scores[rows.clone()], &mut ranked);
            let scale = self.pull(&mut ranked);
            for rank in 0..rows.len() {
                let [g, h] = [ranked.g[rank], ranked.h[rank]].map(|sum| scale * f64::from(sum));
                out[rows.start + ranked.row(rank)] = GradPair::new(g, h);
            }
        });
    }
}

impl Relevance {
    pub(crate) fn check_label(self, label: f64) -> Result<(), String> {
        match self {
            Self::Ndcg { exponential: true } => require(
                (0.0..=31.0).contains(&label),
                "from 0 to 31, unless ndcg_exp_gain is false",
            ),
            Self::Ndcg { exponential: false } => require(label >= 0.0, "0 or more"),
            Self::Map => require(label == 0.0 || label == 1.0, "0 or 1"),
            Self::Pairwise => Ok(()),
        }
    }
}
