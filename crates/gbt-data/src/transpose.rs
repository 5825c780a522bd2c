//! Turning columns of bytes into rows, which paged training does for each page at each level.

use fearless_simd::{dispatch, prelude::*, u8x16};
use gbt_kernel::simd::Level;

use crate::MAX_BLOCK_ROWS;

const SIDE: usize = 16;

/// Fills `out` with rows that start `stride` apart. The bytes between rows get any value.
pub(crate) fn to_rows(
    level: Level,
    columns: &[&[u8; MAX_BLOCK_ROWS]],
    stride: usize,
    out: &mut [u8],
) {
    let rows = out.len() / stride;
    // A row's vectors may reach into the rows after it, so the last rows go one byte at a time.
    let tiles = (rows.saturating_sub(SIDE) / SIDE).min(MAX_BLOCK_ROWS / SIDE);
    let last = columns.len() - 1;
    let [low, high]: [[_; SIDE]; 2] =
        [0, SIDE].map(|first| std::array::from_fn(|at| columns[last.min(first + at)]));
    dispatch!(level, simd => for tile in 0..tiles {
        let out = &mut out[tile * SIDE * stride..];
        // What the high half writes past a row's end, the low half then overwrites.
        if last >= SIDE {
            write_tile(simd, &high, tile, stride, &mut out[SIDE..]);
        }
        write_tile(simd, &low, tile, stride, out);
    });
    for (row, out) in out.chunks_exact_mut(stride).enumerate().skip(tiles * SIDE) {
        out.iter_mut().zip(columns).for_each(|(out, column)| *out = column[row]);
    }
}

#[inline(always)]
fn write_tile<S: Simd>(
    simd: S,
    columns: &[&[u8; MAX_BLOCK_ROWS]; SIDE],
    tile: usize,
    stride: usize,
    out: &mut [u8],
) {
    let mut lines = [u8x16::splat(simd, 0); SIDE];
    for (line, column) in lines.iter_mut().zip(columns) {
        *line = u8x16::from_slice(simd, &column.as_chunks::<SIDE>().0[tile]);
    }
    // Four perfect shuffles swap the bits of a byte's row number with those of its column's.
    for _ in 0..4 {
        let old = lines;
        for at in 0..SIDE / 2 {
            lines[2 * at] = old[at].zip_low(old[at + SIDE / 2]);
            lines[2 * at + 1] = old[at].zip_high(old[at + SIDE / 2]);
        }
    }
    for (row, line) in lines.iter().enumerate() {
        line.store_slice(&mut out[row * stride..][..SIDE]);
    }
}

#[cfg(test)]
mod tests {
    use gbt_kernel::{Key, simd};

    use super::*;

    #[test]
    fn every_level_puts_each_byte_in_its_row() {
        let byte = |at: usize| Key::new(at as u64).bits() as u8;
        let bytes: Vec<u8> = (0..MAX_BLOCK_ROWS + 32 * 200).map(byte).collect();
        let columns: Vec<_> = (0..32).map(|at| bytes[at * 200..].first_chunk().unwrap()).collect();
        for (width, stride) in [(1, 1), (5, 5), (7, 8), (16, 16), (17, 17), (28, 32), (32, 32)] {
            for (rows, level) in [1, 31, 32, 100]
                .into_iter()
                .flat_map(|rows| simd::levels().map(move |level| (rows, level)))
            {
                let mut out = vec![0; rows * stride];
                to_rows(level, &columns[..width], stride, &mut out);
                for (row, out) in out.chunks(stride).enumerate() {
                    assert!(
                        (0..width).all(|at| out[at] == columns[at][row]),
                        "{width} {rows} {row}"
                    );
                }
            }
        }
    }
}
