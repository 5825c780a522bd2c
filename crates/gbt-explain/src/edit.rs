//! Tables with one of a model's columns changed.

use std::sync::Arc;

use gbt_table::{Column, ColumnType, Schema, SparseRows, Table};

use crate::Error;

/// One of the schema's columns in a table that fits the schema. An absent entry reads as it does to
/// the model.
pub(crate) fn column_of<'a>(
    schema: &Schema,
    table: &Table<'a>,
    column: usize,
) -> Result<Column<'a>, Error> {
    if column >= schema.width() {
        return Err(Error::Request(format!(
            "there is no column {column} among {}",
            schema.width()
        )));
    }
    match table.columns() {
        Some(columns) => Ok(columns[position(schema, table, column)?].clone()),
        None => {
            let features = schema.bind(table)?;
            Ok(Column::new(
                (0..table.rows()).map(|row| features.get(row, column)).collect::<Vec<_>>(),
            ))
        }
    }
}

fn position(schema: &Schema, table: &Table<'_>, column: usize) -> Result<usize, Error> {
    Ok(schema.positions(table)?[column])
}

/// The table with the listed `rows` of `values` as one of the schema's columns.
pub(crate) fn replace<'a>(
    schema: &Schema,
    table: &Table<'a>,
    column: usize,
    (values, rows): (&Column<'a>, impl Iterator<Item = usize>),
) -> Result<Table<'a>, Error> {
    gbt_kernel::pace();
    let values = values.select(&rows.collect::<Arc<[usize]>>());
    if let Some(matrix) = table.sparse() {
        return Ok(Table::from_sparse(replace_entries(
            matrix,
            schema.width(),
            column as u32,
            &values,
        )?)?);
    }
    let mut columns = table.columns().unwrap_or_default().to_vec();
    columns[position(schema, table, column)?] = values;
    Ok(match table.names() {
        Some(names) => Table::from_named_columns(names.iter().zip(columns)),
        None => Table::from_columns(columns),
    }?)
}

fn replace_entries(
    matrix: &SparseRows<'_>,
    width: usize,
    column: u32,
    new: &Column<'_>,
) -> Result<SparseRows<'static>, Error> {
    if matches!(new.column_type(), ColumnType::Text(_) | ColumnType::Time) {
        return Err(Error::Request("a sparse matrix's column can only take numbers".into()));
    }
    let (mut offsets, mut columns, mut values, mut old) =
        (vec![0], Vec::new(), Vec::new(), Vec::new());
    for (row, new) in new.to_vec().into_iter().enumerate() {
        matrix.read_values(row..row + 1, &mut old);
        let entries = matrix.columns(row..row + 1).iter().copied().zip(old.iter().copied());
        let before = entries.clone().filter(|&(at, _)| at < column);
        let after = entries.filter(|&(at, _)| at > column && (at as usize) < width);
        for (at, value) in before.chain([(column, new)]).chain(after) {
            columns.push(at);
            values.push(value);
        }
        offsets.push(columns.len());
    }
    Ok(SparseRows::new(
        width,
        offsets,
        columns,
        Column::new(values).with_type(matrix.column_type().clone()),
    )?)
}
