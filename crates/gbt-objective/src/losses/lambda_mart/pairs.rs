//! Ranking one query's rows, and summing the pulls of their pairs.

use std::f64::consts::LOG2_E;

use super::{LambdaMart, Relevance, discounts, gain};
use crate::losses::MIN_HESSIAN;
use crate::math::{decay, ln};

/// Rows that meet one row at a time. It is fixed, so that sums have one order on every machine.
const LANES: usize = 8;
type Lanes = [f32; LANES];

/// A row this far behind the scale of the odds starts a new one, well before they would underflow.
const ODDS_REACH: f32 = 24.0;

/// One query's rows by falling score, padded to whole lanes. Swapping ranks `i < j` is worth
/// `|gains[i] − gains[j]| · |upper[i] − lower[j]|`.
#[derive(Default)]
pub(super) struct Ranked {
    /// The bits of how far a row is behind the first, above the row.
    order: Vec<u64>,
    pub behind: Vec<f32>,
    /// The exponentials of the scores, on the scale of a row near the one that is being pulled.
    odds: Vec<f32>,
    pub gains: Vec<f32>,
    pub upper: Vec<f32>,
    pub lower: Vec<f32>,
    pub g: Vec<f32>,
    pub h: Vec<f32>,
    /// The gains before they are scaled and rounded, and their bits in rising order.
    exact_gains: Vec<f64>,
    ideal: Vec<u64>,
    discounts: Vec<f64>,
    /// What is added to a gap between scores before dividing by it.
    pub least_gap: f32,
}

impl Ranked {
    pub(super) fn row(&self, rank: usize) -> usize {
        self.order[rank] as u32 as usize
    }
}

impl LambdaMart {
    #[inline(always)]
    pub(super) fn rank(&self, labels: &[f64], scores: &[f64], ranked: &mut Ranked) {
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
    pub(super) fn most_gain(&self) -> f32 {
        if self.relevance == Relevance::Pairwise { 1.0 } else { f32::MAX }
    }

    /// Sums the pairs into `g` and `h`, and returns the query's scale.
    #[inline(always)]
    pub(super) fn pull(&self, ranked: &mut Ranked) -> f64 {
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
pub(super) fn worth(gain_gap: f32, most: f32, place_gap: f32) -> f32 {
    (if gain_gap.abs() < most { gain_gap.abs() } else { most }) * place_gap.abs()
}

#[inline(always)]
fn total([a, b, c, d, e, f, g, h]: Lanes) -> f32 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{GradPair, Loss, Targets};

    #[test]
    fn rows_far_behind_the_first_still_pull_on_each_other() {
        let loss = LambdaMart { relevance: Relevance::Pairwise, top: 32 };
        let targets = Targets::new(&[3.0, 0.0, 2.0, 1.0]).in_queries(Some(&[0; 4]));
        let behind = |lead: f64| {
            let mut out = [GradPair::default(); 4];
            loss.gradients(&targets, &[lead, 0.5, 0.0, -0.25], &mut out);
            out[1..].to_vec()
        };
        let near = behind(20.0);
        assert!(near[0].g > 0.1);
        for (near, far) in [50.0, 1000.0].into_iter().flat_map(|it| near.iter().zip(behind(it))) {
            assert!((near.g - far.g).abs() < 1e-5 && (near.h - far.h).abs() < 1e-5);
        }
    }
}
