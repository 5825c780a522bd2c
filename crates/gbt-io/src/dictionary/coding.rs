//! Coding the chunks of one column apart, so that they are cheap to join.

use std::borrow::Cow;

use super::{Dictionary, Known, TELLING_ROWS};

/// After this many rows it is known whether looking for repeats pays.
const TRIAL_ROWS: usize = 2 * TELLING_ROWS;

/// One chunk's texts.
pub(crate) struct Coding<'t> {
    /// Levels that all the chunks share. The codes of its own come after theirs.
    known: Option<&'t Known>,
    own: Dictionary<'t>,
    /// Once nearly all rows prove to differ, new levels are only listed, and the join merges them.
    is_listing: bool,
}

impl<'t> Coding<'t> {
    pub fn new(known: Option<&'t Known>, rows: usize) -> Self {
        let own = Dictionary { codes: Vec::with_capacity(rows), ..Dictionary::default() };
        Self { known, own, is_listing: false }
    }

    pub fn rows(&self) -> usize {
        self.own.codes.len()
    }

    pub fn new_levels(&self) -> impl Iterator<Item = &str> {
        self.own.levels.iter().map(|level| &**level)
    }

    #[inline]
    pub fn extend<C: AsRef<str> + Into<Cow<'t, str>>>(&mut self, cells: impl Iterator<Item = C>) {
        let (own, mut codes) = (&mut self.own, Vec::new());
        std::mem::swap(&mut own.codes, &mut codes);
        if let Some(known) = self.known {
            codes.extend(cells.map(|cell| {
                known.guess(cell.as_ref()).unwrap_or_else(|| Self::search(known, own, cell.into()))
            }));
        } else if self.is_listing {
            // The trial's levels are still looked for, or texts that come round would pass for ids.
            codes.extend(cells.map(|cell| {
                own.find(cell.as_ref()).unwrap_or_else(|_| {
                    own.levels.push(cell.into());
                    own.levels.len() as u32 - 1
                })
            }));
        } else {
            codes.extend(cells.map(|cell| own.intern(cell)));
            self.is_listing = codes.len() >= TRIAL_ROWS && own.levels.len() * 16 > codes.len() * 15;
            if self.is_listing {
                own.levels.reserve_exact(codes.capacity() - codes.len());
            }
        }
        own.codes = codes;
    }

    #[inline(never)]
    fn search(known: &Known, own: &mut Dictionary<'t>, cell: Cow<'t, str>) -> u32 {
        known.find(&cell).unwrap_or_else(|| known.count() as u32 + own.intern(cell))
    }

    /// The rows of chunks that share their known levels, end to end.
    pub fn join(chunks: Vec<Self>) -> Dictionary<'t> {
        let Some(known) = chunks.first().and_then(|chunk| chunk.known) else {
            let piece = |Self { own, .. }| (own.levels, own.codes.len(), own.codes);
            return Dictionary::join(chunks.into_iter().map(piece).collect(), |codes| codes);
        };
        let (mut joined, first) = (known.lend(), known.count() as u32);
        joined.codes.reserve_exact(chunks.iter().map(Self::rows).sum());
        for Self { own: Dictionary { levels, codes, .. }, .. } in chunks {
            match &joined.take_levels(levels, false)[..] {
                [] => joined.codes.extend(codes),
                new => joined.codes.extend(
                    codes
                        .into_iter()
                        .map(|code| code.checked_sub(first).map_or(code, |own| new[own as usize])),
                ),
            }
        }
        joined
    }
}
