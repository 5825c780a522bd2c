use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::column::position;
use crate::{Column, ColumnType};

/// The most levels that a categorical column keeps. The rarest beyond it count as missing.
pub const MAX_LEVELS: usize = 65_000;

/// Past this, an `f64` no longer tells neighbouring integers apart.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

/// A categorical column's levels in sorted order. A level's position is its code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Vocabulary(Vec<String>);

impl From<Vec<String>> for Vocabulary {
    fn from(mut levels: Vec<String>) -> Self {
        levels.sort_unstable();
        levels.dedup();
        Self(levels)
    }
}

impl From<Vocabulary> for Vec<String> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.0
    }
}

impl Vocabulary {
    /// The levels, by code.
    pub fn levels(&self) -> &[String] {
        &self.0
    }

    /// The code of the level with exactly this text.
    pub fn code(&self, text: &str) -> Option<usize> {
        self.0.binary_search_by(|level| level.as_str().cmp(text)).ok()
    }

    /// The levels among `counts` that have at least `min_rows` rows, and the rows that they have.
    pub(crate) fn of_common(counts: &BTreeMap<String, usize>, min_rows: usize) -> (Self, usize) {
        let mut common: Vec<_> =
            counts.iter().filter(|(_, rows)| **rows >= min_rows).zip(0..).collect();
        common.sort_by_key(|((_, rows), _)| Reverse(**rows));
        common.truncate(MAX_LEVELS);
        common.sort_unstable_by_key(|&(_, place): &(_, usize)| place);
        let levels = common.iter().map(|((level, _), _)| (*level).clone()).collect();
        (Self(levels), common.iter().map(|((_, rows), _)| **rows).sum())
    }
}

/// How many rows have each level of `column`, whose numbers equal to `missing` are not levels.
pub(crate) fn count_levels(
    column: &Column<'_>,
    missing: impl Fn(f64) -> bool,
) -> Result<BTreeMap<String, usize>, String> {
    if let ColumnType::Text(levels) = column.column_type() {
        let mut rows = vec![0; levels.len() + 1];
        column.for_each(|value| rows[position(value).min(levels.len())] += 1);
        let counts_as_level =
            |&(level, rows): &(&String, usize)| rows > 0 && !level.parse().is_ok_and(&missing);
        let mut seen: Vec<_> = levels.iter().zip(rows).filter(counts_as_level).collect();
        seen.sort_unstable();
        let total =
            |same: &[(&String, usize)]| (same[0].0.clone(), same.iter().map(|it| it.1).sum());
        return Ok(seen.chunk_by(|a, b| a.0 == b.0).map(total).collect());
    }
    let mut counts = BTreeMap::new();
    let mut rows = HashMap::<u64, usize>::new();
    // Most labels and codes are small whole numbers, which need no hashing.
    let mut small = [0; 256];
    column.for_each(|value| match value as u8 {
        byte if f64::from(byte) == value => small[usize::from(byte)] += 1,
        _ => *rows.entry(key(value)).or_default() += 1,
    });
    let small = (0..=u8::MAX).map(|byte| key(byte.into())).zip(small);
    rows.extend(small.filter(|&(_, rows)| rows > 0));
    for (value, rows) in rows.into_iter().map(|(bits, rows)| (f64::from_bits(bits), rows)) {
        if !value.is_nan() && !missing(value) {
            check_exact(value)?;
            let is_single = *column.column_type() == ColumnType::Single;
            counts.insert(
                if is_single { (value as f32).to_string() } else { value.to_string() },
                rows,
            );
        }
    }
    Ok(counts)
}

fn check_exact(value: f64) -> Result<(), String> {
    if value.abs() >= EXACT_INTEGERS {
        return Err(format!("has {value:e}, too large a number to be a level; give it as text"));
    }
    Ok(())
}

/// Equal for equal numbers, −0 and 0 included.
fn key(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// The number that a level spells, since files and frames give the same code as 1, 1.0 or `true`.
pub(crate) fn spelt_number(text: &str) -> Option<f64> {
    let boolean = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text));
    let number = boolean.map(|value| value as f64).or_else(|| text.parse().ok());
    number.filter(|number| number.abs() < EXACT_INTEGERS)
}

/// `text` without its letter case, its Unicode form, or its padding and kind of space.
pub fn folded(text: &str) -> String {
    let is_plain = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    if text.as_bytes().split(|&byte| byte == b' ').all(is_plain) {
        return text.to_ascii_lowercase();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().nfc().collect()
}

/// Turns one column's stored values into the codes of a list of levels, matching by value.
#[derive(Debug)]
pub(crate) enum Coder {
    /// The code for each position of a text column.
    ByPosition(Vec<f64>),
    /// The code for each number, sorted by [`key`].
    ByNumber(Vec<(u64, f64)>),
}

impl Coder {
    pub fn new(levels: &[String], column: &Column<'_>) -> Result<Self, String> {
        // The maps wait for a miss, so that a few rows cost little however many levels there are.
        let by_number = LazyCell::new(|| {
            let mut codes = BTreeMap::<u64, Vec<usize>>::new();
            for (code, level) in levels.iter().enumerate() {
                if let Some(number) = spelt_number(level) {
                    codes.entry(key(column.column_type().rounded(number))).or_default().push(code);
                }
            }
            codes
        });
        if let ColumnType::Text(texts) = column.column_type() {
            let by_text = LazyCell::new(|| levels.iter().zip(0..).collect::<HashMap<_, _>>());
            let as_number = |text| match spelt_number(text)
                .and_then(|number| by_number.get(&key(number)))?
                .as_slice()
            {
                &[only] => Some(only),
                _ => None,
            };
            // A new spelling of one known level, and of no other, is that level.
            let by_folded = LazyCell::new(|| {
                let mut codes = HashMap::new();
                for (code, level) in levels.iter().enumerate() {
                    codes
                        .entry(folded(level))
                        .and_modify(|only| *only = None)
                        .or_insert(Some(code));
                }
                codes
            });
            let codes = texts.iter().map(|text| {
                // Levels are sorted as a rule, but a search that succeeds is right in any case.
                let searched =
                    (texts.len() * 8 < levels.len()).then(|| levels.binary_search(text).ok());
                let exact = searched.flatten().or_else(|| by_text.get(text).copied());
                exact.or_else(|| as_number(text)).or_else(|| *by_folded.get(&folded(text))?)
            });
            return Ok(Self::ByPosition(codes.map(|c| c.map_or(f64::NAN, |c| c as f64)).collect()));
        }
        let mut problem = None;
        let is_clear = !by_number.is_empty() && by_number.values().all(|codes| codes.len() == 1);
        column.for_each(|value| {
            if is_clear && value.abs() < EXACT_INTEGERS || value.is_nan() || problem.is_some() {
                return;
            }
            problem = match by_number.get(&key(value)).map(Vec::as_slice) {
                Some(&[a, b, ..]) => Some(format!(
                    "has the number {value}, which could be `{}` or `{}`; give it as text",
                    levels[a], levels[b]
                )),
                None if by_number.is_empty() && !levels.is_empty() => Some(format!(
                    "has numbers such as {value}, but had texts such as `{}` in training",
                    levels[0]
                )),
                _ => check_exact(value).err().filter(|_| value.is_finite()),
            };
        });
        let codes = by_number.iter().map(|(&key, codes)| (key, codes[0] as f64));
        problem.map_or_else(|| Ok(Self::ByNumber(codes.collect())), Err)
    }

    /// Replaces each value with its code, or with NaN if it has none.
    pub fn apply(&self, values: &mut [f64]) {
        match self {
            Self::ByPosition(codes) => {
                for value in values {
                    *value = codes.as_slice().get(position(*value)).copied().unwrap_or(f64::NAN);
                }
            }
            Self::ByNumber(codes) => {
                for value in values {
                    let found = codes.binary_search_by_key(&key(*value), |&(key, _)| key);
                    *value = found.map_or(f64::NAN, |at| codes[at].1);
                }
            }
        }
    }
}
