use std::f64::consts::LOG2_E;
use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::simd;

use super::{MIN_HESSIAN, require, softplus};
use crate::math::{exp, ln};
use crate::{GradPair, Hessian, Link, Loss, Metric, Reach, Targets, metrics};

/// Rows that meet one row at a time. It is fixed, so that sums have one order on every machine.
const LANES: usize = 8;
type Lanes = [f64; LANES];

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
    match label as u32 {
        _ if !exponential => label,
        whole @ 0..32 if f64::from(whole) == label => f64::from(u32::MAX >> 1 >> (31 - whole)),
        _ => libm::exp2(label) - 1.0,
    }
}

/// NDCG's discount of the first `ranks`.
pub(crate) fn discounts(ranks: usize) -> Vec<f64> {
    (0..ranks).map(|rank| (ln(rank as f64 + 2.0) * LOG2_E).recip()).collect()
}

/// One query's rows by falling score, padded to whole lanes. Swapping ranks `i < j` is worth
/// `|gains[i] − gains[j]| · |upper[i] − lower[j]|`.
#[derive(Default)]
struct Ranked {
    order: Vec<(f64, usize)>,
    scores: Vec<f64>,
    odds: Vec<f64>,
    gains: Vec<f64>,
    upper: Vec<f64>,
    lower: Vec<f64>,
    g: Vec<f64>,
    h: Vec<f64>,
    discounts: Vec<f64>,
    /// What is added to a gap between scores before dividing by it.
    least_gap: f64,
}

impl LambdaMart {
    #[inline(always)]
    fn rank(&self, labels: &[f64], scores: &[f64], ranked: &mut Ranked) {
        let Ranked { order, gains, upper, lower, .. } = ranked;
        order.clear();
        order.extend(scores.iter().copied().zip(0..));
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (len, padded) = (labels.len(), labels.len().next_multiple_of(LANES));
        for plane in [
            &mut ranked.scores,
            &mut ranked.odds,
            gains,
            upper,
            lower,
            &mut ranked.g,
            &mut ranked.h,
        ] {
            plane.clear();
            plane.resize(padded, 0.0);
        }
        let exponential = self.relevance == Relevance::Ndcg { exponential: true };
        for (rank, &(score, row)) in order.iter().enumerate() {
            (ranked.scores[rank], gains[rank]) =
                (score - order[0].0, gain(labels[row], exponential));
        }
        for (odds, score) in ranked.odds.iter_mut().zip(&ranked.scores) {
            *odds = exp(score.max(-600.0));
        }
        ranked.least_gap = if ranked.scores[len - 1] == 0.0 { 1.0 } else { 0.01 };
        match self.relevance {
            Relevance::Pairwise => upper.fill(1.0),
            Relevance::Ndcg { .. } => {
                if ranked.discounts.len() < len {
                    ranked.discounts = discounts(2 * len);
                }
                upper.copy_from_slice(gains);
                upper.sort_unstable_by(|a, b| b.total_cmp(a));
                let ideal: f64 =
                    upper.iter().zip(&ranked.discounts).take(self.top).map(|(a, b)| a * b).sum();
                let scale = if ideal > 0.0 { ideal.recip() } else { 0.0 };
                upper
                    .iter_mut()
                    .zip(&ranked.discounts)
                    .for_each(|(upper, discount)| *upper = discount * scale);
                lower.copy_from_slice(upper);
            }
            Relevance::Map => {
                let (all, mut found, mut reciprocals) =
                    (gains.iter().sum::<f64>().max(1.0), 0.0, 0.0);
                for (rank, &gain) in gains.iter().enumerate() {
                    let per = (rank as f64 + 1.0).recip();
                    found += gain;
                    lower[rank] = (found * per - reciprocals) / all;
                    reciprocals += gain * per;
                    upper[rank] = ((found + 1.0 - gain) * per - reciprocals) / all;
                }
            }
        }
    }

    #[inline(always)]
    fn worth(&self, gain_gap: f64, place_gap: f64) -> f64 {
        let gain = if self.relevance == Relevance::Pairwise {
            f64::from(gain_gap != 0.0)
        } else {
            gain_gap.abs()
        };
        gain * place_gap.abs()
    }

    /// Sums the pairs into `g` and `h`, and returns the query's scale.
    #[inline(always)]
    fn pull(&self, ranked: &mut Ranked) -> f64 {
        let (len, mut size) = (ranked.order.len(), [0.0; LANES]);
        let [scores, odds, gains, lower] =
            [&ranked.scores, &ranked.odds, &ranked.gains, &ranked.lower]
                .map(|plane| plane.as_chunks::<LANES>().0);
        for rank in 0..len.min(self.top) {
            let (score, our_odds) = (ranked.scores[rank], ranked.odds[rank]);
            let (gain, upper, least_gap) =
                (ranked.gains[rank], ranked.upper[rank], ranked.least_gap);
            let (mut our_g, mut our_h) = ([0.0; LANES], [0.0; LANES]);
            let (g, h) = (ranked.g.as_chunks_mut::<LANES>().0, ranked.h.as_chunks_mut::<LANES>().0);
            for at in (rank + 1) / LANES..scores.len() {
                let [scores, odds, gains, lower]: [Lanes; 4] =
                    [scores[at], odds[at], gains[at], lower[at]];
                let (mut their_g, mut their_h) = (g[at], h[at]);
                for lane in 0..LANES {
                    let other = at * LANES + lane;
                    let worth = self.worth(gain - gains[lane], upper - lower[lane]);
                    let worth = if (other > rank) & (other < len) { worth } else { 0.0 };
                    let (is_better, gap) =
                        (gain > gains[lane], (score - scores[lane]).abs() + least_gap);
                    // The chance that the model has the pair the wrong way round, over the gap.
                    let wrong = if is_better { odds[lane] } else { our_odds }
                        / ((our_odds + odds[lane]) * gap);
                    let (pull, bend) = (
                        worth * wrong,
                        2.0 * worth * (wrong * (1.0 - wrong * gap)).max(MIN_HESSIAN),
                    );
                    let signed = if is_better { pull } else { -pull };
                    (our_g[lane], our_h[lane], size[lane]) =
                        (our_g[lane] - signed, our_h[lane] + bend, size[lane] + pull);
                    (their_g[lane], their_h[lane]) = (their_g[lane] + signed, their_h[lane] + bend);
                }
                (g[at], h[at]) = (their_g, their_h);
            }
            ranked.g[rank] += total(our_g);
            ranked.h[rank] += total(our_h);
        }
        let size = 2.0 * total(size);
        if size > 1e-8 { ln(1.0 + size) * LOG2_E / size } else { LOG2_E }
    }
}

#[inline(always)]
fn total([a, b, c, d, e, f, g, h]: Lanes) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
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
            let score = |rank: usize| scores[rows.start + ranked.order[rank].1];
            for (i, j) in
                (0..self.top.min(rows.len())).flat_map(|i| (i + 1..rows.len()).map(move |j| (i, j)))
            {
                let (gain_gap, gap) =
                    (ranked.gains[i] - ranked.gains[j], ranked.scores[i] - ranked.scores[j]);
                let worth = self.worth(gain_gap, ranked.upper[i] - ranked.lower[j])
                    / (gap + ranked.least_gap);
                sum += scale * worth * softplus((score(j) - score(i)) * gain_gap.signum());
            }
        }
        sum
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        let mut ranked = Ranked::default();
        dispatch!(simd::level(), _ => for rows in targets.queries() {
            self.rank(&targets.labels[rows.clone()], &scores[rows.clone()], &mut ranked);
            let scale = self.pull(&mut ranked);
            for (rank, &(_, row)) in ranked.order.iter().enumerate() {
                out[rows.start + row] = GradPair::new(scale * ranked.g[rank], scale * ranked.h[rank]);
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
