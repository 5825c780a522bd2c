//! Taking a [`Plan`]'s steps with a row in each lane.

use fearless_simd::{f64x8, mask64x8, prelude::*};
use gbt_kernel::Buffer;
use gbt_model::RowSet;

use super::plan::{Factors, Plan, Split, Step};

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

/// For each of a plan's slots, a number at each point.
#[derive(Default)]
pub(super) struct Slots {
    /// A node's weight on the way down, and its mean on the way up.
    numbers: Buffer<Lanes>,
    /// For interactions, the `g` of the column that its parent splits.
    slopes: Buffer<Lanes>,
}

impl Slots {
    pub fn make_room(&mut self, plan: &Plan, pairs: bool) {
        let len = plan.slots * plan.points;
        if self.numbers.len() < len {
            self.numbers = Buffer::zeroed(len);
            self.slopes = Buffer::zeroed(if pairs { len } else { 0 });
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &[f64; 8]) -> f64x8<S> {
    f64x8::load_array_ref(simd, lanes)
}

#[inline(always)]
fn choose<S: Simd>(simd: S, mask: mask64x8<S>, [yes, no]: [f64; 2]) -> f64x8<S> {
    mask.select(f64x8::splat(simd, yes), f64x8::splat(simd, no))
}

/// One split as a group of rows meets it. `REPEAT` is [`Split::repeat`].
struct Meeting<'a, S: Simd, const REPEAT: bool> {
    simd: S,
    split: &'a Split,
    index: usize,
    factors: &'a [Factors],
    /// The rows that follow the splits above on its column, and those of them that go first.
    before: [mask64x8<S>; VECTORS],
    first: [mask64x8<S>; VECTORS],
}

impl<S: Simd, const REPEAT: bool> Meeting<'_, S, REPEAT> {
    /// The first child's share of the weight.
    #[inline(always)]
    fn share(&self, vector: usize, factors: &Factors) -> f64x8<S> {
        let share = choose(self.simd, self.first[vector], factors.weight);
        if REPEAT {
            self.before[vector].select(share, f64x8::splat(self.simd, self.split.share))
        } else {
            share
        }
    }

    #[inline(always)]
    fn credit(&self, cell: &mut Lanes, totals: [f64x8<S>; VECTORS]) {
        for ((sum, total), before) in cell.iter_mut().zip(totals).zip(self.before) {
            let total =
                if REPEAT { before.select(total, f64x8::splat(self.simd, 0.0)) } else { total };
            (load(self.simd, sum) + total).store_array(sum);
        }
    }

    /// The split's slot, and those of its children.
    #[inline(always)]
    fn slots<'n>(&self, numbers: &'n mut [Lanes]) -> [&'n mut [Lanes]; 3] {
        let points = self.factors.len();
        let (above, below) = numbers.split_at_mut(self.split.child_slot * points);
        let (first, second) = below.split_at_mut(points);
        [&mut above[self.split.slot * points..][..points], first, &mut second[..points]]
    }
}

/// One group of rows in one tree. With `PAIRS` it finds interactions too.
pub(super) struct Walk<'a, S, const PAIRS: bool> {
    simd: S,
    plan: &'a Plan,
    group: usize,
    numbers: &'a mut [Lanes],
    slopes: &'a mut [Lanes],
    cells: &'a mut [Lanes],
}

impl<'a, S: Simd, const PAIRS: bool> Walk<'a, S, PAIRS> {
    /// `cells` has a sum for each column or, for interactions, each [`pair_cell`].
    #[inline(always)]
    pub fn new(
        simd: S,
        plan: &'a Plan,
        group: usize,
        slots: &'a mut Slots,
        cells: &'a mut [Lanes],
    ) -> Self {
        Self { simd, plan, group, numbers: &mut slots.numbers, slopes: &mut slots.slopes, cells }
    }

    /// Adds the tree's contributions for the rows in `active`. `formula` gives a linear leaf's values.
    #[inline(always)]
    pub fn run(mut self, active: u64, formula: impl Fn(usize) -> Lanes) {
        let (points, mut weights) = (self.plan.points, Lanes::default());
        for (row, weight) in weights.as_flattened_mut().iter_mut().enumerate() {
            *weight = f64::from(active >> row & 1 == 1);
        }
        self.numbers[..points].fill(weights);
        for &step in &self.plan.steps {
            match step {
                Step::Down(split) | Step::Up(split) if self.plan.splits[split].repeat => {
                    self.take::<true>(step, split)
                }
                Step::Down(split) | Step::Up(split) => self.take::<false>(step, split),
                Step::Formula { node, slot } => {
                    self.numbers[slot * points..][..points].fill(formula(node))
                }
            }
        }
    }

    #[inline(always)]
    fn take<const REPEAT: bool>(&mut self, step: Step, index: usize) {
        let (simd, plan) = (self.simd, self.plan);
        let [mut before, mut first] = [[mask64x8::splat(simd, true); VECTORS]; 2];
        for vector in 0..VECTORS {
            let bits = |rows| members(rows, self.group) >> (8 * vector);
            first[vector] = mask64x8::from_bitmask(simd, bits(&plan.rows[index][1]));
            if REPEAT {
                before[vector] = mask64x8::from_bitmask(simd, bits(&plan.rows[index][0]));
            }
        }
        let (split, factors) =
            (&plan.splits[index], &plan.factors[index * plan.points..][..plan.points]);
        let meeting = Meeting::<S, REPEAT> { simd, split, index, factors, before, first };
        match (step, split.branches) {
            (Step::Down(_), 1) => self.down::<REPEAT, 1>(&meeting),
            (Step::Down(_), _) => self.down::<REPEAT, 2>(&meeting),
            (_, 0) => self.up::<REPEAT, 0>(&meeting),
            (_, 1) => self.up::<REPEAT, 1>(&meeting),
            (_, _) => self.up::<REPEAT, 2>(&meeting),
        }
    }

    #[inline(always)]
    fn down<const REPEAT: bool, const BRANCHES: usize>(
        &mut self,
        meeting: &Meeting<'_, S, REPEAT>,
    ) {
        let (simd, points, [own, first, second]) =
            (self.simd, self.plan.points, meeting.slots(self.numbers));
        for (point, factors) in meeting.factors.iter().enumerate() {
            for vector in 0..VECTORS {
                let weight = load(simd, &own[point][vector]);
                let of_first = weight * meeting.share(vector, factors);
                of_first.store_array(&mut first[point][vector]);
                if BRANCHES == 2 {
                    (weight - of_first).store_array(&mut second[point][vector]);
                }
            }
        }
        if PAIRS {
            let [_, first, second] = meeting.slots(self.slopes);
            for (point, &[on_first, on_second, off]) in
                self.plan.slopes[meeting.index * points..][..points].iter().enumerate()
            {
                for vector in 0..VECTORS {
                    let goes_second = meeting.before[vector] ^ meeting.first[vector];
                    choose(simd, meeting.first[vector], [on_first, off])
                        .store_array(&mut first[point][vector]);
                    choose(simd, goes_second, [on_second, off])
                        .store_array(&mut second[point][vector]);
                }
            }
        }
    }

    #[inline(always)]
    fn up<const REPEAT: bool, const BRANCHES: usize>(&mut self, meeting: &Meeting<'_, S, REPEAT>) {
        let (simd, split, [own, first, second]) =
            (self.simd, meeting.split, meeting.slots(self.numbers));
        let zeros = [f64x8::splat(simd, 0.0); VECTORS];
        let (mut totals, [first_value, second_value]) = (zeros, split.values);
        for (point, factors) in meeting.factors.iter().enumerate() {
            for (vector, total) in totals.iter_mut().enumerate() {
                let of_first = if BRANCHES > 0 {
                    load(simd, &first[point][vector])
                } else {
                    f64x8::splat(simd, first_value)
                };
                let of_second = if BRANCHES > 1 {
                    load(simd, &second[point][vector])
                } else {
                    f64x8::splat(simd, second_value)
                };
                let (gap, own) = (of_first - of_second, &mut own[point][vector]);
                let credit =
                    load(simd, own) * gap * choose(simd, meeting.first[vector], factors.credit);
                *total += credit;
                (of_second + gap * meeting.share(vector, factors)).store_array(own);
                if PAIRS {
                    credit.store_array(&mut first[point][vector]);
                }
            }
        }
        if !PAIRS {
            return meeting.credit(&mut self.cells[split.column], totals);
        }
        meeting.credit(&mut self.cells[pair_cell(split.column, split.column)], totals);
        for &(other, slot) in &self.plan.partners[split.partners.clone()] {
            let mut totals = zeros;
            for (credits, slopes) in first.iter().zip(&self.slopes[slot * first.len()..]) {
                for (vector, total) in totals.iter_mut().enumerate() {
                    *total += load(simd, &credits[vector]) * load(simd, &slopes[vector]);
                }
            }
            meeting.credit(&mut self.cells[pair_cell(split.column, other)], totals);
        }
    }
}
