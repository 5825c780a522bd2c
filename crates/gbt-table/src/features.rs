use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::table::Cells;
use crate::vocabulary::{Coder, spelt_number};
use crate::{Column, ColumnType, Error, Floats, Kind, Schema, SparseRows, Table};

/// A number that means missing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingValue(pub Option<f64>);

impl MissingValue {
    #[inline]
    pub fn is(self, value: f64) -> bool {
        self.0 == Some(value)
    }

    /// The marker as a column of this type holds it.
    pub fn within(self, column_type: &ColumnType) -> Self {
        Self(
            self.0
                .filter(|_| *column_type != ColumnType::Time)
                .map(|marker| column_type.rounded(marker)),
        )
    }

    fn apply(self, values: &mut [f64]) {
        if self.0.is_some() {
            values.iter_mut().for_each(|v| *v = if self.is(*v) { f64::NAN } else { *v });
        }
    }
}

/// A table as a [`Schema`] reads it: the schema's columns in the schema's order, each cell a
/// number, a category's code, or NaN for missing.
#[derive(Debug)]
pub enum Features<'a> {
    /// Read a column at a time.
    Dense(DenseFeatures<'a>),
    /// Read a row at a time.
    Sparse(SparseFeatures<'a>),
}

impl Features<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.rows,
            Self::Sparse(sparse) => sparse.matrix.rows(),
        }
    }

    /// One cell, which must exist. Reading many together is faster.
    pub fn get(&self, row: usize, column: usize) -> f64 {
        let mut value = [0.0];
        match self {
            Self::Dense(dense) => dense.read(column, row, &mut value),
            Self::Sparse(sparse) => {
                let Some(stored) = sparse.matrix.get(row, column) else { return sparse.absent };
                value[0] = stored;
                sparse.missing.apply(&mut value);
            }
        }
        value[0]
    }
}

/// The [`Features`] of a dense table.
#[derive(Debug)]
pub struct DenseFeatures<'a> {
    rows: usize,
    columns: Vec<(Column<'a>, Option<Coder>)>,
    missing: MissingValue,
    row_major: Option<Floats<'a>>,
}

impl DenseFeatures<'_> {
    /// All the cells row by row, if the table holds them so and none needs translating.
    pub fn row_major(&self) -> Option<Floats<'_>> {
        self.row_major
    }

    /// The text of a cell that counts as missing, if that is only because its level is unknown.
    pub fn unknown_level(&self, row: usize, column: usize) -> Option<String> {
        let (column, coder) = &self.columns[column];
        let text = column.text(row).filter(|_| coder.is_some())?;
        let missing = self.missing.within(column.column_type());
        let is_marker = match column.column_type() {
            ColumnType::Text(_) => text.parse().is_ok_and(|number| missing.is(number)),
            _ => missing.is(column.values().get(row)),
        };
        (!is_marker).then_some(text)
    }

    /// Fills `out` with the rows of `column` from `start` on, all of which must exist.
    pub fn read(&self, column: usize, start: usize, out: &mut [f64]) {
        let (column, coder) = &self.columns[column];
        column.values().read(start, out);
        match coder {
            Some(coder) => coder.apply(out),
            None => self.missing.within(column.column_type()).apply(out),
        }
    }
}

/// The [`Features`] of a sparse table.
#[derive(Debug)]
pub struct SparseFeatures<'a> {
    matrix: Arc<SparseRows<'a>>,
    missing: MissingValue,
    absent: f64,
}

impl SparseFeatures<'_> {
    /// The value of a cell that has no entry: 0, or NaN if such cells are missing.
    pub fn absent(&self) -> f64 {
        self.absent
    }

    /// The columns of the entries of `rows`. Those of an open-ended matrix can be past the
    /// schema's width.
    pub fn columns(&self, rows: Range<usize>) -> &[u32] {
        self.matrix.columns(rows)
    }

    /// Calls `visit(row, column, value)` for each entry of `rows`, in order.
    #[inline]
    pub fn for_each(&self, rows: Range<usize>, mut visit: impl FnMut(usize, usize, f64)) {
        let mut values = Vec::new();
        for start in rows.clone().step_by(64) {
            let batch = start..rows.end.min(start + 64);
            self.matrix.read_values(batch.clone(), &mut values);
            self.missing.apply(&mut values);
            let mut values = values.iter();
            for row in batch {
                for (&column, &value) in self.columns(row..row + 1).iter().zip(&mut values) {
                    visit(row, column as usize, value);
                }
            }
        }
    }
}

impl Schema {
    /// Where a dense table has each of this schema's columns.
    ///
    /// # Errors
    ///
    /// Fails if a column is absent or named twice or, without names, if the widths differ.
    pub fn positions(&self, table: &Table<'_>) -> Result<Vec<usize>, Error> {
        match (self.names(), table.names()) {
            (Some(names), Some(found)) if self.is_imported() => {
                Table::positions_among(&underscored(found, names), names)
            }
            (Some(names), Some(_)) => table.positions(names),
            _ if table.width() == self.width() => Ok((0..self.width()).collect()),
            _ => Err(self.wrong_width(table)),
        }
    }

    fn wrong_width(&self, table: &Table<'_>) -> Error {
        Error::Width { found: table.width(), expected: self.width() }
    }

    /// Finds this schema's columns in `table`: by name if both have names, else by position.
    /// Categories match by value.
    ///
    /// # Errors
    ///
    /// Fails if a column is absent, named twice, or of a kind that cannot be read as it was in
    /// training.
    pub fn bind<'a>(&self, table: &Table<'a>) -> Result<Features<'a>, Error> {
        let missing = self.missing_value();
        match &table.cells {
            Cells::Sparse(matrix) => {
                if let Some(column) = self.first_non_number() {
                    return Err(self.kind_error(column, "is not numeric, but the data is sparse"));
                }
                let any_width = matrix.open_ended && self.names().is_none();
                if table.width() != self.width() && !any_width {
                    return Err(self.wrong_width(table));
                }
                let missing = missing.within(matrix.values.column_type());
                let absent = if self.absent_missing || missing.is(0.0) { f64::NAN } else { 0.0 };
                Ok(Features::Sparse(SparseFeatures { matrix: matrix.clone(), missing, absent }))
            }
            Cells::Dense(columns) => {
                let bind = |(index, position): (usize, usize)| {
                    let column: &Column<'a> = &columns[position];
                    let coder = coder(self.kind(index), column, self.is_imported());
                    Ok((column.clone(), coder.map_err(|problem| self.kind_error(index, problem))?))
                };
                let columns = self
                    .positions(table)?
                    .into_iter()
                    .enumerate()
                    .map(bind)
                    .collect::<Result<_, _>>()?;
                let row_major = table.row_major.filter(|_| self.is_plain());
                Ok(Features::Dense(DenseFeatures {
                    rows: table.rows(),
                    columns,
                    missing,
                    row_major,
                }))
            }
        }
    }
}

/// The `found` names, with underscores for their spaces where that gives a `wanted` one that is
/// otherwise absent.
pub fn underscored<'a>(
    found: &[String],
    wanted: impl IntoIterator<Item = &'a String>,
) -> Vec<String> {
    if !found.iter().any(|name| name.contains(' ')) {
        return found.to_vec();
    }
    let (present, wanted) =
        (found.iter().collect::<HashSet<_>>(), wanted.into_iter().collect::<HashSet<_>>());
    let spelling = |name: &String| match name.replace(' ', "_") {
        stored
            if wanted.contains(&stored) && !present.contains(&stored) && !wanted.contains(name) =>
        {
            stored
        }
        _ => name.clone(),
    };
    found.iter().map(spelling).collect()
}

fn coder(kind: &Kind, column: &Column<'_>, is_imported: bool) -> Result<Option<Coder>, String> {
    let is_empty = || (0..column.len()).all(|row| column.text(row).is_none());
    let is_number = |text: &String| spelt_number(text.trim()).is_some();
    let found = match (kind, column.column_type()) {
        (Kind::Category(known), ColumnType::Text(found))
            if is_imported
                && found.iter().all(is_number)
                && !known.levels().is_empty()
                && !known.levels().iter().any(is_number)
                && !is_empty() =>
        {
            let problem = "has only numbers, but the model knows its categories by name";
            return Err(format!("{problem}; give those, not codes"));
        }
        (Kind::Category(vocabulary), _) => {
            return Coder::new(vocabulary.levels(), column).map(Some);
        }
        (Kind::Code, _) if column.has_arbitrary_order() && !is_empty() => {
            let problem = "has categories in no set order, and the model has no names for its own";
            return Err(format!("{problem}; give their codes, or the categorical of training"));
        }
        (Kind::Code, ColumnType::Text(levels)) => {
            return Ok(Some(Coder::ByPosition((0..levels.len()).map(|at| at as f64).collect())));
        }
        (_, ColumnType::Text(_)) => "text",
        (Kind::Number | Kind::Code, ColumnType::Time) => "times",
        (Kind::Number | Kind::Code, _) | (Kind::Time, ColumnType::Time) => return Ok(None),
        (Kind::Time, _) => "numbers",
    };
    let expected = if *kind == Kind::Time { "times" } else { "numbers" };
    match (0..column.len()).find_map(|row| column.text(row)) {
        Some(value) => {
            Err(format!("has {found} such as `{value}`, but had {expected} in training"))
        }
        // A column with nothing in it has no kind to get wrong.
        None => Ok(Some(Coder::ByPosition(Vec::new()))),
    }
}
