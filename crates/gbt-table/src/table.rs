use std::collections::HashMap;
use std::sync::Arc;

use crate::column::Strided;
use crate::{Column, Error, Floats, Number, SparseRows, suggestion};

/// The widest table that gbt takes.
pub const MAX_COLUMNS: usize = 50_000_000;

#[derive(Clone, Debug)]
pub(crate) enum Cells<'a> {
    Dense(Vec<Column<'a>>),
    Sparse(Arc<SparseRows<'a>>),
}

/// Rows of features, as the caller has them. Cloning it copies no values.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    rows: usize,
    names: Option<Vec<String>>,
    pub(crate) cells: Cells<'a>,
    /// The matrix whose columns the cells are, if it is row-major.
    pub(crate) row_major: Option<Floats<'a>>,
}

impl<'a> Table<'a> {
    /// A view of a row-major matrix with `width` columns.
    ///
    /// # Errors
    ///
    /// Fails if the values do not make whole rows.
    pub fn from_rows<T: Number>(values: &'a [T], width: usize) -> Result<Self, Error> {
        check_width(width)?;
        if width == 0 || !values.len().is_multiple_of(width) {
            let count = values.len();
            return Err(Error::Shape(format!("{count} values do not make rows of {width}")));
        }
        let columns =
            (0..width).map(|column| Column::new(Strided { matrix: values, column, width }));
        Ok(Self { row_major: T::floats(values), ..Self::from_columns(columns)? })
    }

    /// A table of columns that are known by position.
    ///
    /// # Errors
    ///
    /// Fails if their lengths differ.
    pub fn from_columns(columns: impl IntoIterator<Item = Column<'a>>) -> Result<Self, Error> {
        let columns: Vec<_> = columns.into_iter().collect();
        check_width(columns.len())?;
        let rows = columns.first().map_or(0, Column::len);
        if let Some(odd) = columns.iter().position(|column| column.len() != rows) {
            let found = columns[odd].len();
            return Err(Error::Shape(format!(
                "column {odd} has {found} rows, but column 0 has {rows}"
            )));
        }
        Ok(Self { rows, names: None, cells: Cells::Dense(columns), row_major: None })
    }

    /// A table of columns that are known by name.
    ///
    /// # Errors
    ///
    /// Fails if their lengths differ.
    pub fn from_named_columns(
        columns: impl IntoIterator<Item = (impl Into<String>, Column<'a>)>,
    ) -> Result<Self, Error> {
        let (names, columns): (Vec<String>, Vec<_>) =
            columns.into_iter().map(|(name, column)| (name.into(), column)).unzip();
        Ok(Self { names: Some(names), ..Self::from_columns(columns)? })
    }

    /// A table over a sparse matrix.
    ///
    /// # Errors
    ///
    /// Fails if it is wider than [`MAX_COLUMNS`].
    pub fn from_sparse(matrix: SparseRows<'a>) -> Result<Self, Error> {
        check_width(matrix.width)?;
        Ok(Self {
            rows: matrix.rows(),
            names: None,
            cells: Cells::Sparse(Arc::new(matrix)),
            row_major: None,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        match &self.cells {
            Cells::Dense(columns) => columns.len(),
            Cells::Sparse(matrix) => matrix.width,
        }
    }

    /// The columns' names, if they have any.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The columns, unless the table is sparse.
    pub fn columns(&self) -> Option<&[Column<'a>]> {
        match &self.cells {
            Cells::Dense(columns) => Some(columns),
            Cells::Sparse(_) => None,
        }
    }

    /// The matrix, if the table is sparse.
    pub fn sparse(&self) -> Option<&SparseRows<'a>> {
        match &self.cells {
            Cells::Dense(_) => None,
            Cells::Sparse(matrix) => Some(matrix),
        }
    }

    /// The position of the column with each of these names.
    ///
    /// # Errors
    ///
    /// Fails on a name that no column has, or that several have.
    pub fn positions(&self, wanted: &[impl AsRef<str>]) -> Result<Vec<usize>, Error> {
        Self::positions_among(self.names().unwrap_or_default(), wanted)
    }

    pub(crate) fn positions_among(
        names: &[String],
        wanted: &[impl AsRef<str>],
    ) -> Result<Vec<usize>, Error> {
        let mut positions = HashMap::with_capacity(names.len());
        for (position, name) in names.iter().enumerate() {
            positions
                .entry(name.as_str())
                .and_modify(|only| *only = None)
                .or_insert(Some(position));
        }
        let find = |name: &str| match positions.get(name) {
            Some(only) => only.ok_or_else(|| Error::DuplicateColumn(name.to_owned())),
            None => {
                let wanted: std::collections::HashSet<_> =
                    wanted.iter().map(AsRef::as_ref).collect();
                let spare = names.iter().map(String::as_str).filter(|n| !wanted.contains(n));
                Err(Error::NoSuchColumn { name: name.to_owned(), hint: suggestion(name, spare) })
            }
        };
        wanted.iter().map(|name| find(name.as_ref())).collect()
    }

    /// Takes the named column out of the table.
    ///
    /// # Errors
    ///
    /// Fails unless exactly one column has that name.
    pub fn remove(&mut self, name: &str) -> Result<Column<'a>, Error> {
        let position = self.positions(&[name])?[0];
        let (Some(names), Cells::Dense(columns)) = (&mut self.names, &mut self.cells) else {
            unreachable!("only dense tables have names");
        };
        names.remove(position);
        Ok(columns.remove(position))
    }

    /// The listed rows: a view of a dense table, a copy of a sparse one.
    ///
    /// # Errors
    ///
    /// Fails if a row does not exist.
    pub fn select(&self, rows: &[usize]) -> Result<Self, Error> {
        if let Some(row) = rows.iter().find(|&&row| row >= self.rows) {
            return Err(Error::Shape(format!("there is no row {row} among {}", self.rows)));
        }
        let cells = match &self.cells {
            Cells::Dense(columns) => {
                let rows = Arc::from(rows);
                Cells::Dense(columns.iter().map(|column| column.select(&rows)).collect())
            }
            Cells::Sparse(matrix) => {
                Cells::Sparse(Arc::new(matrix.copy_rows(rows.iter().copied())))
            }
        };
        Ok(Self { rows: rows.len(), names: self.names.clone(), cells, row_major: None })
    }
}

fn check_width(width: usize) -> Result<(), Error> {
    if width > MAX_COLUMNS {
        return Err(Error::Shape(format!("{width} columns are over the limit of {MAX_COLUMNS}")));
    }
    Ok(())
}
