//! A file's rows as one data set: in memory if they fit, and otherwise spooled to disk.

use std::path::Path;

use gbt_core::{Dataset, Error, Model, Paging, Spool};
use gbt_io::{Frame, Next, ReadOptions};

use super::batches::{Batches, on};
use super::roles::Source;
use super::{FileError, Roles, check_for};

/// Where each batch of a data set came from, with the number of its first row.
pub(crate) struct Sources<'a>(Vec<(usize, Source<'a>)>);

impl Sources<'_> {
    /// The names of the columns that are not features.
    pub fn roles(&self) -> &Roles {
        &self.0[0].1.roles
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

/// Reads `path`. `roles` says which of a batch's columns are not features, and the rows must suit
/// `model`.
pub(super) fn load<'a>(
    path: &'a Path,
    options: &ReadOptions,
    paging: &Paging,
    model: Option<&Model>,
    mut roles: impl FnMut(&Frame) -> Result<Roles, FileError>,
) -> Result<(Dataset<'static>, Sources<'a>), FileError> {
    let mut dataset = |frame: Frame| {
        model.map_or(Ok(()), |model| check_for(model, path, &frame))?;
        roles(&frame)?.dataset(path, frame)
    };
    let threads = Some(paging.threads);
    // Training needs as much again, and is quicker with its own arrays in memory than with these.
    if gbt_io::estimated_bytes(path, options)?
        .is_some_and(|bytes| bytes <= paging.resident as u64 / 2)
    {
        let (data, source) = dataset(on(threads, || gbt_io::read(path, options))?)?;
        return Ok((data, Sources(vec![(0, source)])));
    }
    let start = || (Spool::within(paging.clone()), Sources(Vec::new()), 0);
    let (mut spool, mut sources, mut rows) = start();
    let mut batches = Batches::open(path, options, spool.batch_bytes(), threads)?;
    loop {
        match batches.next_batch()? {
            Next::Batch(frame) => {
                let (data, source) = dataset(frame)?;
                spool.push(&data).map_err(|error| source.blame(error))?;
                sources.0.push((rows, source));
                rows += data.table().rows();
            }
            Next::Restart => (spool, sources, rows) = start(),
            Next::End => return Ok((spool.finish()?, sources)),
        }
    }
}
