//! Reading a batch of rows at a time.

use std::path::Path;
use std::sync::Arc;

use crate::percent::Scale;
use crate::source::{self, Source};
use crate::text::Text;
use crate::{Error, Format, Frame, ReadOptions, columnar, csv, join, libsvm};

/// The memory that [`read`] parses text in, beside the table that it builds.
const READ_BUDGET: usize = 256 << 20;

/// What a [`Stream`] gives.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "it is made once for each batch")]
pub enum Next {
    /// The next rows. A batch is empty only if the data has no rows, and is then the only one.
    Batch(Frame),
    /// Later rows changed how the earlier ones read. Forget the batches so far: they come again
    /// from the first row. This happens at most once.
    Restart,
    /// There are no more rows, and the batches since any restart are final.
    End,
}

/// What a reader of one format makes of its next rows.
#[expect(clippy::large_enum_variant, reason = "it is made once for each batch")]
pub(crate) enum Step {
    /// It may be empty.
    Batch(Frame),
    /// The rows so far leave a question open, or overturn an earlier answer.
    Unsettled,
    End,
}

pub(crate) trait Reader: Send {
    fn step(&mut self) -> Result<Step, Error>;

    /// Whether no later row can turn a column of numbers into text.
    fn is_settled(&self) -> bool {
        true
    }

    /// Answers every question from the rest of the data.
    fn settle(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn rewind(&mut self);

    /// About the most memory that all the batches together take, if that can be told.
    fn table_bytes(&mut self) -> Result<Option<u64>, Error>;
}

/// Whether a column that goes from whole numbers to fractions calls for a restart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Widening {
    Restarts,
    /// The last batch has the type of them all.
    Passes,
}

/// The rows of a file, a folder or standard input, in batches that fit a budget of memory.
///
/// Joined, the batches are what [`read`] gives, but each text column has levels of its own, and a
/// sparse batch is only as wide as its own entries. Work runs on the current rayon pool.
///
/// ```
/// use gbt_io::{Next, ReadOptions, Stream};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("houses.csv");
/// # std::fs::write(&path, "town,price\nYork,1250\nBath,980\n")?;
/// let mut stream = Stream::open(&path, &ReadOptions::default(), 16 << 20)?;
/// let mut rows = 0;
/// loop {
///     match stream.next_batch()? {
///         Next::Batch(frame) => rows += frame.table.rows(),
///         Next::Restart => rows = 0,
///         Next::End => break,
///     }
/// }
/// assert_eq!(rows, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Stream {
    sources: Vec<Arc<Source>>,
    reader: Box<dyn Reader>,
    scale: Scale,
    /// Whether a batch has been given since the first row.
    has_given: bool,
    /// What to give if no rows come.
    empty: Option<Frame>,
}

impl Stream {
    /// A stream whose buffers and next batch together take about `budget_bytes`. It holds at least
    /// one row, one Parquet page or one Arrow record batch, whatever their size. A pipe is first
    /// copied to a temporary file that has no name.
    ///
    /// # Errors
    ///
    /// Fails as [`read`] does, on what the start of the data shows.
    pub fn open(path: &Path, options: &ReadOptions, budget_bytes: usize) -> Result<Self, Error> {
        Self::new(path, options, budget_bytes, Widening::Restarts)
    }

    fn new(
        path: &Path,
        options: &ReadOptions,
        budget: usize,
        widening: Widening,
    ) -> Result<Self, Error> {
        options.check()?;
        let sources = Source::list(path, budget.min(READ_BUDGET) / 8)?;
        let sources: Vec<_> = sources.into_iter().map(Arc::new).collect();
        let reader: Box<dyn Reader> = match binary_format(&sources, options.format)? {
            Some(format) => Box::new(columnar::Reader::new(&sources, format, options, budget)?),
            None => {
                let (first, budget) = (Text::open(&sources[0], options)?, budget.min(READ_BUDGET));
                if libsvm::recognise(&first, options.format) {
                    Box::new(libsvm::Reader::new(&sources, &first, options, budget, widening))
                } else {
                    Box::new(csv::Reader::new(&sources, first, options, budget, widening)?)
                }
            }
        };
        Ok(Self { sources, reader, scale: Scale::new(options), has_given: false, empty: None })
    }

    /// The next batch, or why there is none.
    ///
    /// # Errors
    ///
    /// Fails as [`read`] does, or if a file has changed since the stream was opened. Of several
    /// faults in the data, it may meet another one first. A stream that has failed is of no use.
    pub fn next_batch(&mut self) -> Result<Next, Error> {
        let next = self.advance();
        // A change explains any other fault, and must not go unseen if it caused none.
        if matches!(next, Err(_) | Ok(Next::End)) {
            self.sources.iter().try_for_each(|source| source.check())?;
        }
        next
    }

    /// Goes back to the first row, of a pipe too. Once a stream has ended, it never restarts.
    pub fn rewind(&mut self) {
        self.reader.rewind();
        (self.has_given, self.empty) = (false, None);
    }

    fn advance(&mut self) -> Result<Next, Error> {
        loop {
            match self.reader.step()? {
                Step::Batch(frame) if frame.origin.rows() == 0 => {
                    self.empty = (!self.has_given).then_some(frame);
                    continue;
                }
                Step::Batch(frame) => match self.scale.apply(frame) {
                    // Later rows may yet make its column text, which has no scale.
                    Err(_) if !self.reader.is_settled() => {}
                    scaled => {
                        (self.has_given, self.empty) = (true, None);
                        return scaled.map(Next::Batch);
                    }
                },
                Step::Unsettled => {}
                Step::End => return Ok(self.empty.take().map_or(Next::End, Next::Batch)),
            }
            let has_given = self.has_given;
            self.reader.settle()?;
            self.rewind();
            if has_given {
                return Ok(Next::Restart);
            }
        }
    }
}

/// The format of all the files, unless they are text.
fn binary_format(sources: &[Arc<Source>], given: Option<Format>) -> Result<Option<Format>, Error> {
    let (first, format) = (&sources[0], sources[0].binary_format(given)?);
    for source in &sources[1..] {
        let (with, without, format) = match (format, source.binary_format(given)?) {
            (Some(format), other) if other != Some(format) => (first, source, format),
            (None, Some(other)) => (source, first, other),
            _ => continue,
        };
        return Err(Error::mixed_formats(&format!("{format:?}"), &with.path, &without.path));
    }
    Ok(format)
}

/// Reads a file, a folder of files with the same columns, or standard input if `path` is `-`.
///
/// # Errors
///
/// Fails if the data cannot be read, is damaged or over a limit, or could mean two things.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Frame, Error> {
    let (mut stream, mut batches) =
        (Stream::new(path, options, usize::MAX, Widening::Passes)?, Vec::new());
    loop {
        match stream.next_batch()? {
            Next::Batch(frame) => batches.push(frame),
            Next::Restart => batches.clear(),
            Next::End => break,
        }
    }
    drop(stream);
    join::frames(batches)
}

/// About the most memory that [`read`] would take, judged by the first rows of text and by the
/// footer of Parquet. It is `None` for a pipe, which is left unread, and for compressed text.
///
/// # Errors
///
/// Fails as [`Stream::open`] does.
pub fn estimated_bytes(path: &Path, options: &ReadOptions) -> Result<Option<u64>, Error> {
    if source::is_pipe(path)? {
        return Ok(None);
    }
    let table = Stream::new(path, options, usize::MAX, Widening::Passes)?.reader.table_bytes()?;
    // Buffers grow with the data, up to the budget.
    Ok(table.map(|table| {
        table.saturating_add(table / 8 + 2 * table.min(READ_BUDGET as u64 / 2) + (1 << 20))
    }))
}
