//! LIBSVM text: on each line a label, then `index:value` entries.

use gbt_table::{Column, MAX_COLUMNS, SparseRows, Table};
use rayon::prelude::*;

use crate::cell::number_type;
use crate::error::quote;
use crate::origin::RowLines;
use crate::source::{Text, has_extension};
use crate::{Error, Frame, MAX_LINE_BYTES, Origin, chunked, lines};

/// Whether the file's name or its first lines say that it is LIBSVM.
pub(crate) fn recognise(text: &Text<'_>) -> bool {
    let is_entry = |word: &str| {
        let (index, _) = word.split_once(':').unwrap_or_default();
        index == "qid" || index.parse::<u64>().is_ok()
    };
    // A header has neither a label nor an entry first, so CSV fails on its first line.
    let is_row = |line: &&str| words(line).take(1).all(|w| is_entry(w) || number(w).is_some());
    let mut rows = lines::split(&text.content).take(1000).take_while(is_row);
    has_extension(text.path, &["svm", "libsvm", "svmlight"])
        || rows.any(|line| words(line).take(2).any(is_entry))
}

pub(crate) fn read(texts: &[Text<'_>]) -> Result<Frame, Error> {
    let (mut chunks, mut origin) = (Vec::new(), Origin::new("line"));
    for text in texts {
        let ranges = lines::chunks(&text.content, 0, lines::CHUNK_BYTES).into_par_iter();
        let parsed: Vec<_> = ranges.map(|range| Chunk::parse(&text.content[range])).collect();
        let (mut rows, mut first_line) = (RowLines::default(), 1);
        for chunk in parsed {
            let chunk = chunk
                .map_err(|(line, problem)| Error::line(text.path, first_line + line, problem))?;
            rows.append(&chunk.rows, first_line);
            first_line += chunk.lines;
            chunks.push(chunk);
        }
        origin.push(text.path, rows);
    }
    let labels = labels(&chunks, &origin)?;
    let queries = || chunks.iter().flat_map(|chunk| chunk.queries.iter().copied());
    let queries = queries().any(|id| id.is_some()).then(|| Column::from_texts(queries()));
    let width = chunks.iter().map(|chunk| chunk.width).max().unwrap_or(0);
    let mut columns = Vec::with_capacity(chunks.iter().map(|chunk| chunk.columns.len()).sum());
    let (mut offsets, mut values) = (vec![0], Vec::new());
    for chunk in chunks {
        offsets.extend(chunk.ends.iter().map(|end| columns.len() + end));
        columns.extend(chunk.columns);
        values.push(Column::new(chunk.values));
    }
    let values = chunked::concat(values, gbt_table::ColumnType::Float);
    let table = Table::from_sparse(SparseRows::new(width, offsets, columns, values)?.open_ended())?;
    Ok(Frame {
        table,
        labels,
        queries,
        header: Vec::new(),
        dictionaries: Default::default(),
        origin,
    })
}

/// The labels, which every row must have unless none does.
fn labels(chunks: &[Chunk<'_>], origin: &Origin) -> Result<Option<Column<'static>>, Error> {
    let rows = || chunks.iter().flat_map(|chunk| &chunk.labels);
    let Some(labelled) = rows().position(Option::is_some) else { return Ok(None) };
    if let Some(bare) = rows().position(Option::is_none) {
        let problem = format!("the row has no label, but {} has one", origin.locate(labelled));
        return Err(origin.error(bare, problem));
    }
    let labels: Vec<f64> = rows().flatten().copied().collect();
    let column_type = number_type(&labels);
    Ok(Some(Column::new(labels).with_type(column_type)))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let comment = memchr::memchr(b'#', line.as_bytes());
    line[..comment.unwrap_or(line.len())].split_ascii_whitespace()
}

fn number(word: &str) -> Option<f64> {
    fast_float2::parse(word).ok()
}

#[derive(Default)]
struct Chunk<'a> {
    lines: usize,
    rows: RowLines,
    labels: Vec<Option<f64>>,
    queries: Vec<Option<&'a str>>,
    /// Where each row's entries end.
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    width: usize,
}

impl<'a> Chunk<'a> {
    /// Fails with a line, counted from 0, and what is wrong with it.
    fn parse(text: &'a str) -> Result<Self, (usize, String)> {
        let mut chunk = Self::default();
        let entries = memchr::memchr_iter(b':', text.as_bytes()).count();
        chunk.columns.reserve_exact(entries);
        chunk.values.reserve_exact(entries);
        for line in lines::split(text) {
            chunk.push_line(line).map_err(|problem| (chunk.lines, problem))?;
            chunk.lines += 1;
        }
        Ok(chunk)
    }

    fn push_line(&mut self, line: &'a str) -> Result<(), String> {
        if line.len() > MAX_LINE_BYTES {
            return Err(lines::too_long());
        }
        let mut words = words(line).peekable();
        if words.peek().is_none() {
            return Ok(());
        }
        let label = words.next_if(|word| !word.contains(':')).map(|word| {
            number(word).ok_or_else(|| {
                let label = quote(word);
                format!("the label {label} is not a number; if this is CSV, pass --format csv")
            })
        });
        self.labels.push(label.transpose()?);
        self.queries.push(words.next_if(|word| word.starts_with("qid:")).map(|word| &word[4..]));
        let start = self.columns.len();
        words.try_for_each(|word| self.push_entry(word))?;
        check_distinct(&self.columns[start..])?;
        self.ends.push(self.columns.len());
        self.rows.push(self.lines, 1);
        Ok(())
    }

    #[inline]
    fn push_entry(&mut self, word: &str) -> Result<(), String> {
        let (mut index, mut digits) = (0usize, 0);
        for digit in word.bytes().take_while(u8::is_ascii_digit) {
            index = (index * 10 + usize::from(digit - b'0')).min(MAX_COLUMNS);
            digits += 1;
        }
        let Some(value) = word[digits..].strip_prefix(':').filter(|_| digits > 0).and_then(number)
        else {
            return Err(format!("{} is not an index and a number, such as `3:0.5`", quote(word)));
        };
        if index == MAX_COLUMNS {
            return Err(format!("the index of {} must be below {MAX_COLUMNS}", quote(word)));
        }
        self.width = self.width.max(index + 1);
        self.columns.push(index as u32);
        self.values.push(value);
        Ok(())
    }
}

/// Readers disagree on whether a repeated index adds up or overwrites, so it has no one meaning.
fn check_distinct(columns: &[u32]) -> Result<(), String> {
    if columns.is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    let mut sorted = columns.to_vec();
    sorted.sort_unstable();
    let repeat = sorted.windows(2).find(|pair| pair[0] == pair[1]);
    repeat.map_or(Ok(()), |pair| Err(format!("the index {} appears twice", pair[0])))
}
