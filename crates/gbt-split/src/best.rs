use std::collections::BTreeMap;

use fearless_simd::Simd;
use gbt_kernel::Key;
use gbt_table::Condition;

use crate::categories::{Subset, best_subset};
use crate::noise::Factors;
use crate::scan::{Cells, Scanner};
use crate::{Bounds, GainRule, Noise, Query, Split, Sums, Ties, Trend};

/// The best split of one node so far. The order in which splits are offered does not matter.
pub(crate) struct Best<'a> {
    pub rule: &'a GainRule,
    pub node: Sums,
    bounds: Bounds,
    pub trends: &'a BTreeMap<usize, Trend>,
    noise: Option<(&'a Noise, Key)>,
    node_score: f64,
    /// The children's scores together, which gains would round apart from. Without a split, the
    /// least that the rule permits.
    score: f64,
    pub split: Option<Split>,
}

impl<'a> Best<'a> {
    pub fn new(rule: &'a GainRule, query: &Query<'a>) -> Self {
        let Query { sums: node, bounds, trends, noise, .. } = *query;
        let node_score = rule.score_within(node, bounds);
        Self {
            rule,
            node,
            bounds,
            trends,
            noise,
            node_score,
            score: (node_score + rule.gain_floor).next_up(),
            split: None,
        }
    }

    /// The lowest score that could still win. A tie can, for a lower column.
    pub fn bar(&self) -> f64 {
        self.score
    }

    /// Ignores splits that score less than one that was found elsewhere.
    pub fn at_least(self, score: f64) -> Self {
        Self { score: self.score.max(score), ..self }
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
            noise: None,
        }
    }

    /// The node's own score, and the noise on the gains of a column with this many thresholds.
    #[inline(always)]
    pub fn noise(&self, column: usize, thresholds: usize) -> Option<(f64, Factors<'a>)> {
        let (noise, key) = self.noise?;
        Some((self.node_score, noise.factors(key, column, thresholds)))
    }

    /// Takes the noise out of the gain of the split just offered for `column`, if that won.
    pub fn undo_noise(&mut self, column: usize, factor: f64) {
        self.split.iter_mut().filter(|it| it.column == column).for_each(|it| it.gain /= factor);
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
        let gain = score - self.node_score;
        self.keep_better(score, Split { column, condition, missing_left, gain, left });
    }

    fn keep_better(&mut self, score: f64, split: Split) {
        let wins = |best: &Split| score > self.score || split.column < best.column;
        if score >= self.score && self.split.as_ref().is_none_or(wins) {
            (self.score, self.split) = (score, Some(split));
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
        let scanner = self.scanner(simd, None);
        let Some((own, factors)) = self.noise(column, 1).filter(|_| levels > 2) else {
            let subset = best_subset(scanner, cells, levels, missing, self.score);
            return subset
                .into_iter()
                .for_each(|it| self.offer_subset(it, column, cells, levels, missing));
        };
        if let Some(mut subset) = best_subset(scanner, cells, levels, missing, own) {
            subset.score = own + (subset.score - own) * factors.at(0);
            if subset.score >= self.score {
                self.offer_subset(subset, column, cells, levels, missing);
                self.undo_noise(column, factors.at(0));
            }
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
        if let Some(split) = other.split {
            self.keep_better(other.score, split);
        }
    }

    /// Whether a split with these rows on the left has more weight there.
    pub fn is_heavier(&self, left: Sums) -> bool {
        2.0 * left.h > self.node.h
    }
}
