//! Batches joined end to end.

use std::sync::Arc;

use gbt_table::{Column, ColumnType, SparseRows, Table};
use rayon::prelude::*;

use crate::dictionary::{Dictionary, MISSING};
use crate::{Cells, Error, Frame, chunked};

/// One frame of all the batches of a stream. The last has the types of them all.
pub(crate) fn frames(mut batches: Vec<Frame>) -> Result<Frame, Error> {
    if batches.len() == 1 {
        return Ok(batches.remove(0));
    }
    let join = |of: &dyn Fn(&Frame) -> Option<Column<'static>>| {
        last_type(batches.iter().map(of).collect::<Option<_>>()?)
    };
    let (labels, queries) = (join(&|f| f.labels.clone()), join(&|f| f.queries.clone()));
    let mut origin = batches[0].origin.clone();
    batches[1..].iter().for_each(|batch| origin.append(&batch.origin));
    let copy = |at: usize| {
        Cells::concat(&batches.iter().map(|b| b.copies[at].0.clone()).collect::<Vec<_>>())
    };
    let copies = (0..batches[0].copies.len()).map(copy).collect::<Result<_, _>>();
    let copies =
        copies.map_err(|error| origin.error(0, format!("cannot copy its columns: {error}")))?;
    let header = batches[0].header.clone();
    let percentages = batches[batches.len() - 1].percentages.clone();
    let tables: Vec<_> = batches.into_iter().map(|batch| batch.table).collect();
    let table = match tables[0].names().map(<[_]>::to_vec) {
        None => sparse(tables)?,
        Some(names) => {
            let mut columns = vec![Vec::new(); names.len()];
            for table in tables {
                let pieces = table.columns().unwrap_or_default().iter().cloned();
                columns.iter_mut().zip(pieces).for_each(|(column, piece)| column.push(piece));
            }
            let columns: Vec<_> = columns.into_par_iter().filter_map(last_type).collect();
            Table::from_named_columns(names.into_iter().zip(columns))?
        }
    };
    Ok(Frame { table, labels, queries, copies, header, percentages, origin })
}

fn last_type(pieces: Vec<Column<'static>>) -> Option<Column<'static>> {
    let column_type = pieces.last()?.column_type().clone();
    let is_arbitrary = pieces.iter().any(Column::has_arbitrary_order);
    Some(columns(pieces, column_type).with_arbitrary_order(is_arbitrary))
}

fn sparse(tables: Vec<Table<'static>>) -> Result<Table<'static>, Error> {
    let width = tables.iter().map(Table::width).max().unwrap_or(0);
    let entries = tables.iter().filter_map(Table::sparse).map(|matrix| matrix.values().len());
    let (mut offsets, mut columns) = (vec![0], Vec::with_capacity(entries.sum()));
    let mut values = Vec::new();
    for table in tables {
        let Some(matrix) = table.sparse() else { continue };
        for row in 0..matrix.rows() {
            columns.extend_from_slice(matrix.columns(row..row + 1));
            offsets.push(columns.len());
        }
        values.push(matrix.values().clone());
    }
    let values = chunked::concat(values, ColumnType::Float);
    Ok(Table::from_sparse(SparseRows::new(width, offsets, columns, values)?.open_ended())?)
}

/// Joins pieces into a column of the given type. Pieces of a text column that are not text must be
/// wholly missing.
pub(crate) fn columns(pieces: Vec<Column<'static>>, column_type: ColumnType) -> Column<'static> {
    if !matches!(column_type, ColumnType::Text(_)) {
        return chunked::concat(pieces, column_type);
    }
    // Pieces that share their levels need no new codes.
    if let Some(first) = pieces.first().map(Column::column_type)
        && matches!(first, ColumnType::Text(_))
        && pieces[1..].iter().all(|piece| piece.column_type() == first)
    {
        let column_type = first.clone();
        return chunked::concat(pieces, column_type);
    }
    let parts = pieces.into_iter().map(|piece| {
        let mut levels = match piece.column_type() {
            ColumnType::Text(levels) => levels.clone(),
            _ => Arc::default(),
        };
        // A piece that nobody else holds gives up its texts without a copy.
        let piece = piece.with_type(ColumnType::Integer);
        let texts = Arc::make_mut(&mut levels).iter_mut().map(|text| std::mem::take(text).into());
        (texts.collect(), piece.len(), piece)
    });
    let code = |value: f64| if value >= 0.0 { value as u32 } else { MISSING };
    Dictionary::join(parts.collect(), |piece| piece.to_vec().into_iter().map(code)).into_column()
}
