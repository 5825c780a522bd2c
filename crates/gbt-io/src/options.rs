use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use encoding_rs::{Encoding, UTF_8};
use gbt_table::Kind;

use crate::cell::Mark;
use crate::{Error, Percent};

/// What a file cannot say about itself. The defaults suit most files.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Columns whose kind is known already: from a model's schema, or declared categorical with an
    /// empty vocabulary. Names that the file lacks are ignored. Parquet has types of its own,
    /// which the schema checks when it binds them.
    pub kinds: HashMap<String, Kind>,
    /// Which columns to keep. The others are never typed, so they cause no error.
    pub columns: Columns,
    /// Columns to give also as the file has them, to be written out again.
    pub copies: Vec<String>,
    /// Whether a name in `kinds` may have underscores for the file's spaces. The column then takes it.
    pub underscored: bool,
    /// A CSV column of labels. If it has whole numbers and some have a zero in front, as in `01`, it
    /// is text, unless it has more than this many distinct values.
    pub labels: Option<(String, usize)>,
    /// The format, if not the one that the magic bytes, the extension and the content tell.
    pub format: Option<Format>,
    /// The ASCII character between the cells of CSV.
    pub delimiter: Option<u8>,
    /// The decimal mark of CSV: `.` or `,`.
    pub decimal: Option<char>,
    /// How to read a date such as 01/02/2024.
    pub date_order: Option<DateOrder>,
    /// The encoding of text that has no byte-order mark, such as `windows-1252`. UTF-8 by default.
    pub encoding: Option<String>,
    /// What a CSV row of bare delimiters is. They are skipped by default.
    pub empty_rows: Option<EmptyRows>,
    /// Whether a CSV row that looks like totals is data. It is an error by default.
    pub keep_totals: bool,
    /// For rows that go with those of training, the [`percentages`](crate::Frame::percentages) there.
    /// A column that has `%` on one side alone then needs `percent`.
    pub percentages: Option<Vec<String>>,
    /// Which bare number means the same as `51%`.
    pub percent: Option<Percent>,
}

impl ReadOptions {
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(bad) = self.delimiter.filter(|d| !d.is_ascii() || b"\"\r\n".contains(d)) {
            let expected = "an ASCII character other than a quote or a line end";
            return Err(invalid("--delimiter", char::from(bad), expected));
        }
        self.mark().and(self.encoding()).map(drop)
    }

    /// A file's names as `kinds` spells them.
    pub(crate) fn respell(&self, names: Vec<String>) -> Vec<String> {
        if self.underscored { gbt_table::underscored(&names, self.kinds.keys()) } else { names }
    }

    /// Where a respelt header has the columns to copy.
    pub(crate) fn copied(&self, header: &[String]) -> Vec<usize> {
        let find = |name: &str| header.iter().position(|found| found == name);
        let respelt = |name: &str| find(&name.replace(' ', "_")).filter(|_| self.underscored);
        self.copies.iter().filter_map(|name| find(name).or_else(|| respelt(name))).collect()
    }

    pub(crate) fn mark(&self) -> Result<Option<Mark>, Error> {
        match self.decimal {
            None => Ok(None),
            Some('.') => Ok(Some(Mark::Point)),
            Some(',') => Ok(Some(Mark::Comma)),
            Some(other) => Err(invalid("--decimal", other, "`.` or `,`")),
        }
    }

    pub(crate) fn encoding(&self) -> Result<&'static Encoding, Error> {
        let Some(label) = &self.encoding else { return Ok(UTF_8) };
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            invalid("--encoding", label, "a name such as windows-1252, latin1, utf-16le or sjis")
        })
    }
}

/// A choice of columns by name. Names that the data lacks are ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Columns {
    /// Every column.
    #[default]
    All,
    /// These columns.
    Only(Vec<String>),
    /// All but these columns.
    Except(Vec<String>),
}

impl Columns {
    /// The positions of the chosen names in `header`.
    pub(crate) fn positions(&self, header: &[String]) -> Vec<usize> {
        let (listed, keep_listed) = match self {
            Self::All => (&[][..], false),
            Self::Only(names) => (&names[..], true),
            Self::Except(names) => (&names[..], false),
        };
        let listed: HashSet<_> = listed.iter().collect();
        (0..header.len()).filter(|&at| listed.contains(&header[at]) == keep_listed).collect()
    }
}

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Delimited text with a header row, whatever the delimiter.
    Csv,
    /// Sparse rows of `label index:value ...`.
    Libsvm,
    /// Apache Parquet.
    Parquet,
    /// Arrow IPC, as a file (Feather) or as a stream.
    Arrow,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "csv" | "tsv" => Ok(Self::Csv),
            "libsvm" => Ok(Self::Libsvm),
            "parquet" => Ok(Self::Parquet),
            "arrow" | "feather" => Ok(Self::Arrow),
            _ => Err(invalid("--format", name, "csv, tsv, libsvm, parquet or arrow")),
        }
    }
}

/// The order of the day and the month in a date that ends with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// 31/01/2024, named `dmy`.
    DayFirst,
    /// 01/31/2024, named `mdy`.
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            _ => Err(invalid("--date-order", name, "dmy or mdy")),
        }
    }
}

/// What a CSV row of bare delimiters is. Spreadsheets write one for a gap, and pandas for a row
/// whose every value is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmptyRows {
    /// A gap, named `skip`.
    Skip,
    /// A row of missing values, named `keep`.
    Keep,
    /// An error, unless only such rows follow it. For when results must line up with the rows.
    Refuse,
}

impl FromStr for EmptyRows {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "skip" => Ok(Self::Skip),
            "keep" => Ok(Self::Keep),
            _ => Err(invalid("--empty-rows", name, "skip or keep")),
        }
    }
}

pub(crate) fn invalid(flag: &'static str, value: impl ToString, expected: &'static str) -> Error {
    Error::Option { flag, value: value.to_string(), expected }
}
