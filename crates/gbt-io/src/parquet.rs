//! Parquet files, read a column of a row group to a task.

use std::mem::discriminant;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use gbt_table::{Column, ColumnType, Table};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use rayon::prelude::*;

use crate::error::{flag, quote};
use crate::header::Header;
use crate::origin::RowLines;
use crate::source::Source;
use crate::{Columns, Error, Frame, Origin, arrow, in_order};

/// Bounds the memory of strings that are not yet interned.
const BATCH_ROWS: usize = 1 << 16;

pub(crate) fn read(sources: &[Source], columns: &Columns) -> Result<Frame, Error> {
    let files = in_order(sources.par_iter().map(File::open))?;
    let header = files[0].names.clone();
    let kept = arrow::kept(&header, columns);
    let positions =
        in_order(files.par_iter().map(|file| file.header().align(files[0].header(), &kept)))?;
    let columns = kept.par_iter().enumerate().map(|(index, &position)| {
        let parts: Vec<_> = files.iter().zip(positions.iter().map(|of| of[index])).collect();
        let column_type = common_type(&parts)?;
        let pieces = in_order(parts.par_iter().flat_map(|&(file, position)| {
            let groups = 0..file.metadata.metadata().num_row_groups();
            groups.into_par_iter().map(move |group| file.read(group, position))
        }))?;
        Ok::<_, Error>((&header[position], arrow::concat(pieces.concat(), column_type)))
    });
    let table = Table::from_named_columns(in_order(columns)?)?;
    let mut origin = Origin::new("row");
    for file in &files {
        let mut rows = RowLines::default();
        rows.push(1, file.rows);
        origin.push(&file.source.path, rows);
    }
    let dictionary = |(index, &position): (usize, &usize)| {
        let each = files.iter().zip(&positions).map(|(file, of)| file.keeps_level_order(of[index]));
        let each: Vec<_> = each.collect();
        let is_kept = each.iter().all(|&kept| kept == Some(true));
        each.iter().any(Option::is_some).then(|| (header[position].clone(), is_kept))
    };
    let dictionaries = kept.iter().enumerate().filter_map(dictionary).collect();
    Ok(Frame { table, labels: None, queries: None, dictionaries, header, origin })
}

/// The type of a column, given its position in each file. Writers type each file alone, so
/// integers can meet floats, and a column of nulls can meet anything.
fn common_type(parts: &[(&File<'_>, usize)]) -> Result<ColumnType, Error> {
    use ColumnType::{Float, Integer};
    let mut common: Option<(ColumnType, &File<'_>, &DataType)> = None;
    for &(file, position) in parts {
        let field = file.metadata.schema().field(position);
        let (name, data_type) = (field.name(), field.data_type());
        let refuse = |problem| {
            let (column, ignore) = (quote(name), flag("--ignore", name));
            let problem = format!("column {column} {problem}; leave it out with {ignore}");
            Error::file(&file.source.path, problem)
        };
        let found = arrow::column_type(data_type).map_err(refuse)?;
        match (&common, &found) {
            _ if data_type.is_null() => {}
            (None, _) | (Some((Integer, ..)), Float) => common = Some((found, file, data_type)),
            (Some((Float, ..)), Integer) => {}
            (Some((known, ..)), _) if discriminant(known) == discriminant(&found) => {}
            (Some((_, other, other_type)), _) => {
                let other = other.source.path.display();
                return Err(refuse(format!("is {data_type}, but is {other_type} in {other}")));
            }
        }
    }
    Ok(common.map_or(Float, |(column_type, ..)| column_type))
}

struct File<'a> {
    source: &'a Source,
    metadata: ArrowReaderMetadata,
    names: Vec<String>,
    rows: usize,
}

impl<'a> File<'a> {
    fn open(source: &'a Source) -> Result<Self, Error> {
        guard(source, "it is not a whole Parquet file", || {
            let metadata = ArrowReaderMetadata::load(&source.bytes, ArrowReaderOptions::new())?;
            let metadata = readable_types(metadata)?;
            let mut groups = metadata.metadata().row_groups().iter();
            let rows = groups
                .try_fold(0usize, |rows, group| rows.checked_add(group.num_rows().try_into().ok()?))
                .filter(|&rows| rows as i64 >= metadata.metadata().file_metadata().num_rows())
                .ok_or_else(|| ParquetError::General("its row counts do not add up".into()))?;
            Ok(Self { source, names: arrow::names(metadata.schema()), metadata, rows })
        })
    }

    fn header(&self) -> Header<'_> {
        Header { path: &self.source.path, names: &self.names }
    }

    /// For a categorical column, whether its levels are texts that were written in their own order.
    fn keeps_level_order(&self, position: usize) -> Option<bool> {
        let DataType::Dictionary(_, levels) = self.metadata.schema().field(position).data_type()
        else {
            return None;
        };
        let schema = self.metadata.parquet_schema();
        let leaf =
            (0..schema.num_columns()).find(|&leaf| schema.get_column_root_idx(leaf) == position)?;
        let mut chunks =
            self.metadata.metadata().row_groups().iter().map(|group| group.columns().get(leaf));
        let is_text = matches!(arrow::column_type(levels), Ok(ColumnType::Text(_)));
        Some(
            is_text
                && chunks.all(|chunk| {
                    chunk.is_some_and(|chunk| chunk.dictionary_page_offset().is_some())
                }),
        )
    }

    fn read(&self, group: usize, position: usize) -> Result<Vec<Column<'static>>, Error> {
        let context = format!("column {} is damaged", quote(&self.names[position]));
        guard(self.source, &context, || {
            let (bytes, metadata) = (self.source.bytes.clone(), self.metadata.clone());
            let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes, metadata)
                .with_projection(ProjectionMask::roots(self.metadata.parquet_schema(), [position]))
                .with_row_groups(vec![group])
                .with_batch_size(BATCH_ROWS)
                .build()?;
            let pieces: Vec<_> = batches
                .map(|batch| arrow::convert(batch?.column(0)).map_err(ParquetError::General))
                .collect::<Result<_, _>>()?;
            let found: usize = pieces.iter().map(Column::len).sum();
            let expected = self.metadata.metadata().row_group(group).num_rows();
            if found as i64 != expected {
                return Err(ParquetError::General(format!("it has {found} of {expected} rows")));
            }
            Ok(pieces)
        })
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

/// Runs a step of the Parquet library, which panics on some damaged files.
fn guard<T>(
    source: &Source,
    context: &str,
    step: impl FnOnce() -> Result<T, ParquetError>,
) -> Result<T, Error> {
    match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => Err(Error::file(&source.path, format!("{context} ({error})"))),
        Err(_) => Err(Error::file(&source.path, context)),
    }
}
