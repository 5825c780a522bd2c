//! The best split that one histogram offers.

use fearless_simd::{Simd, dispatch};
use gbt_data::{CELL_ALIGNMENT, Feature, Panel, Slot};
use gbt_kernel::simd;
use gbt_table::Condition;

use super::histogram::Histogram;
use crate::best::Best;
use crate::scan::{Cells, Found, Scanner};
use crate::{Query, Sums, Ties};

/// `histogram` is changed and changed back.
pub(super) fn best_split<'a>(
    features: &[Feature],
    panel: &Panel,
    histogram: &mut Histogram,
    mut best: Best<'a>,
    query: &Query<'a>,
) -> Best<'a> {
    dispatch!(simd::level(), simd => {
        for slot in panel.slots.iter().filter(|slot| query.allows(slot.feature)) {
            search_slot(simd, &mut best, &features[slot.feature], slot, histogram);
        }
        search_flags(simd, &mut best, features, panel, histogram, query);
    });
    best
}

#[inline(always)]
fn search_slot<S: Simd>(
    simd: S,
    best: &mut Best<'_>,
    feature: &Feature,
    slot: &Slot,
    histogram: &mut Histogram,
) {
    let (range, common) = (slot.start..slot.start + slot.len, usize::from(feature.common_bin));
    if feature.sparse {
        // One child is made of these rows alone, and in sparse data they are often too few.
        let others = histogram.cells(range.clone()).total(simd);
        if !best.rule.fills(others, 1) {
            return;
        }
        histogram.set(slot.start + common, best.node - others);
    }
    search_feature(simd, best, feature, histogram.cells(range));
    if feature.sparse {
        histogram.set(slot.start + common, Sums::default());
    }
}

/// Flags are scanned across features, since each has just one split.
#[inline(always)]
fn search_flags<S: Simd>(
    simd: S,
    best: &mut Best<'_>,
    features: &[Feature],
    panel: &Panel,
    histogram: &Histogram,
    query: &Query<'_>,
) {
    let start = panel.flags_start;
    let mut cells =
        histogram.cells(start..start + panel.flags.len().next_multiple_of(CELL_ALIGNMENT));
    let mut free_h = Vec::new();
    if query.allowed.is_some() || !query.trends.is_empty() {
        free_h.resize(cells.h.len(), 0.0);
        for (cell, &flag) in panel.flags.iter().enumerate().filter(|(_, flag)| query.allows(**flag))
        {
            if query.trends.contains_key(&features[flag].column) {
                search_flag(simd, best, &features[flag], cells.at(cell));
            } else {
                free_h[cell] = cells.h[cell];
            }
        }
        cells.h = &free_h;
    }
    if let Some(found) = best.scanner(simd, None).singles(cells, Sums::default(), best.bar()) {
        search_flag(simd, best, &features[panel.flags[found.cell]], cells.at(found.cell));
    }
}

/// `others` are the rows that are not in the flag's common bin.
#[inline(always)]
fn search_flag<S: Simd>(simd: S, best: &mut Best<'_>, feature: &Feature, others: Sums) {
    let mut both = [best.node - others, others];
    both.swap(0, feature.common_bin.into());
    let plane = |get: fn(&Sums) -> f64| -> [f64; CELL_ALIGNMENT] {
        std::array::from_fn(|bin| both.get(bin).map_or(0.0, get))
    };
    let (g, h, rows) = (plane(|sums| sums.g), plane(|sums| sums.h), plane(|sums| sums.rows));
    let rows = if best.rule.counts_rows() { &rows[..] } else { &[] };
    search_feature(simd, best, feature, Cells { g: &g, h: &h, rows });
}

#[inline(always)]
fn search_feature<S: Simd>(simd: S, best: &mut Best<'_>, feature: &Feature, cells: Cells<'_>) {
    let missing = feature.bins.missing_bin().map_or(Sums::default(), |bin| cells.at(bin));
    if feature.bins.is_categorical() {
        return best.offer_levels(simd, feature.column, cells, feature.bins.present(), missing);
    }
    let thresholds = feature.bins.count() - 1;
    let noise = best.noise(feature.column, thresholds).filter(|_| thresholds > 1);
    let scanner = Scanner { noise, ..best.scanner(simd, Some(feature.column)) };
    if let Some(found) = scanner.prefixes(cells, missing, best.bar()) {
        // The scan reaches the missing bin too, but by then no rows are left for the right.
        offer_threshold(best, feature, cells, missing, found, cells.prefix(simd, found.cell + 1));
        noise.inspect(|(_, factors)| best.undo_noise(feature.column, factors.at(found.cell)));
    }
}

pub(super) fn offer_threshold(
    best: &mut Best<'_>,
    feature: &Feature,
    cells: Cells<'_>,
    missing: Sums,
    found: Found,
    present: Sums,
) {
    let left = if found.missing_left { present + missing } else { present };
    let unlearned = missing.h == 0.0 && best.rule.ties == Ties::Balanced;
    let missing_left = if unlearned { best.is_heavier(left) } else { found.missing_left };
    let above = &cells.h[found.cell + 1..feature.bins.present()];
    let cut = match (above.iter().position(|&h| h > 0.0), best.rule.ties) {
        (None, _) if best.ties_beside_missing(feature.column) == Ties::Balanced => None,
        (Some(empty), Ties::Balanced) => Some(found.cell + empty / 2),
        (Some(empty), Ties::XGBoost) if found.missing_left => Some(found.cell + empty),
        _ => Some(found.cell),
    };
    let threshold = cut.and_then(|cut| feature.bins.cuts().get(cut).copied());
    let condition = Condition::AtMost(threshold.unwrap_or(f64::INFINITY));
    best.offer(found.score, feature.column, condition, missing_left, left);
}
