//! The best split that one histogram offers.

use fearless_simd::{Simd, dispatch};
use gbt_data::{CELL_ALIGNMENT, Feature, Panel, Slot};
use gbt_kernel::simd;
use gbt_table::Condition;

use super::histogram::Histogram;
use crate::categories::{Subset, best_subset};
use crate::scan::{Cells, Found, Scanner};
use crate::{GainRule, Query, Split, Sums, Ties};

/// A split, with the children's scores together. Gains would round apart from them.
pub(super) struct Scored {
    pub score: f64,
    pub split: Split,
}

impl Scored {
    pub fn beats(&self, other: &Self) -> bool {
        (self.score, other.split.column) > (other.score, self.split.column)
    }
}

/// `histogram` is changed and changed back.
pub(super) fn best_split(
    features: &[Feature],
    panel: &Panel,
    histogram: &mut Histogram,
    rule: &GainRule,
    query: &Query<'_>,
) -> Option<Scored> {
    let node_score = rule.score(query.sums);
    let floor = (node_score + rule.gain_floor).next_up();
    let mut search = Search { rule, node: query.sums, node_score, floor, best: None };
    dispatch!(simd::level(), simd => {
        for slot in panel.slots.iter().filter(|slot| query.allows(slot.feature)) {
            search.slot(simd, &features[slot.feature], slot, histogram);
        }
        search.flags(simd, features, panel, histogram, query);
    });
    search.best
}

struct Search<'a> {
    rule: &'a GainRule,
    node: Sums,
    node_score: f64,
    floor: f64,
    best: Option<Scored>,
}

impl Search<'_> {
    /// The lowest score that could still win. A tie can, for a lower column.
    fn bar(&self) -> f64 {
        self.best.as_ref().map_or(self.floor, |best| best.score)
    }

    #[inline(always)]
    fn scanner<S: Simd>(&self, simd: S) -> Scanner<'_, S> {
        Scanner { simd, rule: self.rule, node: self.node }
    }

    #[inline(always)]
    fn slot<S: Simd>(
        &mut self,
        simd: S,
        feature: &Feature,
        slot: &Slot,
        histogram: &mut Histogram,
    ) {
        let (range, common) = (slot.start..slot.start + slot.len, usize::from(feature.common_bin));
        if feature.sparse {
            // One child is made of these rows alone, and in sparse data they are often too few.
            let others = histogram.cells(range.clone()).total(simd);
            if !self.rule.fills(others, 1) {
                return;
            }
            histogram.set(slot.start + common, self.node - others);
        }
        self.feature(simd, feature, histogram.cells(range));
        if feature.sparse {
            histogram.set(slot.start + common, Sums::default());
        }
    }

    /// Flags are scanned across features, since each has just one split.
    #[inline(always)]
    fn flags<S: Simd>(
        &mut self,
        simd: S,
        features: &[Feature],
        panel: &Panel,
        histogram: &Histogram,
        query: &Query<'_>,
    ) {
        let start = panel.flags_start;
        let mut cells =
            histogram.cells(start..start + panel.flags.len().next_multiple_of(CELL_ALIGNMENT));
        let mut allowed_h = Vec::new();
        if query.allowed.is_some() {
            let flags = panel.flags.iter().zip(cells.h);
            allowed_h.extend(flags.map(|(&flag, &h)| h * f64::from(query.allows(flag))));
            allowed_h.resize(cells.h.len(), 0.0);
            cells.h = &allowed_h;
        }
        let Some(found) = self.scanner(simd).singles(cells, Sums::default(), self.bar()) else {
            return;
        };
        let (feature, others) = (&features[panel.flags[found.cell]], cells.at(found.cell));
        let mut both = [self.node - others, others];
        both.swap(0, feature.common_bin.into());
        let plane = |get: fn(&Sums) -> f64| -> [f64; CELL_ALIGNMENT] {
            std::array::from_fn(|bin| both.get(bin).map_or(0.0, get))
        };
        let (g, h, rows) = (plane(|sums| sums.g), plane(|sums| sums.h), plane(|sums| sums.rows));
        let rows = if self.rule.counts_rows() { &rows[..] } else { &[] };
        self.feature(simd, feature, Cells { g: &g, h: &h, rows });
    }

    #[inline(always)]
    fn feature<S: Simd>(&mut self, simd: S, feature: &Feature, cells: Cells<'_>) {
        let missing = feature.bins.missing_bin().map_or(Sums::default(), |bin| cells.at(bin));
        let (scanner, bar) = (self.scanner(simd), self.bar());
        if feature.bins.is_categorical() {
            if let Some(subset) = best_subset(scanner, cells, feature.bins.present(), missing, bar)
            {
                self.offer_subset(feature, cells, missing, subset);
            }
        } else if let Some(found) = scanner.prefixes(cells, missing, bar) {
            // The scan reaches the missing bin too, but by then no rows are left for the right.
            self.offer_threshold(feature, cells, missing, found);
        }
    }

    fn offer_subset(&mut self, feature: &Feature, cells: Cells<'_>, missing: Sums, subset: Subset) {
        let score = subset.score;
        let (condition, left) = subset.settle(cells, feature.bins.present(), self.node, missing);
        self.offer(feature, score, condition, false, left);
    }

    fn offer_threshold(
        &mut self,
        feature: &Feature,
        cells: Cells<'_>,
        missing: Sums,
        found: Found,
    ) {
        let mut left: Sums = (0..=found.cell).map(|bin| cells.at(bin)).sum();
        let mut missing_left = found.missing_left;
        if missing_left {
            left = left + missing;
        }
        let learned = missing.h > 0.0;
        if !learned && (self.rule.ties == Ties::Balanced || feature.bins.missing_bin().is_none()) {
            missing_left = 2.0 * left.h > self.node.h;
        }
        let above = &cells.h[found.cell + 1..feature.bins.present()];
        let threshold = match (above.iter().position(|&h| h > 0.0), self.rule.ties) {
            (None, Ties::Balanced) => None,
            (Some(empty), Ties::Balanced) => Some(found.cell + empty / 2),
            (Some(empty), Ties::XGBoost) if found.missing_left => Some(found.cell + empty),
            (_, Ties::XGBoost) => Some(found.cell),
        };
        let threshold = threshold.and_then(|cut| feature.bins.cuts().get(cut).copied());
        let condition = Condition::AtMost(threshold.unwrap_or(f64::INFINITY));
        self.offer(feature, found.score, condition, missing_left, left);
    }

    fn offer(
        &mut self,
        feature: &Feature,
        score: f64,
        condition: Condition,
        missing_left: bool,
        left: Sums,
    ) {
        let gain = score - self.node_score;
        let scored = Scored {
            score,
            split: Split { column: feature.column, condition, missing_left, gain, left },
        };
        if self.best.as_ref().is_none_or(|best| scored.beats(best)) {
            self.best = Some(scored);
        }
    }
}
