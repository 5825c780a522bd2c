//! Splits that part classes, from a node's sorted entries.

use gbt_sketch::Ruler;

use super::column::Entries;
use super::rows::Rows;
use super::search::View;
use crate::best::Best;
use crate::classes::{ClassCell, ClassNode, planes};
use crate::{GainRule, Query, RowClasses, Sums};

/// The classes of one batch of queries.
pub(super) struct Classed<'a> {
    classes: &'a RowClasses,
    /// Each place's class and weight together, so that one fetch brings both.
    places: Vec<(u32, f32)>,
    row_unit: f64,
    nodes: Vec<ClassNode<'a>>,
}

impl<'a> Classed<'a> {
    pub fn new(
        classes: &'a RowClasses,
        rows: &Rows,
        rule: &'a GainRule,
        queries: &[Query<'_>],
    ) -> Self {
        let place =
            |(&row, pair): (&u32, &gbt_kernel::GradPair)| (classes.of(row as usize) as u32, pair.h);
        let places = rows.order.iter().zip(&*rows.pairs).map(place).collect();
        let mut classed = Self { classes, places, row_unit: rows.row_unit, nodes: Vec::new() };
        for query in queries {
            let totals =
                classes.tally(rows.nodes[query.node].range.clone().map(|place| classed.at(place)));
            classed.nodes.push(ClassNode::new(rule, classes, totals));
        }
        classed
    }

    #[inline(always)]
    fn at(&self, place: usize) -> (usize, Sums) {
        let (class, weight) = self.places[place];
        (
            class as usize,
            Sums { g: 0.0, h: weight.into(), rows: if weight > 0.0 { self.row_unit } else { 0.0 } },
        )
    }

    fn tally(&self, entries: Entries<'_>) -> Vec<Sums> {
        self.classes.tally(entries.places.iter().map(|&place| self.at(place as usize)))
    }

    fn cells(&self, entries: Entries<'_>) -> impl Iterator<Item = ClassCell> {
        entries.places.iter().zip(entries.ranks).map(|(&place, &rank)| {
            let (class, sums) = self.at(place as usize);
            ClassCell { rank, class, sums }
        })
    }

    /// Offers the best split of the query at this position. `entries` are all that `view` was made of.
    pub fn search(
        &self,
        query: usize,
        view: &View<'_>,
        entries: Entries<'_>,
        best: &mut Best<'_>,
        parts: Option<usize>,
    ) {
        let (node, column) = (&self.nodes[query], view.column);
        let (mut missing, mut implied) =
            (self.tally(entries.split_at(view.present.len()).1), Vec::new());
        if column.about.implied_rows > 0 {
            implied.extend(
                node.totals.iter().zip(self.tally(entries)).map(|(&all, stored)| all - stored),
            );
            if column.about.implied != 0.0 {
                missing = std::mem::take(&mut implied);
            }
        }
        let zeros = implied.iter().enumerate().map(|(class, &sums)| ClassCell {
            rank: column.implied_rank,
            class,
            sums,
        });
        let (negative, positive) = view.present.split_below(column.implied_rank);

        let Some(levels) = column.about.levels else {
            let parts =
                parts.filter(|&parts| parts < view.present.len().min(column.values.len() - 1));
            let ruler = parts.map(|parts| Ruler::new((best.node - view.missing).h, parts));
            let sweep = node.sweep(&missing, ruler, best.bar()).over(self.cells(negative));
            let winner = sweep.over(zeros).over(self.cells(positive)).finish();
            return winner.into_iter().for_each(|winner| view.offer(best, winner));
        };
        let cells = self.cells(negative).chain(zeros).chain(self.cells(positive));
        let mut by_level = Vec::new();
        for run in cells.collect::<Vec<_>>().chunk_by(|a, b| a.rank == b.rank) {
            let totals = self
                .classes
                .tally(run.iter().map(|cell| (cell.class, cell.sums)))
                .into_iter()
                .enumerate();
            let rank = column.values[run[0].rank as usize] as u32;
            by_level.extend(
                totals.filter(|(_, sums)| sums.h > 0.0).map(|(class, sums)| ClassCell {
                    rank,
                    class,
                    sums,
                }),
            );
        }
        if let Some(subset) = node.best_subset(&by_level, &missing) {
            best.offer_subset(
                subset,
                column.about.column,
                planes(&by_level, levels).cells(),
                levels,
                view.missing,
            );
        }
    }
}
