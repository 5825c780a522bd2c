//! The one scan that scores candidate splits, a vector of them at a time.

use fearless_simd::prelude::*;

use crate::{GainRule, Sums};

/// The sums of a run of cells, a plane each. The length is a whole number of vectors, and `rows` is
/// empty if rows are not counted.
pub(crate) type Cells<'a> = Sums<&'a [f64]>;

impl Cells<'_> {
    #[inline(always)]
    pub(crate) fn at(self, cell: usize) -> Sums {
        Sums { g: self.g[cell], h: self.h[cell], rows: self.rows.get(cell).copied().unwrap_or(0.0) }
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

/// Scans one node's cells. Ties go to missing values on the right, then to the lowest cell.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a, S> {
    pub simd: S,
    pub rule: &'a GainRule,
    pub node: Sums,
}

impl<S: Simd> Scanner<'_, S> {
    /// The best split with the first few cells on the left, if it scores at least `bar`.
    #[inline(always)]
    pub fn prefixes(self, cells: Cells<'_>, missing: Sums, bar: f64) -> Option<Found> {
        self.choose::<true>(cells, missing, bar)
    }

    /// The best split with one cell on the left, if it scores at least `bar`.
    #[inline(always)]
    pub fn singles(self, cells: Cells<'_>, missing: Sums, bar: f64) -> Option<Found> {
        self.choose::<false>(cells, missing, bar)
    }

    /// Picks the copy of the scan that does no more than this rule and these cells need.
    #[inline(always)]
    fn choose<const PREFIX: bool>(
        self,
        cells: Cells<'_>,
        missing: Sums,
        bar: f64,
    ) -> Option<Found> {
        macro_rules! copies {
            ($($plain:literal $counted:literal $sides:literal),*) => {
                match (self.rule.is_plain(), !cells.rows.is_empty(), 1 + usize::from(missing.h > 0.0)) {
                    $(($plain, $counted, $sides) => self.simd.vectorize(
                        #[inline(always)]
                        || self.scan::<PREFIX, $plain, $counted, $sides>(cells, missing, bar),
                    ),)*
                    _ => unreachable!("missing values have one or two sides"),
                }
            };
        }
        copies!(true false 1, true false 2, true true 1, true true 2,
                false false 1, false false 2, false true 1, false true 2)
    }

    #[inline(always)]
    fn scan<const PREFIX: bool, const PLAIN: bool, const COUNTED: bool, const SIDES: usize>(
        self,
        cells: Cells<'_>,
        missing: Sums,
        bar: f64,
    ) -> Option<Found> {
        let (simd, lanes) = (self.simd, S::f64s::LEN);
        let zero = S::f64s::splat(simd, 0.0);
        let node: Sums<S::f64s> = self.node.splat(simd);
        let missing: Sums<S::f64s> = missing.splat(simd);
        let least = self.rule.least_child();
        let mut before = Sums { g: zero, h: zero, rows: zero };
        let mut index = S::f64s::from_fn(simd, |lane| lane as f64);
        let mut best = [(zero, zero); SIDES];

        let planes = cells.g.chunks_exact(lanes).zip(cells.h.chunks_exact(lanes));
        for (vector, (g, h)) in planes.enumerate() {
            let mut present = Sums {
                g: S::f64s::from_slice(simd, g),
                h: S::f64s::from_slice(simd, h),
                rows: zero,
            };
            if COUNTED {
                present.rows = S::f64s::from_slice(simd, &cells.rows[vector * lanes..][..lanes]);
            }
            if PREFIX {
                present.g = running_sum::<S>(present.g, &mut before.g);
                present.h = running_sum::<S>(present.h, &mut before.h);
                present.rows = running_sum::<S>(present.rows, &mut before.rows);
            }
            for (side, (best_score, best_index)) in best.iter_mut().enumerate() {
                let left = if side == 0 { present } else { present + missing };
                let right = node - left;
                let mut permitted = left.h.min(right.h).simd_ge(least.h);
                if COUNTED {
                    permitted &= left.rows.min(right.rows).simd_ge(least.rows);
                }
                let (left_top, left_bottom) = self.rule.fraction::<S, _, PLAIN>(left);
                let (right_top, right_bottom) = self.rule.fraction::<S, _, PLAIN>(right);
                let score = (left_top * right_bottom + right_top * left_bottom)
                    / (left_bottom * right_bottom);
                let better = permitted & score.simd_gt(*best_score);
                *best_score = better.select(score, *best_score);
                *best_index = better.select(index, *best_index);
            }
            index += lanes as f64;
        }

        let (mut found, mut bar) = (None, bar.max(f64::MIN_POSITIVE));
        for (side, (scores, indices)) in best.into_iter().enumerate() {
            if scores.simd_ge(bar).any_true() {
                let score = scores.reduce_max();
                let cell = scores.simd_eq(score).select(indices, index).reduce_min() as usize;
                found = Some(Found { score, cell, missing_left: side == 1 });
                bar = score.next_up();
            }
        }
        found
    }
}

/// Each lane plus all lanes before it, in this vector and in those already summed into `before`.
#[inline(always)]
fn running_sum<S: Simd>(mut lanes: S::f64s, before: &mut S::f64s) -> S::f64s {
    lanes += lanes.shift_elements_right::<1>(0.0);
    if S::f64s::LEN > 2 {
        lanes += lanes.shift_elements_right::<2>(0.0);
    }
    if S::f64s::LEN > 4 {
        lanes += lanes.shift_elements_right::<4>(0.0);
    }
    let sums = lanes + *before;
    *before += lanes[S::f64s::LEN - 1];
    sums
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use gbt_kernel::{Key, simd};

    use super::*;

    fn plain_scan(rule: &GainRule, node: Sums, lefts: &[Sums], missing: Sums) -> Option<Found> {
        let mut best: Option<Found> = None;
        for (missing_left, extra) in [(false, Sums::default()), (true, missing)] {
            for (cell, &left) in lefts.iter().enumerate() {
                let (left, right) = (left + extra, node - left - extra);
                let score = rule.score(left) + rule.score(right);
                let bar = best.map_or(0.0, |best| best.score * (1.0 + 1e-14));
                if rule.fills(left, 1) && rule.fills(right, 1) && score > bar {
                    best = Some(Found { score, cell, missing_left });
                }
            }
        }
        best
    }

    #[test]
    fn every_copy_of_the_scan_agrees_with_a_plain_one() {
        for seed in 0..400 {
            let draw = |at: usize, bound| Key::new(seed).child(at as u64).below(bound) as f64;
            let rule = GainRule {
                alpha: 3.0 * draw(1000, 2),
                min_child_rows: 1 + 3 * draw(1001, 2) as usize,
                min_child_weight: 9.0 * draw(1002, 3),
                ..GainRule::default()
            };
            let cell = |at| {
                let rows = draw(at, 3);
                let (g, h) = (rows * (draw(at + 100, 41) - 20.0), rows * (1.0 + draw(at + 200, 9)));
                Sums { g, h, rows: rows * f64::from(rule.counts_rows()) }
            };
            let (singles, missing): (Vec<Sums>, _) = ((0..24).map(cell).collect(), cell(24));
            let prefixes: Vec<Sums> =
                (1..=24).map(|n| singles[..n].iter().copied().sum()).collect();
            let node = prefixes[23] + missing;
            let plane = |get: fn(&Sums) -> f64| singles.iter().map(get).collect::<Vec<f64>>();
            let (g, h, rows) = (plane(|s| s.g), plane(|s| s.h), plane(|s| s.rows));
            let cells = Cells { g: &g, h: &h, rows: if rule.counts_rows() { &rows } else { &[] } };
            let by_level: Vec<_> = simd::levels()
                .map(|level| dispatch!(level, simd => {
                    let scanner = Scanner { simd, rule: &rule, node };
                    [scanner.prefixes(cells, missing, 0.0), scanner.singles(cells, missing, 0.0)]
                }))
                .collect();
            assert!(by_level.iter().all(|found| *found == by_level[0]));
            for (found, lefts) in by_level[0].iter().zip([&prefixes, &singles]) {
                let place =
                    |found: Option<Found>| found.map(|found| (found.cell, found.missing_left));
                assert_eq!(place(*found), place(plain_scan(&rule, node, lefts, missing)), "{seed}");
            }
        }
    }
}
