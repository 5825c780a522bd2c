//! Summing a node's rows into a histogram.
//!
//! Rows go into small packed cells that stay in cache, a chunk at a time. Cells that another chunk
//! could overflow are then moved to the histogram, and at the end all are.

use std::cell::Cell;
use std::mem::take;

use fearless_simd::dispatch;
use gbt_data::{Codes, MAX_PANEL_CELLS, Panel};
use gbt_kernel::{Buffer, pace, simd};

use super::add::{AHEAD, PASS_ROWS, SLOT_CELLS, add_chunk};
use super::histogram::Histogram;
use super::queue::Queue;
use crate::gradients::Packed;
use crate::lanes::{CHUNK_ROWS, Lanes, Wide};
use crate::{Gradients, Sums};

/// The cells of a panel of words are moved this many at a time.
const RUN_CELLS: usize = 256;
/// A chunk, and the start of the next, whose bins are fetched meanwhile.
const LISTED_ROWS: usize = CHUNK_ROWS + PASS_ROWS;

struct Scratch {
    /// All zero between calls.
    cells: Buffer<Wide>,
    rows: Vec<usize>,
}

thread_local! {
    static SCRATCH: Cell<Option<Scratch>> = const { Cell::new(None) };
}

/// Overwrites `histogram` with the sums of the rows that it can take from `queue`.
pub(super) fn build(
    panel: (&Panel, &Codes),
    gradients: &Gradients,
    queue: &Queue<'_>,
    histogram: &mut Histogram,
) {
    accumulate(panel, gradients, 0, queue, histogram, true);
}

/// Adds the rows that it can take from `queue` to `histogram`, or overwrites it if they are the
/// `first`. The panel's codes and the rows count from `first_row`.
pub(super) fn accumulate(
    panel: (&Panel, &Codes),
    gradients: &Gradients,
    first_row: usize,
    queue: &Queue<'_>,
    histogram: &mut Histogram,
    first: bool,
) {
    let unit = gradients.unit();
    match gradients.packed() {
        Packed::Narrow(all) => sum(panel, &all[first_row..], unit, queue, histogram, first),
        Packed::Wide(all) => sum(panel, &all[first_row..], unit, queue, histogram, first),
    }
}

fn sum<L: Lanes>(
    (panel, codes): (&Panel, &Codes),
    packed: &[L],
    unit: Sums,
    queue: &Queue<'_>,
    histogram: &mut Histogram,
    first: bool,
) {
    let mut scratch = SCRATCH.take().unwrap_or_else(|| Scratch {
        cells: Buffer::zeroed(MAX_PANEL_CELLS),
        rows: Vec::with_capacity(LISTED_ROWS + AHEAD),
    });
    let (cells, rows) = (bytemuck::cast_slice_mut(&mut scratch.cells), &mut scratch.rows);
    let cells: &mut [L; MAX_PANEL_CELLS] =
        cells.first_chunk_mut().expect("no lanes are wider than Wide");
    let (mut is_last, mut is_unwritten) = (false, [first; MAX_PANEL_CELLS / RUN_CELLS]);
    rows.clear();
    while !is_last {
        while rows.len() < LISTED_ROWS
            && let Some(piece) = queue.take(LISTED_ROWS - rows.len())
        {
            let numbers = piece.rows.iter().map(|&row| piece.first_row + usize::from(row));
            dispatch!(simd::level(), _ => rows.extend(numbers));
        }
        let (listed, count) = (rows.len(), rows.len().min(CHUNK_ROWS));
        is_last = listed == count;
        rows.extend([0; AHEAD]);
        add_chunk((panel, codes), packed, (rows, count), cells);
        if !is_last {
            pace();
            rows.truncate(listed);
            rows.drain(..count);
        }
        dispatch!(simd::level(), _ => match codes {
            Codes::Bytes { .. } => for (at, slot) in panel.slots.iter().enumerate() {
                let cells = &mut cells[at * SLOT_CELLS..][..slot.len];
                if is_last || is_crowded(cells) {
                    let out = histogram.cells_mut(slot.start..slot.start + slot.len);
                    drain(cells, unit, out, take(&mut is_unwritten[at]));
                }
            },
            _ => for (at, cells) in cells[..panel.cells].chunks_mut(RUN_CELLS).enumerate() {
                if is_last || is_crowded(cells) {
                    let out = histogram.cells_mut(at * RUN_CELLS..at * RUN_CELLS + cells.len());
                    drain(cells, unit, out, take(&mut is_unwritten[at]));
                }
            },
        });
    }
    SCRATCH.set(Some(scratch));
}

#[inline(always)]
fn is_crowded<L: Lanes>(cells: &[L]) -> bool {
    let mut any = 0;
    for cell in cells {
        any |= cell.crowding();
    }
    any != 0
}

/// Moves packed sums into `out`, over what is there if they are the `first`, and zeroes them.
#[inline(always)]
fn drain<L: Lanes>(cells: &mut [L], unit: Sums, out: Sums<&mut [f64]>, first: bool) {
    let onto = |old: f64| if first { 0.0 } else { old };
    for (rows, cell) in out.rows.iter_mut().zip(&*cells) {
        *rows = onto(*rows) + cell.unpack().rows;
    }
    for ((g, h), cell) in out.g.iter_mut().zip(out.h).zip(cells) {
        let sums = std::mem::replace(cell, L::zeroed()).unpack().times(unit);
        (*g, *h) = (onto(*g) + sums.g, onto(*h) + sums.h);
    }
}
