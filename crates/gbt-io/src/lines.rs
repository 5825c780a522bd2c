//! Lines of text, whichever way they end.

use std::ops::Range;

/// The longest line, or CSV record, that is read: 64 MiB.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// The most text that one task parses, unless the rows are very wide.
pub(crate) const CHUNK_BYTES: usize = 1 << 19;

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

/// Cuts the lines of `text` that start before `reach` into runs of about `size` bytes.
pub(crate) fn chunks(text: &str, reach: usize, size: usize) -> Vec<Range<usize>> {
    let (text, mut start, mut chunks) = (text.as_bytes(), 0, Vec::new());
    while start < reach {
        let next = after(text, end(text, (reach - 1).min(start + size)));
        chunks.push(start..next);
        start = next;
    }
    chunks
}
