//! The best split that one node's entries in one column offer.

use fearless_simd::dispatch;
use gbt_data::between;
use gbt_kernel::simd;
use gbt_sketch::Ruler;
use gbt_table::Condition;

use super::column::{Entries, Ranked};
use super::rows::Rows;
use super::sweep::{Batch, Sweep};
use crate::best::Best;
use crate::classes::Winner;
use crate::scan::Cells;
use crate::{Sums, Ties};

/// A node's rows as one column sees them.
pub(super) struct View<'a> {
    pub column: &'a Ranked,
    rows: &'a Rows,
    /// Its entries that are not missing.
    pub present: Entries<'a>,
    present_sums: Sums,
    /// Its zeros that have no entry.
    zeros: Sums,
    pub missing: Sums,
}

impl<'a> View<'a> {
    pub fn new(
        column: &'a Ranked,
        rows: &'a Rows,
        entries: Entries<'a>,
        stored: Sums,
        node: Sums,
    ) -> Self {
        if column.about.implied != 0.0 {
            let zeros = Sums::default();
            return Self {
                column,
                rows,
                present: entries,
                present_sums: stored,
                zeros,
                missing: node - stored,
            };
        }
        let (present, missing) = if column.about.any_missing {
            entries.split_below(column.missing_rank())
        } else {
            entries.split_at(entries.len())
        };
        let missing = if missing.len() > 0 { rows.sum(missing.places) } else { Sums::default() };
        Self {
            column,
            rows,
            present,
            present_sums: stored - missing,
            zeros: node - stored,
            missing,
        }
    }

    /// Offers its best split. With `parts`, the candidates are only the quantiles that divide the
    /// entries' Hessians into that many.
    pub fn search(&self, best: &mut Best<'_>, parts: Option<usize>, batch: &mut Batch) {
        if let Some(levels) = self.column.about.levels {
            return self.search_levels(best, levels);
        }
        // Of equal scores, a downward scan meets the highest threshold first.
        let downward = [!self.scans_up(), true].map(|down| down && best.rule.ties == Ties::XGBoost);
        let mut sweep =
            Sweep::new(best, self.column.about.column, self.rows, self.missing, downward, batch);
        let parts =
            parts.filter(|&parts| parts < self.present.len().min(self.column.values.len() - 1));
        let ruler = parts.map(|parts| Ruler::new(self.present_sums.h, parts));
        let (far_apart, mut passed) =
            (parts.is_some_and(|parts| self.present.len() > 20 * parts), 0.0);
        let mut add =
            |sweep: &mut Sweep<'_>, entries: Entries<'_>| match (entries.ranks.first(), ruler) {
                (None, _) => {}
                (Some(&rank), _) if self.present.is_run() => sweep.add_run(self.present_sums, rank),
                (_, Some(ruler)) => sweep.add_quantiles(entries, ruler, far_apart, &mut passed),
                (_, None) => sweep.add_each(entries),
            };
        let (negative, positive) = self.present.split_below(self.column.implied_rank);
        add(&mut sweep, negative);
        if self.zeros.h > 0.0 {
            sweep.add_run(self.zeros, self.column.implied_rank);
        }
        add(&mut sweep, positive);
        if let Some(winner) = sweep.finish() {
            self.offer(best, winner);
        }
    }

    fn search_levels(&self, best: &mut Best<'_>, levels: usize) {
        let mut planes = vec![0.0; 3 * levels];
        let runs = self.present.runs().map(|run| (run.ranks[0], self.rows.sum(run.places)));
        for (rank, sums) in
            runs.chain((self.zeros.h > 0.0).then_some((self.column.implied_rank, self.zeros)))
        {
            let level = self.column.values[rank as usize] as usize;
            (planes[level], planes[levels + level], planes[2 * levels + level]) =
                (sums.g, sums.h, sums.rows);
        }
        let rows = if best.rule.counts_rows() { &planes[2 * levels..] } else { &[] };
        let cells = Cells { g: &planes[..levels], h: &planes[levels..2 * levels], rows };
        let column = self.column.about.column;
        dispatch!(simd::level(), simd => best.offer_levels(simd, column, cells, levels, self.missing));
    }

    /// XGBoost scans upwards, with missing values on the right, only if the column has some and its
    /// other values differ. Otherwise it only scans downwards, with them on the left.
    fn scans_up(&self) -> bool {
        self.column.about.any_missing && self.column.values.len() > 2
    }

    /// The node's values on either side of the split after `rank`.
    fn neighbours(&self, rank: u32) -> (Option<f64>, Option<f64>) {
        let (lower, higher) = self.present.split_below(rank + 1);
        let sampled = |&place: &u32| self.rows.pairs[place as usize].h > 0.0;
        let zero = (self.zeros.h > 0.0).then_some(self.column.implied_rank);
        let low = lower.places.iter().rposition(sampled).map(|at| lower.ranks[at]);
        let low = low.max(zero.filter(|&zero| zero <= rank));
        let high = higher.places.iter().position(sampled).map(|at| higher.ranks[at]);
        let high = high.into_iter().chain(zero.filter(|&zero| zero > rank)).min();
        let value = |rank: u32| self.column.values[rank as usize];
        (low.map(value), high.map(value))
    }

    pub fn offer(
        &self,
        best: &mut Best<'_>,
        Winner { score, mut missing_left, rank, present }: Winner,
    ) {
        let mut left = if missing_left { present + self.missing } else { present };
        let as_xgboost = best.rule.ties == Ties::XGBoost;
        if self.missing.h == 0.0 {
            missing_left = if as_xgboost { !self.scans_up() } else { best.is_heavier(left) };
        }
        // XGBoost tests `x < t` in `f32`, and sets missing values apart from beyond the last value.
        let under = |t: f32| f64::from(t.next_down());
        let beyond =
            |value: f64, sign: f32| under(value as f32 + sign * (value.abs() as f32 + 1e-6));
        let just_beyond = best.ties_beside_missing(self.column.about.column) == Ties::XGBoost;
        let threshold = match self.neighbours(rank) {
            (Some(low), Some(high)) => Some(under((low as f32 + high as f32) * 0.5))
                .filter(|threshold| as_xgboost && (low..high).contains(threshold))
                .unwrap_or_else(|| between(low, high)),
            (Some(only), None) if just_beyond && !self.scans_up() && beyond(only, -1.0) < only => {
                (missing_left, left) = (true, self.missing);
                beyond(only, -1.0)
            }
            (Some(highest), None) if just_beyond => beyond(highest, 1.0).max(highest),
            (_, _) => {
                (missing_left, left) = (false, best.node - self.missing);
                f64::INFINITY
            }
        };
        best.offer(
            score,
            self.column.about.column,
            Condition::AtMost(threshold),
            missing_left,
            left,
        );
    }
}
