//! Arrow IPC, as a file (Feather) or as a stream.

use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, Schema, SchemaRef};
use gbt_table::ColumnType;

use super::group::{Group, Lane};
use super::{Container, guard};
use crate::dictionary::LEVEL_BYTES;
use crate::handle::Handle;
use crate::{Error, arrow};

const DAMAGED: &str = "it is not a whole Arrow IPC file";

pub(super) struct File {
    path: Arc<Path>,
    schema: SchemaRef,
    batches: Box<dyn RecordBatchReader + Send>,
    rows: usize,
}

impl File {
    pub fn open(path: Arc<Path>, handle: Handle) -> Result<Self, Error> {
        let batches = guard(&path, DAMAGED, || -> Result<Box<dyn RecordBatchReader + Send>, _> {
            if handle.slice(0, 6)? == b"ARROW1" {
                return Ok(Box::new(FileReader::try_new(BufReader::new(handle), None)?));
            }
            // The library takes a stream that is cut between batches for a whole one.
            if handle.slice(handle.length.saturating_sub(4), 4)? != [0; 4] {
                return Err(ArrowError::IpcError("the mark of its end is missing".into()));
            }
            Ok(Box::new(StreamReader::try_new(BufReader::new(handle), None)?))
        })?;
        Ok(Self { path, schema: batches.schema(), batches, rows: 0 })
    }
}

impl Container for File {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn keeps_level_order(&self, position: usize) -> Option<bool> {
        let data_type = self.schema.field(position).data_type();
        matches!(data_type, DataType::Dictionary(..)).then(|| is_text(data_type))
    }

    fn next_group(&mut self, positions: &[usize]) -> Result<Option<Group>, Error> {
        let batch = guard(&self.path, DAMAGED, || self.batches.next().transpose())?;
        let Some(batch) = batch else { return Ok(None) };
        // A column shares its buffer with those that are left out.
        let whole = batch.columns().iter().map(|array| array.to_data().get_slice_memory_size());
        let share = whole.flatten().sum::<usize>() / positions.len().max(1);
        let lane =
            |&at: &usize| lane(self.schema.field(at).name(), batch.column(at).clone(), share);
        let (first, lanes) = (self.rows, positions.iter().map(lane).collect());
        self.rows += batch.num_rows();
        Ok(Some(Group::new(self.path.clone(), first..self.rows, lanes)))
    }

    /// Its batches can be compressed, and only they say by how much.
    fn table_bytes(&self, _: &[usize]) -> Option<u64> {
        None
    }
}

fn is_text(data_type: &DataType) -> bool {
    matches!(arrow::column_type(data_type), Ok(ColumnType::Text(_)))
}

fn lane(name: &str, array: ArrayRef, stored: usize) -> Lane {
    let row_bytes = match array.data_type() {
        DataType::Dictionary(..) => 24,
        other if is_text(other) => LEVEL_BYTES,
        other if arrow::is_lent(other) => 0,
        _ => 8,
    };
    Lane {
        name: name.to_owned(),
        bytes: stored + array.len() * row_bytes,
        page_bytes: 0,
        open: Box::new(move |step| {
            let (array, rows) = (array.clone(), array.len());
            let slice = move |start: usize| Ok(array.slice(start, step.min(rows - start)));
            Ok(Box::new((0..rows).step_by(step).map(slice)))
        }),
    }
}
