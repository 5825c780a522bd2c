use std::ops::{Add, Sub};

use fearless_simd::{Fallback, f64x2, prelude::*};

/// The totals of a set of rows. They come from [`Gradients`](crate::Gradients), so adding and
/// subtracting them is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums<T = f64> {
    /// The sum of gradients, `G`.
    pub g: T,
    /// The sum of Hessians, `H`, which is positive unless there are no rows.
    pub h: T,
    /// The number of rows if the rule [counts them](GainRule::counts_rows), else 0.
    pub rows: T,
}

impl<T: Add<Output = T>> Add for Sums<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { g: self.g + other.g, h: self.h + other.h, rows: self.rows + other.rows }
    }
}

impl<T: Sub<Output = T>> Sub for Sums<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { g: self.g - other.g, h: self.h - other.h, rows: self.rows - other.rows }
    }
}

impl std::iter::Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// How to choose between splits that divide a node's rows in the same way, and so differ only for
/// values that the node has not seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ties {
    /// The threshold in the middle of the gap, and missing values to the heavier child.
    Balanced,
    /// The first that XGBoost's scans meet.
    XGBoost,
}

/// What a leaf is worth, and which splits are permitted.
///
/// ```text
/// T = max(|G| − α, 0)
/// w = −sign(G) · min(T / (H + λ), δ)
/// score = 2T|w| − (H + λ)w²            which is T² / (H + λ) when δ does not bind
/// gain = score(left) + score(right) − score(node)
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GainRule {
    /// λ, the L2 penalty on a leaf's value.
    pub lambda: f64,
    /// α, the L1 penalty on a leaf's value.
    pub alpha: f64,
    /// δ, the limit on a leaf's value. Infinite for none.
    pub max_delta_step: f64,
    /// The least `H` of a child.
    pub min_child_weight: f64,
    /// The fewest rows of a child.
    pub min_child_rows: usize,
    /// A split's gain must be above this.
    pub gain_floor: f64,
    /// A column with fewer levels than this is split one level against the rest.
    pub max_cat_to_onehot: usize,
    /// Otherwise one side gets fewer levels than this, from either end of their order by `w`.
    pub max_cat_threshold: usize,
    /// Added to `λ` to order levels and to score such splits, which have many ways to fit noise.
    pub category_lambda: f64,
    /// How ties are broken.
    pub ties: Ties,
}

impl Default for GainRule {
    /// XGBoost's defaults.
    fn default() -> Self {
        Self {
            lambda: 1.0,
            alpha: 0.0,
            max_delta_step: f64::INFINITY,
            min_child_weight: 1.0,
            min_child_rows: 1,
            gain_floor: 1e-6,
            max_cat_to_onehot: 4,
            max_cat_threshold: 64,
            category_lambda: 0.0,
            ties: Ties::XGBoost,
        }
    }
}

impl GainRule {
    /// Whether [`Sums::rows`] is needed. That a child has a row at all shows in its `H`.
    pub fn counts_rows(&self) -> bool {
        self.min_child_rows > 1
    }

    /// The value `w` of a leaf, before shrinkage.
    pub fn weight(&self, sums: Sums) -> f64 {
        let size = (sums.g.abs() - self.alpha).max(0.0) / (sums.h + self.lambda);
        if sums.h > 0.0 { -size.min(self.max_delta_step).copysign(sums.g) } else { 0.0 }
    }

    /// Twice what a leaf with these rows takes off the regularised objective.
    pub fn score(&self, sums: Sums) -> f64 {
        let (top, bottom) = self.fraction::<_, f64x2<_>>(sums.splat(Fallback::new()));
        top[0] / bottom[0]
    }

    /// Whether there is enough in `sums` for this many children.
    pub fn fills(&self, sums: Sums, children: usize) -> bool {
        let least = self.least_child();
        sums.h >= children as f64 * least.h && sums.rows >= children as f64 * least.rows
    }

    pub(crate) fn least_child(&self) -> Sums {
        let rows = if self.counts_rows() { self.min_child_rows as f64 } else { 0.0 };
        Sums { g: 0.0, h: self.min_child_weight.max(f64::MIN_POSITIVE), rows }
    }

    /// The score as a fraction, so that two can be added with one division.
    #[inline(always)]
    pub(crate) fn fraction<S, V>(&self, sums: Sums<V>) -> (V, V)
    where
        S: Simd,
        V: SimdFloat<S, Element = f64>,
    {
        let bottom = sums.h + self.lambda;
        let full = (sums.g.abs() - self.alpha).max(0.0);
        let taken = full.min(bottom.max(f64::MIN_POSITIVE) * self.max_delta_step);
        (taken * (full + full - taken), bottom)
    }
}

impl Sums {
    #[inline(always)]
    pub(crate) fn splat<S: Simd, V: SimdFloat<S, Element = f64>>(self, simd: S) -> Sums<V> {
        Sums {
            g: V::splat(simd, self.g),
            h: V::splat(simd, self.h),
            rows: V::splat(simd, self.rows),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weight_and_score_minimise_the_regularised_objective() {
        for (alpha, max_delta_step) in [(0.0, f64::INFINITY), (1.5, f64::INFINITY), (0.5, 0.3)] {
            let rule = GainRule { lambda: 2.0, alpha, max_delta_step, ..GainRule::default() };
            for g in [-9.0, -1.0, 0.0, 0.7, 4.0] {
                let sums = Sums { g, h: 3.0, rows: 0.0 };
                let cost = |w: f64| g * w + 0.5 * (3.0 + 2.0) * w * w + alpha * w.abs();
                let grid = (-30_000..=30_000).map(|step| f64::from(step) / 10_000.0);
                let allowed = grid.filter(|w| w.abs() <= max_delta_step);
                let best = allowed.min_by(|a, b| cost(*a).total_cmp(&cost(*b))).unwrap();
                assert!((rule.weight(sums) - best).abs() < 1e-4);
                assert!((rule.score(sums) + 2.0 * cost(best)).abs() < 1e-7);
            }
        }
    }
}
