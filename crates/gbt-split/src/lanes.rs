//! A row's gradient and Hessian as integers, packed so that adding a row to a histogram cell is
//! one instruction.

use bytemuck::{Pod, Zeroable};
use gbt_kernel::math::from_integer;

use crate::Sums;

/// A packed cell has room for the sum of this many rows.
pub const PACKED_ROWS: usize = 4096;

/// A cell that is not [crowded](Lanes::crowding) has room for this many more.
pub(crate) const CHUNK_ROWS: usize = PACKED_ROWS / 8 * 7;

pub(crate) trait Lanes: Pod + Send + Sync {
    /// One row, from its derivatives in whole units.
    fn pack(g: i64, h: i64) -> Self;

    fn add(self, other: Self) -> Self;

    /// Zero if the sums take up at most an eighth of their lanes.
    fn crowding(self) -> u64;

    /// The sums in whole units.
    fn unpack(self) -> Sums;
}

/// `g` in the high 32 bits and `h` in the low 32. It does not count rows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Narrow(u64);

impl Narrow {
    /// The bits that each row's `|g|` and `h` can have in a table of this many rows.
    pub(crate) fn bits(rows: usize) -> (i32, i32) {
        let spare = rows.clamp(16, PACKED_ROWS).next_power_of_two().ilog2() as i32;
        (31 - spare, 32 - spare)
    }
}

impl Lanes for Narrow {
    #[inline(always)]
    fn pack(g: i64, h: i64) -> Self {
        Self((g << 32 | h) as u64)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    #[inline(always)]
    fn crowding(self) -> u64 {
        self.0.wrapping_add(1 << (32 + 28)) & 0xe000_0000_e000_0000
    }

    #[inline(always)]
    fn unpack(self) -> Sums {
        Sums {
            g: from_integer(self.0 as i64 >> 32),
            h: from_integer(self.0 as u32 as i64),
            rows: 0.0,
        }
    }
}

/// `g` in one word, and `h` above a count of rows in the other.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Wide([u64; 2]);

impl Wide {
    /// The bits that the sum of `|g|` or of `h` over all rows can have, before rounding. One more
    /// still fits beside the count, and converts to `f64` exactly.
    pub(crate) const TOTAL_BITS: i32 = 50;
    /// The low bits of the second word, which count rows.
    pub const COUNT_BITS: u32 = PACKED_ROWS.ilog2() + 1;
}

impl Lanes for Wide {
    #[inline(always)]
    fn pack(g: i64, h: i64) -> Self {
        Self([g as u64, (h as u64) << Self::COUNT_BITS | 1])
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([self.0[0].wrapping_add(other.0[0]), self.0[1].wrapping_add(other.0[1])])
    }

    /// Only the count can overflow.
    #[inline(always)]
    fn crowding(self) -> u64 {
        self.0[1] & ((1 << Self::COUNT_BITS) - PACKED_ROWS as u64 / 8)
    }

    #[inline(always)]
    fn unpack(self) -> Sums {
        let [g, both] = self.0;
        Sums {
            g: from_integer(g as i64),
            h: from_integer((both >> Self::COUNT_BITS) as i64),
            rows: from_integer((both % (1 << Self::COUNT_BITS)) as i64),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn takes_a_chunk_until_crowded<L: Lanes>(g: i64, h: i64) {
        let (row, mut cell, mut rows) = (L::pack(g, h), L::zeroed(), 0);
        while cell.crowding() == 0 {
            let full = (0..CHUNK_ROWS).fold(cell, |cell, _| cell.add(row)).unpack();
            let all = (rows + CHUNK_ROWS) as f64;
            assert_eq!(full, row.unpack().times(Sums { g: all, h: all, rows: all }));
            (cell, rows) = (cell.add(row), rows + 1);
        }
        assert!(rows >= PACKED_ROWS / 8);
    }

    #[test]
    fn a_cell_that_is_not_crowded_has_room_for_a_chunk_of_the_largest_rows() {
        let (g_bits, h_bits) = Narrow::bits(usize::MAX);
        let (g, h) = ((1 << g_bits) - 1, (1 << h_bits) - 1);
        for (g, h) in [(g, 1), (-g, 1), (0, h), (-g, h)] {
            takes_a_chunk_until_crowded::<Narrow>(g, h);
            takes_a_chunk_until_crowded::<Wide>(g, h);
        }
    }
}
