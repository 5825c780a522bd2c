//! Splits of a categorical column, given the sums of each level.

use fearless_simd::Simd;
use gbt_data::CELL_ALIGNMENT;
use gbt_table::Condition;

use crate::scan::{Cells, Scanner};
use crate::{GainRule, Sums};

/// Levels to set against the rest.
pub(crate) struct Subset {
    /// The children's scores together.
    pub score: f64,
    pub levels: Vec<u32>,
    /// Whether missing values go with them.
    pub with_missing: bool,
}

/// The best subset of the first `levels` cells, if it scores at least `bar`.
#[inline(always)]
pub(crate) fn best_subset<S: Simd>(
    scanner: Scanner<'_, S>,
    cells: Cells<'_>,
    levels: usize,
    missing: Sums,
    bar: f64,
) -> Option<Subset> {
    let present = present_levels(&cells.h[..levels]);
    if levels < scanner.rule.max_cat_to_onehot {
        let found = scanner.singles(Gathered::new(cells, &present).cells(), missing, bar)?;
        // The empty cell after the levels sets missing values alone against them all.
        let levels = present.get(found.cell).copied().into_iter().collect();
        return Some(Subset { score: found.score, levels, with_missing: found.missing_left });
    }

    let lambda = scanner.rule.lambda + scanner.rule.category_lambda;
    let rule = &GainRule { lambda, ..scanner.rule.clone() };
    // Both ends of the order by leaf value. An `f32` of it shares one word with the level.
    let key = |level: u32| {
        let bits = (rule.weight(cells.at(level as usize)) as f32 + 0.0).to_bits() as i32;
        i64::from(bits ^ ((bits >> 31) as u32 >> 1) as i32) << 32 | i64::from(level)
    };
    let mut keys: Vec<i64> = present.into_iter().map(key).collect();
    let reach = (rule.max_cat_threshold - 1).min(keys.len());
    sort_ends(&mut keys, reach);
    let lowest: Vec<u32> = keys[..reach].iter().map(|&key| key as u32).collect();
    let highest: Vec<u32> = keys.iter().rev().take(reach).map(|&key| key as u32).collect();

    // The extra λ lowers the node's own score too, which must not count against the split.
    let shift = scanner.rule.score_within(scanner.node, scanner.bounds)
        - rule.score_within(scanner.node, scanner.bounds);
    let (mut best, mut bar) = (None, bar);
    for mut order in [lowest, highest] {
        let gathered = Gathered::new(cells, &order);
        let found =
            Scanner { rule, ..scanner }.prefixes(gathered.cells(), Sums::default(), f64::MIN);
        if let Some(found) = found.filter(|found| found.score + shift >= bar) {
            order.truncate(found.cell + 1);
            best = Some(Subset { score: found.score + shift, levels: order, with_missing: false });
            bar = (found.score + shift).next_up();
        }
    }
    best
}

/// The levels that have rows. Which those are is too irregular to branch on.
fn present_levels(h: &[f64]) -> Vec<u32> {
    let (mut levels, mut count) = (vec![0; h.len() + 1], 0);
    for (&h, level) in h.iter().zip(0..) {
        levels[count] = level;
        count += usize::from(h > 0.0);
    }
    levels.truncate(count);
    levels
}

/// Puts the lowest and highest `reach` keys in their sorted places.
fn sort_ends(keys: &mut [i64], reach: usize) {
    if keys.len() <= 3 * reach {
        return keys.sort_unstable();
    }
    let (lowest, _, rest) = keys.select_nth_unstable(reach);
    lowest.sort_unstable();
    rest.select_nth_unstable(rest.len() - reach - 1).2.sort_unstable();
}

impl Subset {
    /// The condition, and the sums of the rows that meet it. It lists the side that missing values
    /// do not take, so levels that the node has not seen go where they go. If the node has none,
    /// that is the heavier side.
    pub fn settle(
        mut self,
        cells: Cells<'_>,
        levels: usize,
        node: Sums,
        missing: Sums,
    ) -> (Condition, Sums) {
        let sums =
            |levels: &[u32]| levels.iter().map(|&level| cells.at(level as usize)).sum::<Sums>();
        self.levels.sort_unstable();
        let takes_missing =
            if missing.h > 0.0 { self.with_missing } else { 2.0 * sums(&self.levels).h > node.h };
        if takes_missing {
            let mut others = present_levels(&cells.h[..levels]);
            let mut ours = self.levels.iter().peekable();
            others.retain(|level| {
                while ours.next_if(|&ours| ours < level).is_some() {}
                ours.peek() != Some(&level)
            });
            self.levels = others;
        }
        let left = sums(&self.levels);
        (Condition::OneOf(self.levels), left)
    }
}

/// Some cells in a new order, then at least one empty cell.
struct Gathered {
    planes: Vec<f64>,
    len: usize,
}

impl Gathered {
    fn new(cells: Cells<'_>, order: &[u32]) -> Self {
        let len = (order.len() + 1).next_multiple_of(CELL_ALIGNMENT);
        let mut planes = Vec::with_capacity(3 * len);
        for plane in [cells.g, cells.h, cells.rows].into_iter().filter(|plane| !plane.is_empty()) {
            planes.extend(order.iter().map(|&level| plane[level as usize]));
            planes.resize(planes.len() + len - order.len(), 0.0);
        }
        Self { planes, len }
    }

    fn cells(&self) -> Cells<'_> {
        let (g, rest) = self.planes.split_at(self.len);
        let (h, rows) = rest.split_at(self.len);
        Cells { g, h, rows }
    }
}
