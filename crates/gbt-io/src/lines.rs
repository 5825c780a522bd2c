//! Lines of text, whichever way they end.

use std::ops::Range;

/// The longest line, or CSV record, that is read: 64 MiB.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// How much text one task parses. It is fixed, so that threads cannot change the result.
pub(crate) const CHUNK_BYTES: usize = 1 << 20;

pub(crate) fn too_long() -> String {
    format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)
}

/// Where the line that holds `at` ends, before its line end.
pub(crate) fn end(text: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// Where the next line starts, given the [`end`] of this one.
pub(crate) fn after(text: &[u8], end: usize) -> usize {
    end + match text[end..] {
        [] => 0,
        // What Windows makes of CRLF that is written in text mode.
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        _ => 1,
    }
}

/// The lines of `text`, without their ends.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let line = start..end(text.as_bytes(), start);
        (start < text.len()).then(|| {
            start = after(text.as_bytes(), line.end);
            &text[line]
        })
    })
}

/// The number of line ends in `text`.
pub(crate) fn count_ends(text: &str) -> usize {
    split(text).count() - usize::from(!text.is_empty() && !text.ends_with(['\n', '\r']))
}

/// Cuts `text`, from `start` on, into runs of whole lines of about `size` bytes.
pub(crate) fn chunks(text: &str, mut start: usize, size: usize) -> Vec<Range<usize>> {
    let (text, mut chunks) = (text.as_bytes(), Vec::new());
    while start < text.len() {
        let next = after(text, end(text, text.len().min(start + size)));
        chunks.push(start..next);
        start = next;
    }
    chunks
}
