//! Tests of the readers through the public API.

mod arrow;
mod csv_layout;
mod csv_totals;
mod csv_types;
mod files;
mod levels;
mod libsvm;
mod public_files;
mod stream;

use gbt_io::{Frame, ReadOptions};
use gbt_table::{Column, ColumnType};

/// Reads `content` as a file with this name. An error is its text, without the folder.
fn read_as(name: &str, content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Frame, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    let without_folder = |text: String| text.replace(&*path.to_string_lossy(), name);
    stream::read_both_ways(&path, options).map_err(|error| without_folder(error.to_string()))
}

/// A column's type and cells on one line, with `_` for missing.
fn show_column(column: &Column<'_>) -> String {
    let cells: Vec<_> = (0..column.len()).map(|r| column.text(r).unwrap_or("_".into())).collect();
    match column.column_type() {
        ColumnType::Text(_) => format!("Text {}", cells.join("|")),
        other => format!("{other:?} {}", cells.join("|")),
    }
}

fn show(table: &gbt_table::Table<'_>) -> Vec<String> {
    let columns = table.names().unwrap().iter().zip(table.columns().unwrap());
    columns.map(|(name, column)| format!("{name}: {}", show_column(column))).collect()
}

#[track_caller]
fn csv_with(content: impl AsRef<[u8]>, options: &ReadOptions) -> Vec<String> {
    show(&read_as("a.csv", content, options).unwrap().table)
}

#[track_caller]
fn csv(content: impl AsRef<[u8]>) -> Vec<String> {
    csv_with(content, &ReadOptions::default())
}

#[track_caller]
fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}

#[track_caller]
fn assert_refused(name: &str, content: impl AsRef<[u8]>, parts: &[&str]) {
    assert_mentions(read_as(name, content, &ReadOptions::default()).unwrap_err(), parts);
}
