//! The flags that say how to read data.

use clap::Args;
use gbt::Files;
use gbt::io::{DateOrder, EmptyRows, Format, Percent};

/// Which columns are not features, and how text is read.
#[derive(Args)]
pub struct DataOptions {
    /// The column to predict, or several
    #[arg(long, value_name = "COL,...")]
    target: Vec<String>,

    /// The column to add to each raw score, such as a log exposure, or one for each output
    #[arg(long, value_name = "COL,...")]
    offset: Vec<String>,

    /// Columns to leave out
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    ignore: Vec<String>,

    /// csv, tsv, libsvm, parquet or arrow [default: told by the file]
    #[arg(long, help_heading = "Reading")]
    format: Option<Format>,

    /// The character between cells, or `tab` [default: told by the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = "Reading")]
    delimiter: Option<u8>,

    /// The decimal mark, . or , [default: told by the numbers]
    #[arg(long, value_name = "CHAR", help_heading = "Reading")]
    decimal: Option<char>,

    /// dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]
    #[arg(long, value_name = "ORDER", help_heading = "Reading")]
    date_order: Option<DateOrder>,

    /// The text's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    encoding: Option<String>,

    /// skip or keep rows whose every cell is empty [default: skip, but predict asks]
    #[arg(long, value_name = "ACTION", help_heading = "Reading")]
    empty_rows: Option<EmptyRows>,

    /// points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %
    #[arg(long, value_name = "SCALE", help_heading = "Reading")]
    percent: Option<Percent>,

    /// Read a row that looks like totals as data
    #[arg(long, help_heading = "Reading")]
    keep_totals: bool,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or `tab`"),
    }
}

impl DataOptions {
    pub fn files(self) -> Files {
        let mut files = Files::new();
        (files.roles.targets, files.roles.offsets) = (self.target, self.offset);
        files.ignore = self.ignore;
        (files.read.format, files.read.delimiter) = (self.format, self.delimiter);
        (files.read.decimal, files.read.date_order) = (self.decimal, self.date_order);
        (files.read.encoding, files.read.empty_rows) = (self.encoding, self.empty_rows);
        (files.read.percent, files.read.keep_totals) = (self.percent, self.keep_totals);
        files
    }
}

/// The same, for rows that have labels.
#[derive(Args)]
pub struct LabelledOptions {
    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,

    /// The column of queries when ranking, or of groups that validation must keep whole
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    #[command(flatten)]
    options: DataOptions,
}

impl LabelledOptions {
    pub fn files(self) -> Files {
        let mut files = self.options.files();
        (files.roles.weight, files.roles.group) = (self.weight, self.group);
        files
    }
}

/// How to read rows that a model is scored on.
#[derive(Args)]
pub struct ScoredOptions {
    /// Allow a column in which no category is known, and take all its values as missing
    #[arg(long, value_name = "BOOL", require_equals = true, value_parser = ["false"])]
    strict: Option<String>,

    #[command(flatten)]
    options: LabelledOptions,
}

impl ScoredOptions {
    pub fn files(self) -> Files {
        let mut files = self.options.files();
        files.strict = self.strict.map(|_| false);
        files
    }
}
