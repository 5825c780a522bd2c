//! Taking a [`Plan`]'s steps with a row in each lane.

use fearless_simd::{f64x8, mask64x8, prelude::*};
use gbt_kernel::Buffer;
use gbt_model::RowSet;

use super::plan::{Edge, Factors, NO_EDGE, Plan, Step};

/// The vectors of rows that take each step together, which shares the step's loads.
const VECTORS: usize = 2;

/// The rows in a group.
pub(super) const GROUP: usize = 8 * VECTORS;

/// A number for each row of a group.
pub(super) type Lanes = [[f64; 8]; VECTORS];

/// A set's bits for one group.
#[inline(always)]
pub(super) fn members(rows: &RowSet, group: usize) -> u64 {
    (rows.0[group * GROUP / 64] >> (group * GROUP % 64)) & (u64::MAX >> (64 - GROUP))
}

/// Where two columns' interaction is summed. A column's own cell takes its whole contribution.
#[inline(always)]
pub(super) fn pair_cell(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

/// One depth of the path, at one point.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Level {
    /// The product of `f`.
    product: Lanes,
    /// The sum over the leaves so far below it of their value times their product.
    leaves: Lanes,
}

/// The path that is being walked.
#[derive(Default)]
pub(super) struct Path {
    levels: Buffer<Level>,
    /// For interactions: for each depth and point, the `g` of the edge there.
    slopes: Buffer<Lanes>,
    /// For each depth, that edge's column, unless a deeper edge has the same.
    columns: Vec<Option<usize>>,
}

/// Which rows of a group follow an edge, and the earlier ones on its column.
struct Followers<S: Simd> {
    now: [mask64x8<S>; VECTORS],
    before: [mask64x8<S>; VECTORS],
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &[f64; 8]) -> f64x8<S> {
    f64x8::load_array_ref(simd, lanes)
}

#[inline(always)]
fn masks<S: Simd>(simd: S, bits: u64) -> [mask64x8<S>; VECTORS] {
    let mut masks = [mask64x8::splat(simd, false); VECTORS];
    for (vector, mask) in masks.iter_mut().enumerate() {
        *mask = mask64x8::from_bitmask(simd, bits >> (8 * vector));
    }
    masks
}

impl<S: Simd> Followers<S> {
    #[inline(always)]
    fn choose(&self, simd: S, vector: usize, [follows, leaves]: [f64; 2]) -> f64x8<S> {
        self.now[vector].select(f64x8::splat(simd, follows), f64x8::splat(simd, leaves))
    }

    #[inline(always)]
    fn growth<const REPEAT: bool>(
        &self,
        simd: S,
        vector: usize,
        edge: &Edge,
        factors: &Factors,
    ) -> f64x8<S> {
        let growth = self.choose(simd, vector, factors.growth);
        if REPEAT {
            self.before[vector].select(growth, f64x8::splat(simd, edge.share))
        } else {
            growth
        }
    }
}

impl Path {
    pub fn make_room(&mut self, plan: &Plan, pairs: bool) {
        let len = (plan.depth + 1) * plan.points;
        if self.levels.len() < len {
            (self.levels, self.slopes) =
                (Buffer::zeroed(len), Buffer::zeroed(if pairs { len } else { 0 }));
        }
        self.columns.resize(plan.depth + 1, None);
    }
}

/// One group of rows in one tree.
pub(super) struct Walk<'a, S> {
    simd: S,
    plan: &'a Plan,
    group: usize,
    levels: &'a mut [Level],
    slopes: &'a mut [Lanes],
    columns: &'a mut [Option<usize>],
    cells: &'a mut [Lanes],
}

impl<'a, S: Simd> Walk<'a, S> {
    /// `cells` has a sum for each column or, for interactions, each [`pair_cell`].
    #[inline(always)]
    pub fn new(
        simd: S,
        plan: &'a Plan,
        group: usize,
        path: &'a mut Path,
        cells: &'a mut [Lanes],
    ) -> Self {
        let Path { levels, slopes, columns } = path;
        Self { simd, plan, group, levels, slopes, columns, cells }
    }

    /// Adds the tree's contributions for the rows in `active`. A node's constant is
    /// `constant(node)`, and `formula(node)` is what its formula adds to that.
    #[inline(always)]
    pub fn run<const PAIRS: bool>(
        mut self,
        active: u64,
        constant: impl Fn(usize) -> f64,
        formula: impl Fn(usize) -> Lanes,
    ) {
        let mut product = Lanes::default();
        for (row, product) in product.as_flattened_mut().iter_mut().enumerate() {
            *product = f64::from(active >> row & 1 == 1);
        }
        self.levels[..self.plan.points].fill(Level { product, leaves: Lanes::default() });
        for &step in &self.plan.steps {
            let (Step::Enter(edge)
            | Step::Leave(edge)
            | Step::Leaf(edge, _)
            | Step::Formula(edge, _)) = step;
            if self.plan.edges[edge].earlier == NO_EDGE {
                self.take::<PAIRS, false>(step, edge, &constant, &formula);
            } else {
                self.take::<PAIRS, true>(step, edge, &constant, &formula);
            }
        }
    }

    /// `REPEAT` says whether the path has an earlier edge on the same column.
    #[inline(always)]
    fn take<const PAIRS: bool, const REPEAT: bool>(
        &mut self,
        step: Step,
        index: usize,
        constant: impl Fn(usize) -> f64,
        formula: impl Fn(usize) -> Lanes,
    ) {
        let (simd, plan, points) = (self.simd, self.plan, self.plan.points);
        let (edge, factors) = (&plan.edges[index], &plan.factors[index * points..][..points]);
        let now = masks(simd, members(&plan.followers[index], self.group));
        let before = if REPEAT {
            masks(simd, members(&plan.followers[edge.earlier], self.group))
        } else {
            now
        };
        let rows = Followers { now, before };
        let (above, below) = self.levels[edge.depth * points..][..2 * points].split_at_mut(points);
        let levels = above.iter_mut().zip(below).zip(factors);
        let zero = f64x8::splat(simd, 0.0);
        let slopes =
            if PAIRS { &mut self.slopes[edge.depth * points..][..points] } else { &mut [] };

        let values = match step {
            Step::Enter(_) => {
                for (point, ((above, below), factors)) in levels.enumerate() {
                    for vector in 0..VECTORS {
                        let growth = rows.growth::<REPEAT>(simd, vector, edge, factors);
                        (load(simd, &above.product[vector]) * growth)
                            .store_array(&mut below.product[vector]);
                        zero.store_array(&mut below.leaves[vector]);
                        if PAIRS {
                            rows.choose(simd, vector, factors.slope)
                                .store_array(&mut slopes[point][vector]);
                        }
                    }
                }
                if PAIRS {
                    self.columns[edge.depth] = Some(edge.column);
                    if REPEAT {
                        self.columns[plan.edges[edge.earlier].depth] = None;
                    }
                }
                return;
            }
            Step::Leave(_) => None,
            Step::Leaf(_, node) => Some([f64x8::splat(simd, constant(node)); VECTORS]),
            Step::Formula(_, node) => Some(formula(node).map(|lanes| load(simd, &lanes))),
        };
        let mut total = [zero; VECTORS];
        for (point, ((above, below), factors)) in levels.enumerate() {
            for vector in 0..VECTORS {
                let leaves = match values {
                    Some(values) => {
                        load(simd, &above.product[vector])
                            * values[vector]
                            * rows.growth::<REPEAT>(simd, vector, edge, factors)
                    }
                    None => load(simd, &below.leaves[vector]),
                };
                (load(simd, &above.leaves[vector]) + leaves).store_array(&mut above.leaves[vector]);
                let credit = leaves * rows.choose(simd, vector, factors.credit);
                total[vector] += credit;
                if PAIRS {
                    // The edge's own slope is no longer needed.
                    credit.store_array(&mut slopes[point][vector]);
                }
            }
        }
        let cell = if PAIRS { pair_cell(edge.column, edge.column) } else { edge.column };
        self.add::<REPEAT>(cell, &rows, total);
        if PAIRS {
            self.add_pairs::<REPEAT>(edge, &rows);
        }
    }

    /// Credits the edge's column with each other column of the path.
    #[inline(always)]
    fn add_pairs<const REPEAT: bool>(&mut self, edge: &Edge, rows: &Followers<S>) {
        let (simd, points) = (self.simd, self.plan.points);
        if REPEAT {
            self.columns[self.plan.edges[edge.earlier].depth] = Some(edge.column);
        }
        for depth in 0..edge.depth {
            let Some(other) = self.columns[depth].filter(|&other| other != edge.column) else {
                continue;
            };
            let mut total = [f64x8::splat(simd, 0.0); VECTORS];
            let credits = &self.slopes[edge.depth * points..][..points];
            for (slopes, credits) in self.slopes[depth * points..].iter().zip(credits) {
                for vector in 0..VECTORS {
                    total[vector] += load(simd, &slopes[vector]) * load(simd, &credits[vector]);
                }
            }
            self.add::<REPEAT>(pair_cell(edge.column, other), rows, total);
        }
    }

    /// A row that left the path at an earlier edge on the column gets nothing from this one.
    #[inline(always)]
    fn add<const REPEAT: bool>(
        &mut self,
        cell: usize,
        rows: &Followers<S>,
        total: [f64x8<S>; VECTORS],
    ) {
        for (vector, sum) in self.cells[cell].iter_mut().enumerate() {
            let old = load(self.simd, sum);
            let new = old + total[vector];
            if REPEAT { rows.before[vector].select(new, old) } else { new }.store_array(sum);
        }
    }
}
