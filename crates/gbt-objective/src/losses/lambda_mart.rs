use std::f64::consts::LOG2_E;
use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::simd;

use super::{MIN_HESSIAN, require, softplus};
use crate::math::{decay, from_integer, ln, power_of_two, to_integer};
use crate::{GradPair, Hessian, Link, Loss, Metric, Reach, Targets, metrics};

/// Rows that meet one row at a time. It is fixed, so that sums have one order on every machine.
const LANES: usize = 8;
type Lanes = [f32; LANES];

/// A row this far behind the scale of the odds starts a new one, well before they would underflow.
const ODDS_REACH: f32 = 24.0;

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

/// One query's rows by falling score, padded to whole lanes. Swapping ranks `i < j` is worth
/// `|gains[i] − gains[j]| · |upper[i] − lower[j]|`.
#[derive(Default)]
struct Ranked {
    /// The bits of how far a row is behind the first, above the row.
    order: Vec<u64>,
    behind: Vec<f32>,
    /// The exponentials of the scores, on the scale of a row near the one that is being pulled.
    odds: Vec<f32>,
    gains: Vec<f32>,
    upper: Vec<f32>,
    lower: Vec<f32>,
    g: Vec<f32>,
    h: Vec<f32>,
    /// The gains before they are scaled and rounded, and their bits in rising order.
    exact_gains: Vec<f64>,
    ideal: Vec<u64>,
    discounts: Vec<f64>,
    /// What is added to a gap between scores before dividing by it.
    least_gap: f32,
}

impl Ranked {
    fn row(&self, rank: usize) -> usize {
        self.order[rank] as u32 as usize
    }
}

impl LambdaMart {
    #[inline(always)]
    fn rank(&self, labels: &[f64], scores: &[f64], ranked: &mut Ranked) {
        let Ranked { order, behind, gains, upper, lower, g, h, exact_gains, ideal, .. } = ranked;
        let first = scores.iter().copied().fold(f64::MIN, f64::max);
        // Numbers that are not negative order as their bits do, and integers sort fastest.
        let key = |(score, row)| u64::from(((first - score) as f32).abs().to_bits()) << 32 | row;
        order.clear();
        order.extend(scores.iter().copied().zip(0..).map(key));
        order.sort_unstable();
        let len = labels.len();
        for plane in [&mut *behind, gains, upper, lower, g, h] {
            plane.clear();
            plane.resize(len.next_multiple_of(LANES), 0.0);
        }
        let exponential = self.relevance == Relevance::Ndcg { exponential: true };
        exact_gains.clear();
        for (behind, &key) in behind.iter_mut().zip(&*order) {
            *behind = f32::from_bits((key >> 32) as u32);
            exact_gains.push(gain(labels[key as u32 as usize], exponential));
        }
        ranked.least_gap = if behind[len - 1] == 0.0 { 1.0 } else { 0.01 };
        match self.relevance {
            Relevance::Pairwise => {
                // Only the labels' order matters, and `f32` could not keep all labels apart.
                let mut sorted = exact_gains.clone();
                sorted.sort_unstable_by(f64::total_cmp);
                for (gain, label) in gains.iter_mut().zip(&*exact_gains) {
                    *gain = sorted.partition_point(|other| other < label) as f32;
                }
                upper.fill(1.0);
            }
            Relevance::Ndcg { .. } => {
                if ranked.discounts.len() < len {
                    ranked.discounts = discounts(2 * len);
                }
                ideal.clear();
                ideal.extend(exact_gains.iter().map(|gain| gain.abs().to_bits()));
                ideal.sort_unstable();
                let terms = ideal.iter().rev().zip(&ranked.discounts).take(self.top);
                let best: f64 =
                    terms.map(|(&gain, discount)| f64::from_bits(gain) * discount).sum();
                let (least, scale) =
                    (f64::from_bits(ideal[0]), if best > 0.0 { best.recip() } else { 0.0 });
                for (gain, exact) in gains.iter_mut().zip(&*exact_gains) {
                    *gain = ((exact - least) * scale) as f32;
                }
                upper.iter_mut().zip(&ranked.discounts).for_each(|(to, &from)| *to = from as f32);
                lower.copy_from_slice(upper);
            }
            Relevance::Map => {
                let (all, mut found, mut reciprocals) =
                    (exact_gains.iter().sum::<f64>().max(1.0), 0.0, 0.0);
                for (rank, &gain) in exact_gains.iter().enumerate() {
                    let per = (rank as f64 + 1.0).recip();
                    found += gain;
                    (gains[rank], lower[rank]) =
                        (gain as f32, ((found * per - reciprocals) / all) as f32);
                    reciprocals += gain * per;
                    upper[rank] = (((found + 1.0 - gain) * per - reciprocals) / all) as f32;
                }
            }
        }
    }

    /// The most that a gap between gains counts for.
    fn most_gain(&self) -> f32 {
        if self.relevance == Relevance::Pairwise { 1.0 } else { f32::MAX }
    }

    /// Sums the pairs into `g` and `h`, and returns the query's scale.
    #[inline(always)]
    fn pull(&self, ranked: &mut Ranked) -> f64 {
        let (len, mut size) = (ranked.order.len(), 0.0);
        let [behind, gains, lower] = [&ranked.behind, &ranked.gains, &ranked.lower]
            .map(|plane| plane.as_chunks::<LANES>().0);
        let mut scale = f32::MIN;
        for rank in 0..len.min(self.top) {
            if ranked.behind[rank] > scale + ODDS_REACH {
                scale = ranked.behind[rank];
                ranked.odds.resize(ranked.behind.len(), 0.0);
                for (odds, behind) in ranked.odds.iter_mut().zip(&ranked.behind) {
                    *odds = decay(behind - scale);
                }
            }
            let most = self.most_gain();
            let (our_odds, odds) = (ranked.odds[rank], ranked.odds.as_chunks::<LANES>().0);
            let (our_place, gain, upper, least_gap) =
                (ranked.behind[rank], ranked.gains[rank], ranked.upper[rank], ranked.least_gap);
            let [mut our_g, mut our_h, mut our_size] = [[0.0; LANES]; 3];
            let (g, h) = (ranked.g.as_chunks_mut::<LANES>().0, ranked.h.as_chunks_mut::<LANES>().0);
            for at in (rank + 1) / LANES..behind.len() {
                let [behind, odds, gains, lower]: [Lanes; 4] =
                    [behind[at], odds[at], gains[at], lower[at]];
                let (mut their_g, mut their_h) = (g[at], h[at]);
                for lane in 0..LANES {
                    let other = (at * LANES) as i32 + lane as i32;
                    let worth = worth(gain - gains[lane], most, upper - lower[lane]);
                    let worth =
                        if (other > rank as i32) & (other < len as i32) { worth } else { 0.0 };
                    let (is_better, gap) =
                        (gain > gains[lane], (behind[lane] - our_place).abs() + least_gap);
                    // The chance that the model has the pair the wrong way round, and its product
                    // with the opposite chance, are each taken over the gap.
                    let per = ((our_odds + odds[lane]) * gap).recip();
                    let wrong = if is_better { odds[lane] } else { our_odds } * per;
                    let both = (our_odds * gap * per) * (odds[lane] * per);
                    let (pull, bend) = (worth * wrong, 2.0 * worth * (both + MIN_HESSIAN as f32));
                    let signed = if is_better { pull } else { -pull };
                    (our_g[lane], our_h[lane], our_size[lane]) =
                        (our_g[lane] - signed, our_h[lane] + bend, our_size[lane] + pull);
                    (their_g[lane], their_h[lane]) = (their_g[lane] + signed, their_h[lane] + bend);
                }
                (g[at], h[at]) = (their_g, their_h);
            }
            ranked.g[rank] += total(our_g);
            ranked.h[rank] += total(our_h);
            size += 2.0 * f64::from(total(our_size));
        }
        if size > 1e-8 { ln(1.0 + size) * LOG2_E / size } else { LOG2_E }
    }
}

#[inline(always)]
fn worth(gain_gap: f32, most: f32, place_gap: f32) -> f32 {
    (if gain_gap.abs() < most { gain_gap.abs() } else { most }) * place_gap.abs()
}

#[inline(always)]
fn total([a, b, c, d, e, f, g, h]: Lanes) -> f32 {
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
