//! Text columns as their distinct texts and a code for each row.

use std::borrow::Cow;

use gbt_table::{Column, ColumnType};
use indexmap::IndexSet;

/// The code of a row that has no text.
pub(crate) const MISSING: u32 = u32::MAX;

/// About what a level costs beside its text, in the dictionaries that it passes through.
pub(crate) const LEVEL_BYTES: usize = 176;

#[derive(Default)]
pub(crate) struct Dictionary<'t> {
    /// In order of first appearance.
    pub levels: IndexSet<Cow<'t, str>, foldhash::fast::RandomState>,
    pub codes: Vec<u32>,
}

impl<'t> Dictionary<'t> {
    #[inline]
    pub fn push(&mut self, text: Option<Cow<'t, str>>) {
        let code = self.intern(text);
        self.codes.push(code);
    }

    /// Adds rows that are coded by another list of levels. A code outside that list is missing.
    pub fn extend(
        &mut self,
        levels: impl Iterator<Item = Option<Cow<'t, str>>>,
        codes: impl IntoIterator<Item = u32>,
    ) {
        let own: Vec<u32> = levels.map(|level| self.intern(level)).collect();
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

    #[inline]
    fn intern(&mut self, text: Option<Cow<'t, str>>) -> u32 {
        text.map_or(MISSING, |text| self.levels.insert_full(text).0 as u32)
    }
}

pub(crate) fn text_column(
    levels: impl Iterator<Item = String>,
    codes: Vec<u32>,
) -> Column<'static> {
    Column::new(codes).with_type(ColumnType::Text(levels.collect())).with_arbitrary_order(true)
}
