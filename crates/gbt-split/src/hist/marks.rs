//! Finding which way each of a node's rows goes. The result is a mask for each group of rows, and
//! one more for the rest, with a bit for each row that goes left.

use std::ops::RangeInclusive;

use fearless_simd::{prelude::*, u8x16, u8x32, u16x8};
use gbt_data::MAX_BLOCK_ROWS;

/// The rows of one mask.
pub(super) const GROUP: usize = 8;

/// A bit for each row of a block.
pub(super) type Bits = [u8; MAX_BLOCK_ROWS / 8];

/// Each bit of a byte, to look up by its number.
const BIT: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

#[inline(always)]
fn mask_of(rows: &[u16], goes_left: impl Fn(usize) -> u8) -> u8 {
    rows.iter().rfold(0, |mask: u32, &row| 2 * mask + u32::from(goes_left(row.into()))) as u8
}

/// Marks the rows for which `goes_left` is 1.
#[inline(always)]
pub(super) fn mark(masks: &mut [u8], rows: &[u16], goes_left: impl Fn(usize) -> u8) {
    let (groups, rest) = rows.as_chunks::<GROUP>();
    for (mask, rows) in masks.iter_mut().zip(groups) {
        *mask = mask_of(rows, &goes_left);
    }
    masks[groups.len()] = mask_of(rest, goes_left);
}

/// Marks the rows, which ascend, whose bit differs from `right`.
#[inline(always)]
pub(super) fn mark_by_bits<S: Simd>(
    simd: S,
    masks: &mut [u8],
    rows: &[u16],
    bits: &Bits,
    right: u8,
) {
    let bit_of = |row: usize| (u32::from(bits[row / 8]) >> (row % 8)) as u8 & 1;
    let ((groups, rest), flip) = (rows.as_chunks::<GROUP>(), right.wrapping_neg());
    for (mask, rows) in masks.iter_mut().zip(groups) {
        let start = usize::from(rows[0] / 8).min(bits.len() - 16);
        // In a large node, one vector usually has the bits of the whole group.
        let set = if usize::from(rows[GROUP - 1] / 8) < start + 16 {
            let rows = u16x8::from_slice(simd, rows);
            let places: u8x16<S> = ((rows >> 3) - start as u16).bitcast();
            let bytes = u8x16::from_slice(simd, &bits[start..start + 16]).swizzle_dyn(places);
            let wanted = u8x16::from_slice(simd, &BIT).swizzle_dyn((rows & 7).to_bytes());
            let found: u16x8<S> = (bytes & wanted).bitcast();
            !(found & 0xff).simd_eq(0).to_bitmask() as u8
        } else {
            mask_of(rows, bit_of)
        };
        *mask = set ^ flip;
    }
    masks[groups.len()] = mask_of(rest, bit_of) ^ flip;
}

/// Writes whether its bin `goes_left` into the bit of each row in `span`, and of a few around it.
#[inline(always)]
pub(super) fn write_sides<S: Simd>(
    simd: S,
    bins: &[u8; MAX_BLOCK_ROWS],
    goes_left: &[u8],
    span: RangeInclusive<u16>,
    bits: &mut Bits,
) {
    let mut table = [0; 32];
    for (out, left) in table.as_chunks_mut().0.iter_mut().zip(goes_left.as_chunks::<32>().0) {
        *out = (u8x32::from_slice(simd, left).simd_eq(1).to_bitmask() as u32).to_le_bytes();
    }
    let table = u8x32::from_slice(simd, &table);
    let bit = u8x32::block_splat(u8x16::from_slice(simd, &BIT));
    let words = usize::from(span.start() / 32)..usize::from(span.end() / 32) + 1;
    let bins = &bins.as_chunks::<32>().0[words.clone()];
    for (out, bins) in bits.as_chunks_mut().0[words].iter_mut().zip(bins) {
        let bins = u8x32::from_slice(simd, bins);
        let wanted = bit.swizzle_dyn_within_blocks(bins & 7);
        let left = (table.swizzle_dyn(bins >> 3) & wanted).simd_eq(wanted);
        *out = (left.to_bitmask() as u32).to_le_bytes();
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use gbt_kernel::{Key, simd};

    use super::*;

    #[test]
    fn every_level_marks_the_rows_whose_bins_go_left_however_far_apart_they_are() {
        let draw = |of: usize, at: usize, below| Key::new(of as u64).child(at as u64).below(below);
        let bins = std::array::from_fn(|row| draw(0, row, 256) as u8);
        let goes_left: Vec<u8> = (0..256).map(|bin| draw(1, bin, 2) as u8).collect();
        let cases = [(0, 1), (33, 2), (7, 16), (0, 300), (65_400, 3), (65_535, 1)];
        for (level, (first, one_in)) in simd::levels().flat_map(|it| cases.map(|case| (it, case))) {
            let rows = (first..=u16::MAX).filter(|&row| draw(2, row.into(), one_in) == 0);
            let (rows, mut bits): (Vec<_>, Bits) = (rows.collect(), [0x55; _]);
            let span = rows[0]..=rows[rows.len() - 1];
            dispatch!(level, simd => write_sides(simd, &bins, &goes_left, span, &mut bits));
            for right in [0, 1] {
                let mut masks = vec![0; rows.len() / GROUP + 1];
                dispatch!(level, simd => mark_by_bits(simd, &mut masks, &rows, &bits, right));
                for (at, &row) in rows.iter().enumerate() {
                    let side = goes_left[usize::from(bins[usize::from(row)])];
                    assert_eq!(masks[at / GROUP] >> (at % GROUP) & 1, side ^ right, "row {row}");
                }
            }
        }
    }
}
