//! Sets of a tile's rows, a bit for each.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u64x8};

/// The most rows that go through the trees together. A set of them is one cache line.
pub const TILE_ROWS: usize = 512;

/// A set of a tile's rows: row `r` is bit `r % 64` of word `r / 64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct RowSet(pub [u64; TILE_ROWS / 64]);

impl RowSet {
    /// No row.
    pub const NONE: Self = Self([0; _]);

    /// Every row.
    pub const ALL: Self = Self([u64::MAX; _]);

    /// Adds a row.
    #[inline(always)]
    pub fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, rows: u64x8<S>) {
        rows.store_array(&mut self.0);
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for RowSet {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for RowSet {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

/// Where [`transpose`] puts a row's byte.
#[inline(always)]
pub(super) fn place(row: usize) -> usize {
    row % 8 * (TILE_ROWS / 8) + row / 8
}

/// Turns eight sets into a byte for each row, at its [`place`]. Bit `b` says if it is in set `b`.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, sets: &mut [RowSet; 8]) {
    exchange::<S, 1>(simd, sets, 0x5555_5555_5555_5555);
    exchange::<S, 2>(simd, sets, 0x3333_3333_3333_3333);
    exchange::<S, 4>(simd, sets, 0x0f0f_0f0f_0f0f_0f0f);
}

/// Swaps the off-diagonal squares of side `SIDE` in each 8 × 8 matrix of bits.
#[inline(always)]
fn exchange<S: Simd, const SIDE: usize>(simd: S, sets: &mut [RowSet; 8], low_bits: u64) {
    for pair in 0..4 {
        let first = pair / SIDE * 2 * SIDE + pair % SIDE;
        let (a, b) = (sets[first].load(simd), sets[first + SIDE].load(simd));
        let differing = ((a >> SIDE as u32) ^ b) & low_bits;
        sets[first].store(a ^ (differing << SIDE as u32));
        sets[first + SIDE].store(b ^ differing);
    }
}
