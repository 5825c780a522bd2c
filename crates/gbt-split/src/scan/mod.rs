//! The one scan that scores candidate splits, a vector of them at a time.

mod running;
mod sieve;

use fearless_simd::prelude::*;

use self::running::Running;
use self::sieve::Sieve;
use crate::noise::Factors;
use crate::{Bounds, GainRule, Sums, Trend};

/// The sums of a run of cells, a plane each. The length is a whole number of vectors, and `rows` is
/// empty if rows are not counted.
pub(crate) type Cells<'a> = Sums<&'a [f64]>;

impl Cells<'_> {
    #[inline(always)]
    pub(crate) fn at(self, cell: usize) -> Sums {
        Sums { g: self.g[cell], h: self.h[cell], rows: self.rows.get(cell).copied().unwrap_or(0.0) }
    }

    /// The sums of the first `len` cells.
    #[inline(always)]
    pub(crate) fn prefix<S: Simd>(self, simd: S, len: usize) -> Sums {
        let whole = len - len % S::f64s::LEN;
        let vectors = Sums {
            g: &self.g[..whole],
            h: &self.h[..whole],
            rows: self.rows.get(..whole).unwrap_or_default(),
        };
        vectors.total(simd) + (whole..len).map(|cell| self.at(cell)).sum()
    }

    #[inline(always)]
    pub(crate) fn total<S: Simd>(self, simd: S) -> Sums {
        Sums { g: sum(simd, self.g), h: sum(simd, self.h), rows: sum(simd, self.rows) }
    }
}

#[inline(always)]
fn sum<S: Simd>(simd: S, plane: &[f64]) -> f64 {
    let mut total = S::f64s::splat(simd, 0.0);
    for cells in plane.chunks_exact(S::f64s::LEN) {
        total += S::f64s::from_slice(simd, cells);
    }
    total.reduce_sum()
}

/// The best of a scan's candidates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Found {
    /// The children's scores together.
    pub score: f64,
    /// The last cell, or the only one, that goes left.
    pub cell: usize,
    pub missing_left: bool,
}

/// Which cells a candidate puts on the left.
const SINGLES: u8 = 0;
const PREFIXES: u8 = 1;
const RANKED_PREFIXES: u8 = 2;

/// Scans one node's cells. Ties go to missing values on the right, then to the lowest cell.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a, S> {
    pub simd: S,
    pub rule: &'a GainRule,
    pub node: Sums,
    pub bounds: Bounds,
    pub trend: Option<Trend>,
    /// With missing values on the right and on the left, whether ties go to the highest cell instead.
    pub highest_wins: [bool; 2],
    /// The node's own score, and factors on what each candidate gains over that.
    pub noise: Option<(f64, Factors<'a>)>,
}

impl<S: Simd> Scanner<'_, S> {
    /// The best split with one cell on the left, if it scores at least `bar`.
    #[inline(always)]
    pub fn singles(self, cells: Cells<'_>, missing: Sums, bar: f64) -> Option<Found> {
        self.choose::<SINGLES>(cells, &[], missing, bar)
    }

    /// The best split with the first few cells on the left, if it scores at least `bar`.
    #[inline(always)]
    pub fn prefixes(self, cells: Cells<'_>, missing: Sums, bar: f64) -> Option<Found> {
        self.choose::<PREFIXES>(cells, &[], missing, bar)
    }

    /// The same, but never parting cells of equal rank. `ranks` has one more than there are cells.
    #[inline(always)]
    pub fn ranked_prefixes(
        self,
        cells: Cells<'_>,
        ranks: &[u32],
        missing: Sums,
        bar: f64,
    ) -> Option<Found> {
        self.choose::<RANKED_PREFIXES>(cells, ranks, missing, bar)
    }

    #[inline(always)]
    fn is_constrained(self) -> bool {
        self.trend.is_some() || self.bounds != Bounds::NONE
    }

    /// Picks the copy of the scan that does no more than these cells need.
    #[inline(always)]
    fn choose<const KIND: u8>(
        self,
        cells: Cells<'_>,
        ranks: &[u32],
        missing: Sums,
        bar: f64,
    ) -> Option<Found> {
        let is_noisy = KIND == PREFIXES && self.noise.is_some();
        macro_rules! copies {
            ($($noisy:literal $counted:literal $sides:literal),*) => {
                match (is_noisy, !cells.rows.is_empty(), 1 + usize::from(missing.h > 0.0)) {
                    $(($noisy, $counted, $sides) => self.simd.vectorize(
                        #[inline(always)]
                        || self.scan::<KIND, $noisy, $counted, $sides>(cells, ranks, missing, bar),
                    ),)*
                    _ => unreachable!("missing values have one or two sides"),
                }
            };
        }
        copies!(true false 1, true false 2, true true 1, true true 2,
                false false 1, false false 2, false true 1, false true 2)
    }

    #[inline(always)]
    fn scan<const KIND: u8, const NOISY: bool, const COUNTED: bool, const SIDES: usize>(
        self,
        cells: Cells<'_>,
        ranks: &[u32],
        missing: Sums,
        bar: f64,
    ) -> Option<Found> {
        let (simd, lanes) = (self.simd, S::f64s::LEN);
        let zero = S::f64s::splat(simd, 0.0);
        let node: Sums<S::f64s> = self.node.splat(simd);
        let missing: Sums<S::f64s> = missing.splat(simd);
        let (least, mut bar) = (self.rule.least_child(), bar);
        let len = cells.g.len();
        let (g, h, rows) = (cells.g, &cells.h[..len], &cells.rows[..if COUNTED { len } else { 0 }]);
        let mut running: Sums<Running<'_, S, S::f64s>> = Sums {
            g: Running::new(simd, g),
            h: Running::new(simd, h),
            rows: Running::new(simd, rows),
        };
        let noise = self.noise.filter(|_| NOISY);
        let mut sieve = Sieve::new(simd, self.node, self.rule.lambda, noise.map(|it| it.0), bar);
        let mut best = [(zero + f64::NEG_INFINITY, zero); 2];
        let constrained = self.is_constrained();

        for first in (0..len / lanes).map(|vector| vector * lanes) {
            let present = if KIND == SINGLES {
                let [g, h] = [&g[first..][..lanes], &h[first..][..lanes]];
                let rows =
                    if COUNTED { S::f64s::from_slice(simd, &rows[first..][..lanes]) } else { zero };
                Sums { g: S::f64s::from_slice(simd, g), h: S::f64s::from_slice(simd, h), rows }
            } else {
                let rows = if COUNTED { running.rows.next() } else { zero };
                Sums { g: running.g.next(), h: running.h.next(), rows }
            };
            let noise = noise.map(
                #[inline(always)]
                |(own, factors)| {
                    let draws = S::f64s::from_slice(simd, &factors.draws(first)[..lanes]);
                    (own, draws * factors.handicap)
                },
            );
            each_side::<SIDES>(
                #[inline(always)]
                |side| {
                    let left = if side == 0 { present } else { present + missing };
                    let mut open = sieve.passes(left, noise.map(|it| it.1));
                    if !open.any_true() {
                        return;
                    }
                    std::hint::cold_path();
                    let right = node - left;
                    open &= left.h.min(right.h).simd_ge(least.h);
                    if COUNTED {
                        open &= left.rows.min(right.rows).simd_ge(least.rows);
                    }
                    let (left_top, left_bottom) = self.rule.fraction::<S, _>(left);
                    let (right_top, right_bottom) = self.rule.fraction::<S, _>(right);
                    let (top, bottom) = (
                        left_top * right_bottom + right_top * left_bottom,
                        left_bottom * right_bottom,
                    );
                    let top = with_noise::<S>(top, bottom, noise);
                    let (best_score, best_cell) = &mut best[side];
                    if KIND == RANKED_PREFIXES {
                        let [ours, next] = [0, 1].map(|ahead| &ranks[first + ahead..][..lanes]);
                        open &= S::u64s::from_fn(simd, |lane| (ours[lane] ^ next[lane]).into())
                            .simd_ne(0);
                    }
                    let mut score = top / bottom;
                    if constrained {
                        let (left_value, left_score) = self.rule.held::<S, _>(left, self.bounds);
                        let (right_value, right_score) = self.rule.held::<S, _>(right, self.bounds);
                        score =
                            score.min(with_noise::<S>(left_score + right_score, zero + 1.0, noise));
                        let rise = (right_value - left_value) * self.trend.map_or(0.0, Trend::sign);
                        open &= rise.simd_ge(0.0) | (node.h - present.h).simd_eq(missing.h);
                    }
                    open &= if self.highest_wins[side] {
                        score.simd_ge(*best_score)
                    } else {
                        score.simd_gt(*best_score)
                    };
                    *best_score = open.select(score, *best_score);
                    *best_cell = open.select(
                        S::f64s::from_fn(simd, |lane| lane as f64) + first as f64,
                        *best_cell,
                    );
                    sieve.raise(*best_score);
                },
            );
        }

        let mut found = None;
        for (side, (scores, cells)) in best.into_iter().enumerate().take(SIDES) {
            if scores.simd_ge(bar).any_true() {
                let score = scores.reduce_max();
                let sign = if self.highest_wins[side] { 1.0 } else { -1.0 };
                let tied = scores.simd_eq(score).select(cells * sign, zero + f64::NEG_INFINITY);
                found = Some(Found {
                    score,
                    cell: (tied.reduce_max() * sign) as usize,
                    missing_left: side == 1,
                });
                bar = score.next_up();
            }
        }
        found
    }
}

/// The top of a score's fraction, once what it gains over the node's `own` is times `factors`.
#[inline(always)]
fn with_noise<S: Simd>(top: S::f64s, bottom: S::f64s, noise: Option<(f64, S::f64s)>) -> S::f64s {
    let Some((own, factors)) = noise else { return top };
    let own = bottom * own;
    own + (top - own) * factors
}

/// A loop that is sure to be unrolled, so that each side's best stays in registers.
#[inline(always)]
fn each_side<const SIDES: usize>(mut visit: impl FnMut(usize)) {
    visit(0);
    if SIDES == 2 {
        visit(1);
    }
}

#[cfg(test)]
mod tests;
