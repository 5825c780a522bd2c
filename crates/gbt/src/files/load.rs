//! A file's rows as one data set: in memory if they fit, and otherwise spooled to disk.

use gbt_core::{Dataset, Error, Paging, Spool};
use gbt_io::{Frame, Next, Spellings};

use super::batches::{Batches, Input};
use super::roles::{Source, content};
use super::{FileError, Roles};
use crate::Levels;

/// Where each batch of a data set came from, with the number of its first row.
pub(crate) struct Sources<'a>(Vec<(usize, Source<'a>)>);

/// A data set, and where it came from.
pub(crate) type Loaded<'a> = (Dataset<'static>, Sources<'a>);

impl Sources<'_> {
    /// The names of the columns that are not features.
    pub fn roles(&self) -> &Roles {
        &self.0[0].1.roles
    }

    /// The columns that were written as percentages.
    pub fn percentages(&self) -> &[String] {
        &self.0[self.0.len() - 1].1.percentages
    }

    /// Tells of a fault in the file's terms.
    pub fn blame(&self, mut error: Error) -> FileError {
        let mut batch = 0;
        if let Error::Row { row, .. } = &mut error {
            batch = self.0.partition_point(|(first, _)| first <= row) - 1;
            *row -= self.0[batch].0;
        }
        self.0[batch].1.blame(error)
    }
}

/// Reads `input`. `roles` says which of a batch's columns are not features.
pub(super) fn load<'a>(
    input: Input<'a, '_>,
    paging: &Paging,
    mut roles: impl FnMut(&Frame) -> Result<Roles, FileError> + Send,
) -> Result<Loaded<'a>, FileError> {
    with_rows(input, paging, |mut rows| {
        rows.join(paging, |frame| roles(&frame)?.dataset(input.path, frame, &Spellings::default()))
    })
}

/// The same for rows that a new model learns its levels and classes from. Also gives notes.
pub(super) fn load_vetted<'a>(
    input: Input<'a, '_>,
    paging: &Paging,
    mut levels: Levels,
    roles: impl Fn(&Frame) -> Result<Roles, FileError> + Sync,
) -> Result<(Loaded<'a>, Vec<String>), FileError> {
    let way_out = "pass --keep-case to keep them apart";
    with_rows(input, paging, |mut rows| {
        let dataset = |frame, labels: &Spellings| roles(&frame)?.dataset(input.path, frame, labels);
        let mut loaded = rows.join(paging, |frame| {
            dataset(frame, &Spellings::default()).inspect(|(batch, _)| levels.note(batch))
        })?;
        let labels = levels.labels(&loaded.0).map_err(|problem| {
            content(input.path, format!("the target {problem}; write them one way, or {way_out}"))
        })?;
        let note = labels.example().map(|example| {
            format!("the target has {example}, which count as one class; {way_out}")
        });
        // Which spelling is the usual one is known only now.
        if note.is_some() {
            drop(loaded);
            loaded = rows.join(paging, |frame| dataset(frame, &labels))?;
        }
        let (data, sources) = loaded;
        let (data, notes) = levels.features(data).map_err(|error| sources.blame(error))?;
        Ok(((data, sources), note.into_iter().chain(notes).collect()))
    })
}

/// Rows that can be gone through more than once.
enum Rows<'p, 'a> {
    Whole(Frame),
    Batches(Batches<'p, 'a>),
}

fn with_rows<'p, 'a, T: Send>(
    input: Input<'p, 'a>,
    paging: &Paging,
    take: impl FnOnce(Rows<'p, 'a>) -> Result<T, FileError> + Send,
) -> Result<T, FileError> {
    let threads = Some(paging.threads);
    // Training needs as much again, and is quicker with its own arrays in memory than with these.
    if gbt_io::estimated_bytes(input.path, input.options)?
        .is_some_and(|bytes| bytes <= paging.resident as u64 / 2)
    {
        return take(Rows::Whole(input.whole(threads)?));
    }
    let budget = Spool::within(paging.clone()).batch_bytes();
    input.in_batches(budget, threads, |batches| take(Rows::Batches(batches)))
}

impl Rows<'_, '_> {
    /// Joins what `dataset` makes of each batch.
    fn join<'a>(
        &mut self,
        paging: &Paging,
        mut dataset: impl FnMut(Frame) -> Result<(Dataset<'static>, Source<'a>), FileError>,
    ) -> Result<Loaded<'a>, FileError> {
        let batches = match self {
            Self::Whole(frame) => {
                let (data, source) = dataset(frame.clone())?;
                return Ok((data, Sources(vec![(0, source)])));
            }
            Self::Batches(batches) => batches,
        };
        let start = || (Spool::within(paging.clone()), Sources(Vec::new()), 0);
        let (mut spool, mut sources, mut rows) = start();
        loop {
            match batches.next_batch()? {
                Next::Batch(frame) => {
                    let (data, source) = dataset(frame)?;
                    spool.push(&data).map_err(|error| source.blame(error))?;
                    sources.0.push((rows, source));
                    rows += data.table().rows();
                }
                Next::Restart => (spool, sources, rows) = start(),
                Next::End => {
                    batches.rewind();
                    return Ok((spool.finish()?, sources));
                }
            }
        }
    }
}
