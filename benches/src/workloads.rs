//! More shapes of generated data, for the workloads of the comparison with other libraries.

use gbt::table::ColumnType;
use gbt::{Column, Dataset, Table, Task};
use gbt_kernel::Key;

use crate::{classes, normal, normals, signal};

fn table(columns: impl IntoIterator<Item = Column<'static>>) -> Table<'static> {
    Table::from_columns(columns).expect("the lengths are equal")
}

fn noise(seed: u64, row: usize) -> f32 {
    normal(Key::new(seed).child(u64::MAX - 1).child(row as u64))
}

/// A quantity from 500 columns, with a fifth of the cells missing.
pub fn wide(seed: u64, rows: usize) -> Dataset<'static> {
    let mut columns = normals(seed, rows, 500);
    let mut labels = signal(0, rows, columns.len(), |row, column| columns[column][row]);
    labels.iter_mut().enumerate().for_each(|(row, label)| *label += noise(seed, row));
    for (cell, at) in columns.iter_mut().flatten().zip(0..) {
        *cell = if Key::new(seed).child(at).below(5) == 0 { f32::NAN } else { *cell };
    }
    Dataset::new(table(columns.into_iter().map(Column::new)), labels)
}

/// Seven classes from ten normal columns, and two fields in 44 indicator columns.
pub fn multiclass(seed: u64, rows: usize) -> Dataset<'static> {
    let mut columns = normals(seed, rows, 10);
    for levels in [4, 40] {
        let level =
            |row: usize| Key::new(seed).child(100 + levels as u64).child(row as u64).below(levels);
        let indicator = |ours| (0..rows).map(|row| f32::from(level(row) == ours)).collect();
        columns.extend((0..levels).map(indicator));
    }
    let score = |class| signal(class, rows, columns.len(), |row, column| columns[column][row]);
    let scores: Vec<_> = (0..7).map(score).collect();
    let likeliest = |row: usize| {
        let score = |class: usize| scores[class][row] + noise(seed, 7 * row + class);
        (0..7).fold(0, |best, class| if score(class) > score(best) { class } else { best })
    };
    let labels: Vec<usize> = (0..rows).map(likeliest).collect();
    Dataset::new(table(columns.into_iter().map(Column::new)), labels)
        .with_task(Task::Classification)
}

/// Two classes from six categorical columns of up to 300 levels, and two normal ones.
pub fn categorical(seed: u64, rows: usize) -> Dataset<'static> {
    const LEVELS: [usize; 6] = [12, 31, 7, 22, 300, 300];
    let code = |row: usize, column: usize| {
        Key::new(seed).child(100 + column as u64).child(row as u64).below(LEVELS[column])
    };
    let numbers = normals(seed, rows, 2);
    let effect = |row: usize, column: usize| match column.checked_sub(LEVELS.len()) {
        Some(number) => numbers[number][row],
        None => normal(Key::new(column as u64).child(code(row, column) as u64)),
    };
    let labels = classes(seed, rows, 8, effect);
    let text = |column: usize| {
        let names = (0..LEVELS[column]).map(|level| format!("v{level}")).collect();
        let codes: Vec<_> = (0..rows).map(|row| code(row, column) as u16).collect();
        Column::new(codes).with_type(ColumnType::Text(names))
    };
    Dataset::new(table((0..6).map(text).chain(numbers.into_iter().map(Column::new))), labels)
}

/// Five grades from 136 columns, with 50 rows to a query.
pub fn ranking(seed: u64, rows: usize) -> Dataset<'static> {
    let columns = normals(seed, rows, 136);
    let scores = signal(0, rows, columns.len(), |row, column| columns[column][row]);
    let grade = |row: usize| (0.7 * (scores[row] + noise(seed, row))).floor().clamp(0.0, 4.0);
    let (grades, queries): (Vec<_>, Vec<_>) = (0..rows).map(|row| (grade(row), row / 50)).unzip();
    let data = Dataset::new(table(columns.into_iter().map(Column::new)), grades);
    data.with_groups(queries).with_task(Task::Ranking)
}
