//! One parallel pass over a file's share of a window.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::layout::Layout;
use super::piece::{Piece, Plan};
use super::records::{Malformed, Records, extent};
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
    /// For each of its columns, the levels of the latest chunk, which the next makes room for.
    pub levels: Vec<AtomicUsize>,
}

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
    pub progress: Progress,
}

/// Reads the listed kept columns, each by its plan.
pub(super) fn scan<'t>(
    part: &'t Part<File>,
    plans: &[(usize, Plan)],
) -> Result<Scanned<'t>, Error> {
    let File { layout, positions, gap, .. } = &part.state;
    let columns: Vec<_> = plans.iter().map(|&(index, plan)| (positions[index], plan)).collect();
    // A wide file needs longer chunks, or its pieces would hold a handful of rows each.
    let ranges = part.chunks(columns.len() * 512);
    let read = |range: &Range<usize>| Chunk::read(part, &columns, range);
    let guesses: Vec<_> = ranges.par_iter().map(read).collect();

    let mut pieces: Vec<_> = columns.iter().map(|_| Vec::with_capacity(ranges.len())).collect();
    let (mut rows, mut position, mut line, mut gap) =
        (RowLines::default(), 0, part.text.line, *gap);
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
        rows.append(&chunk.rows, line);
        gap = gap.or(chunk.gap.map(|gap| line + gap));
        (position, line) = (chunk.end, line + chunk.lines);
        pieces.iter_mut().zip(chunk.pieces).for_each(|(column, piece)| column.push(piece));
        if position < range.end {
            break;
        }
    }
    let progress = Progress { bytes: position, lines: line - part.text.line, gap };
    Ok(Scanned { pieces, rows, progress })
}

const GAP: &str = "every cell is empty, which could be a gap or a row of missing values; give \
                   --empty-rows skip or --empty-rows keep";

/// Its lines count from 0.
#[derive(Default)]
struct Chunk<'t> {
    pieces: Vec<Piece<'t>>,
    rows: RowLines,
    lines: usize,
    end: usize,
    gap: Option<usize>,
    malformed: Option<Malformed>,
}

impl<'t> Chunk<'t> {
    /// Reads the records that start in `range`, up to one whose end is not at hand.
    fn read(part: &'t Part<File>, columns: &[(usize, Plan)], range: &Range<usize>) -> Self {
        let (text, File { layout, levels, .. }) = (part.text.lines(), &part.state);
        let width = layout.names.len();
        let bytes = text.as_bytes().get(range.clone()).unwrap_or_default();
        let capacity = (memchr::memchr_iter(b'\n', bytes).count() + 1).min(bytes.len() / width);
        let pieces = columns
            .iter()
            .map(|column| Piece::new(column.1, capacity, levels[column.0].load(Relaxed)))
            .collect();
        let mut chunk = Self { pieces, end: range.start, ..Self::default() };
        let mut records = Records::new(text, range.start, layout.delimiter);
        let mut cells = Vec::with_capacity(width);
        while chunk.end < range.end {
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
        for (piece, column) in chunk.pieces.iter_mut().zip(columns) {
            piece.finish();
            if let Piece::Text(texts) = piece {
                levels[column.0].store(texts.levels.len(), Relaxed);
            }
        }
        chunk
    }

    #[inline]
    fn push(
        &mut self,
        layout: &Layout,
        columns: &[(usize, Plan)],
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
            piece.push(&cells[position]);
        }
        self.rows.push(line, 1);
        Ok(())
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
