//! Generated data for the benchmarks: two classes that depend on smooth, stepped and interacting
//! effects of the columns.

pub mod workloads;

use gbt::{Column, SparseRows, Table};
use gbt_kernel::Key;
use rayon::prelude::*;

/// Features, and a class for each row.
pub type Sample = (Table<'static>, Vec<bool>);

fn normal(key: Key) -> f32 {
    let radius = (-2.0 * (1.0 - key.unit()).ln()).sqrt();
    (radius * (std::f64::consts::TAU * key.child(0).unit()).cos()) as f32
}

fn normals(seed: u64, rows: usize, width: u64) -> Vec<Vec<f32>> {
    let column = |column| {
        (0..rows as u64).map(|row| normal(Key::new(seed).child(column).child(row))).collect()
    };
    (0..width).into_par_iter().map(column).collect()
}

/// For each row, the function of `cell(row, column)` that has this `number`.
fn signal(
    number: u64,
    rows: usize,
    width: usize,
    cell: impl Fn(usize, usize) -> f32 + Sync,
) -> Vec<f32> {
    let term = |key: Key| {
        ([1, 2, 3].map(|at| key.child(at).below(width)), normal(key), normal(key.child(4)))
    };
    let terms: Vec<_> = (0..40).map(|index| term(Key::new(40 * number + index))).collect();
    let margin = |row: usize| {
        let effect = |(index, (columns, size, step)): (usize, &([usize; 3], f32, f32))| {
            let [a, b, c] = columns.map(|column| cell(row, column));
            size * match index % 4 {
                0 => (a * (1.0 + step.abs())).sin(),
                1 => a.tanh() * b.tanh(),
                2 => f32::from(a > step / 2.0) * b.tanh(),
                _ => f32::from(a > 0.0 && b < 0.5) * c.tanh(),
            }
        };
        0.6 * terms.iter().enumerate().map(effect).sum::<f32>()
    };
    (0..rows).into_par_iter().map(margin).collect()
}

/// A coin for each row, whose log-odds is a fixed function of `cell(row, column)`.
fn classes(
    seed: u64,
    rows: usize,
    width: usize,
    cell: impl Fn(usize, usize) -> f32 + Sync,
) -> Vec<bool> {
    let class = |(margin, row): (f32, u64)| {
        Key::new(seed).child(u64::MAX - 1).child(row).unit() < gbt::math::sigmoid(margin.into())
    };
    signal(0, rows, width, cell).into_iter().zip(0..).map(class).collect()
}

/// 28 normal columns, the shape of the Higgs data. Another `seed` gives other rows of the same kind.
pub fn dense(seed: u64, rows: usize) -> Sample {
    dense_of(seed, rows, |value| value)
}

/// The same, but as small whole numbers of which five in six are 0.
pub fn counts(seed: u64, rows: usize) -> Sample {
    dense_of(seed, rows, |value| (4.0 * (value - 1.0)).max(0.0).ceil())
}

fn dense_of(seed: u64, rows: usize, shape: fn(f32) -> f32) -> Sample {
    let mut columns = normals(seed, rows, 28);
    columns.iter_mut().flatten().for_each(|value| *value = shape(*value));
    let classes = classes(seed, rows, columns.len(), |row, column| columns[column][row]);
    (
        Table::from_columns(columns.into_iter().map(Column::new)).expect("the lengths are equal"),
        classes,
    )
}

/// 30 fields with Zipf-like levels, one-hot encoded into 4,200 columns like the Allstate data.
pub fn one_hot(seed: u64, rows: usize) -> Sample {
    let sizes: Vec<u32> =
        [[4, 8, 12, 20, 40]; 5].concat().into_iter().chain([80, 200, 500, 1300, 1700]).collect();
    let (mut columns, fields) = (Vec::with_capacity(rows * sizes.len()), sizes.len());
    for row in 0..rows as u64 {
        let mut start = 0;
        for &size in &sizes {
            let level =
                f64::from(size + 1).powf(Key::new(seed).child(row).child(start.into()).unit());
            columns.push(start + (level as u32 - 1).min(size - 1));
            start += size;
        }
    }
    let width = sizes.iter().sum::<u32>() as usize;
    let effects: Vec<f32> =
        (0..width as u64).map(|column| normal(Key::new(7).child(column))).collect();
    let classes =
        classes(seed, rows, fields, |row, field| effects[columns[row * fields + field] as usize]);
    let (offsets, ones) = ((0..=rows).map(|row| row * fields).collect(), vec![1f32; columns.len()]);
    let table = SparseRows::new(width, offsets, columns, ones).and_then(Table::from_sparse);
    (table.expect("the entries are in range"), classes)
}
