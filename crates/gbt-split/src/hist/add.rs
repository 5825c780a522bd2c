//! Adding rows to packed cells, which is where training spends most of its time.

use gbt_data::{Codes, MAX_PANEL_CELLS, Panel};
use gbt_kernel::simd::prefetch;

use crate::lanes::{CHUNK_ROWS, Lanes};

/// How many rows ahead their bins and gradients are asked for.
pub(super) const AHEAD: usize = 24;

/// Packed cells for each slot of a byte panel. With exactly 256, all the slots' first bins would
/// compete for a few cache sets.
pub(super) const SLOT_CELLS: usize = 264;

/// The cells of more slots than this would not fit the first-level cache. A wider panel is summed
/// in two passes, over few enough rows that those stay in the second.
const PASS_SLOTS: usize = 16;
pub(super) const PASS_ROWS: usize = CHUNK_ROWS / 4;

/// Adds the first `count` of `rows`. The others, at least [`AHEAD`], are only prefetched.
pub(super) fn add_chunk<L: Lanes>(
    (panel, codes): (&Panel, &Codes),
    packed: &[L],
    (rows, count): (&[usize], usize),
    cells: &mut [L; MAX_PANEL_CELLS],
) {
    macro_rules! unrolled {
        ($count:expr, $arguments:tt, $($counts:literal)*) => {
            match $count {
                $($counts => add_even::<L, _, $counts> $arguments,)*
                _ => unreachable!("no longer rows are unrolled"),
            }
        };
    }
    let near = &rows[..count + AHEAD];
    match codes {
        Codes::Bytes { bins, stride } => {
            let slots = panel.slots.len();
            let pass = slots.div_ceil(slots.div_ceil(PASS_SLOTS));
            for start in (0..count).step_by(PASS_ROWS) {
                let own = &rows[start..count.min(start + PASS_ROWS)];
                let next = &rows[(start + own.len()).min(rows.len() - own.len())..];
                let soon = &rows[start + AHEAD..];
                for first in (0..slots).step_by(pass) {
                    // The second pass has its bins at hand. It fetches the next rows', so that the
                    // first waits on memory only for gradients.
                    let rows = [own, if first == 0 { soon } else { next }, soon];
                    let (bins, cells) = (&bins[first..], &mut cells[first * SLOT_CELLS..]);
                    unrolled!(pass.min(slots - first), (bins, *stride, packed, rows, cells),
                        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
                }
            }
        }
        Codes::Words { cells: codes, width: width @ ..=32 } => {
            let rows = [&rows[..count], &rows[AHEAD..], &rows[AHEAD..]];
            unrolled!(*width, (codes, *width, packed, rows, cells),
                1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
        }
        Codes::Words { cells: codes, width } => {
            add_words(codes, |row| row * width..(row + 1) * width, packed, near, cells);
        }
        Codes::Ragged { cells: codes, offsets } => {
            let offsets = &offsets[..];
            add_words(codes, |row| offsets[row]..offsets[row + 1], packed, near, cells);
        }
    }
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

/// Adds rows of `COUNT` codes each, which start `stride` apart. With each, it asks for the codes of
/// one later row and the gradient of another.
#[inline(never)]
fn add_even<L: Lanes, C: Code, const COUNT: usize>(
    codes: &[C],
    stride: usize,
    packed: &[L],
    [rows, for_codes, for_gradients]: [&[usize]; 3],
    cells: &mut [L],
) {
    let cells = &mut cells[..C::CELLS];
    for ((&row, &coming), &later) in rows.iter().zip(for_codes).zip(for_gradients) {
        let upcoming = codes.as_ptr().wrapping_add(coming * stride);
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
