//! Tables that between them have every form of panel.

use gbt_core::{Column, Dataset, SparseRows, Table};
use gbt_kernel::Key;

pub struct Sample {
    pub table: Table<'static>,
    pub labels: Vec<f64>,
}

impl Sample {
    /// Column 1 is often missing, column 2 has 12 values, and column 3 has two.
    pub fn dense(rows: u64, width: u64) -> Self {
        let cell = |column, row| match Key::new(column).child(row) {
            key if column == 1 && key.child(0).unit() < 0.2 => f64::NAN,
            key if column == 2 => key.below(12) as f64,
            key if column == 3 => f64::from(key.unit() < 0.6),
            key => key.unit() * 4.0 - 2.0,
        };
        let label = |row| {
            let x = |column| cell(column % width, row);
            let noise = Key::new(999).child(row).unit();
            x(0).sin()
                + x(1).min(1.0) * x(width - 1) / 2.0
                + (x(2) * 5.0).sin()
                + 2.0 * x(3)
                + noise
        };
        let column =
            |column| Column::new((0..rows).map(|row| cell(column, row)).collect::<Vec<_>>());
        let table = Table::from_columns((0..width).map(column)).unwrap();
        Self { table, labels: (0..rows).map(label).collect() }
    }

    /// Three dense columns, and then by turns numbers, ones, and minus ones that are now and then
    /// missing. A `long` share of the rows have most columns, and the others 6%.
    pub fn sparse(rows: u64, width: u32, long: f64) -> Self {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        let row = |row| {
            let share = if Key::new(7).child(row).unit() < long { 0.9 } else { 0.06 };
            let mut label = Key::new(8).child(row).unit();
            for column in 0..width {
                let key = Key::new(row).child(column.into());
                let value = match column % 3 {
                    _ if column < 3 => key.unit(),
                    _ if key.child(0).unit() > share => continue,
                    0 => key.unit() - 0.3,
                    1 => 1.0,
                    _ if column % 2 == 0 && key.unit() < 0.3 => f64::NAN,
                    _ => -1.0,
                };
                label += value.min(2.0) * f64::from(column * 7 % 5);
                columns.push(column);
                values.push(value);
            }
            offsets.push(columns.len());
            label
        };
        let labels = (0..rows).map(row).collect();
        let matrix = SparseRows::new(width as usize, offsets, columns, values).unwrap();
        Self { table: Table::from_sparse(matrix).unwrap(), labels }
    }

    pub fn map_labels(self, map: impl Fn(f64) -> f64) -> Self {
        Self { labels: self.labels.into_iter().map(map).collect(), ..self }
    }

    pub fn classes(self, count: u32) -> Self {
        self.map_labels(|label| label.floor().clamp(0.0, f64::from(count - 1)))
    }

    pub fn data(&self) -> Dataset<'_> {
        Dataset::new(self.table.clone(), &self.labels)
    }
}
