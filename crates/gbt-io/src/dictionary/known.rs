//! The levels of a column's earlier rows, laid out to be found quickly by all threads.

use std::borrow::Cow;

use super::{Dictionary, SHORT, Slot};

/// The places in the index for each level, and the rows for each that make it worth keeping.
const SPREAD: usize = 8;

pub(crate) struct Known {
    dictionary: Dictionary<'static>,
    /// By code.
    slots: Vec<Slot>,
    /// For each place, the code of a short level that belongs there. Nearly all have one to
    /// themselves, so that a look-up has no loop and no branch to guess.
    index: Vec<u16>,
    shift: u32,
}

impl Known {
    /// The levels of `texts`, if they are few beside its rows.
    pub fn of(texts: &Dictionary<'_>) -> Option<Self> {
        let count = texts.levels.len();
        if count == 0 || count * SPREAD > texts.codes.len() || count > u16::MAX.into() {
            return None;
        }
        let dictionary = texts.with_levels(|level| level.to_owned().into());
        let mut slots: Vec<_> = dictionary.slots.iter().cloned().collect();
        slots.sort_unstable_by_key(|slot| slot.code);
        let places = (count * SPREAD).next_power_of_two().max(1024);
        let (mut index, shift) = (vec![0; places], u64::BITS - places.ilog2());
        // Where two share a place, the earlier is likely the commoner.
        slots.iter().rev().for_each(|slot| index[place(slot.words, shift)] = slot.code as u16);
        Some(Self { dictionary, slots, index, shift })
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// A dictionary of no rows that starts from these levels.
    pub(super) fn lend(&self) -> Dictionary<'_> {
        self.dictionary.with_levels(Cow::from)
    }

    /// The code of most short levels. Any other text is for [`find`](Self::find).
    #[inline(always)]
    pub(super) fn guess(&self, text: &str) -> Option<u32> {
        let words = (text.len() <= SHORT).then(|| self.dictionary.words(text.as_bytes()))?;
        let slot = &self.slots[usize::from(self.index[place(words, self.shift)])];
        slot.has(words, text.len()).then_some(slot.code)
    }

    pub(super) fn find(&self, text: &str) -> Option<u32> {
        self.dictionary.find(text).ok()
    }
}

#[inline(always)]
fn place([first, last]: [u64; 2], shift: u32) -> usize {
    let mixed = first.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) ^ last;
    (mixed.wrapping_mul(0xd6e8_feb8_6659_fd93) >> shift) as usize
}
