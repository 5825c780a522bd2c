use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::Arc;

use fearless_simd::dispatch;
use gbt_kernel::{Buffer, simd};

use super::{MIN_HESSIAN, Options, require, softplus};
use crate::math::{exp, ln, sigmoid};
use crate::{GradPair, Link, Loss, Metric, Targets, metrics};

/// The limit on both derivatives in units of the noise, which tames the far tails.
const LIMIT: f64 = 15.0;

/// The distribution of the noise on a log time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// Gaussian.
    Normal,
    /// Logistic.
    Logistic,
    /// That of the smallest extreme value, `F = 1 − exp(−eᶻ)`, which makes times Weibull.
    Extreme,
}

/// Accelerated failure time: `ln T = f + σZ`. The loss is the negative log-likelihood of the time, or
/// of the interval that holds it. It predicts the time `eᶠ`.
///
/// Two labels are the interval's ends, which can be equal, 0 or infinite. One label is a time or, if
/// it is negative, minus the time of censoring.
#[derive(Clone, Copy, Debug)]
pub struct Aft {
    /// That of `Z`.
    pub distribution: Distribution,
    /// σ.
    pub scale: f64,
    /// Whether a row has two labels.
    pub intervals: bool,
}

impl Distribution {
    /// The log density, and its first and second derivative.
    #[inline(always)]
    fn log_density(self, z: f64) -> [f64; 3] {
        match self {
            Self::Normal => [-0.5 * (z * z + ln(TAU)), -z, -1.0],
            Self::Logistic => {
                let p = sigmoid(z);
                [z - 2.0 * softplus(z), 1.0 - 2.0 * p, -2.0 * p * (1.0 - p)]
            }
            Self::Extreme => [z - exp(z), 1.0 - exp(z), -exp(z)],
        }
    }

    /// The log of the chance of being above `z` or, if not `upper`, below it.
    fn log_tail(self, z: f64, upper: bool) -> f64 {
        let outward = if upper { z } else { -z };
        match self {
            _ if outward == f64::INFINITY => f64::NEG_INFINITY,
            Self::Normal if outward < 35.0 => ln(0.5 * libm::erfc(outward * FRAC_1_SQRT_2)),
            // Where `erfc` underflows, Mills's ratio is within 1e-6 of this.
            Self::Normal => self.log_density(z)[0] - ln(outward + outward.recip()),
            Self::Logistic => -softplus(outward),
            Self::Extreme if upper => -exp(z),
            Self::Extreme if z < -40.0 => z,
            Self::Extreme => ln(-libm::expm1(-exp(z))),
        }
    }

    /// The log of the chance of being between the two, from the tail that keeps its digits.
    fn log_between(self, low: f64, high: f64) -> f64 {
        let upper = low > -high;
        let (near, far) = if upper { (low, high) } else { (high, low) };
        let (near, far) = (self.log_tail(near, upper), self.log_tail(far, upper));
        if far == f64::NEG_INFINITY { near } else { near + ln(-libm::expm1(far - near)) }
    }
}

impl Aft {
    pub(crate) fn new(options: &Options) -> Self {
        Self {
            distribution: options.aft_distribution,
            scale: options.aft_scale,
            intervals: options.label_width > 1,
        }
    }

    /// The ends of the interval that a row's labels stand for.
    #[inline(always)]
    pub(crate) fn interval(labels: &[f64]) -> [f64; 2] {
        match *labels {
            [low, high] => [low, high],
            _ => [labels[0].abs(), if labels[0] > 0.0 { labels[0] } else { f64::INFINITY }],
        }
    }

    /// Each row's interval in units of the noise. A far finite end is drawn in, to stay finite below.
    fn ends(&self, targets: &Targets<'_>, scores: &[f64]) -> Buffer<[f64; 2]> {
        let mut ends = Buffer::from_fn(targets.rows(), |row| Self::interval(targets.row(row)));
        let farthest = if self.distribution == Distribution::Extreme { 12.0 } else { 1e4 };
        dispatch!(simd::level(), _ => {
            ends.as_flattened_mut().iter_mut().for_each(|end| *end = ln(*end));
            for ([low, high], score) in ends.iter_mut().zip(scores) {
                (*low, *high) = ((*low - score) / self.scale, (*high - score) / self.scale);
                let excess = (*low - farthest).max(0.0);
                (*low, *high) = (*low - excess, *high - excess);
            }
        });
        ends
    }
}

/// An interval this narrow is its midpoint, and subtracting its tails would lose the digits.
fn is_point(low: f64, high: f64) -> bool {
    high - low < 1e-5
}

impl Loss for Aft {
    fn name(&self) -> &str {
        "survival:aft"
    }

    fn settings(&self) -> Vec<(String, f64)> {
        vec![("aft_loss_distribution_scale".into(), self.scale)]
    }

    fn outputs(&self) -> usize {
        1
    }

    fn label_width(&self) -> usize {
        1 + usize::from(self.intervals)
    }

    fn link(&self) -> Link {
        Link::Exp
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(metrics::AftLikelihood(*self)))
    }

    fn takes_infinite_labels(&self) -> bool {
        self.intervals
    }

    fn check_labels(&self, labels: &[f64]) -> Result<(), String> {
        if let [time] = *labels {
            return require(time != 0.0, "times above 0, with a minus sign if censored");
        }
        let [low, high] = Self::interval(labels);
        require(
            (0.0..f64::INFINITY).contains(&low) && low <= high && high > 0.0,
            "the ends of an interval: a finite time of 0 or more, then one above 0 that is no earlier",
        )
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        let ends = self.ends(targets, scores);
        targets.sum(|row| {
            let ([low, high], [first, last]) = (ends[row], Self::interval(targets.row(row)));
            if !is_point(low, high) {
                return -self.distribution.log_between(low, high);
            }
            let width = if first == last {
                (self.scale * first).recip()
            } else {
                ln(last / first) / self.scale
            };
            -self.distribution.log_density(low.midpoint(high))[0] - ln(width)
        })
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        for (pair, &[low, high]) in out.iter_mut().zip(&*self.ends(targets, scores)) {
            let (g, h) = if is_point(low, high) {
                let [_, slope, bend] = self.distribution.log_density(low.midpoint(high));
                (slope, -bend)
            } else {
                let log_chance = self.distribution.log_between(low, high);
                // The density at an end, and its derivative, over the chance.
                let [low, high] = [low, high].map(|z| {
                    if z.is_infinite() {
                        return (0.0, 0.0);
                    }
                    let [log_density, slope, _] = self.distribution.log_density(z);
                    let ratio = exp(log_density - log_chance);
                    (ratio, if ratio > 0.0 { ratio * slope } else { 0.0 })
                });
                (high.0 - low.0, (high.0 - low.0).powi(2) - (high.1 - low.1))
            };
            let (g, h) = (g.clamp(-LIMIT, LIMIT), h.clamp(MIN_HESSIAN, LIMIT));
            *pair = GradPair::new(g / self.scale, h / (self.scale * self.scale));
        }
    }
}
