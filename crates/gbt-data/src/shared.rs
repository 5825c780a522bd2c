//! The cuts of columns whose rows several workers hold: the very cuts that one machine would find.
//!
//! Each worker sorts its own values. Together they know the exact ranks of some values, the pins, and
//! guess at those between. They work the cuts out on that, put more pins wherever they had to guess,
//! and repeat until they did not.

use std::cell::RefCell;
use std::ops::Range;

use gbt_kernel::{Buffer, Team};
use gbt_table::{DenseFeatures, Kind, Schema};
use rayon::prelude::*;

use crate::cuts::Census;
use crate::ranks::{Ranked, Ranks, sort_key};
use crate::sparse::{Transposed, parts};

/// Each round divides a gap between pins into about this many.
const FAN_OUT: usize = 8;
/// About the most pins that a column needs for each of its bins.
const PINS_A_BIN: usize = 64;
/// Columns are worked on together, to share their messages, up to about this many pins.
const MOST_PINS: usize = 1 << 19;

/// A value's key, and its ranks among all the workers' values.
#[derive(Clone)]
struct Pin {
    key: i64,
    ranks: Range<usize>,
}

/// What is known of one column. A gap's values are taken to be evenly spread over its keys.
struct Pinned {
    /// The first and the last lie beyond all values.
    pins: Vec<Pin>,
    /// The gaps that were guessed at, each as the position of the pin after it.
    guessed: RefCell<Vec<usize>>,
}

impl Pinned {
    fn new(len: usize) -> Self {
        let ends = [(sort_key(f64::NEG_INFINITY) - 1, 0), (sort_key(f64::INFINITY) + 1, len)];
        Self {
            pins: ends.map(|(key, rank)| Pin { key, ranks: rank..rank }).into(),
            guessed: RefCell::default(),
        }
    }

    /// The keys and the ranks between a pin and the one before it.
    fn gap(&self, after: usize) -> (Range<i64>, Range<usize>) {
        let (low, high) = (&self.pins[after - 1], &self.pins[after]);
        (low.key + 1..high.key, low.ranks.end..high.ranks.start)
    }

    fn guess(&self, after: usize) -> (Range<i64>, Range<usize>) {
        let (keys, ranks) = self.gap(after);
        self.guessed.borrow_mut().extend((!ranks.is_empty()).then_some(after));
        (keys, ranks)
    }

    /// Keys of this worker's `own` that divide the gaps that were guessed at.
    fn offers(&self, own: &Ranked<'_>, count: usize) -> Vec<i64> {
        let mut gaps = self.guessed.take();
        gaps.sort_unstable();
        gaps.dedup();
        let offers = |after: usize| {
            let keys = self.gap(after).0;
            let ranks = own.below(keys.start)..own.below(keys.end);
            let count = if ranks.len() <= 2 * count { ranks.len() } else { count };
            (0..count)
                .map(move |at| own.key(ranks.start + (2 * at + 1) * ranks.len() / (2 * count)))
        };
        gaps.into_iter().flat_map(offers).collect()
    }
}

impl Ranks for Pinned {
    fn len(&self) -> usize {
        self.pins[self.pins.len() - 1].ranks.end
    }

    fn key(&self, rank: usize) -> i64 {
        let after = self.pins.partition_point(|pin| pin.ranks.end <= rank);
        if self.pins[after].ranks.contains(&rank) {
            return self.pins[after].key;
        }
        let (keys, ranks) = self.guess(after);
        let step = (rank - ranks.start) as u128 * u128::from(keys.end.abs_diff(keys.start))
            / ranks.len() as u128;
        keys.start.wrapping_add_unsigned(step as u64)
    }

    fn below(&self, key: i64) -> usize {
        let after = self.pins.partition_point(|pin| pin.key < key);
        if self.pins[after].key == key {
            return self.pins[after].ranks.start;
        }
        if self.pins[after - 1].key + 1 == key {
            return self.pins[after - 1].ranks.end;
        }
        let (keys, ranks) = self.guess(after);
        let passed = u128::from(key.abs_diff(keys.start)) * ranks.len() as u128;
        ranks.start + passed.div_ceil(keys.end.abs_diff(keys.start).into()) as usize
    }
}

/// The censuses of columns of numbers, given this worker's values of each.
fn of_numbers(team: &Team, own: &[Ranked<'_>], rows: usize, max_bin: usize) -> Vec<Census> {
    let mut lens: Vec<usize> = own.iter().map(Ranks::len).collect();
    team.sum_each(&mut lens);
    let mut columns: Vec<(Pinned, Option<Census>)> =
        lens.into_iter().map(|len| (Pinned::new(len), None)).collect();
    let count = FAN_OUT.div_ceil(team.size());
    loop {
        let attempt = |(at, (pinned, census)): (usize, &mut (Pinned, Option<Census>))| {
            if census.is_none() {
                let counted = Census::of_ranks(pinned, rows, max_bin);
                *census = pinned.guessed.borrow().is_empty().then_some(counted);
            }
            pinned.offers(&own[at], count).into_iter().map(move |key| [at as i64, key])
        };
        let offers: Vec<[i64; 2]> =
            columns.par_iter_mut().enumerate().flat_map_iter(attempt).collect();
        if columns.iter().all(|(_, census)| census.is_some()) {
            return columns.into_iter().filter_map(|(_, census)| census).collect();
        }
        let mut keys = team.gather(&offers).concat();
        keys.par_sort_unstable();
        keys.dedup();
        let ranks = |&[at, key]: &[i64; 2]| [key, key + 1].map(|key| own[at as usize].below(key));
        let mut ranks: Vec<[usize; 2]> = keys.par_iter().map(ranks).collect();
        team.sum_each(ranks.as_flattened_mut());
        for ([at, key], [start, end]) in keys.into_iter().zip(ranks) {
            columns[at as usize].0.pins.push(Pin { key, ranks: start..end });
        }
        let open = columns.par_iter_mut().filter(|(_, census)| census.is_none());
        open.for_each(|(pinned, _)| pinned.pins.sort_by_key(|pin| pin.key));
    }
}

/// This worker's share of a table.
pub(crate) enum Share<'a> {
    Dense(&'a DenseFeatures<'a>),
    Sparse(&'a Transposed<'a>),
}

/// The censuses of the table whose `rows` on this worker are `share`. Others' may be of either form.
pub(crate) fn censuses(
    team: &Team,
    share: Share<'_>,
    schema: &Schema,
    rows: usize,
    max_bin: usize,
) -> Vec<(usize, Census)> {
    let (mut sizes, mut stored, mut absent) = (vec![rows; schema.width()], Buffer::default(), 0.0);
    if let Share::Sparse(table) = share {
        let ours;
        ((stored, ours), absent) = (table.values_by_column(), table.absent());
        sizes.fill(0);
        table.used.iter().zip(ours).for_each(|(&column, size)| sizes[column] = size);
    }
    let (mut totals, all_rows, mut stored) = (sizes.clone(), team.sum(rows), &mut stored[..]);
    team.sum_each(&mut totals);
    let (mut censuses, mut group, mut pins) = (Vec::new(), Vec::new(), 0);
    for column in 0..=schema.width() {
        if pins > MOST_PINS || column == schema.width() {
            let mut read = Buffer::default();
            let values = match share {
                Share::Dense(table) => {
                    read = Buffer::paged(group.len() * rows);
                    let columns = read.par_chunks_mut(rows.max(1)).zip(&group);
                    columns.for_each(|(out, &column)| table.read(column, 0, out));
                    &mut read[..]
                }
                Share::Sparse(_) => stored
                    .split_off_mut(..group.iter().map(|&at| sizes[at]).sum())
                    .unwrap_or(&mut read),
            };
            let values = parts(values, group.iter().map(|&column: &usize| sizes[column]));
            let own = values.into_par_iter().zip(&group);
            let own: Vec<_> =
                own.map(|(it, &at)| Ranked::new(it, (absent, rows - sizes[at]))).collect();
            censuses.extend(group.drain(..).zip(of_numbers(team, &own, all_rows, max_bin)));
            pins = 0;
        }
        match (&share, totals.get(column).filter(|&&total| total > 0).map(|_| schema.kind(column)))
        {
            (_, None) => {}
            (Share::Dense(table), Some(Kind::Category(known))) => {
                let codes = Buffer::from_runs(rows, |first, run| table.read(column, first, run));
                censuses.push((column, Census::of_categories(&codes, known.levels().len(), team)));
            }
            _ => {
                group.push(column);
                pins += totals[column].min(PINS_A_BIN * max_bin);
            }
        }
    }
    censuses.sort_by_key(|&(column, _)| column);
    censuses
}
