//! A binned matrix that need not fit in memory.

use std::sync::Arc;

use bytemuck::cast_slice;
use gbt_kernel::Buffer;
use gbt_table::{Schema, Table};
use rayon::prelude::*;

use crate::columns::ColumnBlock;
use crate::pages::{Page, Pages, page_bytes, refill};
use crate::{
    BinColumn, Bins, Codes, Error, Feature, Layout, MAX_BLOCK_ROWS, SortedBlocks, binning, layout,
};

/// The bins of a [`BinnedMatrix`](crate::BinnedMatrix), a page for each block of rows. The pages that
/// the current [job](gbt_kernel::within) has no room for are in cache files.
pub struct PagedMatrix {
    layout: Arc<Layout>,
    block_rows: usize,
    pages: Pages<BinPage>,
}

/// One block of a [`PagedMatrix`].
#[derive(Default)]
pub struct BinPage {
    columns: ColumnBlock,
    /// The rows of each panel of words. Those of bytes are quicker to remake than to read.
    words: Vec<Codes>,
}

impl PagedMatrix {
    /// Bins `table` as [`BinnedMatrix::new`](crate::BinnedMatrix::new) does.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the schema, or if a cache file cannot be written.
    pub fn new(schema: &Schema, table: &Table<'_>, max_bin: usize) -> Result<Self, Error> {
        // A sparse block is transposed first, which takes more than its bins do.
        let entry_bytes = if table.sparse().is_some() { 12 } else { 2 };
        let row_bytes = entry_bytes * binning::entries(table) / table.rows().max(1);
        let most = (page_bytes() / row_bytes.max(1)).clamp(64, MAX_BLOCK_ROWS) / 64 * 64;
        let block_rows = layout::block_rows(table.rows()).next_multiple_of(64).min(most);
        let (layout, pages) =
            binning::bin(schema, table, max_bin, block_rows, |layout, count, bin| {
                Pages::of(count, |at| BinPage::new(layout, bin(at)))
            })?;
        Ok(Self { layout: layout.into(), block_rows, pages: pages? })
    }

    /// Bins `sorted` by `bins`, which [`SortedBlocks::propose`] gave for it.
    ///
    /// # Errors
    ///
    /// Fails if a cache file cannot be read or written.
    pub fn from_sorted(sorted: &SortedBlocks, bins: &[Bins]) -> Result<Self, Error> {
        let (layout, mut pages) = (Arc::new(sorted.layout(bins)?), Pages::new());
        let bin = sorted.binner(&layout);
        sorted.pages.in_order(|_, block| pages.extend(vec![BinPage::new(&layout, bin(block))]))?;
        Ok(Self { layout: layout.clone(), block_rows: sorted.block_rows(), pages })
    }

    /// Its features and panels.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// The number of rows in each page but the last, which may have fewer.
    pub fn block_rows(&self) -> usize {
        self.block_rows
    }

    /// The bytes that it has on disk.
    pub fn stored_bytes(&self) -> u64 {
        self.pages.stored_bytes()
    }

    /// Calls `visit(worker, page, item)` for each page with its item. The workers run in parallel,
    /// while other threads read ahead of them.
    ///
    /// # Errors
    ///
    /// Fails if a page cannot be read or is damaged.
    pub fn for_each<W: Send, I: Send>(
        &self,
        workers: &mut [W],
        items: impl Iterator<Item = I> + Send,
        visit: impl Fn(&mut W, &BinPage, I) + Sync,
    ) -> Result<(), Error> {
        Ok(self.pages.for_each(workers, items, visit)?)
    }
}

impl BinPage {
    fn new(layout: &Layout, columns: ColumnBlock) -> Self {
        let words = layout.panels().par_iter().filter(|panel| panel.stride.is_none());
        let blocks = std::slice::from_ref(&columns);
        Self { words: words.map(|panel| panel.codes(layout.features(), blocks)).collect(), columns }
    }

    /// The bins of one of the layout's features.
    #[inline]
    pub fn column(&self, feature: &Feature) -> BinColumn<'_> {
        self.columns.column(feature)
    }

    /// The rows of the layout's panel with this number, which it may put in `room`.
    pub fn codes<'a>(&'a self, layout: &Layout, panel: usize, room: &'a mut Codes) -> &'a Codes {
        let Some(stride) = layout.panels()[panel].stride else {
            return &self.words[panel + self.words.len() - layout.panels().len()];
        };
        let mut bins = match std::mem::take(room) {
            Codes::Bytes { bins, .. } => bins,
            _ => Buffer::default(),
        };
        bins.reuse(self.columns.rows * stride);
        layout.panels()[panel].write_bytes(layout.features(), &self.columns, stride, &mut bins);
        *room = Codes::Bytes { bins, stride };
        room
    }
}

impl Default for Codes {
    fn default() -> Self {
        Self::Bytes { bins: Buffer::default(), stride: 0 }
    }
}

/// A panel of words is two arrays: its cells, and either its width or two or more offsets.
impl Page for BinPage {
    fn arrays(&self) -> Vec<&[u8]> {
        let words = self.words.iter().flat_map(|codes| match codes {
            Codes::Words { cells, width } => [cast_slice(cells), bytemuck::bytes_of(width)],
            Codes::Ragged { cells, offsets } => [cast_slice(cells), cast_slice(offsets)],
            Codes::Bytes { .. } => unreachable!("a page keeps no panel of bytes"),
        });
        self.columns.arrays().into_iter().chain(words).collect()
    }

    fn resize(&mut self, lengths: &[usize]) -> Vec<&mut [u8]> {
        let (columns, words) = lengths.split_at(ColumnBlock::ARRAYS);
        let mut arrays = self.columns.resize(columns);
        self.words.resize_with(words.len() / 2, Codes::default);
        for (codes, lengths) in self.words.iter_mut().zip(words.chunks(2)) {
            let (cells, is_even) = (Buffer::default(), lengths[1] == size_of::<usize>());
            match (&*codes, is_even) {
                (Codes::Words { .. }, true) | (Codes::Ragged { .. }, false) => {}
                (_, true) => *codes = Codes::Words { cells, width: 0 },
                (_, false) => *codes = Codes::Ragged { cells, offsets: Buffer::default() },
            }
            arrays.extend(match codes {
                Codes::Words { cells, width } => {
                    [refill(cells, lengths[0]), bytemuck::bytes_of_mut(width)]
                }
                Codes::Ragged { cells, offsets } => {
                    [refill(cells, lengths[0]), refill(offsets, lengths[1])]
                }
                Codes::Bytes { .. } => unreachable!("it has just been replaced"),
            });
        }
        arrays
    }
}
