use std::ops::Range;

use gbt_kernel::Buffer;
use gbt_table::{DenseFeatures, Error, Features, Kind, Schema, Table};
use rayon::prelude::*;

use crate::cuts::{from_sort_key, sort_key};
use crate::sparse::Transposed;
use crate::{CscBlock, MAX_BLOCK_ROWS, layout};

/// What holds for one column in all of the [`SortedBlocks`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SortedColumn {
    /// Its position in the schema.
    pub column: usize,
    /// The value of the rows that have no entry: 0 or NaN, whichever is commoner.
    pub implied: f64,
    /// The number of such rows.
    pub implied_rows: usize,
    /// Whether any row is missing, with an entry or without.
    pub any_missing: bool,
    /// The size of its vocabulary, if it is categorical.
    pub levels: Option<usize>,
}

/// A table as blocks of rows, in each of which every column's entries ascend by value, with NaNs
/// last. It is the same whether the table came sparse or dense.
pub struct SortedBlocks {
    rows: usize,
    block_rows: usize,
    columns: Vec<SortedColumn>,
    blocks: Vec<CscBlock>,
}

enum Source<'a> {
    Dense(DenseFeatures<'a>, &'a [Range<usize>]),
    Sparse(Transposed),
}

impl Source<'_> {
    /// Calls `visit` with one block of one column: its entries' rows and values, and the value of
    /// its other rows.
    fn with<T>(
        &self,
        block: usize,
        position: usize,
        visit: impl FnOnce(&[u16], &[f64], f64) -> T,
    ) -> T {
        match self {
            Self::Dense(table, ranges) => {
                let mut values = vec![0.0; ranges[block].len()];
                table.read(position, ranges[block].start, &mut values);
                visit(&(0..values.len()).map(|row| row as u16).collect::<Vec<_>>(), &values, 0.0)
            }
            Self::Sparse(table) => {
                let (rows, values) = table.blocks[block].column(position);
                visit(rows, values, table.absent)
            }
        }
    }
}

/// A column's zeros, its missing rows, and the sort keys of its lowest and highest value.
#[derive(Clone, Copy)]
struct Tally {
    zeros: usize,
    missing: usize,
    lowest: i64,
    highest: i64,
}

impl Tally {
    const EMPTY: Self = Self { zeros: 0, missing: 0, lowest: i64::MAX, highest: i64::MIN };

    #[inline(always)]
    fn add(self, value: f64, rows: usize) -> Self {
        Self {
            zeros: self.zeros + rows * usize::from(value == 0.0),
            missing: self.missing + rows * usize::from(value.is_nan()),
            lowest: self.lowest.min(sort_key(value)),
            highest: self.highest.max(sort_key(value)),
        }
    }
}

impl SortedBlocks {
    /// Sorts `table` as `schema` reads it, in the current rayon pool. The blocks are of equal size,
    /// with at most `block_rows` rows and never more than [`MAX_BLOCK_ROWS`].
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the schema.
    pub fn new(schema: &Schema, table: &Table<'_>, block_rows: usize) -> Result<Self, Error> {
        let rows = table.rows();
        let count = rows.div_ceil(block_rows.clamp(1, MAX_BLOCK_ROWS)).max(1);
        let block_rows = rows.div_ceil(count).max(1);
        let ranges = layout::ranges(rows, block_rows);
        let (used, source) = match schema.bind(table)? {
            Features::Dense(table) => {
                ((0..schema.width()).collect(), Source::Dense(table, &ranges))
            }
            Features::Sparse(table) => {
                let table = Transposed::new(&table, schema.width(), &ranges);
                (table.used.clone(), Source::Sparse(table))
            }
        };
        let describe = |(position, &column): (usize, &usize)| {
            let tally = ranges.iter().enumerate().fold(Tally::EMPTY, |tally, (block, range)| {
                source.with(block, position, |_, values, absent| {
                    let tally = values.iter().fold(tally, |tally, &value| tally.add(value, 1));
                    let others = range.len() - values.len();
                    if others > 0 { tally.add(absent, others) } else { tally }
                })
            });
            let column = SortedColumn {
                column,
                implied: if tally.zeros > tally.missing { 0.0 } else { f64::NAN },
                implied_rows: tally.zeros.max(tally.missing),
                any_missing: tally.missing > 0,
                levels: match schema.kind(column) {
                    Kind::Category(known) => Some(known.levels().len()),
                    _ => None,
                },
            };
            (tally.lowest < tally.highest).then_some((position, column))
        };
        let (positions, columns): (Vec<usize>, Vec<SortedColumn>) =
            used.par_iter().enumerate().filter_map(describe).unzip();
        let block = |(block, range): (usize, &Range<usize>)| {
            let sort = |(&position, column): (&usize, &SortedColumn)| {
                source.with(block, position, |rows, values, absent| {
                    sorted_entries(range.len(), rows, values, absent, column.implied)
                })
            };
            join(range.len(), positions.par_iter().zip(&columns).map(sort).collect())
        };
        let blocks = ranges.par_iter().enumerate().map(block).collect();
        Ok(Self { rows, block_rows, columns, blocks })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of rows in each block but the last, which may have fewer.
    pub fn block_rows(&self) -> usize {
        self.block_rows
    }

    /// The columns that are not constant, in the schema's order. Blocks number them by their
    /// position here.
    pub fn columns(&self) -> &[SortedColumn] {
        &self.columns
    }

    /// The blocks, in the order of their rows.
    pub fn blocks(&self) -> &[CscBlock] {
        &self.blocks
    }

    /// One column's entries from all blocks in one order, each as its value and its row in the table.
    pub fn merged(&self, position: usize) -> impl Iterator<Item = (f64, usize)> {
        let mut entries = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let (rows, values) = block.column(position);
            let entry =
                |(&value, &row)| (sort_key(value), index * self.block_rows + usize::from(row));
            entries.extend(values.iter().zip(rows).map(entry));
        }
        // The stable sort finds the sorted runs, and only merges them.
        entries.sort_by_key(|&(key, _)| key);
        entries.into_iter().map(|(key, row)| (from_sort_key(key), row))
    }
}

/// The sort key and the row of each of a block's `len` rows whose value is not `implied`.
fn sorted_entries(
    len: usize,
    rows: &[u16],
    values: &[f64],
    absent: f64,
    implied: f64,
) -> Vec<(i64, u16)> {
    let (absent, implied) = (sort_key(absent), sort_key(implied));
    let mut entries: Vec<_> =
        values.iter().map(|&value| sort_key(value)).zip(rows.iter().copied()).collect();
    if absent != implied && rows.len() < len {
        let mut all: Vec<_> = (0..len).map(|row| (absent, row as u16)).collect();
        entries.into_iter().for_each(|entry| all[usize::from(entry.1)] = entry);
        entries = all;
    }
    entries.retain(|&(key, _)| key != implied);
    entries.sort_unstable_by_key(|&(key, _)| key);
    entries.shrink_to_fit();
    entries
}

fn join(len: usize, columns: Vec<Vec<(i64, u16)>>) -> CscBlock {
    let mut starts = vec![0];
    columns.iter().for_each(|entries| starts.push(starts[starts.len() - 1] + entries.len()));
    let count = starts[columns.len()];
    let (mut rows, mut values) = (Buffer::zeroed(count), Buffer::zeroed(count));
    for (out, (key, row)) in
        rows.iter_mut().zip(values.iter_mut()).zip(columns.into_iter().flatten())
    {
        (*out.0, *out.1) = (row, from_sort_key(key));
    }
    CscBlock { len, starts, rows, values }
}
