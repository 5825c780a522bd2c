//! Splits that part classes, for AdaBoost. A node's statistic is then a weight for each class.
//!
//! Both finders list a column's cells in the order of their values, and the searches here do the rest.

mod sweep;

use std::sync::Arc;

use crate::categories::Subset;
use crate::{GainRule, Sums};

/// What makes a node's classes well parted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// Gini impurity: a node scores Σₖ Wₖ² / W.
    Gini,
    /// Weighted error: a node scores maxₖ Wₖ.
    Error,
}

/// Each row's class. Given these, a finder reads a row's `h` as its weight, and its `g` must be 0.
#[derive(Clone, Debug)]
pub struct RowClasses {
    of_row: Arc<[u16]>,
    count: usize,
    criterion: Criterion,
}

impl RowClasses {
    /// Classes numbered from 0.
    pub fn new(of_row: impl Into<Arc<[u16]>>, criterion: Criterion) -> Self {
        let of_row = of_row.into();
        Self {
            count: of_row.iter().max().map_or(0, |&last| usize::from(last) + 1),
            of_row,
            criterion,
        }
    }

    /// One row's class.
    #[inline]
    pub fn of(&self, row: usize) -> usize {
        self.of_row[row].into()
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.count
    }

    /// A total for each class.
    pub(crate) fn tally(&self, cells: impl Iterator<Item = (usize, Sums)>) -> Vec<Sums> {
        let mut totals = vec![Sums::default(); self.count];
        cells.for_each(|(class, sums)| totals[class] = totals[class] + sums);
        totals
    }
}

/// Some rows of one class and one value.
#[derive(Clone, Copy)]
pub(crate) struct ClassCell {
    /// The value's rank, its bin or its level.
    pub rank: u32,
    pub class: usize,
    pub sums: Sums,
}

/// The best threshold of a column.
#[derive(Clone, Copy)]
pub(crate) struct Winner {
    pub score: f64,
    pub missing_left: bool,
    /// The highest that goes left.
    pub rank: u32,
    /// The sums of the present values that go left.
    pub present: Sums,
}

/// One node. Its scores are gains, since the gain rule gives 0 where `g` is.
pub(crate) struct ClassNode<'a> {
    rule: &'a GainRule,
    criterion: Criterion,
    /// For each class.
    pub totals: Vec<Sums>,
    sums: Sums,
    own_score: f64,
}

impl<'a> ClassNode<'a> {
    pub fn new(rule: &'a GainRule, classes: &RowClasses, totals: Vec<Sums>) -> Self {
        let (sums, weights): (Sums, _) =
            (totals.iter().copied().sum(), totals.iter().map(|class| class.h));
        let own_score = match classes.criterion {
            Criterion::Gini => weights.map(|weight| weight * weight).sum::<f64>() / sums.h,
            Criterion::Error => weights.fold(0.0, f64::max),
        };
        Self { rule, criterion: classes.criterion, totals, sums, own_score }
    }

    /// The gain with the classes' `weights` on the left, which come to `left`.
    fn gain(&self, weights: impl Iterator<Item = f64>, left: f64) -> f64 {
        let sides = weights.zip(&self.totals).map(|(left, all)| (left, all.h - left));
        let score = match self.criterion {
            Criterion::Gini => {
                let (ours, theirs) =
                    sides.fold((0.0, 0.0), |sum, (l, r)| (sum.0 + l * l, sum.1 + r * r));
                ours / left + theirs / (self.sums.h - left).max(f64::MIN_POSITIVE)
            }
            Criterion::Error => {
                let (ours, theirs) =
                    sides.fold((0f64, 0f64), |most, (l, r)| (most.0.max(l), most.1.max(r)));
                ours + theirs
            }
        };
        score - self.own_score
    }

    /// More than rounding can put a gain off by.
    fn rounding(&self) -> f64 {
        1e-12 * self.sums.h
    }

    /// The best levels to set against the rest. For each class it tries the levels in the order of
    /// that class's share, which is exact for two classes. `cells` come by level.
    pub fn best_subset(&self, cells: &[ClassCell], missing: &[Sums]) -> Option<Subset> {
        let weight = |cells: &[ClassCell], class: Option<usize>| -> f64 {
            cells
                .iter()
                .filter(|cell| class.is_none_or(|class| class == cell.class))
                .map(|cell| cell.sums.h)
                .sum()
        };
        let levels =
            cells.chunk_by(|a, b| a.rank == b.rank).map(|cells| (cells, weight(cells, None)));
        let levels: Vec<_> = levels.filter(|&(_, total)| total > 0.0).collect();
        let mut best: Option<Subset> = None;
        for class in (0..self.totals.len()).filter(|&class| self.totals[class].h > 0.0) {
            let mut order: Vec<_> = levels
                .iter()
                .map(|&(cells, total)| (weight(cells, Some(class)) / total, cells))
                .collect();
            order.sort_by(|a, b| b.0.total_cmp(&a.0));
            let ranked = order.iter().zip(0..).flat_map(|((_, cells), rank)| {
                cells.iter().map(move |&cell| ClassCell { rank, ..cell })
            });
            let bar = best.as_ref().map_or(0.0, |best| best.score.next_up());
            if let Some(found) = self.sweep(missing, None, bar).over(ranked).finish() {
                let levels =
                    order[..=found.rank as usize].iter().map(|(_, cells)| cells[0].rank).collect();
                best =
                    Some(Subset { score: found.score, levels, with_missing: found.missing_left });
            }
        }
        best
    }
}

/// The sums of each of `len` ranks over all classes, as planes for [`Cells`](crate::scan::Cells).
pub(crate) fn planes(cells: &[ClassCell], len: usize) -> Sums<Vec<f64>> {
    let mut planes = Sums { g: vec![0.0; len], h: vec![0.0; len], rows: vec![0.0; len] };
    for cell in cells {
        planes.h[cell.rank as usize] += cell.sums.h;
        planes.rows[cell.rank as usize] += cell.sums.rows;
    }
    planes
}

impl Sums<Vec<f64>> {
    pub(crate) fn cells(&self) -> crate::scan::Cells<'_> {
        Sums { g: &self.g, h: &self.h, rows: &self.rows }
    }
}
