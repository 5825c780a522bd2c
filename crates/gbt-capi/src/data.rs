//! The caller's rows.

use std::ffi::{c_char, c_void};

use gbt::table::{ColumnType, MAX_COLUMNS, Number};
use gbt::{Column, Dataset, SparseRows, Table};

use crate::pointers::{array, create, destroy, exclusive, text, texts};
use crate::status::{Failure, GbtStatus, bad_argument, guard};

/// The values are `float`.
pub const GBT_FLOAT32: i32 = 32;
/// The values are `double`.
pub const GBT_FLOAT64: i32 = 64;
/// A row's values are adjacent, as in C.
pub const GBT_ROW_MAJOR: i32 = 0;
/// A column's values are adjacent, as in R, Julia and Fortran.
pub const GBT_COLUMN_MAJOR: i32 = 1;

/// Rows of features, with any labels, weights, offsets, groups and times.
pub struct GbtData {
    /// It borrows the caller's arrays, which outlive it.
    pub(crate) table: Table<'static>,
    pub(crate) offsets: Vec<Column<'static>>,
    labels: Vec<Column<'static>>,
    weights: Vec<Column<'static>>,
    groups: Vec<Column<'static>>,
    times: Vec<Column<'static>>,
}

impl GbtData {
    fn new(table: Table<'static>) -> Self {
        let (offsets, labels, weights, groups, times) = Default::default();
        Self { table, offsets, labels, weights, groups, times }
    }

    pub(crate) fn dataset(&self) -> Dataset<'static> {
        let data = Dataset::with_label_columns(self.table.clone(), self.labels.clone());
        let data = self.offsets.iter().cloned().fold(data, Dataset::with_offset);
        let data = self.weights.iter().cloned().fold(data, Dataset::with_weights);
        let data = self.groups.iter().cloned().fold(data, Dataset::with_groups);
        self.times.iter().cloned().fold(data, Dataset::with_time)
    }

    fn columns(&self) -> Result<Vec<Column<'static>>, Failure> {
        let columns = self.table.columns().map(<[_]>::to_vec);
        columns.ok_or_else(|| bad_argument("sparse data cannot have names or levels"))
    }

    fn set_columns(
        &mut self,
        columns: Vec<Column<'static>>,
        names: Option<Vec<String>>,
    ) -> Result<(), Failure> {
        self.table = match names {
            Some(names) => Table::from_named_columns(names.into_iter().zip(columns))?,
            None => Table::from_columns(columns)?,
        };
        Ok(())
    }
}

fn unknown_type(value_type: i32) -> Failure {
    bad_argument(format!("`value_type` is {value_type}, not GBT_FLOAT32 or GBT_FLOAT64"))
}

fn dense<T: Number>(values: &[T], columns: usize, order: i32) -> Result<Table<'_>, Failure> {
    if !(1..=MAX_COLUMNS).contains(&columns) {
        return Err(bad_argument(format!("`columns` must be from 1 to {MAX_COLUMNS}")));
    }
    let rows = values.len() / columns;
    let column = |at: usize| Column::new(&values[at * rows..][..rows]);
    match order {
        GBT_ROW_MAJOR => Ok(Table::from_rows(values, columns)?),
        GBT_COLUMN_MAJOR => Ok(Table::from_columns((0..columns).map(column))?),
        _ => {
            Err(bad_argument(format!("`order` is {order}, not GBT_ROW_MAJOR or GBT_COLUMN_MAJOR")))
        }
    }
}

/// Makes a view of a matrix of `rows * columns` values, in which NaN is missing. The values are not
/// copied, so they must stay in place and unchanged until `gbt_data_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_data_dense(
    values: *const c_void,
    value_type: i32,
    rows: usize,
    columns: usize,
    order: i32,
    out: *mut *mut GbtData,
) -> GbtStatus {
    let count = rows.saturating_mul(columns);
    // SAFETY: `values` has `count` numbers of `value_type`, and outlives the handle.
    let make = || unsafe {
        match value_type {
            GBT_FLOAT32 => dense(array::<f32>(values.cast(), count, "values")?, columns, order),
            GBT_FLOAT64 => dense(array::<f64>(values.cast(), count, "values")?, columns, order),
            _ => Err(unknown_type(value_type)),
        }
    };
    // SAFETY: `out` has room for a handle.
    unsafe { create(out, || make().map(GbtData::new)) }
}

/// Makes a view of a sparse matrix. `row_starts` has `rows + 1` positions, and row `r` has the
/// entries from `row_starts[r]` up to `row_starts[r + 1]` of `indices` and `values`, which have
/// `entries` each. Everything counts from 0, and an absent entry is 0. `indices` and `values` are
/// not copied, so they must stay in place and unchanged until `gbt_data_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_data_csr(
    row_starts: *const i64,
    indices: *const i32,
    values: *const c_void,
    value_type: i32,
    rows: usize,
    columns: usize,
    entries: usize,
    out: *mut *mut GbtData,
) -> GbtStatus {
    // SAFETY: the arrays have the sizes above, and `indices` and `values` outlive the handle.
    let make = || unsafe {
        let starts = array(row_starts, rows.saturating_add(1), "row_starts")?;
        // A negative position or index becomes too large, which the matrix refuses.
        let starts = starts.iter().map(|&at| usize::try_from(at).unwrap_or(usize::MAX)).collect();
        let indices = array::<u32>(indices.cast(), entries, "indices")?;
        let values = match value_type {
            GBT_FLOAT32 => Column::new(array::<f32>(values.cast(), entries, "values")?),
            GBT_FLOAT64 => Column::new(array::<f64>(values.cast(), entries, "values")?),
            _ => return Err(unknown_type(value_type)),
        };
        Ok(GbtData::new(Table::from_sparse(SparseRows::new(columns, starts, indices, values)?)?))
    };
    // SAFETY: `out` has room for a handle.
    unsafe { create(out, make) }
}

/// Names each of the `count` columns of dense data. If a model has names too, they match by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_data_set_names(
    data: *mut GbtData,
    names: *const *const c_char,
    count: usize,
) -> GbtStatus {
    guard(|| {
        // SAFETY: `data` is a handle that no other thread uses, and `names` has `count` texts.
        let (data, names) = unsafe { (exclusive(data, "data")?, texts(names, count, "names")?) };
        let columns = data.columns()?;
        if count != columns.len() {
            return Err(bad_argument(format!("{count} names for {} columns", columns.len())));
        }
        data.set_columns(columns, Some(names))
    })
}

/// Makes a column of dense data categorical: its values are positions, from 0, among these `count`
/// levels, and any other is missing. Levels match a model's by their text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_data_set_levels(
    data: *mut GbtData,
    column: usize,
    levels: *const *const c_char,
    count: usize,
) -> GbtStatus {
    guard(|| {
        // SAFETY: `data` is a handle that no other thread uses, and `levels` has `count` texts.
        let (data, levels) = unsafe { (exclusive(data, "data")?, texts(levels, count, "levels")?) };
        let mut columns = data.columns()?;
        let chosen = (columns.get_mut(column))
            .ok_or_else(|| bad_argument(format!("there is no column {column}")))?;
        *chosen = chosen.clone().with_type(ColumnType::Text(levels.into()));
        data.set_columns(columns, data.table.names().map(<[_]>::to_vec))
    })
}

/// Copies `length` values into the field "label", "weight", "offset", "group" or "time". There is
/// one for each row, but labels and offsets can have several columns, one after the other. A
/// `length` of 0 clears the field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_data_set_field(
    data: *mut GbtData,
    field: *const c_char,
    values: *const f64,
    length: usize,
) -> GbtStatus {
    guard(|| {
        // SAFETY: `data` is a handle that no other thread uses, and `values` has `length` numbers.
        let (data, field, values) = unsafe {
            (exclusive(data, "data")?, text(field, "field")?, array(values, length, "values")?)
        };
        let rows = data.table.rows();
        let (columns, takes_several) = match field {
            "label" => (&mut data.labels, true),
            "offset" => (&mut data.offsets, true),
            "weight" => (&mut data.weights, false),
            "group" => (&mut data.groups, false),
            "time" => (&mut data.times, false),
            _ => {
                let choices = "label, weight, offset, group, time";
                return Err(bad_argument(format!("`{field}` is not one of {choices}")));
            }
        };
        if !length.is_multiple_of(rows) || (length > rows && !takes_several) {
            return Err(bad_argument(format!("`{field}` has {length} values for {rows} rows")));
        }
        *columns = values.chunks(rows.max(1)).map(|column| column.to_vec().into()).collect();
        Ok(())
    })
}

/// Frees data, but not the arrays that it views. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_data_free(data: *mut GbtData) {
    // SAFETY: `data` is a handle that is not used again.
    unsafe { destroy(data) }
}
