//! A quick test that lets through every candidate which could reach a score, and few others.
//!
//! With `a = H_left + λ`, `b = H_right + λ` and `T = a + b`, which all of a node's candidates share,
//!
//! ```text
//! G_left² / a + G_right² / b  =  G² / T  +  T · (G_left − a · G / T)² / (a · b)
//! ```
//!
//! α, δ and constraints only lower a score, so the test can leave them out.

use fearless_simd::prelude::*;

use crate::Sums;

/// The share of a score that is allowed for rounding. That can reach 2⁻²⁶ where one child has
/// 2⁻⁵⁰ of the node's `H`, which is the least it can have.
const MARGIN: f64 = 1e-7;

pub(super) struct Sieve<S: Simd> {
    lambda: f64,
    /// `b` for an empty left child, rounded down.
    whole: S::f64s,
    /// `1 / T` and `G / T`.
    per_total: f64,
    mean: f64,
    /// What noise leaves alone of a score, and what it multiplies of `G² / T`, each over `T`.
    fixed: f64,
    shaken: f64,
    /// In each lane, what a candidate must reach past `fixed`, over `T`.
    bar: S::f64s,
}

impl<S: Simd> Sieve<S> {
    /// If there is noise, it multiplies what a score has over the node's `own`.
    #[inline(always)]
    pub fn new(simd: S, node: Sums, lambda: f64, own: Option<f64>, bar: f64) -> Self {
        let per_total = (node.h + 2.0 * lambda).recip();
        let mean = node.g * per_total;
        let shared = node.g * mean * (1.0 + MARGIN);
        let (fixed, shaken) = own.map_or((shared, 0.0), |own| {
            (own + 2.0 * MARGIN * own.abs(), shared - own + MARGIN * own.abs())
        });
        let mut sieve = Self {
            lambda,
            whole: S::f64s::splat(simd, (node.h + lambda) * (1.0 - f64::EPSILON)),
            per_total,
            mean,
            fixed: fixed * per_total,
            shaken: shaken * per_total,
            bar: S::f64s::splat(simd, f64::NEG_INFINITY),
        };
        sieve.raise(S::f64s::splat(simd, bar));
        sieve
    }

    /// From now on, each lane's candidates must reach its score too.
    #[inline(always)]
    pub fn raise(&mut self, scores: S::f64s) {
        self.bar = self.bar.max(scores * ((1.0 - MARGIN) * self.per_total) - self.fixed);
    }

    /// The candidates that may reach the bar, given their left sums and any factors of noise.
    #[inline(always)]
    pub fn passes(&self, left: Sums<S::f64s>, factors: Option<S::f64s>) -> S::mask64s {
        let a = left.h + self.lambda;
        let product = a * (self.whole - left.h);
        let centred = a.mul_add(-self.mean, left.g);
        let mut spread = centred * centred;
        if let Some(factors) = factors {
            spread = product.mul_add(self.shaken, spread) * factors;
        }
        spread.simd_ge(product * self.bar)
    }
}
