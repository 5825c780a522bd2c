//! Text columns as their distinct texts and a code for each row.

mod coding;
mod known;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use gbt_table::{Column, ColumnType};
use hashbrown::HashTable;

pub(crate) use self::coding::Coding;
pub(crate) use self::known::Known;

/// The code of a row that has no text.
pub(crate) const MISSING: u32 = u32::MAX;

/// About what a level costs beside its text, in the dictionaries that it passes through.
pub(crate) const LEVEL_BYTES: usize = 176;

#[derive(Default)]
pub(crate) struct Dictionary<'t> {
    /// In order of first appearance.
    pub levels: Vec<Cow<'t, str>>,
    pub codes: Vec<u32>,
    slots: HashTable<Slot>,
    hasher: foldhash::fast::RandomState,
}

/// A level, with enough of its text that a look-up seldom has to fetch the rest.
#[derive(Clone)]
struct Slot {
    words: [u64; 2],
    length: u32,
    code: u32,
}

impl Slot {
    #[inline(always)]
    fn has(&self, words: [u64; 2], length: usize) -> bool {
        (self.words[0] == words[0]) & (self.words[1] == words[1]) & (self.length == length as u32)
    }
}

/// The longest text that two words and its length identify.
const SHORT: usize = 16;

/// Fewer rows than this can all differ by chance.
const TELLING_ROWS: usize = 1024;

impl<'t> Dictionary<'t> {
    /// The pieces' rows end to end. If no piece repeats a level, as with ids, the levels are not
    /// merged: a repeat does no harm, and looking for one would take most of the time.
    ///
    /// A piece is its levels, its number of rows, and what `codes_of` gets their codes from.
    pub fn join<P, C: IntoIterator<Item = u32>>(
        pieces: Vec<(Vec<Cow<'t, str>>, usize, P)>,
        codes_of: impl Fn(P) -> C,
    ) -> Self {
        let rows: usize = pieces.iter().map(|piece| piece.1).sum();
        let levels: usize = pieces.iter().map(|piece| piece.0.len()).sum();
        let are_ids = pieces.iter().all(|piece| piece.0.len() == piece.1)
            && rows > TELLING_ROWS * pieces.len();
        let mut joined = Self { codes: Vec::with_capacity(rows), ..Self::default() };
        if are_ids {
            joined.levels.reserve_exact(levels);
        } else {
            let most = pieces.iter().map(|piece| piece.0.len()).max().unwrap_or(0);
            joined.reserve(if levels > rows / 2 { levels / 2 } else { most });
        }
        for (levels, _, rows) in pieces {
            let own = joined.take_levels(levels, are_ids);
            joined.codes.extend(
                codes_of(rows)
                    .into_iter()
                    .map(|code| own.get(code as usize).copied().unwrap_or(MISSING)),
            );
        }
        joined
    }

    /// Adds levels, without looking for repeats if they `are_ids`, and gives their codes.
    fn take_levels(&mut self, levels: Vec<Cow<'t, str>>, are_ids: bool) -> Vec<u32> {
        if !are_ids {
            return levels.into_iter().map(|level| self.intern(level)).collect();
        }
        let first = self.levels.len() as u32;
        self.levels.extend(levels);
        (first..self.levels.len() as u32).collect()
    }

    fn reserve(&mut self, levels: usize) {
        self.slots.reserve(levels, |slot| self.hasher.hash_one((slot.words[0], slot.words[1])));
        self.levels.reserve(levels);
    }

    #[inline]
    pub fn push(&mut self, text: Cow<'t, str>) {
        let code = self.intern(text);
        self.codes.push(code);
    }

    /// The same levels under the same codes, with no rows.
    fn with_levels<'s, 'n>(&'s self, copy: impl Fn(&'s str) -> Cow<'n, str>) -> Dictionary<'n> {
        let levels = self.levels.iter().map(|level| copy(level)).collect();
        Dictionary {
            levels,
            codes: Vec::new(),
            slots: self.slots.clone(),
            hasher: self.hasher.clone(),
        }
    }

    /// How many rows have each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        self.codes.iter().filter(|&&code| code != MISSING).for_each(|&c| counts[c as usize] += 1);
        counts
    }

    pub fn first_row(&self, level: usize) -> usize {
        self.codes.iter().position(|&code| code as usize == level).unwrap_or(0)
    }

    pub fn into_column(self) -> Column<'static> {
        text_column(self.levels.into_iter().map(Cow::into_owned), self.codes)
    }

    #[inline(always)]
    fn intern<C: AsRef<str> + Into<Cow<'t, str>>>(&mut self, text: C) -> u32 {
        match self.find(text.as_ref()) {
            Ok(code) => code,
            Err((hash, words)) => self.insert(hash, words, text.into()),
        }
    }

    /// The code of a level, or else the hash and the words that it would have.
    #[inline(always)]
    fn find(&self, text: &str) -> Result<u32, (u64, [u64; 2])> {
        let bytes = text.as_bytes();
        let words = self.words(bytes);
        let hash = self.hasher.hash_one((words[0], words[1]));
        let is_same = |slot: &Slot| {
            slot.has(words, bytes.len())
                && (bytes.len() <= SHORT || self.levels[slot.code as usize] == text)
        };
        self.slots.find(hash, is_same).map(|slot| slot.code).ok_or((hash, words))
    }

    #[inline(never)]
    fn insert(&mut self, hash: u64, words: [u64; 2], text: Cow<'t, str>) -> u32 {
        let (length, code) = (text.len() as u32, self.levels.len() as u32);
        let rehash = |slot: &Slot| self.hasher.hash_one((slot.words[0], slot.words[1]));
        self.slots.insert_unique(hash, Slot { words, length, code }, rehash);
        self.levels.push(text);
        code
    }

    /// The start and the end of a short text, which may overlap, or the start and hash of a long one.
    #[inline(always)]
    fn words(&self, bytes: &[u8]) -> [u64; 2] {
        if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let second = match bytes.len() {
                ..=SHORT => u64::from_le_bytes(*last),
                _ => self.hasher.hash_one(bytes),
            };
            [u64::from_le_bytes(*first), second]
        } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            [*first, *last].map(|half| u32::from_le_bytes(half).into())
        } else {
            [bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
        }
    }
}

pub(crate) fn text_column(
    levels: impl Iterator<Item = String>,
    codes: Vec<u32>,
) -> Column<'static> {
    let levels: Arc<[String]> = levels.collect();
    // The narrow form of `MISSING` is past the levels too.
    let column = match levels.len() {
        ..0xff => Column::new(codes.iter().map(|&code| code as u8).collect::<Vec<_>>()),
        0xff..0xffff => Column::new(codes.iter().map(|&code| code as u16).collect::<Vec<_>>()),
        _ => Column::new(codes),
    };
    column.with_type(ColumnType::Text(levels)).with_arbitrary_order(true)
}

#[test]
fn texts_that_differ_in_one_byte_or_in_length_stay_apart() {
    let with_one = |length, at| "a".repeat(at) + "b" + &"a".repeat(length - at - 1);
    let texts = (1..40).flat_map(|length| (0..length).map(move |at| with_one(length, at)));
    let runs = (1..40).flat_map(|length| ["a".repeat(length), "\0".repeat(length)]);
    let texts: Vec<String> = texts.chain(runs).chain([String::new()]).collect();
    let mut dictionary = Dictionary::default();
    texts.iter().chain(&texts).for_each(|text| dictionary.push(text.into()));
    assert_eq!(dictionary.levels, texts);
    assert!(
        dictionary.codes.iter().copied().eq((0..texts.len() as u32).cycle().take(2 * texts.len()))
    );
}
