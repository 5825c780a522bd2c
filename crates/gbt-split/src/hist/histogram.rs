use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::dispatch;
use gbt_data::{Layout, Panel};
use gbt_kernel::{Buffer, simd};

use crate::Sums;
use crate::scan::Cells;

/// The sums of one node's rows in each cell of one panel: a plane of `G`, one of `H` and, if rows
/// are counted, one of counts.
pub struct Histogram {
    planes: Buffer<f64>,
    cells: usize,
}

impl Histogram {
    #[inline(always)]
    pub(super) fn cells(&self, range: Range<usize>) -> Cells<'_> {
        let (g, rest) = self.planes.split_at(self.cells);
        let (h, rows) = rest.split_at(self.cells);
        let rows = rows.get(range.clone()).unwrap_or_default();
        Cells { g: &g[range.clone()], h: &h[range], rows }
    }

    /// A run of cells in each plane. That of `rows` is empty unless rows are counted.
    #[inline(always)]
    pub fn cells_mut(&mut self, range: Range<usize>) -> Sums<&mut [f64]> {
        let (g, rest) = self.planes.split_at_mut(self.cells);
        let (h, rows) = rest.split_at_mut(self.cells);
        let rows = rows.get_mut(range.clone()).unwrap_or_default();
        Sums { g: &mut g[range.clone()], h: &mut h[range], rows }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, cell: usize, sums: Sums) {
        let planes = self.planes[cell..].iter_mut().step_by(self.cells);
        planes.zip([sums.g, sums.h, sums.rows]).for_each(|(to, from)| *to = from);
    }

    /// The planes, one after another.
    pub fn planes_mut(&mut self) -> &mut [f64] {
        &mut self.planes
    }

    /// Adds `other`, or subtracts it if `sign` is −1.
    pub(super) fn add(&mut self, other: &Self, sign: f64) {
        let (ours, theirs) = (&mut self.planes[..], &other.planes[..]);
        dispatch!(simd::level(), _ => for (ours, theirs) in ours.iter_mut().zip(theirs) {
            *ours += sign * theirs;
        });
    }
}

/// One panel's spare histograms. The last one given back is the likeliest to be in cache.
#[derive(Default)]
pub(super) struct Pool(Mutex<Vec<Histogram>>);

impl Pool {
    /// A histogram with anything in it.
    pub fn take(&self, cells: usize, counted: bool) -> Histogram {
        let len = cells * (2 + usize::from(counted));
        let spare = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare
            .filter(|spare| spare.planes.len() == len)
            .unwrap_or_else(|| Histogram { planes: Buffer::zeroed(len), cells })
    }

    /// A histogram of zeros from each panel's pool.
    pub fn zeroed(pools: &[Self], layout: &Layout, counted: bool) -> Vec<Histogram> {
        let take = |(pool, panel): (&Self, &Panel)| {
            let mut histogram = pool.take(panel.cells, counted);
            histogram.planes.fill(0.0);
            histogram
        };
        pools.iter().zip(layout.panels()).map(take).collect()
    }

    pub fn give(&self, histogram: Histogram) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(histogram);
    }
}
