//! Finds a CSV file's delimiter and header from its first records.

use std::path::PathBuf;

use super::heading::Repeat;
use super::records::{Cells, Malformed, NO_DELIMITER, Records, extent};
use crate::cell::{Class, is_missing};
use crate::error::quote;
use crate::header::Header;
use crate::text::Text;
use crate::{EmptyRows, Error, ReadOptions, lines};

/// Where two fit equally well, the later wins: it is the less likely to be part of a cell.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_RECORDS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;

/// A record that is not blank.
struct Record<'t> {
    cells: Cells<'t>,
    line: usize,
    follows_blank: bool,
    /// The byte and the line after it.
    next: (usize, usize),
}

impl Record<'_> {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty())
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }
}

/// How one file is laid out.
pub(super) struct Layout {
    pub path: PathBuf,
    pub delimiter: u8,
    /// The header's cells, with a name made up for each empty one.
    pub names: Vec<String>,
    /// The columns whose header cell is empty.
    pub unnamed: Vec<usize>,
    /// How many cells a row must have: the unnamed columns at the end are optional.
    pub required: usize,
    pub header_line: usize,
    pub repeat: Repeat,
    pub empty_rows: EmptyRows,
}

/// A file's first rows.
pub(super) struct Rows {
    pub cells: Vec<Vec<String>>,
    /// The length of their text.
    pub bytes: usize,
    pub first_line: usize,
}

impl Layout {
    /// Moves `file` on to its first row.
    pub fn find(file: &mut Text, options: &ReadOptions) -> Result<(Self, Rows), Error> {
        let (layout, rows, (bytes, line)) = loop {
            let (declared, start) = declared_delimiter(file.lines());
            let given = options.delimiter.or(declared);
            let delimiters = if given.is_some() { given.as_slice() } else { &DELIMITERS };
            let sample = |&delimiter: &u8| Sample::read(file.lines(), start, delimiter);
            let samples: Vec<_> = delimiters.iter().map(sample).collect();
            let mut ran_out = samples.iter().any(|sample| sample.ran_out);
            let samples = samples.into_iter().filter(|sample| given.is_some() || sample.splits());
            let best = samples.max_by_key(Sample::merit).unwrap_or_else(|| sample(&NO_DELIMITER));
            ran_out |= best.ran_out;
            if file.is_whole() || !ran_out {
                break Self::of(file.path().to_owned(), best, options)?;
            }
            file.fill(2 * file.lines().len())?;
        };
        file.consume(bytes, line - 1);
        Ok((layout, rows))
    }

    /// Also gives the byte and the line at which the rows start.
    fn of(
        path: PathBuf,
        sample: Sample<'_>,
        options: &ReadOptions,
    ) -> Result<(Self, Rows, (usize, usize)), Error> {
        let Sample { delimiter, mut records, header, malformed, .. } = sample;
        if records.is_empty() {
            return Err(match malformed {
                Some(Malformed { line, problem }) => Error::line(&path, line, problem),
                None => Error::file(&path, "it is empty"),
            });
        }
        let rows = records.split_off(header + 1);
        let header = &records[header];
        // Numbers are names if a model has them all as names.
        if !header.filled().all(|name| options.kinds.contains_key(name)) {
            check_header(header, &rows).map_err(|bad| Error::line(&path, bad.line, bad.problem))?;
        }
        let columns = 0..header.cells.len();
        let name = |column: usize| match header.cell(column) {
            "" => format!("column_{}", column + 1),
            name => name.to_owned(),
        };
        let names = options.respell(columns.clone().map(name).collect());
        let owned = |row: &Record<'_>| row.cells.iter().map(|cell| cell.to_string()).collect();
        let layout = Self {
            path,
            delimiter,
            repeat: Repeat::new(owned(header), &names, options),
            names,
            unnamed: columns.filter(|&column| header.cell(column).is_empty()).collect(),
            required: extent(&header.cells),
            header_line: header.line,
            empty_rows: options.empty_rows.unwrap_or(EmptyRows::Skip),
        };
        let bytes = rows.last().map_or(0, |last| last.next.0 - header.next.0);
        let first_line = rows.first().map_or(0, |first| first.line);
        let cells = rows.iter().map(owned).collect();
        Ok((layout, Rows { cells, bytes, first_line }, header.next))
    }

    pub fn header(&self) -> Header<'_> {
        Header { path: &self.path, names: &self.names }
    }
}

/// The delimiter of Excel's first line `sep=;`, and the byte at which the records start.
fn declared_delimiter(text: &str) -> (Option<u8>, usize) {
    match lines::split(text).next().map(str::as_bytes) {
        Some(line @ &[b's', b'e', b'p', b'=', delimiter]) if delimiter != b'"' => {
            (Some(delimiter), lines::after(text.as_bytes(), line.len()))
        }
        _ => (None, 0),
    }
}

/// A file's first records under one delimiter.
struct Sample<'t> {
    delimiter: u8,
    records: Vec<Record<'t>>,
    header: usize,
    /// Why the sample ends early.
    malformed: Option<Malformed>,
    /// Whether more text could change it.
    ran_out: bool,
}

impl<'t> Sample<'t> {
    fn read(text: &'t str, start: usize, delimiter: u8) -> Self {
        let mut reader = Records::new(text, start, delimiter);
        reader.line = 1 + usize::from(start > 0);
        let (mut records, mut malformed, mut follows_blank) = (Vec::new(), None, false);
        while reader.position < text.len()
            && records.len() < SAMPLE_RECORDS
            && (reader.position < SAMPLE_BYTES || records.len() < 3)
        {
            let (mut cells, line) = (Vec::new(), reader.line);
            malformed = reader.read(&mut cells).err();
            if malformed.is_some() {
                break;
            }
            let blank = extent(&cells) == 0;
            if !blank {
                let next = (reader.position, reader.line);
                records.push(Record { cells, line, follows_blank, next });
            }
            follows_blank = blank;
        }
        let ran_out = reader.ran_out || reader.position >= text.len();
        Self { delimiter, header: below_title(&records).unwrap_or(0), records, malformed, ran_out }
    }

    /// Whether the header has more than one cell, or has too many or a bad one to tell.
    fn splits(&self) -> bool {
        self.records.get(self.header).is_none_or(|header| header.cells.len() > 1)
    }

    /// A delimiter that explains every line beats one that must take some for a title.
    fn merit(&self) -> (bool, usize) {
        let fit = self.fit();
        (fit == self.records.len() && self.malformed.is_none(), fit)
    }

    /// How many records are as wide as the header.
    fn fit(&self) -> usize {
        let Some(header) = self.records.get(self.header) else { return 0 };
        let fits = |record: &&Record<'_>| {
            record.cells.len() >= extent(&header.cells).max(2)
                && extent(&record.cells) <= header.cells.len()
        };
        self.records[self.header..].iter().filter(fits).count()
    }
}

/// The position of the header, if the first record is only a title above it.
///
/// Skipping a real header would lose a row and misname every column, so the record below must name
/// each column in use, and must either be words above values or be set off by a blank row.
fn below_title(records: &[Record<'_>]) -> Option<usize> {
    let body = &records[records.len() / 2..];
    let mut extents: Vec<_> = body.iter().map(|record| extent(&record.cells)).collect();
    extents.sort_unstable();
    let in_use = |&column: &usize| body.iter().any(|record| !record.cell(column).is_empty());
    // The first column is left out, because pandas and R do not name it.
    let used: Vec<_> = (1..*extents.get(extents.len() * 9 / 10)?).filter(in_use).collect();
    let position = records.iter().position(|r| used.iter().all(|&at| !r.cell(at).is_empty()))?;
    let (above, header, rows) =
        (&records[..position], &records[position], &records[position + 1..]);
    let all_words = header.filled().all(|cell| Class::of(cell) == Class::Word);
    let has_values = |row: &Record<'_>| row.filled().any(|cell| Class::of(cell).is_value());
    let is_short = |title: &Record<'_>| title.filled().count() * 2 <= used.len() + 1;
    let set_off = header.follows_blank && above.iter().all(is_short);
    let most_rows_have_values = || rows.iter().filter(|r| has_values(r)).count() * 2 > rows.len();
    (position > 0 && (set_off || (all_words && most_rows_have_values()))).then_some(position)
}

/// Refuses a header that is really a row, and a row that is really a second header.
fn check_header(header: &Record<'_>, rows: &[Record<'_>]) -> Result<(), Malformed> {
    let recurs = |column: usize, cell: &str, rows: &[Record<'_>]| {
        rows.iter().any(|row| row.cell(column) == cell)
    };
    let is_word = |cell: &str| Class::of(cell) == Class::Word;
    if let Some(value) = header.filled().find(|cell| Class::of(cell).is_value()) {
        // Some names, such as years, are numbers. But a name does not recur in its own column.
        let mut cells = header.cells.iter().enumerate();
        if !header.filled().any(is_word) || cells.any(|(at, c)| is_word(c) && recurs(at, c, rows)) {
            let problem = format!(
                "the file has no header row: this one holds values such as {}; add a first line \
                 that names the columns",
                quote(value)
            );
            return Err(Malformed { line: header.line, problem });
        }
    }
    // Survey tools write a row of `Response` below the questions.
    if let [first, rest @ ..] = rows
        && rest.len() >= 50
        && let Some(word) = first.filled().last().filter(|cell| is_word(cell) && !is_missing(cell))
        && first.filled().count() >= 4
        && first.filled().all(|cell| cell == word)
        && !rest.iter().any(|row| row.filled().any(|cell| cell == word))
    {
        let problem = format!("this row of {} is a second header row; delete it", quote(word));
        return Err(Malformed { line: first.line, problem });
    }
    Ok(())
}
