//! Parquet files, read a page at a time.

use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use bytes::Bytes;
use gbt_table::ColumnType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

use super::group::{Group, Lane};
use super::{Container, guard};
use crate::dictionary::LEVEL_BYTES;
use crate::handle::Handle;
use crate::{Error, arrow};

/// What writers allow a data page and a dictionary page by default, together.
const PAGE_BYTES: usize = 2 << 20;

pub(super) struct File {
    path: Arc<Path>,
    handle: Handle,
    metadata: ArrowReaderMetadata,
    /// For each column, its first leaf.
    leaves: Vec<usize>,
    next_group: usize,
    next_row: usize,
}

impl File {
    pub fn open(path: Arc<Path>, handle: Handle) -> Result<Self, Error> {
        let metadata = guard(&path, "it is not a whole Parquet file", || {
            let metadata = ArrowReaderMetadata::load(&handle, ArrowReaderOptions::new())?;
            let mut groups = metadata.metadata().row_groups().iter();
            groups
                .try_fold(0usize, |rows, group| rows.checked_add(group.num_rows().try_into().ok()?))
                .filter(|&rows| rows as i64 >= metadata.metadata().file_metadata().num_rows())
                .ok_or_else(|| ParquetError::General("its row counts do not add up".into()))?;
            readable_types(metadata)
        })?;
        let schema = metadata.parquet_schema();
        let mut leaves = vec![usize::MAX; schema.root_schema().get_fields().len()];
        (0..schema.num_columns()).rev().for_each(|at| leaves[schema.get_column_root_idx(at)] = at);
        Ok(Self { path, handle, metadata, leaves, next_group: 0, next_row: 0 })
    }

    fn chunk(&self, group: usize, position: usize) -> Option<&ColumnChunkMetaData> {
        self.metadata.metadata().row_group(group).columns().get(*self.leaves.get(position)?)
    }

    /// The bytes of a column's pages in a group, and about the memory of its rows once read.
    fn sizes(&self, group: usize, position: usize) -> (usize, usize) {
        let size = |bytes: i64| usize::try_from(bytes).unwrap_or(0).min(usize::MAX >> 12);
        let rows = size(self.metadata.metadata().row_group(group).num_rows());
        let pages = self.chunk(group, position).map_or(0, |chunk| size(chunk.uncompressed_size()));
        let data_type = self.metadata.schema().field(position).data_type();
        let bytes = match arrow::column_type(data_type) {
            // A level takes at least its length and a few letters in the pages.
            Ok(ColumnType::Text(_)) => 24 * rows + LEVEL_BYTES * rows.min(pages / 8) + 3 * pages,
            _ if arrow::is_lent(data_type) => rows * data_type.primitive_width().unwrap_or(1),
            _ => 8 * rows,
        };
        (pages, bytes + rows / 8)
    }

    fn lane(&self, group: usize, position: usize) -> Lane {
        let (handle, metadata) = (self.handle.clone(), self.metadata.clone());
        let (pages, bytes) = self.sizes(group, position);
        // Repeated texts are spelt out before they are interned.
        let spelt = self.chunk(group, position).and_then(|c| c.unencoded_byte_array_data_bytes());
        Lane {
            name: metadata.schema().field(position).name().clone(),
            bytes: bytes.saturating_add(spelt.and_then(|n| n.try_into().ok()).unwrap_or(0)),
            page_bytes: pages.min(PAGE_BYTES),
            open: Box::new(move |step| {
                let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(
                    handle.clone(),
                    metadata.clone(),
                )
                .with_projection(ProjectionMask::roots(metadata.parquet_schema(), [position]))
                .with_row_groups(vec![group])
                .with_batch_size(step)
                .build()?;
                Ok(Box::new(batches.map(|batch| Ok(batch?.column(0).clone()))))
            }),
        }
    }
}

impl Container for File {
    fn schema(&self) -> &Schema {
        self.metadata.schema()
    }

    fn keeps_level_order(&self, position: usize) -> Option<bool> {
        let DataType::Dictionary(_, levels) = self.schema().field(position).data_type() else {
            return None;
        };
        let has_dictionary = |group| {
            self.chunk(group, position)
                .is_some_and(|chunk| chunk.dictionary_page_offset().is_some())
        };
        let is_text = matches!(arrow::column_type(levels), Ok(ColumnType::Text(_)));
        Some(is_text && (0..self.metadata.metadata().num_row_groups()).all(has_dictionary))
    }

    fn next_group(&mut self, positions: &[usize]) -> Result<Option<Group>, Error> {
        let (index, first) = (self.next_group, self.next_row);
        let Some(group) = self.metadata.metadata().row_groups().get(index) else { return Ok(None) };
        (self.next_group, self.next_row) = (index + 1, first + group.num_rows() as usize);
        let lanes = positions.iter().map(|&position| self.lane(index, position)).collect();
        Ok(Some(Group::new(self.path.clone(), first..self.next_row, lanes)))
    }

    fn table_bytes(&self, positions: &[usize]) -> Option<u64> {
        let groups = 0..self.metadata.metadata().num_row_groups();
        let chunks = groups.flat_map(|group| positions.iter().map(move |&at| (group, at)));
        Some(
            chunks
                .fold(0u64, |sum, (group, at)| sum.saturating_add(self.sizes(group, at).1 as u64)),
        )
    }
}

impl Length for Handle {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Handle {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(1024, self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Ok(self.slice(start, length)?.into())
    }
}

/// Asks for INT96 timestamps in microseconds: in nanoseconds, years past 2262 would wrap round. And
/// for categorical booleans as plain ones, which are all that the library reads.
fn readable_types(metadata: ArrowReaderMetadata) -> Result<ArrowReaderMetadata, ParquetError> {
    let is_int96 = metadata.parquet_schema().root_schema().get_fields().iter();
    let is_int96 = is_int96.map(|t| t.is_primitive() && t.get_physical_type() == Type::INT96);
    let widen = |(field, is_int96): (&FieldRef, bool)| match field.data_type() {
        DataType::Timestamp(_, zone) if is_int96 => {
            let wide = DataType::Timestamp(TimeUnit::Microsecond, zone.clone());
            Arc::new(field.as_ref().clone().with_data_type(wide))
        }
        DataType::Dictionary(_, levels) if **levels == DataType::Boolean => {
            Arc::new(field.as_ref().clone().with_data_type(DataType::Boolean))
        }
        _ => field.clone(),
    };
    let fields: Vec<_> = metadata.schema().fields().iter().zip(is_int96).map(widen).collect();
    if fields[..] == metadata.schema().fields()[..] {
        return Ok(metadata);
    }
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)
}
