//! A file's rows a batch at a time.

use std::path::Path;

use gbt_core::{Error, Model};
use gbt_io::{Next, ReadOptions, Stream};

use super::{FileError, check_for};

/// A [`Stream`] that runs on a given number of threads, and whose batches are checked.
pub(super) struct Batches<'a> {
    stream: Stream,
    path: &'a Path,
    threads: Option<usize>,
    /// The model that the rows are for.
    model: Option<&'a Model>,
}

impl<'a> Batches<'a> {
    pub fn open(
        path: &'a Path,
        options: &ReadOptions,
        budget: usize,
        threads: Option<usize>,
    ) -> Result<Self, FileError> {
        let stream = on(threads, || Stream::open(path, options, budget))?;
        Ok(Self { stream, path, threads, model: None })
    }

    /// Checks each batch against `model`. The options must be those for it.
    pub fn checked_for(self, model: &'a Model) -> Self {
        Self { model: Some(model), ..self }
    }

    pub fn next_batch(&mut self) -> Result<Next, FileError> {
        gbt_kernel::pace();
        let next = on(self.threads, || self.stream.next_batch())?;
        if let (Next::Batch(frame), Some(model)) = (&next, self.model) {
            check_for(model, self.path, frame)?;
        }
        Ok(next)
    }
}

pub(super) fn on<T: Send>(
    threads: Option<usize>,
    read: impl FnOnce() -> Result<T, gbt_io::Error> + Send,
) -> Result<T, FileError> {
    Ok(gbt_kernel::with_threads(threads, read).map_err(Error::from)??)
}
