//! A group of rows, read a column to a task: whole if it fits the budget, and else in steps.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;
use gbt_table::Column;
use rayon::prelude::*;

use super::guard;
use crate::error::quote;
use crate::handle::Handle;
use crate::source::io_error;
use crate::{Error, arrow, in_order};

/// Bounds the memory of strings that are not yet interned.
const MOST_STEP_ROWS: usize = 1 << 16;

pub(super) type Arrays = Box<dyn Iterator<Item = Result<ArrayRef, ArrowError>> + Send>;

/// One column of a group.
pub(super) struct Lane {
    pub name: String,
    /// About the memory of all its rows, once read.
    pub bytes: usize,
    /// About the memory of the pages that it holds from one step to the next.
    pub page_bytes: usize,
    /// Begins to read it in arrays of this many rows.
    pub open: Box<dyn Fn(usize) -> Result<Arrays, ArrowError> + Send + Sync>,
}

#[derive(Clone, Default)]
pub(super) struct Pieces {
    pub columns: Vec<Column<'static>>,
    pub arrays: Vec<ArrayRef>,
}

pub(super) struct Group {
    pub path: Arc<Path>,
    /// The rows that are left, as the file counts them from 0.
    rows: Range<usize>,
    lanes: Vec<Lane>,
    /// For each lane, once it is begun.
    arrays: Vec<Option<Arrays>>,
    /// The rows of an array and of a batch, once it is begun.
    pace: Option<(usize, usize)>,
}

impl Group {
    pub fn new(path: Arc<Path>, rows: Range<usize>, lanes: Vec<Lane>) -> Self {
        Self { path, rows, arrays: lanes.iter().map(|_| None).collect(), lanes, pace: None }
    }

    /// What reading it whole takes. Each thread has the pages of one lane at a time.
    pub fn memory(&self) -> usize {
        let pages = self.lanes.iter().map(|lane| lane.page_bytes).max().unwrap_or(0);
        let busy = self.lanes.len().min(rayon::current_num_threads());
        self.bytes().saturating_add(pages * busy)
    }

    fn bytes(&self) -> usize {
        self.lanes.iter().fold(0, |bytes, lane| bytes.saturating_add(lane.bytes))
    }

    pub fn is_begun(&self) -> bool {
        self.pace.is_some()
    }

    pub fn is_done(&self) -> bool {
        self.rows.is_empty()
    }

    /// The next rows, and their pieces of each lane. Those after the `kept` lanes stay arrays.
    pub fn read(
        &mut self,
        budget: usize,
        kept: usize,
    ) -> Result<(Range<usize>, Vec<Pieces>), Error> {
        let (step, batch) = self.pace.map_or_else(|| self.begin(budget), Ok)?;
        let rows = self.rows.start..self.rows.end.min(self.rows.start.saturating_add(batch));
        self.rows.start = rows.end;
        let (path, is_last) = (&self.path, self.is_done());
        let read = |(at, (lane, slot)): (usize, (&Lane, &mut Option<Arrays>))| {
            guard(path, &damaged(lane), || {
                let mut arrays = slot.take().map_or_else(|| (lane.open)(step), Ok)?;
                let steps = if is_last { usize::MAX } else { batch / step };
                let (mut pieces, mut count) = (Pieces::default(), 0);
                for array in arrays.by_ref().take(steps) {
                    let array = array?;
                    count += array.len();
                    if at < kept {
                        pieces
                            .columns
                            .push(arrow::convert(&array).map_err(ArrowError::ParseError)?);
                    } else {
                        pieces.arrays.push(array);
                    }
                }
                if count != rows.len() {
                    return Err(ArrowError::ParseError("its row count is wrong".into()));
                }
                *slot = (!is_last).then_some(arrays);
                Ok(pieces)
            })
        };
        let columns = in_order(self.lanes.par_iter().zip(&mut self.arrays).enumerate().map(read))?;
        Ok((rows, columns))
    }

    fn begin(&mut self, budget: usize) -> Result<(usize, usize), Error> {
        if self.memory() <= budget {
            return Ok(*self.pace.insert((MOST_STEP_ROWS, usize::MAX)));
        }
        // Half of the budget is for the batch, and half for pages.
        let fitting = (budget / 2 / self.bytes().div_ceil(self.rows.len().max(1)).max(1)).max(1);
        let step = fitting.min(MOST_STEP_ROWS);
        if fitting < self.rows.len() {
            let pages = self.lanes.iter().scan(0, |pages, lane| {
                *pages += lane.page_bytes;
                Some(*pages)
            });
            let resident = pages.take_while(|&pages| pages <= budget / 2).count();
            self.spool(resident, step)?;
        }
        let batch = if fitting < self.rows.len() { fitting / step * step } else { usize::MAX };
        Ok(*self.pace.insert((step, batch)))
    }

    /// Decodes the lanes from `first` on into a temporary file, one to a thread, because they could
    /// not all hold a page at once.
    fn spool(&mut self, first: usize, step: usize) -> Result<(), Error> {
        let (path, lanes) = (&*self.path, &self.lanes[first..]);
        if lanes.is_empty() {
            return Ok(());
        }
        let mut places = Ok(Vec::new());
        let spooled = Handle::spool(0, |spool| {
            let spool = Mutex::new((spool, 0));
            places = in_order(lanes.par_iter().map(|lane| spool_lane(path, lane, step, &spool)));
            Ok(())
        });
        let (places, handle) = (places?, spooled.map_err(io_error(path))?);
        for (slot, places) in self.arrays[first..].iter_mut().zip(places) {
            let handle = handle.clone();
            *slot = Some(Box::new(places.into_iter().map(move |place| {
                let batch = StreamReader::try_new(handle.at(place), None)?.next();
                Ok(batch.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))??.column(0).clone())
            })));
        }
        Ok(())
    }
}

/// Appends each of a lane's arrays to a file of known length, and gives where they are.
fn spool_lane(
    path: &Path,
    lane: &Lane,
    step: usize,
    spool: &Mutex<(&mut (dyn Write + Send), u64)>,
) -> Result<Vec<u64>, Error> {
    let (context, mut places, mut bytes) = (damaged(lane), Vec::new(), Vec::new());
    let mut arrays = guard(path, &context, || (lane.open)(step))?;
    while let Some(array) = guard(path, &context, || arrays.next().transpose())? {
        bytes.clear();
        guard(path, &context, || {
            let batch = RecordBatch::try_from_iter([("", array)])?;
            let mut writer = StreamWriter::try_new(&mut bytes, batch.schema_ref())?;
            writer.write(&batch)
        })?;
        let (file, length) = &mut *spool.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(&bytes).map_err(io_error(path))?;
        places.push(*length);
        *length += bytes.len() as u64;
    }
    Ok(places)
}

fn damaged(lane: &Lane) -> String {
    format!("column {} is damaged", quote(&lane.name))
}
