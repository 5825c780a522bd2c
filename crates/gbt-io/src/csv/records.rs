//! Cuts CSV text into records of trimmed cells.
//!
//! Most cells are slices of the text. `csv_core` reads those with escaped quotes or line ends.

use std::borrow::Cow;

use csv_core::ReadFieldResult;

use crate::{MAX_LINE_BYTES, lines};

/// The most columns that a CSV file can have.
pub const MAX_CSV_COLUMNS: usize = 1_000_000;

/// The delimiter of a file with one column: a byte that UTF-8 never has.
pub(super) const NO_DELIMITER: u8 = 0xff;

pub(super) type Cells<'t> = Vec<Cow<'t, str>>;

/// What is wrong with a record, and its line.
pub(super) struct Malformed {
    pub line: usize,
    pub problem: String,
}

pub(super) struct Records<'t> {
    text: &'t str,
    delimiter: u8,
    /// The byte that is read next.
    pub position: usize,
    /// The line that is read next, counted from 0 where reading began.
    pub line: usize,
    /// Whether a quoted cell has run to the end of the text, and so may go on beyond it.
    pub ran_out: bool,
    /// Made when it is first needed, which takes as long as reading a hundred lines.
    quoted: Option<csv_core::Reader>,
    unquoted: Vec<u8>,
}

impl<'t> Records<'t> {
    pub fn new(text: &'t str, position: usize, delimiter: u8) -> Self {
        let quoted = None;
        Self { text, delimiter, position, line: 0, ran_out: false, quoted, unquoted: vec![0; 1024] }
    }

    /// Replaces `cells` with the next record.
    pub fn read(&mut self, cells: &mut Cells<'t>) -> Result<(), Malformed> {
        let (bytes, start) = (self.text.as_bytes(), self.position);
        let mut at = start;
        cells.clear();
        loop {
            while bytes.get(at) == Some(&b' ') {
                at += 1;
            }
            if let Some((cell, end)) = self.slice_cell(at) {
                cells.push(trim(cell).into());
                at = end;
            } else {
                cells.push(self.quoted_cell(at)?);
                at = self.position;
            }
            if bytes.get(at) != Some(&self.delimiter) {
                break;
            }
            if cells.len() == MAX_CSV_COLUMNS {
                let problem = format!("the row is over the limit of {MAX_CSV_COLUMNS} columns");
                return Err(self.malformed(problem));
            }
            at += 1;
        }
        if at - start > MAX_LINE_BYTES {
            return Err(self.malformed(lines::too_long()));
        }
        self.position = lines::after(bytes, at);
        self.line += 1;
        Ok(())
    }

    /// Appends the next record's cells, untrimmed, if it is one line of `width` of them and not all
    /// are blank. Any other record is left for [`read`](Self::read).
    #[inline]
    pub fn read_simple(&mut self, cells: &mut Vec<&'t str>, width: usize) -> bool {
        let before = cells.len();
        let is_row = |row: &[&str]| row.len() == width && row.iter().any(|it| !trim(it).is_empty());
        let Some(end) = self.simple_line(cells).filter(|_| is_row(&cells[before..])) else {
            cells.truncate(before);
            return false;
        };
        (self.position, self.line) = (lines::after(self.text.as_bytes(), end), self.line + 1);
        true
    }

    /// Splits the next line at every delimiter, and gives its end. That is right unless a quote is
    /// anywhere but around a whole cell. Finding all the delimiters first spares each cell from
    /// waiting for the one before.
    #[inline]
    fn simple_line(&self, cells: &mut Vec<&'t str>) -> Option<usize> {
        let (bytes, start) = (self.text.as_bytes(), self.position);
        let first = memchr::memchr3(b'\n', b'\r', b'"', &bytes[start..]).map(|at| start + at)?;
        let has_quotes = bytes[first] == b'"';
        let end = if has_quotes { lines::end(bytes, first) } else { first };
        if end - start >= MAX_CSV_COLUMNS || self.delimiter == b' ' {
            return None;
        }
        let (mut from, mut quotes) = (start, 0);
        for block in (start..=end).step_by(64) {
            let mut stops = positions(bytes.get(block..)?.first_chunk()?, self.delimiter);
            if end - block < 64 {
                let last = 1 << (end - block);
                stops = stops & (last - 1) | last;
            }
            while stops != 0 {
                let stop = block + stops.trailing_zeros() as usize;
                let mut cell = &self.text[from..stop];
                if has_quotes && let Some(opened) = cell.strip_prefix('"') {
                    (cell, quotes) = (opened.strip_suffix('"')?, quotes + 2);
                }
                cells.push(cell);
                (from, stops) = (stop + 1, stops & (stops - 1));
            }
        }
        (!has_quotes || memchr::memchr_iter(b'"', &bytes[first..end]).count() == quotes)
            .then_some(end)
    }

    /// The cell at `start` and its end, if it has no quotes but a pair around it, on one line.
    #[inline]
    fn slice_cell(&self, start: usize) -> Option<(&'t str, usize)> {
        let bytes = self.text.as_bytes();
        if bytes.get(start) != Some(&b'"') {
            let end = self.find(self.delimiter, start);
            return Some((&self.text[start..end], end));
        }
        let close = self.find(b'"', start + 1);
        let &[b'"', next] = bytes[close..].first_chunk()? else { return None };
        [self.delimiter, b'\n', b'\r']
            .contains(&next)
            .then(|| (&self.text[start + 1..close], close + 1))
    }

    /// The next `stop` or line end. Cells are too short to repay a call to `memchr`, so this tests
    /// eight bytes at a time in place.
    #[inline]
    fn find(&self, stop: u8, mut at: usize) -> usize {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let (bytes, ends) = (self.text.as_bytes(), [stop, b'\n', b'\r']);
        while let Some(word) = bytes[at..].first_chunk() {
            // The lowest set bit marks the first zero byte of `difference`.
            let zeros = |difference: u64| difference.wrapping_sub(ONES) & !difference & (ONES << 7);
            let word = u64::from_le_bytes(*word);
            let found = ends.iter().fold(0, |all, &end| all | zeros(word ^ (ONES * end as u64)));
            if found != 0 {
                return at + found.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        at + bytes[at..].iter().take_while(|byte| !ends.contains(byte)).count()
    }

    /// Reads the cell whose opening quote is at `start`, and stops on the byte that ends it.
    #[inline(never)]
    fn quoted_cell(&mut self, start: usize) -> Result<Cow<'t, str>, Malformed> {
        let bytes = self.text.as_bytes();
        let input = &bytes[start..bytes.len().min(start + MAX_LINE_BYTES)];
        let (mut read, mut written) = (0, 0);
        let build = || csv_core::ReaderBuilder::new().delimiter(self.delimiter).build();
        let quoted = self.quoted.get_or_insert_with(build);
        quoted.reset();
        loop {
            let (result, taken, given) =
                quoted.read_field(&input[read..], &mut self.unquoted[written..]);
            (read, written) = (read + taken, written + given);
            match result {
                ReadFieldResult::Field { .. } => break read -= 1,
                _ if read == input.len() => break self.ran_out = read < MAX_LINE_BYTES,
                _ => self.unquoted.resize(self.unquoted.len() * 2, 0),
            }
        }
        self.position = start + read;
        let Some(raw) = self.text.get(start..self.position).filter(|_| read < MAX_LINE_BYTES)
        else {
            return Err(self.unclosed());
        };
        let padding = raw.len() - raw.trim_end().len();
        let content = &self.unquoted[..written.saturating_sub(padding)];
        let (mut quotes, mut multiline) = (0, false);
        for &byte in content {
            quotes += usize::from(byte == b'"');
            multiline |= matches!(byte, b'\n' | b'\r');
        }
        // The library forgives any misplaced quote, which can swallow rows. A sound cell is its
        // content with each quote doubled, between two more.
        let inner = raw.trim_end()[1..].strip_suffix('"');
        let Some(inner) = inner.filter(|inner| inner.len() == content.len() + quotes) else {
            let only_starts_with_quote = raw.matches('"').count().is_multiple_of(2)
                && !raw.bytes().any(|byte| [self.delimiter, b'\n', b'\r'].contains(&byte));
            return only_starts_with_quote.then(|| trim(raw).into()).ok_or_else(|| self.unclosed());
        };
        if multiline {
            self.line += lines::count_ends(inner);
        }
        Ok(match quotes {
            0 => trim(inner).into(),
            _ => String::from_utf8_lossy(content).trim().to_owned().into(),
        })
    }

    fn unclosed(&self) -> Malformed {
        let problem = "a quote opens a cell but is not closed at its end; close it, and write a \
                       quote inside a cell as \"\"";
        self.malformed(problem.into())
    }

    fn malformed(&self, problem: String) -> Malformed {
        Malformed { line: self.line, problem }
    }
}

/// A bit for each byte of `block` that is `wanted`.
#[inline]
fn positions(block: &[u8; 64], wanted: u8) -> u64 {
    // The comparison vectorises, and the product gathers a word's eight answers in its top byte.
    let equal = block.map(|byte| u8::from(byte == wanted));
    let words = equal.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
    words.enumerate().fold(0, |bits, (at, word)| {
        bits | word.wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at)
    })
}

#[inline]
pub(super) fn trim(cell: &str) -> &str {
    let bare = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if bare(cell.as_bytes().first()) && bare(cell.as_bytes().last()) { cell } else { cell.trim() }
}

/// How many of a record's cells there are up to the last one that is not empty.
pub(super) fn extent(cells: &[Cow<'_, str>]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
