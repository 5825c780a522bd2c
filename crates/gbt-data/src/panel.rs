use gbt_kernel::{Buffer, simd};
use rayon::prelude::*;

use crate::columns::ColumnBlock;
use crate::{BinColumn, Feature, transpose};

/// The most features in a panel of [`Codes::Bytes`].
pub(crate) const MAX_BYTE_SLOTS: usize = 32;
/// The most cells in a panel's histogram.
pub const MAX_PANEL_CELLS: usize = 1 << 16;
/// Each slot's cells, and the flags' cells together, come in multiples of this.
pub const CELL_ALIGNMENT: usize = 8;
/// Cells that belong to no feature. Short rows are padded with several, because adds to a single
/// one would wait on each other.
pub(crate) const PADDING_CELLS: usize = 16;

/// A feature's place in a panel's histogram.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Its position in [`Layout::features`](crate::Layout::features).
    pub feature: usize,
    /// The cell of its bin 0.
    pub start: usize,
    /// The number of cells, padding included.
    pub len: usize,
}

/// A panel's rows.
pub enum Codes {
    /// A bin for each slot, in rows that start `stride` apart.
    Bytes {
        /// The bins.
        bins: Buffer<u8>,
        /// At least the number of slots.
        stride: usize,
    },
    /// The cells that each row adds to, `width` of them a row.
    Words {
        /// The cells.
        cells: Buffer<u16>,
        /// How many each row has, padding included.
        width: usize,
    },
    /// The same for rows of very different lengths.
    Ragged {
        /// The cells.
        cells: Buffer<u16>,
        /// Row `r` has `cells[offsets[r]..offsets[r + 1]]`.
        offsets: Buffer<usize>,
    },
}

/// Some of the features, and the layout of their histogram. Their rows are its [`Codes`].
///
/// A [sparse](Feature::sparse) feature's rows in its common bin are left out: a finder gets their
/// sums by subtraction.
pub struct Panel {
    /// The features that have a cell for each bin.
    pub slots: Vec<Slot>,
    /// The sparse features with two bins. Each has one cell, for the rows outside its common bin.
    pub flags: Vec<usize>,
    /// The cell of the first flag. The others follow it.
    pub flags_start: usize,
    /// The number of cells in the histogram.
    pub cells: usize,
    /// The number of cells that all the rows together add to.
    pub entries: usize,
    /// For [`Codes::Bytes`], how far apart the rows start.
    pub(crate) stride: Option<usize>,
}

fn block_rows(blocks: &[ColumnBlock]) -> usize {
    blocks.first().map_or(1, |block| block.rows)
}

fn slots(members: &[usize], features: &[Feature]) -> (Vec<Slot>, usize) {
    let mut cells = 0;
    let slot = |&feature: &usize| {
        let len = features[feature].cells();
        cells += len;
        Slot { feature, start: cells - len, len }
    };
    (members.iter().map(slot).collect(), cells)
}

impl Panel {
    pub(crate) fn of_bytes(members: &[usize], features: &[Feature], rows: usize) -> Self {
        // A row that does not straddle two cache lines is worth some padding.
        let padded = members.len().next_power_of_two();
        let stride = Some(if 3 * members.len() > 2 * padded { padded } else { members.len() });
        let ((slots, cells), entries) = (slots(members, features), rows * members.len());
        Self { slots, flags: Vec::new(), flags_start: cells, cells, entries, stride }
    }

    /// The flags must come last among `members`.
    pub(crate) fn of_words(members: &[usize], features: &[Feature], rows: usize) -> Self {
        let (wide, flags) = members.split_at(members.partition_point(|&m| !features[m].is_flag()));
        let (slots, flags_start) = slots(wide, features);
        let cells = flags_start + flags.len().next_multiple_of(CELL_ALIGNMENT) + PADDING_CELLS;
        let entries = members.iter().map(|&member| features[member].entries(rows)).sum();
        Self { slots, flags: flags.to_vec(), flags_start, cells, entries, stride: None }
    }

    /// Its rows in `blocks`.
    pub(crate) fn codes(&self, features: &[Feature], blocks: &[ColumnBlock]) -> Codes {
        let Some(stride) = self.stride else { return self.words(features, blocks) };
        let rows: usize = blocks.iter().map(|block| block.rows).sum();
        let mut bins = Buffer::zeroed(rows * stride);
        bins.par_chunks_mut(block_rows(blocks) * stride)
            .zip(blocks)
            .for_each(|(out, block)| self.write_bytes(features, block, stride, out));
        Codes::Bytes { bins, stride }
    }

    /// Fills `out` with the rows of `block`, for a panel of bytes.
    pub(crate) fn write_bytes(
        &self,
        features: &[Feature],
        block: &ColumnBlock,
        stride: usize,
        out: &mut [u8],
    ) {
        let column = |slot: &Slot| match block.column(&features[slot.feature]) {
            BinColumn::Bytes(column) => column,
            _ => unreachable!("only features stored as bytes join a panel of bytes"),
        };
        let columns: Vec<_> = self.slots.iter().map(column).collect();
        transpose::to_rows(simd::level(), &columns, stride, out);
    }

    fn words(&self, features: &[Feature], blocks: &[ColumnBlock]) -> Codes {
        let slots = self.slots.iter().map(|slot| (slot.feature, slot.start));
        let (members, starts): (Vec<_>, Vec<_>) =
            slots.chain(self.flags.iter().copied().zip(self.flags_start..)).unzip();
        let entries = Entries { members: &members, starts: &starts, features };
        let padding_start = self.cells - PADDING_CELLS;

        let lengths: Vec<Vec<usize>> =
            blocks.par_iter().map(|block| entries.lengths(block)).collect();
        let rows: usize = blocks.iter().map(|block| block.rows).sum();
        let (count, longest) =
            lengths.iter().flatten().fold((0, 0), |(sum, max), &n| (sum + n, n.max(max)));
        // A page may have no entry at all.
        let longest = longest.max(1);
        // Rows of one length need no offsets, and no mispredicted branch at each row's end.
        if longest * rows <= count + count / 4 + 6 * rows {
            let mut cells = Buffer::zeroed(rows * longest);
            cells.par_chunks_mut(block_rows(blocks) * longest).zip(blocks).for_each(
                |(out, block)| {
                    for row in out.chunks_exact_mut(longest) {
                        for (at, cell) in row.iter_mut().enumerate() {
                            *cell = (padding_start + at % PADDING_CELLS) as u16;
                        }
                    }
                    entries.write(block, (0..block.rows).map(|row| row * longest).collect(), out);
                },
            );
            Codes::Words { cells, width: longest }
        } else {
            entries.ragged(blocks, &lengths, count)
        }
    }
}

/// The cells that rows add to in a panel of words.
struct Entries<'a> {
    members: &'a [usize],
    starts: &'a [usize],
    features: &'a [Feature],
}

impl Entries<'_> {
    fn for_each(&self, block: &ColumnBlock, mut visit: impl FnMut(usize, u16)) {
        for (&member, &start) in self.members.iter().zip(self.starts) {
            let feature = &self.features[member];
            let step = u16::from(!feature.is_flag());
            let skip = feature.sparse.then_some(feature.common_bin);
            let visit = |row, bin| visit(row, start as u16 + bin * step);
            block.column(feature).for_each(block.rows, skip, visit);
        }
    }

    fn lengths(&self, block: &ColumnBlock) -> Vec<usize> {
        let mut lengths = vec![0; block.rows];
        self.for_each(block, |row, _| lengths[row] += 1);
        lengths
    }

    /// Writes each row's cells into `out`, from that row's cursor on.
    fn write(&self, block: &ColumnBlock, mut cursors: Vec<usize>, out: &mut [u16]) {
        self.for_each(block, |row, cell| {
            out[cursors[row]] = cell;
            cursors[row] += 1;
        });
    }

    fn ragged(&self, blocks: &[ColumnBlock], lengths: &[Vec<usize>], count: usize) -> Codes {
        let mut offsets = Buffer::zeroed(lengths.iter().map(Vec::len).sum::<usize>() + 1);
        let mut end = 0;
        for (offset, length) in offsets[1..].iter_mut().zip(lengths.iter().flatten()) {
            end += length;
            *offset = end;
        }
        let mut cells = Buffer::zeroed(count);
        let mut rest = &mut cells[..];
        let take =
            |lengths: &Vec<usize>| rest.split_off_mut(..lengths.iter().sum()).unwrap_or_default();
        let parts: Vec<&mut [u16]> = lengths.iter().map(take).collect();
        (parts, blocks, offsets[..offsets.len() - 1].par_chunks(block_rows(blocks)))
            .into_par_iter()
            .for_each(|(out, block, starts)| {
                self.write(block, starts.iter().map(|at| at - starts[0]).collect(), out)
            });
        Codes::Ragged { cells, offsets }
    }
}
