//! A table that grows a batch at a time.

use std::sync::Arc;

use gbt_kernel::paging::{Budget, Paging};
use gbt_kernel::{BufferWriter, Limits};
use gbt_table::{SparseRows, Table};

use super::columns::ColumnSpool;
use crate::Error;

pub(super) struct FeatureSpool {
    width: usize,
    names: Option<Vec<String>>,
    /// The columns, or a sparse table's one column of entries.
    values: ColumnSpool,
    sparse: Option<Indices>,
}

struct Indices {
    offsets: BufferWriter<usize>,
    columns: BufferWriter<u32>,
    is_open_ended: bool,
}

impl FeatureSpool {
    /// For tables like `first`. It keeps about `bytes` in memory.
    pub fn new(first: &Table<'_>, paging: &Paging, bytes: usize) -> Self {
        let sparse = first.sparse().map(|matrix| Indices {
            offsets: BufferWriter::new(paging, bytes / 4),
            columns: BufferWriter::new(paging, bytes / 2),
            is_open_ended: matrix.is_open_ended(),
        });
        let name = |at: usize| match first.names() {
            Some(names) => format!("column `{}`", names[at]),
            None => format!("column {at}"),
        };
        let values =
            ColumnSpool::new((0..first.columns().map_or(1, <[_]>::len)).map(name), paging, bytes);
        Self { width: first.width(), names: first.names().map(<[_]>::to_vec), values, sparse }
    }

    pub fn push(&mut self, table: &Table<'_>) -> Result<(), Error> {
        let positions = match &self.names {
            Some(names) if table.names().is_some() => table.positions(names)?,
            _ => (0..table.columns().map_or(0, <[_]>::len)).collect(),
        };
        if table.width() != self.width && !self.sparse.as_ref().is_some_and(|it| it.is_open_ended) {
            let (first, later) = (self.width, table.width());
            return Err(Error::Data(format!(
                "the first batch has {first} columns, but a later one has {later}"
            )));
        }
        self.width = self.width.max(table.width());
        match (&mut self.sparse, table.sparse(), table.columns()) {
            (None, _, Some(columns)) => {
                let columns: Vec<_> = positions.into_iter().map(|at| &columns[at]).collect();
                self.values.push(&columns, 0..table.rows())
            }
            (Some(Indices { offsets, columns, .. }), Some(matrix), _) => {
                let (ours, before) = (matrix.offsets(), columns.count());
                for ends in ours[usize::from(offsets.count() > 0)..].chunks(1 << 16) {
                    offsets
                        .push(&ends.iter().map(|end| end - ours[0] + before).collect::<Vec<_>>())?;
                }
                columns.push(matrix.columns(0..table.rows()))?;
                self.values.push(&[matrix.values()], ours[0]..ours[table.rows()])
            }
            _ => Err(Error::Data("some batches are sparse, and others are not".into())),
        }
    }

    pub fn finish(self, paging: Paging) -> Result<Table<'static>, Error> {
        let mut values = self.values.finish()?;
        let Some(Indices { offsets, columns, is_open_ended }) = self.sparse else {
            return Ok(match self.names {
                Some(names) => Table::from_named_columns(names.into_iter().zip(values))?,
                None => Table::from_columns(values)?,
            });
        };
        let (offsets, columns) = (Arc::new(offsets.finish()?), Arc::new(columns.finish()?));
        let check = || SparseRows::shared(self.width, offsets, columns, values.swap_remove(0));
        // Checking reads every index, which must keep to the limit too.
        let paging = Budget::current().is_none().then_some(paging);
        let matrix = gbt_kernel::within(Limits { paging, ..Limits::default() }, check)??;
        Ok(Table::from_sparse(if is_open_ended { matrix.open_ended() } else { matrix })?)
    }
}
