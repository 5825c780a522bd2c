use std::collections::BTreeMap;

use fearless_simd::Simd;
use gbt_table::Condition;

use crate::categories::{Subset, best_subset};
use crate::scan::{Cells, Scanner};
use crate::{Bounds, GainRule, Query, Split, Sums, Ties, Trend};

/// The best split of one node so far. The order in which splits are offered does not matter.
pub(crate) struct Best<'a> {
    pub rule: &'a GainRule,
    pub node: Sums,
    bounds: Bounds,
    pub trends: &'a BTreeMap<usize, Trend>,
    node_score: f64,
    /// The children's scores together, which gains would round apart from. Without a split, the
    /// least that the rule permits.
    score: f64,
    pub split: Option<Split>,
}

impl<'a> Best<'a> {
    pub fn new(rule: &'a GainRule, query: &Query<'a>) -> Self {
        let Query { sums: node, bounds, trends, .. } = *query;
        let node_score = rule.score_within(node, bounds);
        Self {
            rule,
            node,
            bounds,
            trends,
            node_score,
            score: (node_score + rule.gain_floor).next_up(),
            split: None,
        }
    }

    /// The lowest score that could still win. A tie can, for a lower column.
    pub fn bar(&self) -> f64 {
        self.score
    }

    /// A scanner of thresholds of `column`, or of cells that have no order.
    #[inline(always)]
    pub fn scanner<S: Simd>(&self, simd: S, column: Option<usize>) -> Scanner<'a, S> {
        let trend = column.and_then(|column| self.trends.get(&column)).copied();
        Scanner {
            simd,
            rule: self.rule,
            node: self.node,
            bounds: self.bounds,
            trend,
            highest_wins: [false; 2],
        }
    }

    /// How to break ties in a split that sets a column's missing values against the rest. It is
    /// free of the column's trend only if no present value can ever go with them.
    pub fn ties_beside_missing(&self, column: usize) -> Ties {
        if self.trends.contains_key(&column) { Ties::Balanced } else { self.rule.ties }
    }

    pub fn offer(
        &mut self,
        score: f64,
        column: usize,
        condition: Condition,
        missing_left: bool,
        left: Sums,
    ) {
        let wins = |best: &Split| score > self.score || column < best.column;
        if score >= self.score && self.split.as_ref().is_none_or(wins) {
            let gain = score - self.node_score;
            (self.score, self.split) =
                (score, Some(Split { column, condition, missing_left, gain, left }));
        }
    }

    /// Offers the best split of a categorical column, given a cell for each of its `levels`.
    #[inline(always)]
    pub fn offer_levels<S: Simd>(
        &mut self,
        simd: S,
        column: usize,
        cells: Cells<'_>,
        levels: usize,
        missing: Sums,
    ) {
        if let Some(subset) =
            best_subset(self.scanner(simd, None), cells, levels, missing, self.score)
        {
            self.offer_subset(subset, column, cells, levels, missing);
        }
    }

    pub fn offer_subset(
        &mut self,
        subset: Subset,
        column: usize,
        cells: Cells<'_>,
        levels: usize,
        missing: Sums,
    ) {
        let score = subset.score;
        let (condition, left) = subset.settle(cells, levels, self.node, missing);
        self.offer(score, column, condition, false, left);
    }

    pub fn merge(&mut self, other: Self) {
        if let Some(Split { column, condition, missing_left, left, .. }) = other.split {
            self.offer(other.score, column, condition, missing_left, left);
        }
    }

    /// Whether a split with these rows on the left has more weight there.
    pub fn is_heavier(&self, left: Sums) -> bool {
        2.0 * left.h > self.node.h
    }
}
