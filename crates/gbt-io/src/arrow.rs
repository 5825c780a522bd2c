//! Arrow arrays as columns.

use std::borrow::Cow;
use std::fmt::Display;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    AnyDictionaryArray, Array, ArrayRef, BooleanArray, PrimitiveArray, RecordBatch, new_empty_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_schema::{DataType, Schema, TimeUnit};
use gbt_table::{Column, ColumnType, Number, Table, Values};
use rayon::prelude::*;

use crate::cell::seconds;
use crate::dictionary::{Dictionary, MISSING};
use crate::{Columns, Error, in_order, join};

/// A table of the chosen columns of `batches`. Integer, float and boolean buffers are shared, not
/// copied. The index that pandas stores as `__index_level_0__` is left out.
///
/// # Errors
///
/// Fails if a chosen column is nested, or if a batch does not follow `schema`.
pub fn from_arrow(
    schema: &Schema,
    batches: &[RecordBatch],
    columns: &Columns,
) -> Result<Table<'static>, Error> {
    let names = names(schema);
    let read = |position: usize| {
        let data_type = schema.field(position).data_type();
        let piece = |batch: &RecordBatch| match batch.columns().get(position) {
            Some(array) if array.data_type() == data_type => convert(array),
            _ => Err(format!("is not {data_type} in every batch, as the schema says")),
        };
        let column_type = column_type(data_type)?;
        Ok(joined(data_type, in_order(batches.par_iter().map(piece))?, column_type))
    };
    let named = kept(&names, columns).into_par_iter().map(|position| {
        let column = names[position].clone();
        match read(position) {
            Ok(values) => Ok((column, values)),
            Err(problem) => Err(Error::Column { column, problem }),
        }
    });
    Ok(Table::from_named_columns(in_order(named)?)?)
}

/// One column of these arrays end to end, made on the calling thread. A dictionary of numbers gives
/// categories, as a pandas categorical does.
///
/// # Errors
///
/// Fails, with a predicate on the column, if the type is nested or an array has another.
pub fn from_arrow_arrays(
    data_type: &DataType,
    arrays: &[ArrayRef],
) -> Result<Column<'static>, String> {
    let mut column_type = column_type(data_type)?;
    let is_spelt = matches!(data_type, DataType::Dictionary(..))
        && !matches!(column_type, ColumnType::Text(_) | ColumnType::Time);
    let piece = |array: &ArrayRef| match array.as_any_dictionary_opt() {
        _ if array.data_type() != data_type => Err(format!("is not {data_type} throughout")),
        Some(array) if is_spelt => {
            let levels = crate::write::spelt(array.values())?;
            with_keys(array, &Column::from_texts(levels.iter().map(Option::as_deref)))
        }
        _ => convert(array),
    };
    if is_spelt {
        column_type = ColumnType::Text([].into());
    }
    Ok(joined(data_type, arrays.iter().map(piece).collect::<Result<_, _>>()?, column_type))
}

fn joined(
    data_type: &DataType,
    pieces: Vec<Column<'static>>,
    column_type: ColumnType,
) -> Column<'static> {
    let is_plain_text = matches!(column_type, ColumnType::Text(_))
        && !matches!(data_type, DataType::Dictionary(..));
    join::columns(pieces, column_type).with_arbitrary_order(is_plain_text)
}

/// The `levels` that a dictionary's keys pick.
fn with_keys(
    array: &dyn AnyDictionaryArray,
    levels: &Column<'static>,
) -> Result<Column<'static>, String> {
    let column_type = levels.column_type().clone();
    // Distinct texts with no null among them are numbered as the keys number them.
    if matches!(&column_type, ColumnType::Text(texts) if texts.len() == levels.len()) {
        return Ok(convert(array.keys())?.with_type(column_type));
    }
    let mut values = vec![f64::NAN; array.len()];
    if !levels.is_empty() {
        levels.values().gather(&array.normalized_keys(), &mut values);
        blank_nulls(array, 0, &mut values);
    }
    Ok(Column::new(values).with_type(column_type))
}

pub(crate) fn names(schema: &Schema) -> Vec<String> {
    schema.fields().iter().map(|field| field.name().clone()).collect()
}

/// The positions of the chosen columns, without a pandas index.
pub(crate) fn kept(names: &[String], columns: &Columns) -> Vec<usize> {
    let is_index = |name: &str| name.starts_with("__index_level_") && name.ends_with("__");
    columns.positions(names).into_iter().filter(|&at| !is_index(&names[at])).collect()
}

/// What arrays of this type become, or why they cannot be a column.
pub(crate) fn column_type(data_type: &DataType) -> Result<ColumnType, String> {
    if data_type.is_nested() {
        return Err(unsupported(data_type));
    }
    Ok(convert(&new_empty_array(data_type))?.column_type().clone())
}

fn unsupported(data_type: &DataType) -> String {
    let kind = if data_type.is_nested() { "nested type" } else { "type" };
    format!("has the {kind} {data_type}, which is not a number, a time or text")
}

/// Whether a column of this type shares the array's buffer.
pub(crate) fn is_lent(data_type: &DataType) -> bool {
    data_type.is_integer()
        || matches!(data_type, DataType::Boolean | DataType::Float32 | DataType::Float64)
}

/// One array as a column, or why it cannot be one.
pub(crate) fn convert(array: &dyn Array) -> Result<Column<'static>, String> {
    use DataType::*;
    Ok(match array.data_type() {
        Null => Column::new(vec![f64::NAN; array.len()]),
        Boolean => Column::new(Flags(array.as_boolean().clone())),
        Int8 => lend::<Int8Type>(array),
        Int16 => lend::<Int16Type>(array),
        Int32 => lend::<Int32Type>(array),
        Int64 => lend::<Int64Type>(array),
        UInt8 => lend::<UInt8Type>(array),
        UInt16 => lend::<UInt16Type>(array),
        UInt32 => lend::<UInt32Type>(array),
        UInt64 => lend::<UInt64Type>(array),
        Float16 => map::<Float16Type>(array, |value| value.to_f64()),
        Float32 => lend::<Float32Type>(array),
        Float64 => lend::<Float64Type>(array),
        Decimal32(_, scale) => decimals::<Decimal32Type>(array, *scale),
        Decimal64(_, scale) => decimals::<Decimal64Type>(array, *scale),
        Decimal128(_, scale) => decimals::<Decimal128Type>(array, *scale),
        Decimal256(_, scale) => decimals::<Decimal256Type>(array, *scale),
        Date32 => {
            map::<Date32Type>(array, |days| f64::from(days) * 86_400.0).with_type(ColumnType::Time)
        }
        Date64 => ticks::<Int64Type>(array, TimeUnit::Millisecond)?.with_type(ColumnType::Time),
        Timestamp(unit, _) => ticks::<Int64Type>(array, *unit)?.with_type(ColumnType::Time),
        Time32(unit) => ticks::<Int32Type>(array, *unit)?,
        Time64(unit) | Duration(unit) => ticks::<Int64Type>(array, *unit)?,
        Utf8 => texts(array.as_string::<i32>(), Cow::from),
        LargeUtf8 => texts(array.as_string::<i64>(), Cow::from),
        Utf8View => texts(array.as_string_view(), Cow::from),
        Binary => texts(array.as_binary::<i32>(), bytes_as_text),
        LargeBinary => texts(array.as_binary::<i64>(), bytes_as_text),
        BinaryView => texts(array.as_binary_view(), bytes_as_text),
        FixedSizeBinary(_) => texts(array.as_fixed_size_binary(), bytes_as_text),
        Dictionary(..) => {
            let array = array.as_any_dictionary();
            with_keys(array, &convert(array.values())?)?
        }
        other => return Err(unsupported(other)),
    })
}

fn texts<'a, T>(
    cells: impl IntoIterator<Item = Option<T>>,
    text: impl Fn(T) -> Cow<'a, str>,
) -> Column<'static> {
    let mut texts = Dictionary::default();
    for cell in cells {
        match cell {
            Some(cell) => texts.push(text(cell)),
            None => texts.codes.push(MISSING),
        }
    }
    texts.into_column()
}

/// Escapes what is not UTF-8, since replacing it would merge different values.
fn bytes_as_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string().into(), Cow::from)
}

fn map<T: ArrowPrimitiveType>(
    array: &dyn Array,
    number: impl Fn(T::Native) -> f64,
) -> Column<'static> {
    let values = array.as_primitive::<T>().iter().map(|value| value.map_or(f64::NAN, &number));
    Column::new(values.collect::<Vec<_>>())
}

/// Rounds each decimal once, so that it equals the same digits read from text.
fn decimals<T: DecimalType<Native: Display>>(array: &dyn Array, scale: i8) -> Column<'static> {
    let power = u32::try_from(scale).ok().and_then(|scale| 10u64.checked_pow(scale));
    let column = map::<T>(array, |digits| match (digits.to_i64(), power) {
        (Some(digits), Some(power)) if digits.unsigned_abs() <= 1 << 53 => {
            digits as f64 / power as f64
        }
        _ => format!("{digits}e{}", -i16::from(scale)).parse().unwrap_or(f64::NAN),
    });
    column.with_type(if scale > 0 { ColumnType::Float } else { ColumnType::Integer })
}

/// Seconds, from an array of any type that stores counts of `unit` as the integer `T`.
fn ticks<T: ArrowPrimitiveType<Native: Into<i64>>>(
    array: &dyn Array,
    unit: TimeUnit,
) -> Result<Column<'static>, String> {
    let per_second: i64 = match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    };
    let counts = array.to_data().into_builder().data_type(T::DATA_TYPE).build();
    let counts = counts.map_err(|error| format!("is malformed: {error}"))?;
    Ok(map::<T>(&PrimitiveArray::<T>::from(counts), |count| {
        let count: i64 = count.into();
        let nanoseconds = count.rem_euclid(per_second) * (1_000_000_000 / per_second);
        seconds(count.div_euclid(per_second), nanoseconds as u32)
    }))
}

/// Writes NaN over the null rows among those from `start` on.
fn blank_nulls(array: &(impl Array + ?Sized), start: usize, out: &mut [f64]) {
    if let Some(nulls) = array.nulls() {
        for (value, valid) in out.iter_mut().zip(&nulls.inner().slice(start, nulls.len() - start)) {
            *value = if valid { *value } else { f64::NAN };
        }
    }
}

fn lend<T: ArrowPrimitiveType<Native: Number>>(array: &dyn Array) -> Column<'static> {
    Column::new(Numbers(array.as_primitive::<T>().clone()))
}

struct Numbers<T: ArrowPrimitiveType>(PrimitiveArray<T>);

impl<T: ArrowPrimitiveType<Native: Number>> Values for Numbers<T> {
    fn column_type(&self) -> ColumnType {
        T::Native::TYPE
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, row: usize) -> f64 {
        if self.0.is_null(row) { f64::NAN } else { self.0.value(row).to_f64() }
    }

    fn read(&self, start: usize, out: &mut [f64]) {
        Values::read(&&self.0.values()[..], start, out);
        blank_nulls(&self.0, start, out);
    }
}

struct Flags(BooleanArray);

impl Values for Flags {
    fn column_type(&self) -> ColumnType {
        ColumnType::Boolean
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, row: usize) -> f64 {
        if self.0.is_null(row) { f64::NAN } else { self.0.value(row).to_f64() }
    }
}
