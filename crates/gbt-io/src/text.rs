//! A file's text, decoded a stretch at a time.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs::{Decoder, DecoderResult};

use crate::source::Source;
use crate::{Error, MAX_LINE_BYTES, ReadOptions, lines};

/// How much is decoded at once, and how much of a file is at hand when it is opened.
const BLOCK: usize = 1 << 16;

/// Room before the text that is read ahead, for what is left of the text before it.
const GAP: usize = 2 * BLOCK;

pub(crate) struct Text {
    source: Arc<Source>,
    /// Locked only so that it can read ahead while the buffer is lent out.
    feed: Mutex<Feed>,
    buffer: String,
    /// The part of the buffer that is whole lines and is not consumed yet.
    start: usize,
    end: usize,
    is_whole: bool,
    /// The number of the first line that is not consumed.
    pub line: usize,
}

impl Text {
    pub fn open(source: &Arc<Source>, options: &ReadOptions) -> Result<Self, Error> {
        let input = Some((source.stream()?, options.encoding()?.new_decoder()));
        let feed = Mutex::new(Feed { input, ahead: String::new(), gap: 0, fault: None });
        let (source, buffer) = (source.clone(), String::new());
        let mut text = Self { source, feed, buffer, start: 0, end: 0, is_whole: false, line: 1 };
        let filled = text.fill(BLOCK / 2);
        if lines::split(&text.buffer).next().is_some_and(|line| line.contains('\0')) {
            let problem = "it has NUL bytes, so it is not text; if it is UTF-16 with no \
                           byte-order mark, pass --encoding utf-16le or --encoding utf-16be";
            return Err(Error::line(text.path(), 1, problem));
        }
        filled.map(|()| text)
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    /// The lines at hand. Empty lines at the end of the file are not among them.
    pub fn lines(&self) -> &str {
        &self.buffer[self.start..self.end]
    }

    /// Whether the lines at hand run to the end of the file.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    pub fn consume(&mut self, bytes: usize, lines: usize) {
        self.start += bytes;
        self.line += lines;
    }

    /// Decodes about `bytes` of text that a later [`fill`](Self::fill) will need.
    pub fn read_ahead(&self, bytes: usize) {
        let held = self.end - self.start;
        let mut feed = self.feed.lock().unwrap_or_else(PoisonError::into_inner);
        if feed.ahead.is_empty() && feed.input.is_some() && bytes > 2 * GAP {
            feed.ahead.push_str(&" ".repeat(GAP));
            feed.gap = GAP;
        }
        feed.pull(bytes.saturating_mul(2).saturating_sub(held).min(bytes));
    }

    /// Has at least `bytes` of lines at hand, or all that are left.
    pub fn fill(&mut self, bytes: usize) -> Result<(), Error> {
        while !self.is_whole && self.end - self.start < bytes {
            let unended = self.buffer.len() - self.end;
            if unended > MAX_LINE_BYTES {
                return Err(self.error_at(self.end, lines::too_long()));
            }
            let feed = self.feed.get_mut().unwrap_or_else(PoisonError::into_inner);
            feed.pull(bytes.saturating_sub(self.buffer.len() - self.start).max(unended).max(1));
            self.start = feed.hand_over(&mut self.buffer, self.start);
            self.end = self.start;
            self.is_whole = feed.input.is_none();
            match feed.fault.take() {
                Some(Fault::Input(error)) => return Err(self.source.failure(error)),
                Some(Fault::Encoding(name)) => {
                    let advice = "name its encoding, as in --encoding windows-1252";
                    let problem = format!("the text is not valid {name}; {advice}");
                    return Err(self.error_at(self.buffer.len(), problem));
                }
                None => {}
            }
            // A line is whole only once text follows it: CR may go on with LF, and empty lines
            // may turn out to be the last.
            let filled = self.buffer[self.start..].trim_end_matches(['\n', '\r', ' ']).as_bytes();
            self.end += match self.is_whole {
                true => filled.len(),
                false => memchr::memrchr2(b'\n', b'\r', filled).map_or(0, |at| at + 1),
            };
        }
        if self.is_whole {
            self.source.check()?;
        }
        Ok(())
    }

    fn error_at(&self, byte: usize, problem: String) -> Error {
        Error::line(
            self.path(),
            self.line + lines::count_ends(&self.buffer[self.start..byte]),
            problem,
        )
    }
}

struct Feed {
    /// `None` after the end or a fault.
    input: Option<(Box<dyn Read + Send>, Decoder)>,
    ahead: String,
    /// How many spaces stand before that text.
    gap: usize,
    /// What stands after the text that is ahead.
    fault: Option<Fault>,
}

enum Fault {
    Input(io::Error),
    Encoding(&'static str),
}

impl Feed {
    /// Makes `buffer` its own text from `start` on and then the text that is ahead, and gives where
    /// that starts. Where the old text fits the gap, the new is not copied.
    fn hand_over(&mut self, buffer: &mut String, start: usize) -> usize {
        let gap = std::mem::take(&mut self.gap);
        let new_start = gap.checked_sub(buffer.len() - start);
        if let Some(new_start) = new_start {
            self.ahead.replace_range(new_start..gap, &buffer[start..]);
            std::mem::swap(buffer, &mut self.ahead);
        } else {
            buffer.drain(..start);
            buffer.push_str(&self.ahead[gap..]);
        }
        self.ahead.clear();
        new_start.unwrap_or(0)
    }

    /// Decodes until `bytes` of text are ahead.
    fn pull(&mut self, bytes: usize) {
        let (mut raw, mut decoded) = (vec![0; BLOCK], "\0".repeat(BLOCK + 16));
        while let Some((input, decoder)) =
            self.input.as_mut().filter(|_| self.ahead.len() - self.gap < bytes)
        {
            let count = input.read(&mut raw).unwrap_or_else(|error| {
                self.fault = Some(Fault::Input(error));
                0
            });
            let mut rest = &raw[..count];
            while self.fault.is_none() {
                let (result, read, written) =
                    decoder.decode_to_str_without_replacement(rest, &mut decoded, count == 0);
                self.ahead.push_str(&decoded[..written]);
                match result {
                    DecoderResult::InputEmpty => break,
                    DecoderResult::OutputFull => rest = &rest[read..],
                    DecoderResult::Malformed(..) => {
                        self.fault = Some(Fault::Encoding(decoder.encoding().name()));
                    }
                }
            }
            if count == 0 || self.fault.is_some() {
                self.input = None;
            }
        }
    }
}
