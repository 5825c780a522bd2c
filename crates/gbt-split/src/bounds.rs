//! Monotone constraints: the range that a node's leaves must stay in, and the order of its children.

use fearless_simd::{Fallback, f64x2, prelude::*};

use crate::{GainRule, Sums};

/// The way that predictions must move as a column's value rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    /// They never fall.
    Rising,
    /// They never rise.
    Falling,
}

impl Trend {
    pub(crate) fn sign(self) -> f64 {
        if self == Self::Rising { 1.0 } else { -1.0 }
    }
}

/// The range of the values `w` of a node and of all below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Bounds {
    /// Those of a root.
    pub const NONE: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// The nearest value within them.
    pub fn hold(self, weight: f64) -> f64 {
        weight.max(self.low).min(self.high)
    }

    /// The bounds of the left and the right child of a split on a column with this trend, given the
    /// children's own values. They meet halfway, so no leaf below can undo the order.
    pub fn divide(self, trend: Trend, left: f64, right: f64) -> [Self; 2] {
        let middle = self.hold(left).midpoint(self.hold(right));
        let (lower, upper) = (Self { high: middle, ..self }, Self { low: middle, ..self });
        if trend == Trend::Rising { [lower, upper] } else { [upper, lower] }
    }
}

impl GainRule {
    /// The [score](Self::score) of a leaf whose value is held within `bounds`.
    pub fn score_within(&self, sums: Sums, bounds: Bounds) -> f64 {
        if bounds.hold(self.weight(sums)) == self.weight(sums) {
            return self.score(sums);
        }
        self.held::<_, f64x2<_>>(sums.splat(Fallback::new()), bounds).1[0]
    }

    /// A leaf's value within `bounds`, and its score.
    #[inline(always)]
    pub(crate) fn held<S, V>(&self, sums: Sums<V>, bounds: Bounds) -> (V, V)
    where
        S: Simd,
        V: SimdFloat<S, Element = f64>,
    {
        let (bottom, shrunk) =
            (sums.h + self.lambda, sums.g.max(-self.alpha).min(self.alpha) - sums.g);
        let free = (shrunk / bottom.max(f64::MIN_POSITIVE))
            .max(-self.max_delta_step)
            .min(self.max_delta_step);
        let w = free.max(bounds.low).min(bounds.high);
        (w, -((sums.g + sums.g + bottom * w) * w + w.abs() * (2.0 * self.alpha)))
    }
}
