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

/// The cells of more slots than this would not fit the first-level cache. A wider panel is summed
/// in two passes, over few enough rows that those stay in the second.
const PASS_SLOTS: usize = 16;
const PASS_ROWS: usize = 1024;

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
        ($count:expr, $arguments:tt, $($counts:literal)*) => {
            match $count {
                $($counts => add_even::<L, _, $counts> $arguments,)*
                _ => unreachable!("no longer rows are unrolled"),
            }
        };
    }
    match codes {
        Codes::Bytes { bins, stride } => {
            let (slots, count) = (panel.slots.len(), rows.len() - AHEAD);
            let pass = slots.div_ceil(slots.div_ceil(PASS_SLOTS));
            for start in (0..count).step_by(PASS_ROWS) {
                let rows = &rows[start..count.min(start + PASS_ROWS) + AHEAD];
                for first in (0..slots).step_by(pass) {
                    let (bins, cells) = (&bins[first..], &mut cells[first * SLOT_CELLS..]);
                    unrolled!(pass.min(slots - first), (bins, *stride, packed, rows, cells),
                        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
                }
            }
        }
        Codes::Words { cells: codes, width: width @ ..=32 } => {
            unrolled!(*width, (codes, *width, packed, rows, cells),
                1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
        }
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

/// What a row has for each cell that it adds to.
trait Code: Copy + Into<usize> {
    /// How far apart the cells that a row's successive codes count from lie.
    const STEP: usize;
    /// The cells that a row's codes can reach.
    const CELLS: usize;

    /// Four codes from one load, since loads are scarcer than shifts.
    fn four(codes: [Self; 4]) -> [usize; 4];
}

impl Code for u8 {
    const STEP: usize = SLOT_CELLS;
    const CELLS: usize = PASS_SLOTS * SLOT_CELLS;

    #[inline(always)]
    fn four(codes: [u8; 4]) -> [usize; 4] {
        let word = u32::from_le_bytes(codes) as usize;
        [0, 8, 16, 24].map(|shift| word >> shift & 0xff)
    }
}

impl Code for u16 {
    const STEP: usize = 0;
    const CELLS: usize = MAX_PANEL_CELLS;

    #[inline(always)]
    fn four(codes: [u16; 4]) -> [usize; 4] {
        let word = u64::from_le_bytes(bytemuck::cast(codes.map(u16::to_le_bytes)));
        [0, 16, 32, 48].map(|shift| (word >> shift & 0xffff) as usize)
    }
}

/// Adds rows of `COUNT` codes each, which start `stride` apart.
#[inline(never)]
fn add_even<L: Lanes, C: Code, const COUNT: usize>(
    codes: &[C],
    stride: usize,
    packed: &[L],
    rows: &[usize],
    cells: &mut [L],
) {
    let cells = &mut cells[..C::CELLS];
    for (&row, &later) in rows.iter().zip(&rows[AHEAD..]) {
        let upcoming = codes.as_ptr().wrapping_add(later * stride);
        prefetch(upcoming.wrapping_add(COUNT - 1));
        if C::STEP == 0 && !COUNT.is_power_of_two() {
            prefetch(upcoming);
        }
        prefetch(packed.as_ptr().wrapping_add(later));
        let (gradient, (fours, rest)) = (packed[row], codes[row * stride..][..COUNT].as_chunks());
        let mut add = |at: usize, code: usize| {
            let cell = &mut cells[at * C::STEP + code];
            *cell = cell.add(gradient);
        };
        for (group, &codes) in fours.iter().enumerate() {
            let codes = C::four(codes);
            (0..4).for_each(|at| add(4 * group + at, codes[at]));
        }
        rest.iter().zip(4 * fours.len()..).for_each(|(&code, at)| add(at, code.into()));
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
