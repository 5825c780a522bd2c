//! Splits that part classes. Each class has a histogram, so each row is still summed once.

use gbt_data::{BinnedMatrix, Codes, Feature, Panel};
use rayon::prelude::*;

use super::accumulate;
use super::histogram::{Histogram, Pool};
use super::queue::Queue;
use super::rows::Segment;
use super::search::offer_threshold;
use crate::best::Best;
use crate::classes::{ClassCell, ClassNode, planes};
use crate::scan::Found;
use crate::{GainRule, Gradients, Query, RowClasses, Split, Sums};

/// What the search of one node reads.
pub(super) struct Search<'a> {
    pub matrix: &'a BinnedMatrix,
    pub pools: &'a [Pool],
    pub gradients: &'a Gradients,
    pub classes: &'a RowClasses,
    pub rule: &'a GainRule,
}

impl Search<'_> {
    pub fn best_split(&self, query: &Query<'_>, segments: &[Segment<'_>]) -> Option<Split> {
        let mut totals = vec![Sums::default(); self.classes.count()];
        let mut lists = vec![vec![Vec::new(); segments.len()]; totals.len()];
        for (at, segment) in segments.iter().enumerate() {
            for &offset in segment.rows {
                let row = segment.first_row + usize::from(offset);
                let class = self.classes.of(row);
                lists[class][at].push(offset);
                totals[class] = totals[class] + self.gradients.row(row);
            }
        }
        let node = ClassNode::new(self.rule, self.classes, totals);
        let search = |(panel, codes, pool): (&Panel, &Codes, &Pool)| {
            let build = |lists: &Vec<Vec<u16>>| {
                let ours =
                    segments.iter().zip(lists).map(|(segment, rows)| Segment { rows, ..*segment });
                let mut histogram = pool.take(panel.cells, self.rule.counts_rows());
                accumulate::build(
                    (panel, codes),
                    self.gradients,
                    &Queue::new(&ours.collect::<Vec<_>>()),
                    &mut histogram,
                );
                histogram
            };
            let histograms: Vec<_> = lists.par_iter().map(build).collect();
            let best = self.search_panel(query, &node, panel, &histograms);
            histograms.into_iter().for_each(|histogram| pool.give(histogram));
            best
        };
        let found: Vec<_> = (self.matrix.panels(), self.matrix.codes(), self.pools)
            .into_par_iter()
            .map(search)
            .collect();
        let mut best = Best::new(self.rule, query);
        found.into_iter().for_each(|other| best.merge(other));
        best.split
    }

    fn search_panel<'a>(
        &'a self,
        query: &Query<'a>,
        node: &ClassNode<'_>,
        panel: &Panel,
        histograms: &[Histogram],
    ) -> Best<'a> {
        let (features, mut best) = (self.matrix.features(), Best::new(self.rule, query));
        let read = |class: usize, cell: usize| histograms[class].cells(cell..cell + 1).at(0);
        for slot in panel.slots.iter().filter(|slot| query.allows(slot.feature)) {
            search_feature(&mut best, node, &features[slot.feature], |class, bin| {
                read(class, slot.start + bin)
            });
        }
        for (at, &flag) in panel.flags.iter().enumerate().filter(|(_, flag)| query.allows(**flag)) {
            search_feature(&mut best, node, &features[flag], |class, _| {
                read(class, panel.flags_start + at)
            });
        }
        best
    }
}

/// `read(class, bin)` gives the sums of any bin but the common one, which comes by subtraction.
fn search_feature(
    best: &mut Best<'_>,
    node: &ClassNode<'_>,
    feature: &Feature,
    read: impl Fn(usize, usize) -> Sums,
) {
    let (classes, bins, common) =
        (node.totals.len(), feature.bins.count(), usize::from(feature.common_bin));
    let cell = |at: usize| {
        let (bin, class) = (at / classes, at % classes);
        let others =
            || (0..bins).filter(|&other| other != common).map(|other| read(class, other)).sum();
        let sums = if bin == common { node.totals[class] - others() } else { read(class, bin) };
        ClassCell { rank: bin as u32, class, sums }
    };
    let cells: Vec<ClassCell> = (0..bins * classes).map(cell).collect();
    let (present, missing) = cells.split_at(feature.bins.present() * classes);
    let missing: Vec<Sums> = missing.iter().map(|cell| cell.sums).collect();
    let (planes, all_missing) = (planes(&cells, bins), missing.iter().copied().sum());
    if feature.bins.is_categorical() {
        if let Some(subset) = node.best_subset(present, &missing) {
            best.offer_subset(
                subset,
                feature.column,
                planes.cells(),
                feature.bins.present(),
                all_missing,
            );
        }
    } else if let Some(winner) =
        node.sweep(&missing, None, best.bar()).over(present.iter().copied()).finish()
    {
        let found = Found {
            score: winner.score,
            cell: winner.rank as usize,
            missing_left: winner.missing_left,
        };
        offer_threshold(best, feature, planes.cells(), all_missing, found, winner.present);
    }
}
