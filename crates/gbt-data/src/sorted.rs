use std::ops::Range;

use gbt_kernel::paging::Budget;
use gbt_kernel::{Buffer, Team, pace, paced};
use gbt_table::{DenseFeatures, Features, Kind, Schema, Table};
use rayon::prelude::*;

use crate::pages::{Pages, page_bytes};
use crate::ranks::{from_sort_key, sort_key};
use crate::sparse::{Transposed, parts, spread};
use crate::tally::Tally;
use crate::{CscBlock, Error, MAX_BLOCK_ROWS, binning, layout};

/// A value and its row.
const ENTRY_BYTES: usize = 10;

/// What holds for one column in all of the [`SortedBlocks`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SortedColumn {
    /// Its position in the schema.
    pub column: usize,
    /// The value of the rows that have no entry: 0 or NaN, whichever is commoner.
    pub implied: f64,
    /// The number of such rows on this worker.
    pub implied_rows: usize,
    /// Whether any row is missing, with an entry or without.
    pub any_missing: bool,
    /// The size of its vocabulary, if it is categorical.
    pub levels: Option<usize>,
}

/// A table as blocks of rows, in each of which every column's entries ascend by value, with NaNs
/// last. It is the same whether the table came sparse or dense. The blocks that the current
/// [job](gbt_kernel::within) has no room for are in cache files.
pub struct SortedBlocks {
    rows: usize,
    block_rows: usize,
    columns: Vec<SortedColumn>,
    pub(crate) pages: Pages<CscBlock>,
}

enum Source<'a> {
    Dense(DenseFeatures<'a>, &'a [Range<usize>]),
    Sparse(Transposed<'a>),
}

impl Source<'_> {
    /// Maps `visit(index, rows, values, absent)` over the schema's columns at `positions` in one block: their
    /// entries' rows and values, and the value of their other rows.
    fn map<T: Send>(
        &self,
        block: usize,
        positions: &[usize],
        visit: impl Fn(usize, &[u16], &[f64], f64) -> T + Sync,
    ) -> Vec<T> {
        let positions = positions.par_iter().enumerate();
        match self {
            Self::Dense(table, ranges) => {
                let rows: Vec<u16> = (0..ranges[block].len()).map(|row| row as u16).collect();
                let column = |(index, &position)| {
                    pace();
                    let mut values = vec![0.0; rows.len()];
                    table.read(position, ranges[block].start, &mut values);
                    visit(index, &rows, &values, 0.0)
                };
                positions.map(column).collect()
            }
            Self::Sparse(table) => table.with_block(block, |block| {
                let column = |(index, &position)| {
                    let (rows, values) = block.column(table.position(position));
                    visit(index, rows, values, table.absent())
                };
                positions.map(column).collect()
            }),
        }
    }
}

impl SortedBlocks {
    /// Sorts `table` as `schema` reads it, in the current rayon pool. The blocks are of equal size,
    /// with at most `block_rows` rows and never more than [`MAX_BLOCK_ROWS`]. Blocks that must be
    /// paged may have fewer.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the schema, or if a cache file cannot be written.
    pub fn new(schema: &Schema, table: &Table<'_>, block_rows: usize) -> Result<Self, Error> {
        let (rows, bytes) = (table.rows(), ENTRY_BYTES * binning::entries(table));
        let is_paged = Budget::current().is_some_and(|budget| budget.spare() < bytes);
        let most = if is_paged { page_bytes() / bytes.div_ceil(rows) } else { usize::MAX };
        let count = rows.div_ceil(block_rows.min(most.max(64)).clamp(1, MAX_BLOCK_ROWS)).max(1);
        let block_rows = rows.div_ceil(count).max(1);
        let ranges = layout::ranges(rows, block_rows);
        let team = Team::current();
        let (used, source) = match schema.bind(table)? {
            Features::Dense(table) => {
                ((0..schema.width()).collect(), Source::Dense(table, &ranges))
            }
            Features::Sparse(table) => {
                let table = Transposed::new(table, schema.width(), ranges.clone());
                let used = if team.is_shared() {
                    (0..schema.width()).collect()
                } else {
                    table.used.clone()
                };
                (used, Source::Sparse(table))
            }
        };
        let mut tallies = vec![Tally::EMPTY; used.len()];
        for (block, range) in ranges.iter().enumerate() {
            let ours = source.map(block, &used, |_, _, values, absent| {
                let tally = values.iter().fold(Tally::EMPTY, |tally, &value| tally.add(value, 1));
                let others = range.len() - values.len();
                if others > 0 { tally.add(absent, others) } else { tally }
            });
            tallies.iter_mut().zip(ours).for_each(|(tally, ours)| *tally = tally.merge(ours));
        }
        let totals = Tally::among(&team, &tallies);
        let describe = |((&column, own), tally): ((&usize, Tally), Tally)| {
            let column = SortedColumn {
                column,
                implied: if tally.zeros > tally.missing { 0.0 } else { f64::NAN },
                implied_rows: if tally.zeros > tally.missing { own.zeros } else { own.missing },
                any_missing: tally.missing > 0,
                levels: match schema.kind(column) {
                    Kind::Category(known) => Some(known.levels().len()),
                    _ => None,
                },
            };
            (tally.lowest < tally.highest).then_some((column.column, column))
        };
        let (positions, columns): (Vec<usize>, Vec<SortedColumn>) =
            used.iter().zip(tallies).zip(totals).filter_map(describe).unzip();
        let pages = Pages::of(ranges.len(), |block| {
            let len = ranges[block].len();
            join(
                len,
                source.map(block, &positions, |at, rows, values, absent| {
                    sorted_entries(len, rows, values, absent, columns[at].implied)
                }),
            )
        })?;
        Ok(Self { rows, block_rows, columns, pages })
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

    /// Whether any block is in a cache file.
    fn is_paged(&self) -> bool {
        self.pages.stored_bytes() > 0
    }

    /// Calls `visit(number, block)` for each block, in the order of their rows.
    ///
    /// # Errors
    ///
    /// Fails if a block is on disk and cannot be read.
    pub fn for_each(&self, mut visit: impl FnMut(usize, &CscBlock)) -> Result<(), Error> {
        Ok(self.pages.in_order(|at, block| {
            visit(at, block);
            Ok(())
        })?)
    }

    /// Maps `visit(position, entries)` over the columns. A column's entries come from all blocks in
    /// one order, each as its value and its row in the table.
    ///
    /// # Errors
    ///
    /// Fails if a block is on disk and cannot be read.
    pub fn map_merged<T: Send>(
        &self,
        visit: impl Fn(usize, &mut dyn Iterator<Item = (f64, usize)>) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let size = |position: usize| self.rows - self.columns[position].implied_rows;
        let merge = |positions: Range<usize>| {
            let mut all = Buffer::<[i64; 2]>::paged(positions.clone().map(size).sum());
            let mut unfilled = parts(&mut all, positions.clone().map(size));
            self.for_each(|number, block| {
                spread(&mut unfilled, |at, out| {
                    let (rows, values) = block.column(positions.start + at);
                    for (out, (&value, &row)) in out.iter_mut().zip(values.iter().zip(rows)) {
                        *out =
                            [sort_key(value), (number * self.block_rows + usize::from(row)) as i64];
                    }
                    rows.len()
                });
            })?;
            let column = |(entries, position): (&mut [[i64; 2]], usize)| {
                if Budget::current_share() / size_of::<[i64; 2]>() > entries.len() {
                    // The stable sort only merges the sorted runs, but in memory of its own.
                    entries.sort_by_key(|&[key, _]| key);
                } else {
                    gbt_kernel::order::sort(entries, &Ord::cmp);
                }
                let entry = |&[key, row]: &[i64; 2]| (from_sort_key(key), row as usize);
                visit(position, &mut paced(&*entries).map(entry))
            };
            let columns = parts(&mut all, positions.clone().map(size)).into_par_iter();
            Ok(columns.zip(positions).map(column).collect::<Vec<_>>())
        };
        // Blocks on disk are read once for all the columns.
        let count = self.columns.len();
        let group = if self.is_paged() { count } else { count / 256 }.max(1);
        let groups = (0..count).into_par_iter().step_by(group);
        let merged = groups.map(|first| merge(first..count.min(first + group)));
        Ok(merged.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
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
    let mut starts = Buffer::zeroed(columns.len() + 1);
    columns
        .iter()
        .enumerate()
        .for_each(|(at, entries)| starts[at + 1] = starts[at] + entries.len());
    let count = starts[columns.len()];
    let (mut rows, mut values) = (Buffer::zeroed(count), Buffer::zeroed(count));
    for (out, (key, row)) in
        rows.iter_mut().zip(values.iter_mut()).zip(columns.into_iter().flatten())
    {
        (*out.0, *out.1) = (row, from_sort_key(key));
    }
    CscBlock { len, starts, rows, values }
}
