//! The exact greedy algorithm as the paper first gives it: the baseline that its experiments
//! improve on. Each column is scanned once a level, with a running sum for every node.

use gbt::split::{
    FinderError, GainRule, Gradients, NodeId, Partition, Query, Split, SplitFinder, Sums,
};
use gbt::table::{Condition, Schema, Table};
use gbt_data::SortedBlocks;
use rayon::prelude::*;

/// Entries whose gradients are fetched together, before any is added.
const BUFFER: usize = 64;
const NOT_ASKED: u32 = u32::MAX;

pub struct PlainFinder {
    /// Each column's position in the schema, and its values and rows from the highest value down.
    columns: Vec<(usize, Vec<(f32, u32)>)>,
    nodes: Vec<NodeId>,
    buffered: bool,
}

/// One node's progress down one column.
#[derive(Clone, Default)]
struct Scan {
    right: Sums,
    last: f32,
    /// The score, the threshold and the right side's sums.
    best: (f64, f32, Sums),
}

impl Scan {
    /// Tries the split above `value`.
    #[inline(always)]
    fn reach(&mut self, value: f32, node: Sums, rule: &GainRule) {
        let (left, right) = (node - self.right, self.right);
        if value != self.last && left.h.min(right.h) >= rule.min_child_weight {
            let score = left.g * left.g / (left.h + rule.lambda)
                + right.g * right.g / (right.h + rule.lambda);
            if score > self.best.0 {
                self.best = (score, value, right);
            }
        }
        self.last = value;
    }
}

impl PlainFinder {
    /// If `sparse`, zeros are neither stored nor visited. If `buffered`, gradients are fetched as in
    /// the paper's cache-aware access. It takes no missing values, and if sparse no negative ones.
    pub fn new(
        schema: &Schema,
        table: &Table<'_>,
        sparse: bool,
        buffered: bool,
    ) -> Result<Self, FinderError> {
        let (blocks, rows) = (SortedBlocks::new(schema, table, usize::MAX)?, table.rows());
        let column = |position: usize, entries: &mut dyn Iterator<Item = (f64, usize)>| {
            let about = &blocks.columns()[position];
            let mut entries: Vec<_> =
                entries.map(|(value, row)| (value as f32, row as u32)).collect();
            if !sparse && about.implied_rows > 0 {
                let mut all: Vec<_> = (0..rows as u32).map(|row| (0.0, row)).collect();
                entries.iter().for_each(|&entry| all[entry.1 as usize] = entry);
                all.sort_by(|a, b| a.0.total_cmp(&b.0));
                entries = all;
            }
            entries.reverse();
            (about.column, entries)
        };
        let columns = blocks.map_merged(column)?;
        Ok(Self { columns, nodes: vec![0; rows], buffered })
    }
}

impl SplitFinder for PlainFinder {
    fn columns(&self) -> Vec<usize> {
        self.columns.iter().map(|column| column.0).collect()
    }

    fn wide_gradients(&self) -> bool {
        true
    }

    fn start_tree(&mut self, _: &Gradients) -> Result<(), FinderError> {
        self.nodes.fill(0);
        Ok(())
    }

    fn find(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError> {
        let mut asked =
            vec![NOT_ASKED; queries.iter().map(|query| query.node + 1).max().unwrap_or(0)];
        queries.iter().zip(0..).for_each(|(query, at)| asked[query.node] = at);
        let row = |(row, &node): (usize, &NodeId)| {
            let sums = gradients.row(row);
            (asked.get(node).copied().unwrap_or(NOT_ASKED), sums.g as f32, sums.h as f32)
        };
        let rows: Vec<(u32, f32, f32)> = self.nodes.par_iter().enumerate().map(row).collect();
        let scan_column = |(_, entries): &(usize, Vec<(f32, u32)>)| {
            let mut scans = vec![Scan::default(); queries.len()];
            let mut add = |value: f32, (query, g, h): (u32, f32, f32)| {
                if let Some(scan) = scans.get_mut(query as usize) {
                    scan.reach(value, queries[query as usize].sums, rule);
                    scan.right = scan.right + Sums { g: g.into(), h: h.into(), rows: 0.0 };
                }
            };
            if self.buffered {
                let mut buffer = [(NOT_ASKED, 0.0, 0.0); BUFFER];
                for entries in entries.chunks(BUFFER) {
                    buffer
                        .iter_mut()
                        .zip(entries)
                        .for_each(|(to, entry)| *to = rows[entry.1 as usize]);
                    entries.iter().zip(&buffer).for_each(|(entry, &row)| add(entry.0, row));
                }
            } else {
                entries.iter().for_each(|entry| add(entry.0, rows[entry.1 as usize]));
            }
            scans
                .iter_mut()
                .zip(queries)
                .for_each(|(scan, query)| scan.reach(0.0, query.sums, rule));
            scans
        };
        let scans: Vec<Vec<Scan>> = self.columns.par_iter().map(scan_column).collect();
        let best = |(at, query): (usize, &Query<'_>)| {
            let each =
                self.columns.iter().zip(&scans).map(|(column, scans)| (column.0, scans[at].best));
            let (column, (score, threshold, right)) =
                each.rev().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
            let (condition, gain) =
                (Condition::AtMost(threshold.into()), score - rule.score(query.sums));
            (gain > rule.gain_floor).then(|| Split {
                column,
                condition,
                missing_left: true,
                gain,
                left: query.sums - right,
            })
        };
        Ok(queries.iter().enumerate().map(best).collect())
    }

    fn partition(&mut self, partitions: &[Partition<'_>]) -> Result<(), FinderError> {
        // All of a node's rows go left, and then a scan of each column in use moves some right.
        let mut split_of = vec![None; partitions.last().map_or(0, |last| last.left + 2)];
        partitions.iter().for_each(|partition| split_of[partition.node] = Some(partition));
        let old = self.nodes.clone();
        self.nodes
            .iter_mut()
            .for_each(|node| *node = split_of[*node].map_or(*node, |partition| partition.left));
        for (column, entries) in &self.columns {
            let lowest = |p: &Partition<'_>| match p.split.condition {
                Condition::AtMost(threshold) if p.split.column == *column => Some(threshold),
                _ => None,
            };
            let Some(lowest) = partitions.iter().filter_map(lowest).reduce(f64::min) else {
                continue;
            };
            for &(value, row) in entries.iter().take_while(|entry| f64::from(entry.0) > lowest) {
                let split = split_of[old[row as usize]].map(|partition| partition.split);
                let right = split.is_some_and(|split| {
                    split.column == *column && !split.condition.holds(value.into())
                });
                self.nodes[row as usize] += usize::from(right);
            }
        }
        Ok(())
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        let mut values = vec![0.0; leaves.iter().map(|leaf| leaf.0 + 1).max().unwrap_or(0)];
        leaves.iter().for_each(|&(node, value)| values[node] = value);
        scores.iter_mut().zip(&self.nodes).for_each(|(score, &node)| *score += values[node]);
        Ok(())
    }
}
