use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::{Column, ColumnType, Error};

/// An array that something else keeps, such as a mapped file.
pub type Shared<T> = Arc<dyn Deref<Target = [T]> + Send + Sync>;

#[derive(Clone)]
enum Array<'a, T: Clone> {
    Plain(Cow<'a, [T]>),
    Shared(Shared<T>),
}

impl<T: Clone> Deref for Array<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Plain(items) => items,
            Self::Shared(items) => items,
        }
    }
}

impl<T: Clone + std::fmt::Debug> std::fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self[..].fmt(f)
    }
}

/// A matrix in compressed sparse row form. An absent entry is 0.
#[derive(Clone, Debug)]
pub struct SparseRows<'a> {
    pub(crate) width: usize,
    pub(crate) open_ended: bool,
    offsets: Array<'a, usize>,
    columns: Array<'a, u32>,
    pub(crate) values: Column<'a>,
}

impl<'a> SparseRows<'a> {
    /// Row `r` has the entries `offsets[r]..offsets[r + 1]` of `columns` and `values`. They may be
    /// in any order, and entries of the same cell add up, as in SciPy.
    ///
    /// # Errors
    ///
    /// Fails if an offset or a column is out of range.
    pub fn new(
        width: usize,
        offsets: Vec<usize>,
        columns: impl Into<Cow<'a, [u32]>>,
        values: impl Into<Column<'a>>,
    ) -> Result<Self, Error> {
        Self::checked(
            width,
            Array::Plain(offsets.into()),
            Array::Plain(columns.into()),
            values.into(),
        )
    }

    /// The same over arrays that are shared.
    ///
    /// # Errors
    ///
    /// Fails as [`new`](Self::new) does.
    pub fn shared(
        width: usize,
        offsets: Shared<usize>,
        columns: Shared<u32>,
        values: Column<'a>,
    ) -> Result<Self, Error> {
        Self::checked(width, Array::Shared(offsets), Array::Shared(columns), values)
    }

    fn checked(
        width: usize,
        offsets: Array<'a, usize>,
        columns: Array<'a, u32>,
        values: Column<'a>,
    ) -> Result<Self, Error> {
        let stored = columns.len().min(values.len());
        if !offsets.is_sorted() || offsets.last().is_none_or(|&end| end > stored) {
            return Err(Error::Shape(format!(
                "the sparse matrix's row offsets must ascend and end within its {stored} entries"
            )));
        }
        let matrix = Self { width, open_ended: false, offsets, columns, values };
        let mut canonical = true;
        for row in 0..matrix.rows() {
            let columns = matrix.columns(row..row + 1);
            let ascend =
                columns.iter().zip(columns.iter().skip(1)).fold(true, |all, (a, b)| all & (a < b));
            let highest = if ascend { columns.last() } else { columns.iter().max() };
            if let Some(column) = highest.filter(|&&column| column as usize >= width) {
                return Err(Error::Shape(format!(
                    "row {row} of the sparse matrix has column {column}, but there are only {width}"
                )));
            }
            canonical &= ascend;
        }
        Ok(if canonical { matrix } else { matrix.copy_rows(0..matrix.rows()) })
    }

    /// Marks the width as only the highest column seen, as in a LIBSVM file: the matrix then fits
    /// a model of any width.
    pub fn open_ended(self) -> Self {
        Self { open_ended: true, ..self }
    }

    /// Whether it is [`open_ended`](Self::open_ended).
    pub fn is_open_ended(&self) -> bool {
        self.open_ended
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// What the entries stand for.
    pub fn column_type(&self) -> &ColumnType {
        self.values.column_type()
    }

    /// Where each row's entries start among the [`values`](Self::values), and where the last one's end.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The values of the entries, row after row.
    pub fn values(&self) -> &Column<'a> {
        &self.values
    }

    /// The columns of the entries of `rows`, ascending within each row.
    pub fn columns(&self, rows: Range<usize>) -> &[u32] {
        &self.columns[self.offsets[rows.start]..self.offsets[rows.end]]
    }

    /// A cell's entry, if it has one.
    pub(crate) fn get(&self, row: usize, column: usize) -> Option<f64> {
        let at = self.columns(row..row + 1).binary_search(&(column as u32)).ok()?;
        Some(self.values.values().get(self.offsets[row] + at))
    }

    /// Replaces `out` with the values of the entries of `rows`.
    pub fn read_values(&self, rows: Range<usize>, out: &mut Vec<f64>) {
        out.resize(self.offsets[rows.end] - self.offsets[rows.start], 0.0);
        self.values.values().read(self.offsets[rows.start], out);
    }

    /// An owned copy of `rows`, with each one's entries sorted and merged.
    pub(crate) fn copy_rows(&self, rows: impl Iterator<Item = usize>) -> SparseRows<'static> {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        let (mut row_values, mut entries) = (Vec::new(), Vec::new());
        for row in rows {
            self.read_values(row..row + 1, &mut row_values);
            entries.clear();
            entries.extend(self.columns(row..row + 1).iter().copied().zip(row_values.drain(..)));
            entries.sort_by_key(|&(column, _)| column);
            for cell in entries.chunk_by(|a, b| a.0 == b.0) {
                columns.push(cell[0].0);
                values.push(cell.iter().map(|&(_, value)| value).sum::<f64>());
            }
            offsets.push(columns.len());
        }
        let (width, open_ended) = (self.width, self.open_ended);
        let values = Column::new(values).with_type(self.values.column_type().clone());
        SparseRows {
            width,
            open_ended,
            offsets: Array::Plain(offsets.into()),
            columns: Array::Plain(columns.into()),
            values,
        }
    }
}
