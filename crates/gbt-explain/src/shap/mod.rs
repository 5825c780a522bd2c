//! Path-dependent TreeSHAP, by quadrature. [`plan`] has the mathematics.

mod plan;
mod quadrature;
mod walk;

use std::ops::Range;

use fearless_simd::dispatch;
use gbt_kernel::Buffer;
use gbt_model::{Offsets, RowSet, TILE_ROWS, Tree, Verdict};
use gbt_table::{Features, Table};
use rayon::prelude::*;

use self::plan::{Plan, Subject};
use self::walk::{GROUP, Lanes, Slots, Walk, members, pair_cell};
use crate::error::zeros;
use crate::{Error, Explainer};

/// Below this many pairs of a row and a node, starting threads takes longer than they save.
const PARALLEL_WORK: usize = 400_000;

/// A tile has fewer rows if its sums would take more bytes than this.
const TILE_BYTES: usize = 16 << 20;

impl Explainer<'_> {
    /// Each column's contribution to each margin. For each row and each of its outputs there is a
    /// number for each of the schema's columns, and then the bias. They add up to the margin.
    ///
    /// A column that is left out of a coalition sends a row down both sides of its splits, in
    /// proportion to their covers. The bias has the starting score and the offset. Of a cascade or a
    /// weighted median, the trees that decide the row are explained.
    ///
    /// # Errors
    ///
    /// Fails if the table or the offsets do not fit the model, or if a tree has no covers.
    pub fn shap(&self, table: &Table<'_>) -> Result<Vec<f64>, Error> {
        Job::<false>::new(self, table)?.run()
    }

    /// A square matrix for each row and output, with a side for each column and then the bias. Two
    /// columns' interaction is split evenly between their two cells, and each line adds up to the
    /// column's [`shap`](Self::shap) value.
    ///
    /// # Errors
    ///
    /// Fails as that does, or if the matrices do not fit in memory.
    pub fn shap_interactions(&self, table: &Table<'_>) -> Result<Vec<f64>, Error> {
        Job::<true>::new(self, table)?.run()
    }
}

struct Job<'a, const PAIRS: bool> {
    explainer: &'a Explainer<'a>,
    features: Features<'a>,
    offsets: Offsets,
    /// The columns that the trees read, ascending.
    columns: &'a [usize],
    /// The sums for each row and output.
    cells: usize,
    outputs: usize,
    /// The schema's columns and the bias.
    side: usize,
}

impl<'a, const PAIRS: bool> Job<'a, PAIRS> {
    fn new(explainer: &'a Explainer<'a>, table: &Table<'a>) -> Result<Self, Error> {
        let (model, header) = (explainer.model, explainer.model.header());
        let features = header.schema.bind(table)?;
        if explainer.options.strict {
            model.check_seen(table)?;
        }
        let offsets = header.read_offsets(&explainer.options.offsets, table.rows())?;
        let columns = explainer.scorer.columns();
        let cells = if PAIRS { pair_cell(columns.len(), 0) } else { columns.len() };
        let (outputs, side) = (model.outputs(), header.schema.width() + 1);
        Ok(Self { explainer, features, offsets, columns, cells, outputs, side })
    }

    fn run(&self) -> Result<Vec<f64>, Error> {
        let (rows, Explainer { model, options, scorer, .. }) =
            (self.features.rows(), self.explainer);
        let shape = [rows, self.outputs, self.side, self.side];
        let mut out = if PAIRS {
            zeros(&shape, "interactions")
        } else {
            zeros(&shape[..3], "contributions")
        }?;
        if rows == 0 {
            return Ok(out);
        }
        let width = out.len() / rows;
        let most_rows =
            (TILE_BYTES / (8 * self.outputs * self.cells.max(1))).clamp(GROUP, TILE_ROWS) / GROUP
                * GROUP;
        let explain = |size: usize, (index, out): (usize, &mut [f64])| {
            self.explain(index * size..rows.min((index + 1) * size), out)
        };
        let nodes: usize = model.trees()[scorer.range()].iter().map(|tree| tree.nodes.len()).sum();
        if rows <= GROUP || rows.saturating_mul(nodes) < PARALLEL_WORK {
            out.chunks_mut(most_rows * width)
                .enumerate()
                .try_for_each(|part| explain(most_rows, part))?;
            return Ok(out);
        }
        gbt_kernel::with_threads(options.threads, || {
            let tiles = rows.div_ceil(most_rows).next_multiple_of(rayon::current_num_threads());
            let size = rows.div_ceil(tiles).next_multiple_of(GROUP);
            out.par_chunks_mut(size * width)
                .enumerate()
                .with_max_len(1)
                .try_for_each(|part| explain(size, part))
        })??;
        Ok(out)
    }

    fn explain(&self, rows: Range<usize>, out: &mut [f64]) -> Result<(), Error> {
        let Explainer { model, scorer, .. } = self.explainer;
        let mut ranked = Vec::new();
        let verdict = |row| {
            model.verdict(scorer.range(), |column| self.features.get(row, column), &mut ranked)
        };
        let verdicts: Option<Vec<Verdict>> = rows.clone().map(verdict).collect();
        let mut biases = match &verdicts {
            Some(verdicts) => verdicts.iter().map(|verdict| 0.0 - verdict.threshold).collect(),
            None => vec![0.0; rows.len() * self.outputs],
        };
        let mut sums =
            Buffer::<Lanes>::zeroed(rows.len().div_ceil(GROUP) * self.outputs * self.cells);
        let (mut plan, mut slots) = (Plan::default(), Slots::default());
        scorer.tile().try_for_each_tree(&self.features, rows.clone(), |index, rights| {
            gbt_kernel::pace();
            let tree = &model.trees()[index];
            let is_active =
                |row: &usize| verdicts.as_ref().is_none_or(|all| all[*row].trees.contains(&index));
            let mut active = RowSet::NONE;
            (0..rows.len()).filter(is_active).for_each(|row| active.insert(row));
            if active == RowSet::NONE {
                return Ok(());
            }
            if !has_covers(tree) {
                return Err(Error::Covers { tree: index });
            }
            plan.make(&Subject { tree, rights, columns: self.columns, pairs: PAIRS })
                .ok_or_else(|| Error::TooLarge(format!("the paths of tree {index}")))?;
            for row in (0..rows.len()).filter(is_active) {
                let biases = &mut biases[row * self.outputs + tree.output..];
                biases.iter_mut().zip(&plan.means).for_each(|(bias, mean)| *bias += mean);
            }
            slots.make_room(&plan, PAIRS);
            self.add_tree(tree, &mut plan, &mut slots, (&rows, &active), &mut sums);
            Ok(())
        })?;
        model.header().to_margins(&mut biases, &self.offsets, rows.start);
        self.write(&sums, &biases, out);
        Ok(())
    }

    fn add_tree(
        &self,
        tree: &Tree,
        plan: &mut Plan,
        slots: &mut Slots,
        (rows, active): (&Range<usize>, &RowSet),
        sums: &mut [Lanes],
    ) {
        for output in 0..plan.means.len() {
            plan.choose_output(tree, output);
            for group in
                (0..rows.len().div_ceil(GROUP)).filter(|&group| members(active, group) != 0)
            {
                let formula = |node: usize| {
                    let mut lanes = Lanes::default();
                    for (lane, row) in lanes
                        .as_flattened_mut()
                        .iter_mut()
                        .zip(rows.start + group * GROUP..rows.end)
                    {
                        let value =
                            tree.formulas()[node].at(|column| self.features.get(row, column));
                        *lane = value
                            .filter(|value| value.is_finite())
                            .unwrap_or(tree.nodes[node].value);
                    }
                    lanes
                };
                let cells = &mut sums[(group * self.outputs + tree.output + output) * self.cells..]
                    [..self.cells];
                dispatch!(self.explainer.level, simd => {
                    Walk::<_, PAIRS>::new(simd, plan, group, slots, cells).run(members(active, group), formula);
                });
            }
        }
    }

    fn write(&self, sums: &[Lanes], biases: &[f64], out: &mut [f64]) {
        let answers = out.chunks_exact_mut(out.len() / biases.len());
        for (at, (out, &bias)) in answers.zip(biases).enumerate() {
            let (row, output) = (at / self.outputs, at % self.outputs);
            let cells = &sums[(row / GROUP * self.outputs + output) * self.cells..][..self.cells];
            let sum = |cell: usize| cells[cell].as_flattened()[row % GROUP];
            out[out.len() - 1] = bias;
            for (a, &column) in self.columns.iter().enumerate() {
                if !PAIRS {
                    out[column] = sum(a);
                    continue;
                }
                let (line, mut rest) = (&mut out[column * self.side..], sum(pair_cell(a, a)));
                for (b, &other) in self.columns.iter().enumerate().filter(|&(b, _)| b != a) {
                    line[other] = 0.5 * sum(pair_cell(a, b));
                    rest -= line[other];
                }
                line[column] = rest;
            }
        }
    }
}

fn has_covers(tree: &Tree) -> bool {
    let mut covers = tree.nodes.iter().map(|node| node.cover);
    tree.nodes.len() == 1
        || (covers.clone().all(|cover| cover >= 0.0 && cover.is_finite())
            && covers.any(|cover| cover > 0.0))
}
