//! The kept columns, and the type that each has over all the files.

use std::collections::HashMap;
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use arrow_schema::{DataType, Schema};
use gbt_table::{ColumnType, Kind};

use super::Container;
use crate::error::{flag, quote};
use crate::header::Header;
use crate::{Error, ReadOptions, arrow};

#[derive(Default)]
pub(super) struct Plan {
    first: PathBuf,
    pub header: Vec<String>,
    kept: Vec<usize>,
    pub columns: Vec<Kept>,
    pub table_bytes: Option<u64>,
}

pub(super) struct Kept {
    pub name: String,
    pub column_type: ColumnType,
    /// The file that gave it that type, and the type that it has there.
    witness: Option<(PathBuf, DataType)>,
    is_dictionary: bool,
    keeps_level_order: bool,
    /// Whether its levels' positions are its values, which must then be the same in every batch.
    pub is_read_by_code: bool,
}

impl Plan {
    pub fn new<'a>(
        files: impl Iterator<Item = Result<(&'a Path, Box<dyn Container>), Error>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut plan = Self::default();
        for (index, file) in files.enumerate() {
            let (path, file) = file?;
            if index == 0 {
                let header = arrow::names(file.schema());
                let kept = arrow::kept(&header, &options.columns);
                let columns = kept.iter().map(|&at| Kept::new(&header[at])).collect();
                plan = Self { first: path.to_owned(), header, kept, columns, table_bytes: Some(0) };
            }
            let positions = plan.positions(path, file.schema())?;
            for (column, &position) in plan.columns.iter_mut().zip(&positions) {
                column.merge(path, file.schema().field(position).data_type())?;
                let keeps_order = file.keeps_level_order(position);
                column.is_dictionary |= keeps_order.is_some();
                column.keeps_level_order &= keeps_order == Some(true);
                column.is_read_by_code = column.keeps_level_order
                    && matches!(options.kinds.get(&column.name), Some(Kind::Number | Kind::Code));
            }
            let bytes = plan.table_bytes.zip(file.table_bytes(&positions));
            plan.table_bytes = bytes.map(|(before, more)| before.saturating_add(more));
        }
        Ok(plan)
    }

    /// Where a file has each kept column.
    pub fn positions(&self, path: &Path, schema: &Schema) -> Result<Vec<usize>, Error> {
        let first = Header { path: &self.first, names: &self.header };
        Header { path, names: &arrow::names(schema) }.align(first, &self.kept)
    }

    pub fn dictionaries(&self) -> HashMap<String, bool> {
        let columns = self.columns.iter().filter(|column| column.is_dictionary);
        columns.map(|column| (column.name.clone(), column.keeps_level_order)).collect()
    }
}

impl Kept {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            column_type: ColumnType::Float,
            witness: None,
            is_dictionary: false,
            keeps_level_order: true,
            is_read_by_code: false,
        }
    }

    /// Writers type each file alone, so integers can meet floats, and nulls can meet anything.
    fn merge(&mut self, path: &Path, data_type: &DataType) -> Result<(), Error> {
        use ColumnType::{Float, Integer};
        let refuse = |problem| {
            let (column, ignore) = (quote(&self.name), flag("--ignore", &self.name));
            Error::file(path, format!("column {column} {problem}; leave it out with {ignore}"))
        };
        let found = arrow::column_type(data_type).map_err(refuse)?;
        match (&self.witness, &self.column_type, &found) {
            _ if data_type.is_null() => {}
            (None, ..) | (_, Integer, Float) => {
                self.column_type = found;
                self.witness = Some((path.to_owned(), data_type.clone()));
            }
            (_, Float, Integer) => {}
            (_, known, _) if discriminant(known) == discriminant(&found) => {}
            (Some((other, other_type)), ..) => {
                let other = other.display();
                return Err(refuse(format!("is {data_type}, but is {other_type} in {other}")));
            }
        }
        Ok(())
    }
}
