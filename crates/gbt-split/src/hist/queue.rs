//! A node's rows, handed out in pieces to the threads that sum them.

use std::sync::{Mutex, PoisonError};

use super::rows::Segment;

/// What is left of the current segment, and the segments after it.
pub(super) struct Queue<'a>(Mutex<(Segment<'a>, &'a [Segment<'a>])>);

impl<'a> Queue<'a> {
    pub fn new(segments: &'a [Segment<'a>]) -> Self {
        Self(Mutex::new((Segment { first_row: 0, rows: &[] }, segments)))
    }

    pub fn is_empty(&self) -> bool {
        let (current, later) = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        current.rows.is_empty() && later.is_empty()
    }

    /// Up to `most` more rows of one segment.
    pub fn take(&self, most: usize) -> Option<Segment<'a>> {
        let (current, later) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if current.rows.is_empty() {
            *current = *later.split_off_first()?;
        }
        let rows = current.rows.split_off(..most.min(current.rows.len()))?;
        Some(Segment { rows, ..*current })
    }
}
