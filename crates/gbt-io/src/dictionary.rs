//! Text columns as their distinct texts and a code for each row.

use std::borrow::Cow;
use std::hash::BuildHasher;

use gbt_table::{Column, ColumnType};
use hashbrown::HashTable;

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
struct Slot {
    words: [u64; 2],
    length: u32,
    code: u32,
}

/// The longest text that two words and its length identify.
const SHORT: usize = 16;

impl<'t> Dictionary<'t> {
    /// Makes room for `rows` rows that come in pieces with these numbers of levels. Growing step by
    /// step would take most of the time on a column of ids.
    pub fn reserve_for(&mut self, counts: impl Iterator<Item = usize> + Clone, rows: usize) {
        let (all, most) = (counts.clone().sum::<usize>(), counts.max().unwrap_or(0));
        let levels = if all > rows / 2 { all } else { most };
        self.slots.reserve(levels, |slot| self.hasher.hash_one((slot.words[0], slot.words[1])));
        self.levels.reserve(levels);
        self.codes.reserve(rows);
    }

    #[inline]
    #[expect(clippy::ptr_arg, reason = "a borrowed text is interned without a copy")]
    pub fn push(&mut self, text: &Cow<'t, str>) {
        let code = self.intern(text);
        self.codes.push(code);
    }

    /// Adds rows that are coded by another list of levels. A code outside that list is missing.
    pub fn extend(
        &mut self,
        levels: impl Iterator<Item = Cow<'t, str>>,
        codes: impl IntoIterator<Item = u32>,
    ) {
        let own: Vec<u32> = levels.map(|level| self.intern(&level)).collect();
        let recode = |code: u32| own.get(code as usize).copied().unwrap_or(MISSING);
        self.codes.extend(codes.into_iter().map(recode));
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
    #[expect(clippy::ptr_arg, reason = "a borrowed text is interned without a copy")]
    fn intern(&mut self, text: &Cow<'t, str>) -> u32 {
        let (bytes, length) = (text.as_bytes(), text.len() as u32);
        let words = self.words(bytes);
        let hash = self.hasher.hash_one((words[0], words[1]));
        let is_same = |slot: &Slot| {
            (slot.words[0] == words[0]) & (slot.words[1] == words[1]) & (slot.length == length)
                && (bytes.len() <= SHORT || self.levels[slot.code as usize] == *text)
        };
        match self.slots.find(hash, is_same) {
            Some(slot) => slot.code,
            None => self.insert(hash, words, text.clone()),
        }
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
    Column::new(codes).with_type(ColumnType::Text(levels.collect())).with_arbitrary_order(true)
}

#[test]
fn texts_that_differ_in_one_byte_or_in_length_stay_apart() {
    let with_one = |length, at| "a".repeat(at) + "b" + &"a".repeat(length - at - 1);
    let texts = (1..40).flat_map(|length| (0..length).map(move |at| with_one(length, at)));
    let runs = (1..40).flat_map(|length| ["a".repeat(length), "\0".repeat(length)]);
    let texts: Vec<String> = texts.chain(runs).chain([String::new()]).collect();
    let mut dictionary = Dictionary::default();
    texts.iter().chain(&texts).for_each(|text| dictionary.push(&text.into()));
    assert_eq!(dictionary.levels, texts);
    assert!(
        dictionary.codes.iter().copied().eq((0..texts.len() as u32).cycle().take(2 * texts.len()))
    );
}
