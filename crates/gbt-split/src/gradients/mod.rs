use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;
use gbt_kernel::math::{power_of_two, to_integer};
use gbt_kernel::{Buffer, GradPair, Op, Team, pace, simd};
use rayon::prelude::*;

use crate::lanes::{Lanes, Narrow, Wide};
use crate::{GainRule, RowClasses, Sums};

const TASK_ROWS: usize = 16_384;

/// A derivative that rounds to fewer units than this has lost too many digits.
const COARSE: i64 = 128;

/// For each row, 1 if it takes part in a tree's splits, and otherwise 0.
pub type Sample = Buffer<u8>;

/// A row whose derivatives cannot be used.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("row {row} has the gradient {} and the Hessian {}", pair.g, pair.h)]
pub struct BadGradient {
    /// The row, from 0.
    pub row: usize,
    /// Its derivatives: one is not finite, or the Hessian is negative.
    pub pair: GradPair,
}

/// Each row's derivatives in whole [units](Gradients::unit), rows outside the sample included.
pub enum Packed<'a> {
    /// The usual form.
    Narrow(&'a [Narrow]),
    /// The precise form.
    Wide(&'a [Wide]),
}

/// One tree's derivatives, rounded to multiples of a unit so that any sum of them is exact in
/// `f64`. No sum then depends on the order of its rows.
///
/// The unit comes from all the rows, on all of the current [`Team`]'s workers. It leaves the largest 19 bits or more, which makes histograms
/// fast, only if few rows lose digits by that. Otherwise it leaves their total 50 bits.
#[derive(Default)]
pub struct Gradients {
    narrow: Buffer<Narrow>,
    wide: Buffer<Wide>,
    classes: Option<RowClasses>,
    always_wide: bool,
    is_wide: bool,
    unit: Sums,
    sample: Option<Sample>,
    total: Sums,
    /// The mean `|g|` and `h` of all the rows.
    mean: Sums,
}

impl Gradients {
    /// Empty gradients. If `always_wide`, they never round to the narrower, faster form.
    pub fn new(always_wide: bool) -> Self {
        Self { always_wide, ..Self::default() }
    }

    /// With classes, splits part those and not the gradients.
    pub fn with_classes(self, classes: Option<RowClasses>) -> Self {
        Self { classes, ..self }
    }

    /// The rows' classes, if splits should part those.
    pub fn classes(&self) -> Option<&RowClasses> {
        self.classes.as_ref()
    }

    /// Replaces the contents with `pairs`. Rows that `sample` marks 0 take no part in splits.
    ///
    /// # Errors
    ///
    /// Fails on the first row with a derivative that is not finite, or a negative Hessian.
    pub fn round(
        &mut self,
        pairs: &[GradPair],
        sample: Option<Sample>,
        rule: &GainRule,
    ) -> Result<(), BadGradient> {
        let (team, mut largest) = (Team::current(), largest(pairs)?);
        // Numbers that are not negative order as their bits do.
        team.reduce(&mut largest, Op::Max);
        let ([largest_g, largest_h], rows) = (largest, team.sum(pairs.len()));
        let (g_bits, h_bits) = Narrow::bits(rows);
        self.unit = Sums {
            g: unit_for(largest_g, g_bits),
            h: unit_for(largest_h, h_bits),
            rows: f64::from(rule.counts_rows()),
        };
        self.sample = sample;
        let mut tally =
            pack(pairs, self.sample.as_deref(), self.unit, &mut self.narrow).among(&team);

        let rows = rows as f64;
        let hessian_error = tally.coarse_h as f64 * self.unit.h;
        self.is_wide = self.always_wide
            || rule.counts_rows()
            || tally.coarse_g as f64 > rows / 32.0
            || tally.size_g as f64 * self.unit.g < rows * largest_g / 128.0
            || hessian_error > rule.lambda.max(rule.min_child_weight) / 128.0;
        if self.is_wide {
            self.unit.g = unit_for((tally.size_g as f64 + rows) * self.unit.g, Wide::TOTAL_BITS);
            self.unit.h = unit_for((tally.size_h as f64 + rows) * self.unit.h, Wide::TOTAL_BITS);
            tally = pack(pairs, self.sample.as_deref(), self.unit, &mut self.wide).among(&team);
        }
        let total = Sums { g: tally.g as f64, h: tally.h as f64, rows: tally.rows as f64 };
        self.total = total.times(self.unit);
        let mean = Sums { g: tally.size_g as f64 / rows, h: tally.size_h as f64 / rows, rows: 1.0 };
        self.mean = mean.times(self.unit);
        Ok(())
    }

    /// The sums of the sampled rows.
    pub fn total(&self) -> Sums {
        self.total
    }

    /// The score of a leaf that holds one average row, without λ: the scale on which gains lie.
    pub fn typical_gain(&self) -> f64 {
        self.mean.g * self.typical_step()
    }

    /// The size of that leaf's value.
    pub fn typical_step(&self) -> f64 {
        self.mean.g / self.mean.h
    }

    /// For each row, 1 if it takes part in splits and else 0. `None` if all do.
    pub fn sample(&self) -> Option<&[u8]> {
        self.sample.as_deref()
    }

    /// One row's rounded derivatives.
    #[inline]
    pub fn row(&self, row: usize) -> Sums {
        match self.packed() {
            Packed::Narrow(rows) => rows[row].unpack().times(self.unit),
            Packed::Wide(rows) => rows[row].unpack().times(self.unit),
        }
    }

    /// Every row's rounded derivatives.
    #[inline]
    pub fn packed(&self) -> Packed<'_> {
        if self.is_wide { Packed::Wide(&self.wide) } else { Packed::Narrow(&self.narrow) }
    }

    /// What one whole unit of each lane stands for: a power of two, or 0 if rows are not counted.
    pub fn unit(&self) -> Sums {
        self.unit
    }
}

impl Sums {
    #[inline(always)]
    pub(crate) fn times(self, unit: Self) -> Self {
        Self { g: self.g * unit.g, h: self.h * unit.h, rows: self.rows * unit.rows }
    }
}

/// A power of two in which `size` rounds to less than 2^`bits`. It is no finer than `f32` goes, so
/// a rounded derivative is still an `f32`.
fn unit_for(size: f64, bits: i32) -> f64 {
    let exponent = ((size * (1.0 + power_of_two(-bits))).to_bits() >> 52) as i32 - 1022;
    power_of_two((exponent - bits).max(-149))
}

/// The largest `|g|` and `h`.
fn largest(pairs: &[GradPair]) -> Result<[f64; 2], BadGradient> {
    // As integers, NaNs, infinities and negative numbers all lie above the finite positive ones.
    let bits = |pair: &GradPair| (pair.g.abs().to_bits(), (pair.h + 0.0).to_bits());
    let larger = |a: (u32, u32), b: (u32, u32)| (a.0.max(b.0), a.1.max(b.1));
    let task = |pairs: &[GradPair]| {
        pace();
        dispatch!(simd::level(), _ => {
            let mut largest = (0, 0);
            for pair in pairs {
                largest = larger(largest, bits(pair));
            }
            largest
        })
    };
    let (g, h) = pairs.par_chunks(TASK_ROWS).map(task).reduce(|| (0, 0), larger);
    let is_bad = |(g, h): (u32, u32)| g.max(h) >= f32::INFINITY.to_bits();
    match is_bad((g, h)).then(|| pairs.iter().position(|pair| is_bad(bits(pair)))).flatten() {
        Some(row) => Err(BadGradient { row, pair: pairs[row] }),
        None => Ok([g, h].map(|bits| f32::from_bits(bits).into())),
    }
}

/// Totals in whole units: the first three of the sampled rows, the rest of all rows.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    g: i64,
    h: i64,
    rows: i64,
    size_g: i64,
    size_h: i64,
    coarse_g: i64,
    coarse_h: i64,
}

impl Tally {
    fn among(mut self, team: &Team) -> Self {
        team.reduce(std::slice::from_mut(&mut self), Op::Add);
        self
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self {
            g: self.g.wrapping_add(other.g),
            h: self.h.wrapping_add(other.h),
            rows: self.rows.wrapping_add(other.rows),
            size_g: self.size_g.wrapping_add(other.size_g),
            size_h: self.size_h.wrapping_add(other.size_h),
            coarse_g: self.coarse_g.wrapping_add(other.coarse_g),
            coarse_h: self.coarse_h.wrapping_add(other.coarse_h),
        }
    }
}

fn pack<L: Lanes>(
    pairs: &[GradPair],
    sample: Option<&[u8]>,
    unit: Sums,
    out: &mut Buffer<L>,
) -> Tally {
    static EVERY_ROW: [u8; TASK_ROWS] = [1; TASK_ROWS];
    if out.len() != pairs.len() {
        *out = Buffer::paged(pairs.len());
    }
    let task = |(task, (out, pairs)): (usize, (&mut [L], &[GradPair]))| {
        pace();
        let sample = sample.map_or(&EVERY_ROW[..], |sample| &sample[task * TASK_ROWS..]);
        dispatch!(simd::level(), _ => pack_rows(pairs, sample, unit, out))
    };
    let tasks = out.par_chunks_mut(TASK_ROWS).zip(pairs.par_chunks(TASK_ROWS)).enumerate();
    tasks.map(task).reduce(Tally::default, Tally::merge)
}

#[inline(always)]
fn pack_rows<L: Lanes>(pairs: &[GradPair], sample: &[u8], unit: Sums, out: &mut [L]) -> Tally {
    let (per_g, per_h) = (unit.g.recip(), unit.h.recip());
    let mut tally = Tally::default();
    for ((out, pair), &sampled) in out.iter_mut().zip(pairs).zip(sample) {
        let (exact_g, exact_h) = (f64::from(pair.g) * per_g, f64::from(pair.h) * per_h);
        // At least one unit, so that a cell's H shows whether it has rows.
        let (g, h) = (to_integer(exact_g), to_integer(if exact_h > 1.0 { exact_h } else { 1.0 }));
        *out = L::pack(g, h);
        let mask = -i64::from(sampled != 0);
        tally = tally.merge(Tally {
            g: g & mask,
            h: h & mask,
            rows: 1 & mask,
            size_g: g.wrapping_abs(),
            size_h: h,
            coarse_g: i64::from((g.wrapping_abs() < COARSE) & (exact_g != 0.0)),
            coarse_h: i64::from(h < COARSE),
        });
    }
    tally
}

#[cfg(test)]
mod tests;
