//! Arrow IPC, as a file (Feather) or as a stream.

use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::Block;
use arrow_ipc::reader::{FileDecoder, StreamReader, read_footer_length};
use arrow_schema::{ArrowError, DataType, Schema, SchemaRef};
use gbt_table::ColumnType;

use super::group::{Group, Lane};
use super::{Container, guard};
use crate::dictionary::LEVEL_BYTES;
use crate::handle::Handle;
use crate::{Error, arrow};

const DAMAGED: &str = "it is not a whole Arrow IPC file";

type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>;

pub(super) struct File {
    path: Arc<Path>,
    schema: SchemaRef,
    batches: Batches,
    rows: usize,
}

impl File {
    pub fn open(path: Arc<Path>, handle: Handle) -> Result<Self, Error> {
        let (schema, batches) = guard(&path, DAMAGED, || {
            if handle.slice(0, 6)? == b"ARROW1" {
                return by_footer(handle);
            }
            // The library takes a stream that is cut between batches for a whole one.
            if handle.slice(handle.length.saturating_sub(4), 4)? != [0; 4] {
                return Err(ArrowError::IpcError("the mark of its end is missing".into()));
            }
            let reader = StreamReader::try_new(BufReader::new(handle), None)?;
            Ok((reader.schema(), Box::new(reader) as Batches))
        })?;
        Ok(Self { path, schema, batches, rows: 0 })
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

/// The library's own reader would fill a buffer of whatever size a damaged footer says.
fn by_footer(handle: Handle) -> Result<(SchemaRef, Batches), ArrowError> {
    let (end, mut trailer) = (handle.length.saturating_sub(10), [0; 10]);
    handle.at(end).read_exact(&mut trailer)?;
    let length = read_footer_length(trailer)?;
    let bytes = handle.slice(end.saturating_sub(length as u64), length)?;
    let footer = arrow_ipc::root_as_footer(&bytes)
        .map_err(|error| ArrowError::IpcError(error.to_string()))?;
    let schema = footer.schema().filter(|schema| schema.endianness().equals_to_target_endianness());
    let Some((schema, blocks)) = schema.zip(footer.recordBatches()) else {
        return Err(ArrowError::IpcError(
            "its footer is incomplete, or of another byte order".into(),
        ));
    };
    let schema = Arc::new(arrow_ipc::convert::try_fb_to_schema(schema)?);
    let read = move |block: &Block| {
        let length = (block.bodyLength() as usize).saturating_add(block.metaDataLength() as usize);
        handle.slice(block.offset() as u64, length).map(Buffer::from_vec)
    };
    let mut decoder = FileDecoder::new(schema.clone(), footer.version());
    for block in footer.dictionaries().into_iter().flatten() {
        decoder.read_dictionary(block, &read(block)?)?;
    }
    let batches = blocks.iter().copied().collect::<Vec<_>>().into_iter().map(move |block| {
        let batch = decoder.read_record_batch(&block, &read(&block)?)?;
        batch.ok_or_else(|| ArrowError::IpcError("a batch is missing".into()))
    });
    Ok((schema, Box::new(batches)))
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
