//! One parallel pass over a file's share of a window.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::layout::Layout;
use super::piece::{Piece, Plan};
use super::records::{Malformed, Records, extent, trim};
use super::totals::Labels;
use crate::dictionary::Known;
use crate::error::quote;
use crate::origin::RowLines;
use crate::window::Part;
use crate::{EmptyRows, Error};

/// A file that is being read.
pub(super) struct File {
    pub layout: Layout,
    /// Where each kept column is.
    pub positions: Vec<usize>,
    /// The line of a row of bare delimiters that is an error if any row follows it.
    pub gap: Option<usize>,
}

/// A column to read.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'t> {
    /// Which of the kept columns it is.
    pub index: usize,
    pub plan: Plan,
    /// The levels of its earlier rows, if they are few.
    pub known: Option<&'t Known>,
}

/// About how many cells are cut out of the text before each column takes its own. They stay in the
/// cache, and so does a column's dictionary while it has its turn.
const BLOCK_CELLS: usize = 1 << 12;

/// How far a scan came.
pub(super) struct Progress {
    pub bytes: usize,
    pub lines: usize,
    pub gap: Option<usize>,
}

pub(super) struct Scanned<'t> {
    /// For each column.
    pub pieces: Vec<Vec<Piece<'t>>>,
    pub rows: RowLines,
    pub labels: Labels,
    pub progress: Progress,
}

/// Reads the listed kept columns, each by its plan.
pub(super) fn scan<'t>(part: &'t Part<File>, wanted: &[Wanted<'t>]) -> Result<Scanned<'t>, Error> {
    let File { layout, positions, gap, .. } = &part.state;
    let columns: Vec<_> = wanted.iter().map(|&column| (positions[column.index], column)).collect();
    // A wide file needs longer chunks, or its pieces would hold a handful of rows each.
    let ranges = part.chunks(columns.len() * 512);
    let read = |range: &Range<usize>| Chunk::read(part, &columns, range);
    let guesses: Vec<_> = ranges.par_iter().map(read).collect();

    let mut pieces: Vec<_> = columns.iter().map(|_| Vec::with_capacity(ranges.len())).collect();
    let (mut rows, mut position, mut line, mut gap) =
        (RowLines::default(), 0, part.text.line, *gap);
    let mut labels = Labels::default();
    for (range, guess) in ranges.iter().zip(guesses) {
        // Each chunk was read as if it began with a record. One that began inside quotes is read
        // again, from where the chunk before it really ended.
        let chunk = if range.start == position { guess } else { read(&(position..range.end)) };
        if let Some(gap) = gap.filter(|_| chunk.rows.len() > 0 || chunk.malformed.is_some()) {
            return Err(Error::line(&layout.path, gap, GAP));
        }
        if let Some(bad) = chunk.malformed {
            return Err(Error::line(&layout.path, line + bad.line, bad.problem));
        }
        labels.append(chunk.labels, rows.len());
        rows.append(&chunk.rows, line);
        gap = gap.or(chunk.gap.map(|gap| line + gap));
        (position, line) = (chunk.end, line + chunk.lines);
        pieces.iter_mut().zip(chunk.pieces).for_each(|(column, piece)| column.push(piece));
        if position < range.end {
            break;
        }
    }
    let progress = Progress { bytes: position, lines: line - part.text.line, gap };
    Ok(Scanned { pieces, rows, labels, progress })
}

const GAP: &str = "every cell is empty, which could be a gap or a row of missing values; give \
                   --empty-rows skip or --empty-rows keep";

/// Its lines count from 0.
#[derive(Default)]
struct Chunk<'t> {
    pieces: Vec<Piece<'t>>,
    rows: RowLines,
    labels: Labels,
    lines: usize,
    end: usize,
    gap: Option<usize>,
    malformed: Option<Malformed>,
}

impl<'t> Chunk<'t> {
    /// Reads the records that start in `range`, up to one whose end is not at hand.
    fn read(part: &'t Part<File>, columns: &[(usize, Wanted<'t>)], range: &Range<usize>) -> Self {
        let (text, File { layout, .. }) = (part.text.lines(), &part.state);
        let width = layout.names.len();
        let bytes = text.as_bytes().get(range.clone()).unwrap_or_default();
        let capacity = (memchr::memchr_iter(b'\n', bytes).count() + 1).min(bytes.len() / width);
        let pieces = columns
            .iter()
            .map(|column| Piece::new(column.1.plan, capacity, column.1.known))
            .collect();
        let mut chunk = Self { pieces, end: range.start, ..Self::default() };
        let mut records = Records::new(text, range.start, layout.delimiter);
        let (mut cells, mut block) = (Vec::new(), Vec::new());
        while chunk.end < range.end {
            if chunk.gap.is_none() && records.read_simple(&mut block, width) {
                let row = &block[block.len() - width..];
                if let Err(bad) = chunk.add_row(layout, |at| trim(row[at])) {
                    return Self { malformed: Some(bad), ..chunk };
                }
                (chunk.end, chunk.lines) = (records.position, records.line);
                if block.len() >= BLOCK_CELLS {
                    chunk.take_block(columns, width, &mut block);
                }
                continue;
            }
            chunk.take_block(columns, width, &mut block);
            let read = records.read(&mut cells);
            if records.ran_out && !part.text.is_whole() {
                break;
            }
            if let Err(bad) = read.and_then(|()| chunk.push(layout, columns, &mut cells)) {
                let gap = chunk.gap.map(|line| Malformed { line, problem: GAP.into() });
                return Self { malformed: gap.or(Some(bad)), ..chunk };
            }
            (chunk.end, chunk.lines) = (records.position, records.line);
        }
        chunk.take_block(columns, width, &mut block);
        chunk.pieces.iter_mut().for_each(Piece::finish);
        chunk
    }

    /// Hands the cells of some rows, one row after another, to their columns.
    fn take_block(
        &mut self,
        columns: &[(usize, Wanted<'t>)],
        width: usize,
        block: &mut Vec<&'t str>,
    ) {
        if block.is_empty() {
            return;
        }
        for (piece, &(position, _)) in self.pieces.iter_mut().zip(columns) {
            piece.extend(block.chunks_exact(width).map(|row| trim(row[position])));
        }
        block.clear();
    }

    #[inline]
    fn add_row<'c>(
        &mut self,
        layout: &Layout,
        cell: impl Fn(usize) -> &'c str,
    ) -> Result<(), Malformed> {
        layout.repeat.check(&cell).map_err(|problem| Malformed { line: self.lines, problem })?;
        let mut cells = layout.names.iter().enumerate().map(|(at, name)| (cell(at), name));
        if let Some((cell, name)) = cells.find(|(cell, _)| !cell.is_empty()) {
            self.labels.note(self.rows.len(), name, cell);
        }
        self.rows.push(self.lines, 1);
        Ok(())
    }

    #[inline]
    fn push(
        &mut self,
        layout: &Layout,
        columns: &[(usize, Wanted<'t>)],
        cells: &mut Vec<Cow<'t, str>>,
    ) -> Result<(), Malformed> {
        let (width, filled, line) = (layout.names.len(), extent(cells), self.lines);
        // With one column, an empty line is how a missing value is written.
        if filled == 0 && width > 1 {
            match layout.empty_rows {
                EmptyRows::Keep if cells.len() == width => {}
                EmptyRows::Refuse if cells.len() == width => {
                    self.gap.get_or_insert(line);
                    return Ok(());
                }
                _ => return Ok(()),
            }
        }
        if let Some(line) = self.gap {
            return Err(Malformed { line, problem: GAP.into() });
        }
        if cells.len() < layout.required || filled > width {
            return Err(Malformed { line, problem: ragged(layout, cells.len()) });
        }
        if cells.len() < width {
            cells.resize(width, Cow::Borrowed(""));
        }
        for (piece, &(position, _)) in self.pieces.iter_mut().zip(columns) {
            piece.extend(std::iter::once(cells[position].clone()));
        }
        self.add_row(layout, |at| &cells[at])
    }
}

fn ragged(layout: &Layout, found: usize) -> String {
    let (expected, line) = (layout.names.len(), layout.header_line);
    let delimiter = quote(&char::from(layout.delimiter).to_string());
    let plural = if found == 1 { "" } else { "s" };
    format!(
        "the row has {found} cell{plural}, but the header on line {line} has {expected}; a cell \
         that holds {delimiter} needs quotes, and --delimiter names another separator"
    )
}
