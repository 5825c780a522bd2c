//! Dividing a node's rows in one block.

use fearless_simd::{dispatch, prelude::*};
use gbt_data::{BinColumn, Feature};
use gbt_kernel::simd::Level;

use super::Route;

/// Room past the end of a list of rows for one whole vector.
pub(super) const SLACK: usize = 32;

pub(super) struct Scratch {
    /// For each row of the node, whether it goes left.
    pub flags: Vec<u16>,
    left: Vec<u16>,
    right: Vec<u16>,
    /// For each row of the block, whether it parts from the common bin. All zero between uses.
    parted: Vec<u8>,
}

impl Default for Scratch {
    fn default() -> Self {
        let list = || vec![0; gbt_data::MAX_BLOCK_ROWS + SLACK];
        Self {
            flags: list(),
            left: list(),
            right: list(),
            parted: vec![0; gbt_data::MAX_BLOCK_ROWS],
        }
    }
}

thread_local! {
    static SCRATCH: std::cell::Cell<Option<Scratch>> = const { std::cell::Cell::new(None) };
}

impl Scratch {
    /// Lends `job` this thread's.
    pub fn with(job: impl FnOnce(&mut Self)) {
        let mut scratch = SCRATCH.take().unwrap_or_default();
        job(&mut scratch);
        SCRATCH.set(Some(scratch));
    }

    /// Moves the flagged rows to the front, keeping both sides in order, and counts them. `rows`
    /// ends with [`SLACK`] others, which it leaves alone.
    pub fn divide(&mut self, level: Level, rows: &mut [u16]) -> usize {
        let len = rows.len() - SLACK;
        if len == 0 {
            return 0;
        }
        let (flags, left, right) = (&self.flags[..], &mut self.left[..], &mut self.right[..]);
        let lefts = dispatch!(level, simd => compress(simd, rows, flags, left, right));
        rows[..lefts].copy_from_slice(&self.left[..lefts]);
        rows[lefts..len].copy_from_slice(&self.right[..len - lefts]);
        lefts
    }

    pub fn set_flags(
        &mut self,
        rows: &[u16],
        column: BinColumn<'_>,
        feature: &Feature,
        route: &Route,
    ) {
        #[inline(always)]
        fn fill(flags: &mut [u16], rows: &[u16], goes_left: impl Fn(usize) -> u8) {
            // Four rows come in one load and their flags go in one store.
            let (fours, rest) = rows.as_chunks::<4>();
            for (flags, &rows) in flags.as_chunks_mut::<4>().0.iter_mut().zip(fours) {
                let (rows, mut all): (u64, u64) = (bytemuck::cast(rows), 0);
                for shift in [0, 16, 32, 48] {
                    all |= u64::from(goes_left(usize::from((rows >> shift) as u16))) << shift;
                }
                *flags = bytemuck::cast(all);
            }
            let last = flags[4 * fours.len()..].iter_mut().zip(rest);
            last.for_each(|(flag, &row)| *flag = goes_left(row.into()).into());
        }
        if rows.is_empty() {
            return;
        }
        let (flags, left) = (&mut self.flags[..], &route.goes_left[..]);
        let common = left[usize::from(feature.common_bin)];
        match column {
            BinColumn::Bytes(bins) => {
                let left = &left[..256];
                fill(flags, rows, |row| left[usize::from(bins[row])]);
            }
            BinColumn::Words(bins) => fill(flags, rows, |row| left[usize::from(bins[row])]),
            // A split parts a feature's two bins.
            BinColumn::Bits(bits) => {
                fill(flags, rows, |row| bits[row / 8] >> (row % 8) & 1 ^ common)
            }
            BinColumn::Listed(listed, bins) if listed.len() > 12 * rows.len() => {
                let find = |row: usize| listed.binary_search(&(row as u16));
                fill(flags, rows, |row| find(row).map_or(common, |at| left[usize::from(bins[at])]));
            }
            BinColumn::Listed(listed, bins) => {
                let parted = &mut self.parted[..gbt_data::MAX_BLOCK_ROWS];
                for (&row, &bin) in listed.iter().zip(bins) {
                    parted[usize::from(row)] = left[usize::from(bin)] ^ common;
                }
                fill(flags, rows, |row| parted[row] ^ common);
                listed.iter().for_each(|&row| parted[usize::from(row)] = 0);
            }
        }
    }
}

/// Copies the flagged rows to `left` and the others to `right`, and counts the former. What follows
/// the last row in its vector lands after the rows on either side.
#[inline(always)]
fn compress<S: Simd>(
    simd: S,
    rows: &[u16],
    flags: &[u16],
    left: &mut [u16],
    right: &mut [u16],
) -> usize {
    let (len, lanes) = (rows.len() - SLACK, S::u16s::LEN);
    let (mut lefts, mut last) = (0, 0);
    for start in (0..len).step_by(lanes) {
        let rows = S::u16s::from_slice(simd, &rows[start..][..lanes]);
        let goes_right = S::u16s::from_slice(simd, &flags[start..][..lanes]).simd_eq(0);
        rows.compress(!goes_right).store_slice(&mut left[lefts..][..lanes]);
        rows.compress(goes_right).store_slice(&mut right[start - lefts..][..lanes]);
        last = (!goes_right).to_bitmask();
        lefts += last.count_ones() as usize;
    }
    lefts - (last >> ((len - 1) % lanes + 1)).count_ones() as usize
}

#[cfg(test)]
mod tests {
    use gbt_kernel::{Key, simd};

    use super::*;

    #[test]
    fn every_level_divides_as_a_plain_partition_does() {
        let mut scratch = Scratch::default();
        for (len, level) in (0..150).flat_map(|len| simd::levels().map(move |level| (len, level))) {
            let draw = |at: usize| Key::new(len as u64).child(at as u64).below(2) as u16;
            scratch.flags[..len + SLACK]
                .iter_mut()
                .zip(0..)
                .for_each(|(flag, at)| *flag = draw(at));
            let mut rows: Vec<u16> = (0..(len + SLACK) as u16).collect();
            let (left, right): (Vec<u16>, Vec<u16>) =
                rows[..len].iter().partition(|&&row| draw(row.into()) == 1);
            let expected = [&left, &right, &rows[len..]].concat();
            assert_eq!(scratch.divide(level, &mut rows), left.len());
            assert_eq!(rows, expected);
        }
    }
}
