//! One sorted column, with each node's entries together.

use std::ops::Range;

use gbt_data::{SortedBlocks, SortedColumn};
use gbt_kernel::Buffer;

use super::rows::Rows;
use crate::{NodeId, Sums};

/// The rank of an entry's value among the column's distinct values, above its row's place in
/// [`Rows`].
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Entry(u64);

impl Entry {
    #[inline(always)]
    pub fn rank(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    fn at(self, place: u32) -> Self {
        Self(self.0 >> 32 << 32 | u64::from(place))
    }
}

/// A column as every tree starts with it.
pub(super) struct Ranked {
    pub about: SortedColumn,
    /// The distinct values by rank: the implied one among them, and NaN last.
    pub values: Vec<f64>,
    pub implied_rank: u32,
    /// Each row's place is its own number.
    pub entries: Vec<Entry>,
}

impl Ranked {
    pub fn new(blocks: &SortedBlocks, position: usize) -> Self {
        let about = blocks.columns()[position].clone();
        let (mut values, mut entries) =
            (Vec::<f64>::new(), Vec::with_capacity(blocks.rows() - about.implied_rows));
        let mut zero_is_due = about.implied == 0.0;
        for (value, row) in blocks.merged(position) {
            if zero_is_due && (value > 0.0 || value.is_nan()) {
                zero_is_due = false;
                values.push(0.0);
            }
            if values.last().is_none_or(|last| last.to_bits() != value.to_bits()) {
                values.push(value);
            }
            entries.push(Entry(((values.len() - 1) as u64) << 32).at(row as u32));
        }
        values.extend(zero_is_due.then_some(0.0));
        values.extend(values.last().is_none_or(|last| !last.is_nan()).then_some(f64::NAN));
        let implied_rank = if about.implied == 0.0 {
            values.partition_point(|&v| v < 0.0)
        } else {
            values.len() - 1
        };
        Self { about, values, implied_rank: implied_rank as u32, entries }
    }

    pub fn missing_rank(&self) -> u32 {
        self.values.len() as u32 - 1
    }
}

/// One node's entries in one column, still in the order of their values.
#[derive(Clone)]
pub(super) struct Segment {
    pub node: NodeId,
    pub range: Range<usize>,
    /// The sums of their rows. The node's other rows have the implied value.
    pub stored: Sums,
}

/// A column in the tree being grown.
#[derive(Default)]
pub(super) struct Working {
    pub entries: Buffer<Entry>,
    /// Those of the nodes that the column could still split.
    pub segments: Vec<Segment>,
}

impl Working {
    /// Gives the root all of the column's entries, and returns its segment.
    pub fn reset(&mut self, column: &Ranked, rows: &Rows) -> Segment {
        if self.entries.len() != column.entries.len() {
            self.entries = Buffer::zeroed(column.entries.len());
        }
        self.entries.copy_from_slice(&column.entries);
        self.segments.clear();
        let stored = if column.about.implied_rows > 0 {
            rows.sum(&column.entries)
        } else {
            rows.nodes[0].sums
        };
        Segment { node: 0, range: 0..column.entries.len(), stored }
    }

    /// Follows a node's partition, given its left child, and returns both children's segments.
    pub fn divide(
        &mut self,
        segment: &Segment,
        left: NodeId,
        rows: &Rows,
        spare: &mut Vec<Entry>,
    ) -> [Segment; 2] {
        let entries = &mut self.entries[segment.range.clone()];
        if spare.len() < entries.len() {
            spare.resize(entries.len(), Entry(0));
        }
        let lefts = divide(entries, &rows.moves, rows.nodes[left].range.end as u32, spare);
        let stored = if segment.stored == rows.nodes[segment.node].sums {
            rows.nodes[left].sums
        } else if 2 * lefts <= entries.len() {
            rows.sum(&entries[..lefts])
        } else {
            segment.stored - rows.sum(&entries[lefts..])
        };
        let middle = segment.range.start + lefts;
        [
            Segment { node: left, range: segment.range.start..middle, stored },
            Segment {
                node: left + 1,
                range: middle..segment.range.end,
                stored: segment.stored - stored,
            },
        ]
    }
}

/// Gives each entry its row's new place, moves those before `middle` to the front in order, and
/// counts them. Each is written to both sides, which is faster than a branch.
#[inline(never)]
fn divide(entries: &mut [Entry], moves: &[u32], middle: u32, spare: &mut [Entry]) -> usize {
    let (mut lefts, spare) = (0, &mut spare[..entries.len()]);
    for at in 0..entries.len() {
        let place = moves[entries[at].place()];
        let entry = entries[at].at(place);
        (entries[lefts], spare[at - lefts]) = (entry, entry);
        lefts += usize::from(place < middle);
    }
    let rights = entries.len() - lefts;
    entries[lefts..].copy_from_slice(&spare[..rights]);
    lefts
}
