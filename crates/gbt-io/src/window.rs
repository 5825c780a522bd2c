//! The stretch of text that one batch is parsed from: part of a file, or several small files.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::source::Source;
use crate::text::Text;
use crate::{Error, ReadOptions, in_order, libsvm, lines};

/// A file's share of the window, with what the reader knows of that file.
pub(crate) struct Part<S> {
    pub text: Text,
    pub state: S,
    /// The records that start before this byte of the lines at hand belong to the window.
    reach: usize,
}

impl<S> Part<S> {
    /// Runs of whole lines for the threads to share, each of at least `least` bytes.
    pub fn chunks(&self, least: usize) -> Vec<Range<usize>> {
        let size = (self.reach / (4 * rayon::current_num_threads())).min(lines::CHUNK_BYTES);
        lines::chunks(self.text.lines(), self.reach, size.max(least))
    }

    fn is_done(&self) -> bool {
        self.text.is_whole() && self.text.lines().is_empty()
    }
}

pub(crate) struct Window<S> {
    sources: Vec<Arc<Source>>,
    is_libsvm: bool,
    opened: usize,
    pub parts: Vec<Part<S>>,
    budget: usize,
    /// How many bytes of text it takes in.
    size: usize,
    /// Whether the last window ended before its first record did.
    is_stuck: bool,
}

impl<S: Sync> Window<S> {
    /// `growth` is the memory that parsing takes for each byte of text.
    pub fn new(sources: &[Arc<Source>], is_libsvm: bool, budget: usize, growth: f64) -> Self {
        let (sources, parts) = (sources.to_vec(), Vec::new());
        let mut window =
            Self { sources, is_libsvm, opened: 0, parts, budget, size: 0, is_stuck: false };
        window.resize(growth);
        window
    }

    fn resize(&mut self, growth: f64) {
        // The text is held twice: this window's and the next one's.
        let size = (self.budget as f64 / (2.0 + growth)) as usize;
        self.size = size.clamp(1, 4 * lines::CHUNK_BYTES * rayon::current_num_threads());
    }

    pub fn rewind(&mut self) {
        (self.opened, self.is_stuck) = (0, false);
        self.parts.clear();
    }

    /// Takes in the next text, if there is any. `prepare` sees each file as it is opened.
    pub fn fill(
        &mut self,
        options: &ReadOptions,
        mut prepare: impl FnMut(&mut Text) -> Result<S, Error>,
    ) -> Result<bool, Error> {
        /// About what an open file costs, as bytes of text.
        const LEAST: usize = 1 << 12;
        self.parts.retain(|part| !part.is_done());
        let mut room = self.size;
        for index in 0.. {
            if index == self.parts.len() {
                let Some(source) = self.sources.get(self.opened) else { break };
                let mut text = Text::open(source, options)?;
                if libsvm::recognise(&text, options.format) != self.is_libsvm {
                    let (first, this) = (&*self.sources[0].path, text.path());
                    let (with, without) =
                        if self.is_libsvm { (first, this) } else { (this, first) };
                    return Err(Error::mixed_formats("LIBSVM", with, without));
                }
                self.parts.push(Part { state: prepare(&mut text)?, text, reach: 0 });
                self.opened += 1;
            }
            let Part { text, reach, .. } = &mut self.parts[index];
            text.fill(if self.is_stuck { room.max(2 * text.lines().len()) } else { room })?;
            *reach = room.min(text.lines().len());
            room = room.saturating_sub(text.lines().len().max(LEAST));
            if room == 0 || !text.is_whole() {
                break;
            }
        }
        Ok(!self.parts.is_empty())
    }

    /// Parses each part, and decodes the next window's text meanwhile.
    pub fn parse<'a, T: Send>(
        &'a self,
        parse: impl Fn(&'a Part<S>) -> Result<T, Error> + Send + Sync,
    ) -> Result<Vec<T>, Error> {
        let read_ahead = || self.parts.last().map(|part| part.text.read_ahead(self.size));
        rayon::join(read_ahead, || in_order(self.parts.par_iter().map(parse))).1
    }

    /// Moves past the bytes and lines that were parsed of each part, which took `memory` bytes.
    pub fn advance(&mut self, parsed: impl IntoIterator<Item = (usize, usize)>, memory: usize) {
        let mut total = 0;
        for (part, (bytes, lines)) in self.parts.iter_mut().zip(parsed) {
            part.text.consume(bytes, lines);
            total += bytes;
        }
        self.is_stuck = total == 0;
        // A stretch with no rows says nothing of what rows will take.
        if total > 0 && memory > 0 {
            let before = self.size;
            self.resize(memory as f64 / total as f64);
            self.size = self.size.min(before.saturating_mul(2));
        }
    }

    /// The length of all the text, unless some is compressed.
    pub fn total_bytes(&self) -> Option<u64> {
        self.sources.iter().map(|source| source.length()).sum()
    }
}
