use gbt_sketch::Ruler;

use super::{ClassCell, ClassNode, Winner};
use crate::Sums;

/// One pass up a column's cells. Ties go to the lowest rank, then to missing values on the right.
pub(crate) struct ClassSweep<'a> {
    node: &'a ClassNode<'a>,
    missing: &'a [Sums],
    all_missing: Sums,
    ruler: Option<Ruler>,
    /// The cells so far: by class, in all, and the last one's rank.
    weights: Vec<f64>,
    present: Sums,
    last: u32,
    /// The weight from which the next candidate is looked for.
    mark: f64,
    /// The weight from which a candidate could win.
    hopeful: f64,
    bar: f64,
    best: Option<Winner>,
}

impl ClassNode<'_> {
    /// A search for the best threshold that gains at least `bar`. `missing` has the rows without a
    /// value, by class. With a `ruler`, only ranks that reach a mark are tried.
    pub fn sweep<'s>(
        &'s self,
        missing: &'s [Sums],
        ruler: Option<Ruler>,
        bar: f64,
    ) -> ClassSweep<'s> {
        ClassSweep {
            node: self,
            missing,
            all_missing: missing.iter().copied().sum(),
            ruler,
            weights: vec![0.0; self.totals.len()],
            present: Sums::default(),
            last: 0,
            mark: ruler.map_or(f64::MIN_POSITIVE, |ruler| ruler.after(0.0)),
            hopeful: 0.0,
            bar: bar.max(self.rounding()),
            best: None,
        }
    }
}

impl ClassSweep<'_> {
    /// Takes in the next cells, which come by rank.
    #[inline(always)]
    pub fn over(mut self, cells: impl Iterator<Item = ClassCell>) -> Self {
        let (mut present, mut last, mut mark) = (self.present, self.last, self.mark);
        for cell in cells {
            if cell.sums.h == 0.0 {
                continue;
            }
            if present.h >= mark && cell.rank != last {
                mark = self.try_after(last, present.h, present.rows);
            }
            self.weights[cell.class] += cell.sums.h;
            (present.h, present.rows) = (present.h + cell.sums.h, present.rows + cell.sums.rows);
            last = cell.rank;
        }
        Self { present, last, mark, ..self }
    }

    pub fn finish(mut self) -> Option<Winner> {
        if self.present.h > 0.0 {
            self.try_after(self.last, self.present.h, self.present.rows);
        }
        self.best
    }

    /// Tries a candidate, and returns the next mark.
    #[inline(never)]
    fn try_after(&mut self, rank: u32, h: f64, rows: f64) -> f64 {
        let (node, present, mut highest) = (self.node, Sums { g: 0.0, h, rows }, f64::MIN);
        let sides = if h < self.hopeful { 0 } else { 1 + usize::from(self.all_missing.h > 0.0) };
        for missing_left in [false, true].into_iter().take(sides) {
            let (left, score) = if missing_left {
                let weights = self.weights.iter().zip(self.missing).map(|(own, more)| own + more.h);
                (present + self.all_missing, node.gain(weights, h + self.all_missing.h))
            } else {
                (present, node.gain(self.weights.iter().copied(), h))
            };
            if score >= self.bar && node.rule.fills(left, 1) && node.rule.fills(node.sums - left, 1)
            {
                (self.best, self.bar) =
                    (Some(Winner { score, missing_left, rank, present }), score.next_up());
            }
            // Moving some weight across changes a gain by at most twice that, so after a poor
            // candidate the next few cannot win.
            highest = highest.max(score);
            self.hopeful = h + ((self.bar - highest) / 2.0 - node.rounding()).max(0.0);
        }
        self.ruler.map_or(self.hopeful, |ruler| ruler.after(h))
    }
}
