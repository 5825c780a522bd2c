//! The kept columns, and the type that each has over all the files.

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
    options: ReadOptions,
    /// Where the first file has the kept columns, and then those to copy.
    wanted: Vec<usize>,
    /// The type of each column to copy.
    pub copies: Vec<DataType>,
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
                let (first, header) =
                    (path.to_owned(), options.respell(arrow::names(file.schema())));
                let (kept, copied) =
                    (arrow::kept(&header, &options.columns), options.copied(&header));
                let columns = kept.iter().map(|&at| Kept::new(&header[at])).collect();
                let copies = copied.iter().map(|&at| file.schema().field(at).data_type().clone());
                let (copies, wanted) = (copies.collect(), [kept, copied].concat());
                let (options, table_bytes) = (options.clone(), Some(0));
                plan = Self { first, header, options, wanted, copies, columns, table_bytes };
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
            for (copy, &position) in plan.copies.iter().zip(&positions[plan.columns.len()..]) {
                let field = file.schema().field(position);
                let problem = match arrow::column_type(field.data_type()) {
                    Ok(_) if field.data_type() == copy => continue,
                    Ok(_) => format!(
                        "is {}, but is {copy} in {}",
                        field.data_type(),
                        plan.first.display()
                    ),
                    Err(problem) => problem,
                };
                let name = quote(field.name());
                return Err(Error::file(
                    path,
                    format!("column {name} {problem}, so it cannot be kept"),
                ));
            }
            let bytes = plan.table_bytes.zip(file.table_bytes(&positions));
            plan.table_bytes = bytes.map(|(before, more)| before.saturating_add(more));
        }
        Ok(plan)
    }

    /// Where a file has each kept column, and then each one to copy.
    pub fn positions(&self, path: &Path, schema: &Schema) -> Result<Vec<usize>, Error> {
        let first = Header { path: &self.first, names: &self.header };
        Header { path, names: &self.options.respell(arrow::names(schema)) }
            .align(first, &self.wanted)
    }
}

impl Kept {
    pub fn has_arbitrary_order(&self) -> bool {
        (self.is_dictionary || matches!(self.column_type, ColumnType::Text(_)))
            && !self.keeps_level_order
    }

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
