//! A file's rows, whole or a batch at a time, with the columns that a model reads.

use std::path::Path;

use gbt_core::{Error, Model};
use gbt_io::{Frame, Next, ReadOptions, Stream};

use super::FileError;
use super::roles::require;

/// A file, and how to read it.
#[derive(Clone, Copy)]
pub(super) struct Input<'p, 'a> {
    pub path: &'p Path,
    pub options: &'a ReadOptions,
    /// The model that the rows are for. The options must then be those for it.
    pub model: Option<&'a Model>,
}

impl<'p, 'a> Input<'p, 'a> {
    pub fn whole(self, threads: Option<usize>) -> Result<Frame, FileError> {
        let read = || gbt_io::read(self.path, self.options);
        let frame = gbt_kernel::with_threads(threads, read).map_err(Error::from)??;
        self.check(&frame).map(|()| frame)
    }

    /// Hands the batches to `take`, which runs on the same threads as their reading.
    pub fn in_batches<T: Send>(
        self,
        budget: usize,
        threads: Option<usize>,
        take: impl FnOnce(Batches<'p, 'a>) -> Result<T, FileError> + Send,
    ) -> Result<T, FileError> {
        let open = || Stream::open(self.path, self.options, budget);
        let run = || take(Batches { stream: open()?, input: self });
        gbt_kernel::with_threads(threads, run).map_err(Error::from)?
    }

    fn check(self, frame: &Frame) -> Result<(), FileError> {
        let names = self.model.and_then(|model| model.header().schema.names());
        require(self.path, &frame.header, names.unwrap_or_default())
    }
}

pub(super) struct Batches<'p, 'a> {
    stream: Stream,
    input: Input<'p, 'a>,
}

impl Batches<'_, '_> {
    pub fn next_batch(&mut self) -> Result<Next, FileError> {
        gbt_kernel::pace();
        let next = self.stream.next_batch()?;
        if let Next::Batch(frame) = &next {
            self.input.check(frame)?;
        }
        Ok(next)
    }

    pub fn rewind(&mut self) {
        self.stream.rewind();
    }
}
