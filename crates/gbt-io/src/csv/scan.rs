//! One parallel pass over the rows of a CSV file.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::layout::Layout;
use super::piece::{Piece, Plan};
use super::records::{Malformed, Records, extent};
use crate::error::quote;
use crate::origin::RowLines;
use crate::{EmptyRows, Error, lines};

/// Reads the columns at the given positions, each by its plan. Gives each column's pieces, and the
/// line of each row.
pub(super) fn scan<'t>(
    layout: &Layout<'t>,
    columns: &[(usize, Plan)],
) -> Result<(Vec<Vec<Piece<'t>>>, RowLines), Error> {
    let (mut position, mut line) = layout.body;
    // A wide file needs longer chunks, or its pieces would hold a handful of rows each.
    let size = lines::CHUNK_BYTES.max(layout.names.len() * 512);
    let ranges = lines::chunks(layout.text, position, size);
    let read = |range: &Range<usize>| Chunk::read(layout, columns, range);
    let guesses: Vec<_> = ranges.par_iter().map(read).collect();

    let mut pieces: Vec<_> = columns.iter().map(|_| Vec::with_capacity(ranges.len())).collect();
    let mut rows = RowLines::default();
    for (range, guess) in ranges.iter().zip(guesses) {
        // Each chunk was read as if it began with a record. One that began inside quotes is read
        // again, from where the chunk before it really ended.
        let chunk = if range.start == position { guess } else { read(&(position..range.end)) };
        let chunk = chunk.map_err(|bad| Error::line(layout.path, line + bad.line, bad.problem))?;
        rows.append(&chunk.rows, line);
        (position, line) = (chunk.end, line + chunk.lines);
        pieces.iter_mut().zip(chunk.pieces).for_each(|(column, piece)| column.push(piece));
    }
    Ok((pieces, rows))
}

struct Chunk<'t> {
    pieces: Vec<Piece<'t>>,
    rows: RowLines,
    lines: usize,
    end: usize,
}

impl<'t> Chunk<'t> {
    /// Reads the records that start in `range`.
    fn read(
        layout: &Layout<'t>,
        columns: &[(usize, Plan)],
        range: &Range<usize>,
    ) -> Result<Self, Malformed> {
        let width = layout.names.len();
        let bytes = layout.text.as_bytes().get(range.clone()).unwrap_or_default();
        let capacity = (memchr::memchr_iter(b'\n', bytes).count() + 1).min(bytes.len() / width);
        let mut pieces: Vec<_> = columns.iter().map(|c| Piece::new(c.1, capacity)).collect();
        let mut records = Records::new(layout.text, range.start, layout.delimiter);
        let (mut cells, mut rows) = (Vec::with_capacity(width), RowLines::default());
        while records.position < range.end {
            let line = records.line;
            records.read(&mut cells)?;
            let filled = extent(&cells);
            // With one column, an empty line is how a missing value is written.
            if filled == 0 && width > 1 {
                let is_whole_row = cells.len() == width;
                match layout.empty_rows {
                    EmptyRows::Keep if is_whole_row => {}
                    EmptyRows::Refuse if is_whole_row && records.position < layout.filled_end => {
                        let problem = "every cell is empty, which could be a gap or a row of missing \
                                       values; give --empty-rows skip or --empty-rows keep";
                        return Err(Malformed { line, problem: problem.into() });
                    }
                    _ => continue,
                }
            }
            if cells.len() < layout.required || filled > width {
                return Err(Malformed { line, problem: ragged(layout, cells.len()) });
            }
            if cells.len() < width {
                cells.resize(width, Cow::Borrowed(""));
            }
            for (piece, &(position, _)) in pieces.iter_mut().zip(columns) {
                piece.push(&cells[position]);
            }
            rows.push(line, 1);
        }
        Ok(Self { pieces, rows, lines: records.line, end: records.position })
    }
}

fn ragged(layout: &Layout<'_>, found: usize) -> String {
    let (expected, line) = (layout.names.len(), layout.header_line);
    let delimiter = quote(&char::from(layout.delimiter).to_string());
    let plural = if found == 1 { "" } else { "s" };
    format!(
        "the row has {found} cell{plural}, but the header on line {line} has {expected}; a cell \
         that holds {delimiter} needs quotes, and --delimiter names another separator"
    )
}
