//! Parses a run of lines.

use gbt_table::MAX_COLUMNS;

use crate::error::quote;
use crate::origin::RowLines;
use crate::{MAX_LINE_BYTES, lines};

pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    let comment = memchr::memchr(b'#', line.as_bytes());
    line[..comment.unwrap_or(line.len())].split_ascii_whitespace()
}

pub(super) fn number(word: &str) -> Option<f64> {
    fast_float2::parse(word).ok()
}

#[derive(Default)]
pub(super) struct Chunk<'a> {
    pub lines: usize,
    pub rows: RowLines,
    pub labels: Vec<Option<f64>>,
    pub queries: Vec<Option<&'a str>>,
    /// Where each row's entries end.
    pub ends: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
    pub width: usize,
}

impl<'a> Chunk<'a> {
    /// Fails with a line, counted from 0, and what is wrong with it.
    pub fn parse(text: &'a str) -> Result<Self, (usize, String)> {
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
    let repeat = sorted.array_windows().find(|[a, b]| a == b);
    repeat.map_or(Ok(()), |[index, _]| Err(format!("the index {index} appears twice")))
}
