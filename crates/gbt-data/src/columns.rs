use bytemuck::{Pod, cast_slice};
use gbt_kernel::Buffer;

use crate::Feature;
use crate::pages::{Page, refill};

/// A block has at most this many rows, so that a `u16` numbers them.
pub const MAX_BLOCK_ROWS: usize = 1 << 16;

/// One feature's bins in one block of rows.
#[derive(Clone, Copy, Debug)]
pub enum BinColumn<'a> {
    /// Each row's bin. It runs past the block's end, so that any `u16` can index it unchecked.
    Bytes(&'a [u8; MAX_BLOCK_ROWS]),
    /// The same, for a feature with more than 256 bins.
    Words(&'a [u16; MAX_BLOCK_ROWS]),
    /// A bit for each row, set if it is not in the common one of the feature's two bins.
    Bits(&'a [u8; MAX_BLOCK_ROWS / 8]),
    /// The ascending rows that are not in the feature's common bin, and the bin of each.
    Listed(&'a [u16], &'a [u16]),
}

impl BinColumn<'_> {
    /// Calls `visit(row, bin)` for each of the block's `rows` that is not in the bin `skip`, which
    /// must be the common bin unless the column stores every row.
    #[inline]
    pub(crate) fn for_each(
        self,
        rows: usize,
        skip: Option<u16>,
        mut visit: impl FnMut(usize, u16),
    ) {
        let mut unless_skipped = |(row, bin)| {
            if Some(bin) != skip {
                visit(row, bin);
            }
        };
        match self {
            Self::Bytes(bins) => {
                bins[..rows].iter().map(|&bin| bin.into()).enumerate().for_each(unless_skipped);
            }
            Self::Words(bins) => bins[..rows].iter().copied().enumerate().for_each(unless_skipped),
            Self::Bits(bits) => {
                let other = u16::from(skip == Some(0));
                for (word, bytes) in bits.as_chunks().0[..rows.div_ceil(64)].iter().enumerate() {
                    let mut bits = u64::from_le_bytes(*bytes);
                    while bits != 0 {
                        unless_skipped((word * 64 + bits.trailing_zeros() as usize, other));
                        bits &= bits - 1;
                    }
                }
            }
            Self::Listed(rows, bins) => {
                rows.iter()
                    .map(|&row| row.into())
                    .zip(bins.iter().copied())
                    .for_each(unless_skipped);
            }
        }
    }
}

/// The form of a feature's [`BinColumn`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Store {
    Bytes,
    Words,
    Bits,
    Listed,
}

/// How far apart a block's columns start. Each is on a word of bits, and a cache line further on than
/// it need be, or a row's cells would all compete for one cache set.
pub(crate) const fn stride(rows: usize) -> usize {
    rows.next_multiple_of(64) + 64
}

/// Every feature's bins in one block of rows.
#[derive(Default)]
pub(crate) struct ColumnBlock {
    pub rows: usize,
    bytes: Buffer<u8>,
    words: Buffer<u16>,
    bits: Buffer<u8>,
    list_ends: Vec<usize>,
    listed_rows: Vec<u16>,
    listed_bins: Vec<u16>,
}

impl ColumnBlock {
    /// An empty block. The features must then be pushed in order.
    pub fn new(rows: usize, features: &[Feature]) -> Self {
        let cells = |store| match features.iter().filter(|f| f.store == store).count() {
            0 => 0,
            columns => (columns - 1) * stride(rows) + MAX_BLOCK_ROWS,
        };
        Self {
            rows,
            bytes: Buffer::zeroed(cells(Store::Bytes)),
            words: Buffer::zeroed(cells(Store::Words)),
            bits: Buffer::zeroed(cells(Store::Bits) / 8),
            list_ends: vec![0],
            listed_rows: Vec::new(),
            listed_bins: Vec::new(),
        }
    }

    #[inline]
    fn start(&self, feature: &Feature) -> usize {
        feature.place * stride(self.rows)
    }

    /// Stores a feature, given each row's bin.
    pub fn push_all(&mut self, feature: &Feature, bins: &[u16]) {
        let start = self.start(feature);
        match feature.store {
            Store::Bytes => {
                self.bytes[start..].iter_mut().zip(bins).for_each(|(to, &bin)| *to = bin as u8);
            }
            Store::Words => self.words[start..][..bins.len()].copy_from_slice(bins),
            Store::Bits | Store::Listed => {
                self.push_some(
                    feature,
                    bins.iter().enumerate().map(|(row, &bin)| (row as u16, bin)),
                );
            }
        }
    }

    /// Stores a feature that has bits or a list, given at least the rows outside its common bin.
    pub fn push_some(&mut self, feature: &Feature, entries: impl Iterator<Item = (u16, u16)>) {
        if feature.store == Store::Bits {
            let start = self.start(feature) / 8;
            let bits = &mut self.bits[start..];
            for (row, bin) in entries {
                bits[usize::from(row / 8)] |= u8::from(bin != feature.common_bin) << (row % 8);
            }
            return;
        }
        for (row, bin) in entries.filter(|&(_, bin)| bin != feature.common_bin) {
            self.listed_rows.push(row);
            self.listed_bins.push(bin);
        }
        self.list_ends.push(self.listed_rows.len());
    }

    #[inline]
    pub fn column(&self, feature: &Feature) -> BinColumn<'_> {
        fn padded<T, const N: usize>(cells: &[T]) -> &[T; N] {
            cells.first_chunk().expect("the last column is padded to a whole block")
        }
        let start = self.start(feature);
        match feature.store {
            Store::Bytes => BinColumn::Bytes(padded(&self.bytes[start..])),
            Store::Words => BinColumn::Words(padded(&self.words[start..])),
            Store::Bits => BinColumn::Bits(padded(&self.bits[start / 8..])),
            Store::Listed => {
                let list = self.list_ends[feature.place]..self.list_ends[feature.place + 1];
                BinColumn::Listed(&self.listed_rows[list.clone()], &self.listed_bins[list])
            }
        }
    }
}

impl ColumnBlock {
    /// The number of its [`arrays`](Page::arrays).
    pub const ARRAYS: usize = 7;
}

impl Page for ColumnBlock {
    fn arrays(&self) -> Vec<&[u8]> {
        let Self { rows, bytes, words, bits, list_ends, listed_rows, listed_bins } = self;
        let lists = [cast_slice(list_ends), cast_slice(listed_rows), cast_slice(listed_bins)];
        [&[bytemuck::bytes_of(rows), bytes, cast_slice(words), bits][..], &lists].concat()
    }

    fn resize(&mut self, lengths: &[usize]) -> Vec<&mut [u8]> {
        fn list<T: Pod>(list: &mut Vec<T>, bytes: usize) -> &mut [u8] {
            list.resize(bytes / size_of::<T>(), T::zeroed());
            bytemuck::cast_slice_mut(list)
        }
        vec![
            bytemuck::bytes_of_mut(&mut self.rows),
            refill(&mut self.bytes, lengths[1]),
            refill(&mut self.words, lengths[2]),
            refill(&mut self.bits, lengths[3]),
            list(&mut self.list_ends, lengths[4]),
            list(&mut self.listed_rows, lengths[5]),
            list(&mut self.listed_bins, lengths[6]),
        ]
    }
}
