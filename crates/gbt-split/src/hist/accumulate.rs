//! Adding rows to a histogram, which is where training spends most of its time.
//!
//! Rows go into small packed cells that stay in cache, a chunk at a time. Each chunk is then moved
//! to the histogram, before a cell can overflow.

use std::cell::Cell;

use fearless_simd::dispatch;
use gbt_data::{Codes, MAX_PANEL_CELLS, Panel};
use gbt_kernel::simd::{self, prefetch};
use gbt_kernel::{Buffer, pace};

use super::histogram::Histogram;
use super::rows::Segment;
use crate::gradients::Packed;
use crate::lanes::{Lanes, PACKED_ROWS, Wide};
use crate::{Gradients, Sums};

/// How many rows ahead their bins and gradients are asked for.
const AHEAD: usize = 24;

/// Packed cells for each slot of a byte panel. With exactly 256, all the slots' first bins would
/// compete for a few cache sets.
const SLOT_CELLS: usize = 264;

struct Scratch {
    /// All zero between chunks.
    cells: Buffer<Wide>,
    rows: Vec<usize>,
}

thread_local! {
    static SCRATCH: Cell<Option<Scratch>> = const { Cell::new(None) };
}

/// Overwrites `histogram` with the sums of the rows in `segments`.
pub(super) fn build(
    panel: (&Panel, &Codes),
    gradients: &Gradients,
    segments: &[Segment<'_>],
    histogram: &mut Histogram,
) {
    accumulate(panel, gradients, 0, segments, histogram, true);
}

/// Adds the rows in `segments` to `histogram`, or overwrites it if they are the `first`. The panel's
/// codes and the segments count from `first_row`.
pub(super) fn accumulate(
    panel: (&Panel, &Codes),
    gradients: &Gradients,
    first_row: usize,
    segments: &[Segment<'_>],
    histogram: &mut Histogram,
    mut first: bool,
) {
    let mut scratch = SCRATCH.take().unwrap_or_else(|| Scratch {
        cells: Buffer::zeroed(MAX_PANEL_CELLS),
        rows: Vec::with_capacity(PACKED_ROWS + AHEAD),
    });
    let mut add_chunk = |rows: &mut Vec<usize>| {
        if rows.len() == PACKED_ROWS {
            pace();
        }
        rows.extend([0; AHEAD]);
        let (cells, unit) = (&mut scratch.cells[..], gradients.unit());
        match gradients.packed() {
            Packed::Narrow(all) => {
                chunk(panel, &all[first_row..], rows, cells, unit, histogram, first)
            }
            Packed::Wide(all) => {
                chunk(panel, &all[first_row..], rows, cells, unit, histogram, first)
            }
        }
        first = false;
        rows.clear();
    };
    for segment in segments {
        let mut rest = segment.rows;
        while !rest.is_empty() {
            if scratch.rows.len() == PACKED_ROWS {
                add_chunk(&mut scratch.rows);
            }
            let (now, later) = rest.split_at(rest.len().min(PACKED_ROWS - scratch.rows.len()));
            let (rows, first_row) = (&mut scratch.rows, segment.first_row);
            dispatch!(simd::level(), _ => rows.extend(now.iter().map(|&row| first_row + usize::from(row))));
            rest = later;
        }
    }
    add_chunk(&mut scratch.rows);
    SCRATCH.set(Some(scratch));
}

/// `rows` ends with [`AHEAD`] more, which are only prefetched.
fn chunk<L: Lanes>(
    (panel, codes): (&Panel, &Codes),
    packed: &[L],
    rows: &[usize],
    cells: &mut [Wide],
    unit: Sums,
    histogram: &mut Histogram,
    first: bool,
) {
    let cells: &mut [L; MAX_PANEL_CELLS] =
        bytemuck::cast_slice_mut(cells).first_chunk_mut().expect("no lanes are wider than Wide");
    macro_rules! unrolled {
        ($bins:ident, $stride:ident, $($slots:literal)*) => {
            match panel.slots.len() {
                $($slots => add_bytes::<L, $slots>($bins, *$stride, packed, rows, cells),)*
                _ => unreachable!("a byte panel has from 1 to MAX_BYTE_SLOTS slots"),
            }
        };
    }
    match codes {
        Codes::Bytes { bins, stride } => unrolled!(bins, stride,
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32),
        Codes::Words { cells: codes, width } => {
            add_words(codes, |row| row * width..(row + 1) * width, packed, rows, cells);
        }
        Codes::Ragged { cells: codes, offsets } => {
            let offsets = &offsets[..];
            add_words(codes, |row| offsets[row]..offsets[row + 1], packed, rows, cells);
        }
    }
    dispatch!(simd::level(), _ => match codes {
        Codes::Bytes { .. } => for (slot, cells) in panel.slots.iter().zip(cells.chunks_mut(SLOT_CELLS)) {
            drain(cells, unit, histogram.cells_mut(slot.start..slot.start + slot.len), first);
        },
        _ => drain(cells, unit, histogram.cells_mut(0..panel.cells), first),
    });
}

#[inline(never)]
fn add_bytes<L: Lanes, const SLOTS: usize>(
    bins: &[u8],
    stride: usize,
    packed: &[L],
    rows: &[usize],
    cells: &mut [L; MAX_PANEL_CELLS],
) {
    for (&row, &later) in rows.iter().zip(&rows[AHEAD..]) {
        prefetch(bins.as_ptr().wrapping_add(later * stride + SLOTS - 1));
        prefetch(packed.as_ptr().wrapping_add(later));
        let (gradient, bins) = (packed[row], &bins[row * stride..][..SLOTS]);
        for slot in 0..SLOTS {
            let cell = &mut cells[slot * SLOT_CELLS + usize::from(bins[slot])];
            *cell = cell.add(gradient);
        }
    }
}

#[inline(never)]
fn add_words<L: Lanes>(
    codes: &[u16],
    entries: impl Fn(usize) -> std::ops::Range<usize>,
    packed: &[L],
    rows: &[usize],
    cells: &mut [L; MAX_PANEL_CELLS],
) {
    for (&row, &later) in rows.iter().zip(&rows[AHEAD..]) {
        let upcoming = entries(later);
        prefetch(codes.as_ptr().wrapping_add(upcoming.start));
        prefetch(codes.as_ptr().wrapping_add(upcoming.end).wrapping_sub(1));
        prefetch(packed.as_ptr().wrapping_add(later));
        let gradient = packed[row];
        for &code in &codes[entries(row)] {
            let cell = &mut cells[usize::from(code)];
            *cell = cell.add(gradient);
        }
    }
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
