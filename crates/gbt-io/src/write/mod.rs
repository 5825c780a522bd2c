//! Writing results a batch at a time.

mod cells;
mod text;

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;

pub use self::cells::Cells;
use self::cells::speller;
pub(crate) use self::cells::spelt;
use crate::error::quote;
use crate::handle::Spool;
use crate::{Error, in_order};

/// What results are written as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// A header, and a line for each row. Text that a spreadsheet would run gets an apostrophe.
    #[default]
    Csv,
    /// An object with a list for each column.
    Json,
    /// Apache Parquet.
    Parquet,
}

impl Form {
    /// The form that a file's name asks for: CSV if it names no format.
    ///
    /// # Errors
    ///
    /// Fails if it names another format, whose programs would not open the file.
    pub fn of(path: &Path) -> Result<Self, Error> {
        const OTHERS: [&str; 10] =
            ["arrow", "bz2", "feather", "gz", "ods", "tsv", "xls", "xlsx", "zip", "zst"];
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "parquet" | "pq" => Ok(Self::Parquet),
            "json" => Ok(Self::Json),
            other if OTHERS.contains(&other) => {
                let expected = "a name that ends with .csv, .json or .parquet";
                Err(Error::Option { flag: "--output", value: path.display().to_string(), expected })
            }
            _ => Ok(Self::Csv),
        }
    }
}

/// Results that are held back until they are all known, so that an error leaves no part of them.
/// Past a little memory they wait in a temporary file that has no name.
pub struct Sheet {
    form: Form,
    names: Vec<String>,
    /// JSON that comes before the columns.
    members: String,
    budget: usize,
    /// Parquet's writer takes it over at the first rows.
    spool: Option<Spool>,
    parquet: Option<(ArrowWriter<Spool>, RecordBatch)>,
    /// For each column of JSON, where its runs of cells are in the spool.
    runs: Vec<Vec<Range<u64>>>,
}

impl Sheet {
    /// A sheet with these columns that buffers about `budget` bytes, and keeps the rest in `folder`
    /// or else in the system's temporary one.
    pub fn new(form: Form, names: Vec<String>, budget: usize, folder: Option<PathBuf>) -> Self {
        let (spool, runs) = (Some(Spool::new(budget / 4, folder)), vec![Vec::new(); names.len()]);
        Self { form, names, members: String::new(), budget, spool, parquet: None, runs }
    }

    /// Adds a list of texts, or null, to the object of [`Form::Json`].
    pub fn with_member(mut self, name: &str, texts: Option<&[String]>) -> Self {
        self.members += &format!("{}:{},", serde_json::json!(name), serde_json::json!(texts));
        self
    }

    /// Adds rows, on the current rayon pool.
    ///
    /// # Errors
    ///
    /// Fails if the temporary file does, or if the columns differ in number, length or type.
    pub fn push(&mut self, columns: &[Cells]) -> io::Result<()> {
        let named =
            self.names.iter().zip(columns).map(|(name, cells)| (name, cells.0.clone(), true));
        let batch = RecordBatch::try_from_iter_with_nullable(named).map_err(io::Error::other)?;
        if columns.len() != self.names.len() {
            return Err(io::Error::other("the columns do not match their names"));
        }
        let (rows, Some(spool)) = (batch.num_rows(), &mut self.spool) else {
            return self.push_parquet(batch);
        };
        let spellers = || {
            let spellers = columns.iter().map(|cells| speller(&cells.0).map_err(io::Error::other));
            spellers.collect::<io::Result<Vec<_>>>()
        };
        match self.form {
            Form::Parquet => self.push_parquet(batch),
            Form::Csv => {
                text::csv_rows(&spellers()?, rows).iter().try_for_each(|run| spool.write_all(run))
            }
            Form::Json if rows == 0 => Ok(()),
            Form::Json => {
                let texts = in_order(spellers()?.par_iter().map(|spell| {
                    let mut items = Vec::new();
                    text::json_items((0..rows).map(spell), &mut items).map(|()| items)
                }))?;
                for (runs, items) in self.runs.iter_mut().zip(texts) {
                    let start = spool.file.stream_position()?;
                    spool.write_all(&items)?;
                    runs.push(start..start + items.len() as u64);
                }
                Ok(())
            }
        }
    }

    fn push_parquet(&mut self, batch: RecordBatch) -> io::Result<()> {
        if let Some(spool) = self.spool.take() {
            let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
            for field in batch.schema().fields().iter().filter(|f| f.data_type().is_floating()) {
                properties =
                    properties.set_column_dictionary_enabled(field.name().as_str().into(), false);
            }
            let writer = ArrowWriter::try_new(spool, batch.schema(), Some(properties.build()))?;
            self.parquet = Some((writer, RecordBatch::new_empty(batch.schema())));
        }
        let Some((writer, first)) = &mut self.parquet else { return Ok(()) };
        let mut fields = first.schema_ref().fields().iter().zip(batch.schema_ref().fields());
        if let Some((old, new)) = fields.find(|(old, new)| old.data_type() != new.data_type()) {
            let (name, old, new) = (quote(old.name()), old.data_type(), new.data_type());
            return Err(io::Error::other(format!("column {name} is both {old} and {new}")));
        }
        writer.write(&batch)?;
        if writer.memory_size() > self.budget / 2 {
            writer.flush()?;
        }
        Ok(())
    }

    /// Writes all of it. Parquet needs at least one batch, though that may be empty.
    ///
    /// # Errors
    ///
    /// Fails if `out` or the temporary file does.
    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        let mut file = match (self.parquet, self.spool) {
            (Some((writer, _)), _) => writer.into_inner()?.file,
            (None, Some(spool)) if self.form != Form::Parquet => spool.file,
            _ => return Err(io::Error::other("there are no columns to write")),
        };
        if self.form != Form::Json {
            if self.form == Form::Csv {
                out.write_all(&text::csv_header(&self.names))?;
            }
            file.rewind()?;
            return io::copy(&mut io::BufReader::with_capacity(1 << 18, file), out).map(drop);
        }
        write!(out, "{{{}", self.members)?;
        for (at, (name, runs)) in self.names.iter().zip(self.runs).enumerate() {
            write!(out, "{}{}:[", if at > 0 { "," } else { "" }, serde_json::json!(name))?;
            for (at, run) in runs.into_iter().enumerate() {
                out.write_all(if at > 0 { b"," } else { b"" })?;
                file.seek(SeekFrom::Start(run.start))?;
                io::copy(&mut (&mut file).take(run.end - run.start), out)?;
            }
            out.write_all(b"]")?;
        }
        writeln!(out, "}}")
    }
}
