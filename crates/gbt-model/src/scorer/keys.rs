//! One row as integers, so that a split is one comparison whichever way missing values go.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};
use gbt_table::{Condition, Floats, Number};

use super::conditions::{source, zero_to_missing};
use crate::{Branch, Tree};

/// The key that is always 0, and so is above no threshold.
pub(super) const NO_KEY: u32 = 0;

/// The most bits that all categorical splits may take.
const MOST_BITS: u64 = 1 << 29;

/// A split: a row goes right if this key is above the threshold. It is packed because a walk is
/// bound by the cache lines that it touches.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(super) struct Test {
    /// For a categorical split, the first of its bits above the number of the last.
    pub threshold: u64,
    pub key: u32,
}

/// An integer in the order of the numbers, and neither 0 nor the largest.
#[inline(always)]
fn number_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The inverse of [`number_key`]. The keys of missing values give NaN.
#[inline(always)]
pub(super) fn key_number(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}

/// A number's keys with missing lowest, and with missing highest.
#[inline(always)]
fn both_keys(value: f64) -> (u64, u64) {
    if value.is_nan() { (0, u64::MAX) } else { (number_key(value), number_key(value)) }
}

/// One row's value in each of the schema's columns.
pub(crate) struct Row<'a, F> {
    pub read: F,
    /// The same values, if they lie together.
    pub floats: Option<Floats<'a>>,
}

impl<F: Fn(usize) -> f64> Row<'_, F> {
    pub fn new(read: F) -> Self {
        Self { read, floats: None }
    }
}

/// A categorical split's bit for this value.
#[inline(always)]
fn code_key(value: f64) -> u64 {
    if value >= 0.0 { u64::from(value as u32) + 2 } else { u64::from(!value.is_nan()) }
}

/// The bit that stands for every code past the listed ones.
fn last_bit(codes: &[u32]) -> usize {
    codes.last().map_or(2, |&code| code as usize + 3)
}

/// A row's keys are [`NO_KEY`], each number's with missing lowest, each number's with missing
/// highest, and each category's.
#[derive(Clone, Debug)]
pub(super) struct Keys {
    /// The columns of numbers, with those whose zeros are missing last.
    numbers: Vec<usize>,
    plain_numbers: usize,
    /// How many of them are the schema's first columns, in order.
    leading: usize,
    categories: Vec<usize>,
    /// The categorical splits' bits, set for the keys that go right. The first byte is no one's.
    rights: Vec<u8>,
}

impl Keys {
    /// The keys that `trees` need, unless their categories' codes are too large for bits.
    pub fn new(trees: &[Tree]) -> Option<Self> {
        let (mut numbers, mut categories, mut bits) = (Vec::new(), Vec::new(), 0);
        for (_, branch) in trees.iter().flat_map(Tree::branches) {
            match &branch.condition {
                Condition::AtMost(_) => numbers.push(source(branch)),
                Condition::OneOf(codes) => {
                    categories.push(branch.column);
                    bits += last_bit(codes) as u64 + 8;
                }
            }
        }
        let sort = |numbers: &mut Vec<(usize, bool)>| {
            numbers.sort_unstable_by_key(|&(column, zero_missing)| (zero_missing, column));
            numbers.dedup();
            numbers.partition_point(|&(_, zero_missing)| !zero_missing)
        };
        // Reading a run of columns is several times quicker than picking most of them out.
        let plain = sort(&mut numbers);
        let run = numbers[..plain].last().map_or(0, |&(column, _)| column + 1);
        let leading = if run <= 3 * plain { run } else { 0 };
        numbers.extend((0..leading).map(|column| (column, false)));
        let plain_numbers = sort(&mut numbers);
        let numbers = numbers.into_iter().map(|(column, _)| column).collect();
        categories.sort_unstable();
        categories.dedup();
        (bits <= MOST_BITS).then(|| Self {
            numbers,
            plain_numbers,
            leading,
            categories,
            rights: vec![0],
        })
    }

    /// The number of columns that a row is read at.
    pub fn columns(&self) -> usize {
        self.numbers.len() + self.categories.len()
    }

    pub fn has_categories(&self) -> bool {
        !self.categories.is_empty()
    }

    #[inline(always)]
    fn first_category(&self) -> usize {
        1 + 2 * self.numbers.len()
    }

    pub fn add_split(&mut self, branch: &Branch) -> Test {
        let position = |columns: &[usize]| columns.partition_point(|&at| at < branch.column);
        match &branch.condition {
            Condition::AtMost(threshold) => {
                let (plain, zeroed) = self.numbers.split_at(self.plain_numbers);
                let at = if branch.zero_missing {
                    plain.len() + position(zeroed)
                } else {
                    position(plain)
                };
                let key = 1 + at + usize::from(!branch.missing_left) * self.numbers.len();
                Test { key: key as u32, threshold: number_key(*threshold) }
            }
            Condition::OneOf(codes) => {
                let (start, last) = (self.rights.len(), last_bit(codes));
                self.rights.resize(start + last / 8 + 1, u8::MAX);
                let lefts = codes.iter().map(|&code| code_key(code.into()) as usize);
                for bit in lefts.chain(branch.missing_left.then_some(0)) {
                    self.rights[start + bit / 8] &= !(1 << (bit % 8));
                }
                let key = self.first_category() + position(&self.categories);
                Test { key: key as u32, threshold: ((8 * start as u64) << 32) | last as u64 }
            }
        }
    }

    /// Whether a row's keys go right at a split. `CATEGORIES` is [`has_categories`](Self::has_categories).
    #[inline(always)]
    pub fn go_right<const CATEGORIES: bool>(
        &self,
        row: &[u64],
        Test { threshold, key }: Test,
    ) -> bool {
        let value = row[key as usize];
        if !CATEGORIES {
            return value > threshold;
        }
        let is_category = key as usize >= self.first_category();
        let bit = (threshold >> 32) + value.min(threshold & u64::from(u32::MAX));
        let bit = select_unpredictable(is_category, bit as usize, 0);
        ((value > threshold) & !is_category) | (self.rights[bit / 8] >> (bit % 8) & 1 == 1)
    }

    /// Makes a row's keys.
    #[inline]
    pub fn load(&self, level: Level, row: &Row<'_, impl Fn(usize) -> f64>, keys: &mut Vec<u64>) {
        keys.resize(keys.len().max(self.first_category() + self.categories.len()), 0);
        let (lows, rest) = keys[1..].split_at_mut(self.numbers.len());
        let (highs, codes) = rest.split_at_mut(self.numbers.len());
        let loaded = match row.floats {
            Some(Floats::Single(values)) => load_run(level, &values[..self.leading], lows, highs),
            Some(Floats::Double(values)) => load_run(level, &values[..self.leading], lows, highs),
            None => 0,
        };
        for (at, &column) in self.numbers.iter().enumerate().skip(loaded) {
            let value = (row.read)(column);
            (lows[at], highs[at]) =
                both_keys(if at < self.plain_numbers { value } else { zero_to_missing(value) });
        }
        for (key, &column) in codes.iter_mut().zip(&self.categories) {
            *key = code_key((row.read)(column));
        }
    }
}

fn load_run<T: Number>(level: Level, values: &[T], lows: &mut [u64], highs: &mut [u64]) -> usize {
    dispatch!(level, _ => for ((low, high), value) in lows.iter_mut().zip(highs).zip(values) {
        (*low, *high) = both_keys(value.to_f64());
    });
    values.len()
}
