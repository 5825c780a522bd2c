//! Dividing a node's rows in one block.

use fearless_simd::{dispatch, prelude::*, u8x16, u16x8};
use gbt_data::{BinColumn, Feature, MAX_BLOCK_ROWS};
use gbt_kernel::simd::Level;

use super::Route;
use super::marks::{Bits, GROUP, mark, mark_by_bits, write_sides};

/// Vectors find the side of every row, the node's or not, sooner than its own are looked up, if it
/// has at least this many of a block's, which are on average no further apart than `CLOSE`.
const MANY: usize = 1024;
const CLOSE: usize = 8;

/// For each mask of a group, the shuffle of bytes that brings the marked rows to the front.
static TO_FRONT: [[u8; 2 * GROUP]; 1 << GROUP] = {
    let (mut shuffles, mut mask) = ([[0; 2 * GROUP]; 1 << GROUP], 0);
    while mask < shuffles.len() {
        let (mut rest, mut to) = (mask, 0);
        while rest > 0 {
            let from = 2 * rest.trailing_zeros() as u8;
            (shuffles[mask][to], shuffles[mask][to + 1]) = (from, from + 1);
            (rest, to) = (rest & (rest - 1), to + 2);
        }
        mask += 1;
    }
    shuffles
};

pub(super) struct Scratch {
    /// For each group of the node's rows, a bit for each that goes left.
    masks: Vec<u8>,
    /// A number for each row of a block, which any step may overwrite.
    pub spare: Box<[u16; MAX_BLOCK_ROWS]>,
    /// For each row of the block, whether it parts from the common bin. All zero between uses.
    parted: Box<[u8; MAX_BLOCK_ROWS]>,
    sides: Box<Bits>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            masks: vec![0; MAX_BLOCK_ROWS / GROUP + 1],
            spare: Box::new([0; MAX_BLOCK_ROWS]),
            parted: Box::new([0; MAX_BLOCK_ROWS]),
            sides: Box::new([0; _]),
        }
    }
}

thread_local! {
    static SCRATCH: std::cell::Cell<Option<Scratch>> = const { std::cell::Cell::new(None) };
}

impl Scratch {
    /// Lends `job` this thread's.
    pub fn with<T>(job: impl FnOnce(&mut Self) -> T) -> T {
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let result = job(&mut scratch);
        SCRATCH.set(Some(scratch));
        result
    }

    /// Moves the rows for which `goes_left` is 1 to the front, keeping both sides in order, and
    /// counts them.
    pub fn divide(
        &mut self,
        level: Level,
        rows: &mut [u16],
        goes_left: impl Fn(usize) -> u8,
    ) -> usize {
        mark(&mut self.masks, rows, goes_left);
        self.part(level, rows)
    }

    /// The same for the rows that `route` sends left.
    pub fn follow(
        &mut self,
        level: Level,
        rows: &mut [u16],
        column: BinColumn<'_>,
        feature: &Feature,
        route: &Route,
    ) -> usize {
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else { return 0 };
        let are_close = rows.len() >= MANY.max(usize::from(last - first) / CLOSE);
        let (masks, left) = (&mut self.masks[..], &route.goes_left[..]);
        let common = left[usize::from(feature.common_bin)];
        match column {
            BinColumn::Bytes(bins) if are_close => dispatch!(level, simd => {
                write_sides(simd, bins, left, first..=last, &mut self.sides);
                mark_by_bits(simd, masks, rows, &self.sides, 0);
            }),
            BinColumn::Bytes(bins) => {
                let left = &left[..256];
                mark(masks, rows, |row| left[usize::from(bins[row])]);
            }
            BinColumn::Words(bins) => mark(masks, rows, |row| left[usize::from(bins[row])]),
            // A split parts a feature's two bins.
            BinColumn::Bits(bits) => {
                dispatch!(level, simd => mark_by_bits(simd, masks, rows, bits, common));
            }
            BinColumn::Listed(listed, bins) if listed.len() > 12 * rows.len() => {
                let find = |row: usize| listed.binary_search(&(row as u16));
                mark(masks, rows, |row| find(row).map_or(common, |at| left[usize::from(bins[at])]));
            }
            BinColumn::Listed(listed, bins) => {
                let parted = &mut *self.parted;
                for (&row, &bin) in listed.iter().zip(bins) {
                    parted[usize::from(row)] = left[usize::from(bin)] ^ common;
                }
                mark(masks, rows, |row| parted[row] ^ common);
                listed.iter().for_each(|&row| parted[usize::from(row)] = 0);
            }
        }
        self.part(level, rows)
    }

    fn part(&mut self, level: Level, rows: &mut [u16]) -> usize {
        let (masks, right) = (&self.masks[..], &mut self.spare[..]);
        let lefts = dispatch!(level, simd => compress(simd, rows, masks, right));
        let rights = rows.len() - lefts;
        rows[lefts..].copy_from_slice(&right[..rights]);
        lefts
    }
}

/// Moves the marked rows to the front and the others to `right`, and counts the former.
#[inline(always)]
fn compress<S: Simd>(simd: S, rows: &mut [u16], masks: &[u8], right: &mut [u16]) -> usize {
    let (groups, mut lefts) = (rows.len() / GROUP, 0);
    for (group, &mask) in masks[..groups].iter().enumerate() {
        let start = group * GROUP;
        let all = u16x8::from_slice(simd, &rows[start..start + GROUP]);
        let [marked, others] = [mask, !mask].map(
            #[inline(always)]
            |mask| all.swizzle_dyn(u8x16::from_slice(simd, &TO_FRONT[usize::from(mask)])),
        );
        // These reach no further than the rows just read.
        marked.store_slice(&mut rows[lefts..lefts + GROUP]);
        others.store_slice(&mut right[start - lefts..start - lefts + GROUP]);
        lefts += mask.count_ones() as usize;
    }
    for at in groups * GROUP..rows.len() {
        (rows[lefts], right[at - lefts]) = (rows[at], rows[at]);
        lefts += usize::from(masks[groups] >> (at % GROUP) & 1);
    }
    lefts
}

#[cfg(test)]
mod tests {
    use gbt_kernel::{Key, simd};

    use super::*;

    #[test]
    fn every_level_divides_as_a_plain_partition_does() {
        let (mut scratch, lengths) = (Scratch::default(), (0..150).chain([MAX_BLOCK_ROWS]));
        for (len, level) in lengths.flat_map(|len| simd::levels().map(move |level| (len, level))) {
            let draw = |at: usize| Key::new(len as u64).child(at as u64).below(2) as u8;
            let mut rows: Vec<u16> = (0..len).map(|row| row as u16).collect();
            let (left, right): (Vec<u16>, Vec<u16>) =
                rows.iter().partition(|&&row| draw(row.into()) == 1);
            assert_eq!(scratch.divide(level, &mut rows, draw), left.len());
            assert_eq!(rows, [left, right].concat());
        }
    }
}
