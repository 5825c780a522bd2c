//! Words that stand for cells, whichever way those are stored.

use gbt_kernel::{Buffer, Key};
use gbt_table::{Column, ColumnType, Table};

const RUN: usize = 4096;

/// Reads a column's cells as words: a number's bits, or a text's checksum.
pub(crate) struct Words<'a> {
    column: &'a Column<'a>,
    texts: Option<Vec<u64>>,
}

impl<'a> Words<'a> {
    pub fn of(column: &'a Column<'a>) -> Self {
        let texts = match column.column_type() {
            ColumnType::Text(levels) => {
                Some(levels.iter().map(|it| crc32fast::hash(it.as_bytes()).into()).collect())
            }
            _ => None,
        };
        Self { column, texts }
    }

    /// Calls `visit` with each of `rows` and its word, which is `None` for a missing value.
    pub fn for_each(
        &self,
        rows: std::ops::Range<usize>,
        mut visit: impl FnMut(usize, Option<u64>),
    ) {
        let word = |value: f64| match &self.texts {
            _ if value.is_nan() => None,
            Some(texts) => texts.get(value as usize).copied().filter(|_| value >= 0.0),
            None => Some((value + 0.0).to_bits()),
        };
        let mut room = vec![0.0; RUN.min(rows.len())];
        for start in rows.clone().step_by(RUN) {
            let values = &mut room[..RUN.min(rows.end - start)];
            self.column.values().read(start, values);
            values.iter().zip(start..).for_each(|(&value, row)| visit(row, word(value)));
        }
    }
}

/// A hash of each row's cells. Zeros add nothing, so sparse and dense rows agree.
pub(crate) fn of_rows(table: &Table<'_>) -> Buffer<u64> {
    let add = |hash: &mut u64, column: usize, word: Option<u64>| {
        if word != Some(0) {
            let cell = Key::new(column as u64).child(word.unwrap_or(u64::MAX));
            *hash = hash.wrapping_add(cell.bits());
        }
    };
    if let Some(matrix) = table.sparse() {
        let words = Words::of(matrix.values());
        return Buffer::from_fn(table.rows(), |row| {
            let (entries, columns) = (&matrix.offsets()[row..], matrix.columns(row..row + 1));
            let mut hash = 0;
            words.for_each(entries[0]..entries[1], |at, word| {
                add(&mut hash, columns[at - entries[0]] as usize, word);
            });
            hash
        });
    }
    let columns: Vec<_> = table.columns().unwrap_or_default().iter().map(Words::of).collect();
    Buffer::from_runs(table.rows(), |first, hashes| {
        for (column, words) in columns.iter().enumerate() {
            gbt_kernel::jump();
            words.for_each(first..first + hashes.len(), |row, word| {
                add(&mut hashes[row - first], column, word);
            });
        }
    })
}
