//! Cells as CSV and as JSON.

use std::io;

use rayon::prelude::*;

use super::cells::{Cell, Speller};
use crate::cell::Class;

/// About how many cells one task spells.
const TASK_CELLS: usize = 1 << 14;

pub(super) fn csv_header(names: &[String]) -> Vec<u8> {
    let mut line = Vec::new();
    csv_line(names.iter().map(|name| Cell::Text(name)), &mut line);
    line
}

/// Runs of lines, in order.
pub(super) fn csv_rows(columns: &[Speller<'_>], rows: usize) -> Vec<Vec<u8>> {
    let size = TASK_CELLS.div_ceil(columns.len().max(1));
    let run = |task: usize| {
        let mut text = Vec::new();
        for row in task * size..rows.min((task + 1) * size) {
            csv_line(columns.iter().map(|spell| spell(row)), &mut text);
        }
        text
    };
    (0..rows.div_ceil(size)).into_par_iter().map(run).collect()
}

fn csv_line<'a>(cells: impl Iterator<Item = Cell<'a>>, out: &mut Vec<u8>) {
    for (at, cell) in cells.enumerate() {
        if at > 0 {
            out.push(b',');
        }
        match cell {
            Cell::Missing | Cell::List(_) => {}
            Cell::Float(number) => out.extend(ryu::Buffer::new().format(number).as_bytes()),
            Cell::Bare(text) => out.extend(text.as_bytes()),
            Cell::Text(text) => csv_text(text, out),
            Cell::Spelt(text) => csv_text(&text, out),
        }
    }
    out.push(b'\n');
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn csv_text(text: &str, out: &mut Vec<u8>) {
    let body = text.trim_start();
    let is_formula = body.len() > 1
        && body.starts_with(['=', '+', '-', '@'])
        && Class::of(body) != Class::Number;
    let needs_quotes = text.bytes().any(|byte| b",;\t\"\r\n".contains(&byte));
    out.extend(needs_quotes.then_some(b'"'));
    out.extend(is_formula.then_some(b'\''));
    if needs_quotes {
        out.extend(text.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend(text.as_bytes());
    }
}

/// A column's cells, with commas between.
pub(super) fn json_items<'a>(
    cells: impl Iterator<Item = Cell<'a>>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    for (at, cell) in cells.enumerate() {
        if at > 0 {
            out.push(b',');
        }
        match cell {
            Cell::Missing => out.extend(b"null"),
            Cell::Float(number) => serde_json::to_writer(&mut *out, &number)?,
            Cell::Bare(text) => out.extend(text.as_bytes()),
            Cell::Text(text) => serde_json::to_writer(&mut *out, text)?,
            Cell::Spelt(text) => serde_json::to_writer(&mut *out, &text)?,
            Cell::List(items) => {
                out.push(b'[');
                json_items(items.into_iter(), out)?;
                out.push(b']');
            }
        }
    }
    Ok(())
}
