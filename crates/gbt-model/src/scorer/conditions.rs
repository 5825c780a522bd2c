//! The distinct conditions of a run of trees, and the rows of a tile that fail each.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use fearless_simd::prelude::*;
use gbt_kernel::simd::prefetch;
use gbt_table::{Condition, DenseFeatures, Features, Floats, SparseFeatures};

use super::ladder::{FIRST_ABOVE, Float, Ladder, MISSING, accumulate};
use super::rows::{RowSet, TILE_ROWS};
use crate::{Branch, NEAR_ZERO, Tree};

/// The columns of a row-major matrix that are copied out together.
const STRIP: usize = 8;

/// Set 0 stays empty.
const EMPTY: u32 = 0;

/// A column, and whether its zeros are missing.
pub(super) type Source = (usize, bool);

pub(super) fn source(branch: &Branch) -> Source {
    (branch.column, branch.zero_missing)
}

#[inline(always)]
pub(super) fn zero_to_missing<T: Float>(value: T) -> T {
    if value.to_f64().abs() <= NEAR_ZERO { T::NAN } else { value }
}

#[derive(Clone, Debug)]
struct Input {
    source: Source,
    ladder: Ladder,
    /// Where the ladder's sets start.
    start: usize,
}

/// The rows that a categorical split sends right. Each run of codes lies between two thresholds,
/// so a row is in a run if it is above an odd number of them.
#[derive(Clone, Debug)]
struct Levels {
    missing: u32,
    ends: Vec<u32>,
}

/// The thresholds at which a condition changes between holding and not.
fn thresholds(condition: &Condition) -> impl Iterator<Item = f64> {
    let (threshold, codes) = match condition {
        Condition::AtMost(threshold) => (Some(*threshold + 0.0), &[][..]),
        Condition::OneOf(codes) => (None, &codes[..]),
    };
    let runs = codes.chunk_by(|a, b| b - a <= 1).flat_map(|run| [run[0], run[run.len() - 1] + 1]);
    threshold.into_iter().chain(runs.map(|code| f64::from(code).next_down()))
}

/// The two sets whose union a split sends right.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub present: u32,
    missing: u32,
}

impl Test {
    #[inline(always)]
    pub fn sets(self, sets: &[RowSet]) -> [&RowSet; 2] {
        [&sets[self.present as usize], &sets[self.missing as usize]]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Conditions {
    /// By source.
    inputs: Vec<Input>,
    /// For each column up to the last one read, and one more, the inputs of the columns before.
    inputs_before: Vec<u32>,
    levels: Vec<Levels>,
    /// Where the sets of `levels` start.
    levels_start: usize,
}

impl Conditions {
    /// The conditions of `trees`, and the test of each of their splits in turn.
    pub fn new(trees: &[Tree]) -> (Self, Vec<Test>) {
        let branches = || trees.iter().flat_map(Tree::branches).map(|(_, branch)| branch);
        let mut by_source = BTreeMap::<Source, Vec<f64>>::new();
        for branch in branches() {
            by_source.entry(source(branch)).or_default().extend(thresholds(&branch.condition));
        }
        let (mut inputs, mut inputs_before, mut start) = (Vec::new(), Vec::new(), 1);
        for (source, mut thresholds) in by_source {
            thresholds.sort_unstable_by(f64::total_cmp);
            thresholds.dedup();
            thresholds.shrink_to_fit();
            inputs_before.resize(source.0 + 1, inputs.len() as u32);
            inputs.push(Input { source, ladder: Ladder::new(thresholds), start });
            start += inputs[inputs.len() - 1].ladder.sets();
        }
        inputs_before.push(inputs.len() as u32);

        let (mut levels, mut known) = (Vec::new(), HashMap::new());
        let test = |branch: &Branch| {
            let input = &inputs[inputs.partition_point(|input| input.source < source(branch))];
            let above =
                |threshold| (input.start + FIRST_ABOVE + input.ladder.rank(threshold)) as u32;
            let missing = (input.start + MISSING) as u32;
            let present = match &branch.condition {
                Condition::AtMost(threshold) => above(*threshold),
                codes => {
                    let ends: Vec<u32> = thresholds(codes).map(above).collect();
                    *known.entry((missing, ends.clone())).or_insert_with(|| {
                        levels.push(Levels { missing, ends });
                        (start + levels.len() - 1) as u32
                    })
                }
            };
            Test { present, missing: if branch.missing_left { EMPTY } else { missing } }
        };
        let tests = branches().map(test).collect();
        (Self { inputs, inputs_before, levels, levels_start: start }, tests)
    }

    /// The number of sets that a tile needs.
    pub fn sets(&self) -> usize {
        self.levels_start + self.levels.len()
    }

    /// The number of columns that are read.
    pub fn columns(&self) -> usize {
        self.inputs.len()
    }

    /// Fills `sets` for at most a tile of `rows`. The bits of rows past those mean nothing.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &self,
        simd: S,
        features: &Features<'_>,
        rows: Range<usize>,
        sets: &mut [RowSet],
    ) {
        match features {
            Features::Dense(dense) => match dense.row_major() {
                Some(Floats::Single(cells)) => {
                    self.fill_from_rows(simd, tile_of(cells, features, &rows), sets)
                }
                Some(Floats::Double(cells)) => {
                    self.fill_from_rows(simd, tile_of(cells, features, &rows), sets)
                }
                None => self.fill_from_columns(simd, dense, rows, sets),
            },
            Features::Sparse(sparse) => self.fill_from_entries(simd, sparse, rows, sets),
        }
        let (ladders, sets) = sets.split_at_mut(self.levels_start);
        for (levels, set) in self.levels.iter().zip(sets) {
            let mut right = !ladders[levels.missing as usize].load(simd);
            for &end in &levels.ends {
                right ^= ladders[end as usize].load(simd);
            }
            set.store(right);
        }
    }

    #[inline(always)]
    fn fill_from_columns<S: Simd>(
        &self,
        simd: S,
        dense: &DenseFeatures<'_>,
        rows: Range<usize>,
        sets: &mut [RowSet],
    ) {
        let mut values = [0.0; TILE_ROWS];
        for input in &self.inputs {
            dense.read(input.source.0, rows.start, &mut values[..rows.len()]);
            input.fill(simd, &mut values, rows.len(), sets);
        }
    }

    #[inline(always)]
    fn fill_from_rows<S: Simd, T: Float>(
        &self,
        simd: S,
        (cells, width): (&[T], usize),
        sets: &mut [RowSet],
    ) {
        let (rows, mut strip) = (cells.len() / width.max(1), [[T::NAN; TILE_ROWS]; STRIP]);
        for inputs in self.inputs.chunks(STRIP) {
            let columns: [usize; STRIP] =
                std::array::from_fn(|at| inputs[at.min(inputs.len() - 1)].source.0);
            for first in (0..rows).step_by(4) {
                let line = |row: usize| &cells[(first + row).min(rows - 1) * width..][..width];
                let lines = [line(0), line(1), line(2), line(3)];
                for line in lines {
                    // The processor does not foresee a stride as long as a wide row.
                    prefetch(line.as_ptr().wrapping_add(columns[STRIP - 1]).wrapping_byte_add(64));
                }
                for (values, &column) in strip.iter_mut().zip(&columns) {
                    values[first..][..4].copy_from_slice(&[
                        lines[0][column],
                        lines[1][column],
                        lines[2][column],
                        lines[3][column],
                    ]);
                }
            }
            for (input, values) in inputs.iter().zip(&mut strip) {
                input.fill(simd, values, rows, sets);
            }
        }
    }

    #[inline(always)]
    fn fill_from_entries<S: Simd>(
        &self,
        simd: S,
        sparse: &SparseFeatures<'_>,
        rows: Range<usize>,
        sets: &mut [RowSet],
    ) {
        sets[..self.levels_start].fill(RowSet::NONE);
        sparse.for_each(rows.clone(), |row, column, value| {
            if let Some(&[first, end]) = self.inputs_before.get(column..column + 2) {
                for input in &self.inputs[first as usize..end as usize] {
                    sets[input.start + input.set_of(value)].insert(row - rows.start);
                }
            }
        });
        for input in &self.inputs {
            let sets = &mut sets[input.start..][..input.ladder.sets()];
            let mut stored = RowSet::NONE.load(simd);
            for set in &*sets {
                stored |= set.load(simd);
            }
            let absent = &mut sets[input.set_of(sparse.absent())];
            absent.store(absent.load(simd) | !stored);
            accumulate(simd, sets);
        }
    }
}

/// The cells of some rows of a row-major matrix, and its width.
fn tile_of<'a, T>(
    cells: &'a [T],
    features: &Features<'_>,
    rows: &Range<usize>,
) -> (&'a [T], usize) {
    let width = cells.len() / features.rows();
    (&cells[rows.start * width..rows.end * width], width)
}

impl Input {
    #[inline(always)]
    fn fill<S: Simd, T: Float>(
        &self,
        simd: S,
        values: &mut [T; TILE_ROWS],
        rows: usize,
        sets: &mut [RowSet],
    ) {
        if self.source.1 {
            for value in &mut *values {
                *value = zero_to_missing(*value);
            }
        }
        self.ladder.fill(simd, &values.as_chunks().0[..rows.div_ceil(64)], &mut sets[self.start..]);
    }

    #[inline]
    fn set_of(&self, value: f64) -> usize {
        self.ladder.set_of(if self.source.1 { zero_to_missing(value) } else { value })
    }
}
