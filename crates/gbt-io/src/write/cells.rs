//! A column of results, and how its cells are spelt.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, BooleanArray, FixedSizeListArray, Float64Array, Int64Array, StringArray,
    UInt64Array,
};
use arrow_schema::{ArrowError, DataType, Field};
use chrono::{DateTime, SecondsFormat};
use gbt_table::{Classes, ColumnType};

use crate::arrow;

/// A column to be written. One that is copied from a file keeps its type and all its digits.
#[derive(Clone, Debug)]
pub struct Cells(pub(crate) ArrayRef);

/// One cell, ready to be written.
pub(super) enum Cell<'a> {
    Missing,
    Float(f64),
    /// A number or a boolean, which needs no quotes.
    Bare(String),
    Text(&'a str),
    Spelt(String),
    List(Vec<Cell<'a>>),
}

pub(super) type Speller<'a> = Box<dyn Fn(usize) -> Cell<'a> + Sync + 'a>;

impl Cells {
    /// Real numbers.
    pub fn numbers(values: impl IntoIterator<Item = f64>) -> Self {
        Self(Arc::new(Float64Array::from_iter_values(values)))
    }

    /// Whole numbers.
    pub fn integers(values: impl IntoIterator<Item = i64>) -> Self {
        Self(Arc::new(Int64Array::from_iter_values(values)))
    }

    /// Texts, of which an empty one is missing.
    pub fn texts<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let values = values.into_iter().map(|text| (!text.is_empty()).then_some(text));
        Self(Arc::new(StringArray::from_iter(values)))
    }

    /// A cell for each class, in the classes' own type.
    pub fn classes(classes: &Classes) -> Self {
        match classes {
            Classes::Boolean(labels) => Self(Arc::new(BooleanArray::from(labels.clone()))),
            Classes::Integer(labels) => Self::integers(labels.iter().copied()),
            Classes::Float(labels) => Self::numbers(labels.iter().copied()),
            Classes::Text(labels) => Self(Arc::new(StringArray::from_iter_values(labels))),
        }
    }

    /// The cells of the listed rows.
    ///
    /// # Errors
    ///
    /// Fails if a row does not exist, or if the texts come to 2 GiB.
    pub fn take(&self, rows: impl IntoIterator<Item = usize>) -> std::io::Result<Self> {
        let rows = UInt64Array::from_iter_values(rows.into_iter().map(|row| row as u64));
        let options = arrow_select::take::TakeOptions { check_bounds: true };
        arrow_select::take::take(&self.0, &rows, Some(options))
            .map(Self)
            .map_err(std::io::Error::other)
    }

    /// Each run of `size` cells as one list. CSV cannot hold these.
    ///
    /// # Errors
    ///
    /// Fails if the cells do not make whole runs.
    pub fn lists(self, size: usize) -> std::io::Result<Self> {
        let item = Arc::new(Field::new_list_field(self.0.data_type().clone(), true));
        let size = i32::try_from(size).map_err(std::io::Error::other)?;
        let lists = FixedSizeListArray::try_new(item, size, self.0, None);
        Ok(Self(Arc::new(lists.map_err(std::io::Error::other)?)))
    }

    pub(crate) fn concat(pieces: &[ArrayRef]) -> Result<Self, ArrowError> {
        arrow_select::concat::concat(&pieces.iter().map(|piece| &**piece).collect::<Vec<_>>())
            .map(Self)
    }
}

pub(super) fn speller(array: &dyn Array) -> Result<Speller<'_>, String> {
    fn integers<T: ArrowPrimitiveType<Native: ToString>>(array: &dyn Array) -> Speller<'_> {
        let array = array.as_primitive::<T>();
        Box::new(|row| Cell::Bare(array.value(row).to_string()))
    }
    fn decimals<T: DecimalType>(array: &dyn Array) -> Speller<'_> {
        let array = array.as_primitive::<T>();
        Box::new(|row| Cell::Bare(array.value_as_string(row)))
    }
    // A `Column` has every value as an `f64`, which these types would not survive.
    let spell: Speller<'_> = match array.data_type() {
        DataType::Float64 => {
            let array = array.as_primitive::<Float64Type>();
            Box::new(|row| Cell::Float(array.value(row)))
        }
        DataType::Utf8 => {
            let array = array.as_string::<i32>();
            Box::new(|row| Cell::Text(array.value(row)))
        }
        DataType::Int64 => integers::<Int64Type>(array),
        DataType::UInt64 => integers::<UInt64Type>(array),
        DataType::Decimal64(..) => decimals::<Decimal64Type>(array),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(array),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(array),
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let array = array.as_any_dictionary();
            let (keys, levels) = (array.normalized_keys(), speller(array.values())?);
            Box::new(move |row| levels(keys[row]))
        }
        DataType::FixedSizeList(_, size) => {
            let (items, size) = (speller(array.as_fixed_size_list().values())?, *size as usize);
            Box::new(move |row| Cell::List((row * size..(row + 1) * size).map(&items).collect()))
        }
        other => {
            let is_date = matches!(other, DataType::Date32 | DataType::Date64);
            let column = arrow::convert(array)?;
            Box::new(move |row| match (column.text(row), column.column_type()) {
                (None, _) => Cell::Missing,
                (Some(text), ColumnType::Text(_)) => Cell::Spelt(text),
                (Some(text), ColumnType::Time) => {
                    Cell::Spelt(time(column.values().get(row), is_date).unwrap_or(text))
                }
                _ if column.values().get(row).is_infinite() => {
                    Cell::Float(column.values().get(row))
                }
                (Some(text), _) => Cell::Bare(text),
            })
        }
    };
    if array.null_count() == 0 {
        return Ok(spell);
    }
    Ok(Box::new(move |row| if array.is_null(row) { Cell::Missing } else { spell(row) }))
}

/// Each cell as a category's name.
pub(crate) fn spelt(array: &dyn Array) -> Result<Vec<Option<String>>, String> {
    let text = |cell| match cell {
        Cell::Float(number) if !number.is_nan() => Some(number.to_string()),
        Cell::Bare(text) | Cell::Spelt(text) => Some(text),
        Cell::Text(text) => Some(text.to_owned()),
        _ => None,
    };
    Ok((0..array.len()).map(speller(array)?).map(text).collect())
}

/// In ISO 8601, to the microsecond.
fn time(seconds: f64, is_date: bool) -> Option<String> {
    let whole = seconds.floor();
    let micros = (whole as i64).checked_mul(1_000_000)? + ((seconds - whole) * 1e6).round() as i64;
    let time = DateTime::from_timestamp_micros(micros)?;
    Some(match is_date {
        true => time.date_naive().to_string(),
        false => time.to_rfc3339_opts(SecondsFormat::AutoSi, true),
    })
}
