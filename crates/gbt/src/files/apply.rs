//! Applying a model to a file of any size, a batch at a time.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use gbt_core::model::{self, Coverage};
use gbt_core::{Column, Error, Model, Predict, Table};
use gbt_io::{Cells, EmptyRows, Next, Origin};

use super::batches::{Batches, Input};
use super::roles::{content, require};
use super::{FileError, Files, Roles};
use crate::suitable::check_coding;

/// The memory for batches, unless [`Files::budget`] says otherwise.
const BUDGET: usize = 64 << 20;

/// Rows to predict or explain.
pub(super) struct Rows<'a> {
    pub table: Table<'static>,
    /// With the rows' offsets.
    pub options: Predict<'a>,
    /// The position of the first in the whole data.
    pub first: usize,
    path: &'a Path,
    origin: &'a Origin,
    /// Which they are of the batch that `origin` and `kept` describe.
    within: Range<usize>,
    kept: &'a [Cells],
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        self.within.len()
    }

    /// The kept columns, with each row's cell `times` times.
    pub fn kept(&self, times: usize) -> std::io::Result<Vec<Cells>> {
        let rows = || self.within.clone().flat_map(|row| std::iter::repeat_n(row, times));
        self.kept.iter().map(|cells| cells.take(rows())).collect()
    }

    /// Tells of a fault in the file's terms.
    pub fn blame(&self, error: model::Error) -> FileError {
        let place = |row| self.origin.locate(self.within.start + row);
        match error {
            model::Error::Unseen { row, column, problem } => {
                FileError::Content { place: format!("{}, column `{column}`", place(row)), problem }
            }
            model::Error::Offset { row, value } => FileError::Content {
                place: place(row),
                problem: format!("the offset is {value}, but must be a finite number"),
            },
            other => content(self.path, other),
        }
    }
}

/// What to do with a file's rows.
pub(super) struct Job<'a> {
    pub model: &'a Model,
    pub path: &'a Path,
    pub options: &'a Predict<'a>,
    pub keep: &'a [String],
    /// How many numbers come of each row.
    pub width: usize,
}

impl Files {
    /// [`Model::predict`] for the rows at `path`. Columns match by name, and others are ignored.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or does not fit the model.
    pub fn predict(&self, model: &Model, path: impl AsRef<Path>) -> Result<Vec<f64>, FileError> {
        self.predict_with(model, path, Predict::new())
    }

    /// [`Model::predict_with`] for the rows at `path`, which also gives their offsets. Only the
    /// predictions are held whole.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or does not fit the model, or if offsets in `options` are not one a row.
    pub fn predict_with(
        &self,
        model: &Model,
        path: impl AsRef<Path>,
        options: Predict<'_>,
    ) -> Result<Vec<f64>, FileError> {
        let width = model.width(&options).map_err(Error::from)?;
        let job = Job { model, path: path.as_ref(), options: &options, keep: &[], width };
        let (values, _) = self.apply(&job, Vec::new, |values, rows| {
            let more = model.predict_with(&rows.table, &rows.options);
            more.map(|more| values.extend(more)).map_err(|error| rows.blame(error))
        })?;
        Ok(values)
    }

    /// The columns at `path` that `model` reads, and its offsets, all in memory.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or lacks one of them.
    pub fn features(
        &self,
        model: &Model,
        path: impl AsRef<Path>,
        threads: Option<usize>,
    ) -> Result<(Table<'static>, Vec<Column<'static>>), FileError> {
        let (path, (files, roles)) = (path.as_ref(), self.without_labels(model));
        let options = files.options_for(model, &roles)?;
        let mut frame = Input { path, options: &options, model: Some(model) }.whole(threads)?;
        let offsets = roles.take_offsets(path, &mut frame)?;
        Ok((frame.table, offsets))
    }

    /// How to read rows whose results must line up with them.
    fn without_labels(&self, model: &Model) -> (Self, Roles) {
        let mut files = self.clone();
        files.read.empty_rows.get_or_insert(EmptyRows::Refuse);
        files.ignore.extend(self.roles.targets.iter().cloned());
        (files, Roles { offsets: self.roles_for(model).offsets, ..Roles::default() })
    }

    pub(super) fn budget(&self) -> usize {
        self.budget.unwrap_or(BUDGET)
    }

    /// Adds each run of rows to a result, which is begun again if the reading is. There is at least
    /// one run. Also gives warnings.
    pub(super) fn apply<T: Send>(
        &self,
        job: &Job<'_>,
        begin: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, &Rows<'_>) -> Result<(), FileError> + Sync,
    ) -> Result<(T, Vec<String>), FileError> {
        let &Job { model, path, options, keep, width } = job;
        let (mut files, roles) = self.without_labels(model);
        files.read.copies = keep.to_vec();
        let mut read = files.options_for(model, &roles)?;
        // A model without names takes all other columns by position, which an id would upset.
        if let gbt_io::Columns::Except(left_out) = &mut read.columns {
            left_out.extend(keep.iter().filter(|name| !roles.offsets.contains(name)).cloned());
        }
        let is_strict = options.strict || self.strict == Some(true);
        let plain = Predict::new().output(options.output).rounds(options.rounds.clone());
        // A number is held, copied into a column and spelt out.
        let most_rows = (self.budget() / 4 / 48 / (width + keep.len()).max(1)).max(1);
        let run = |mut batches: Batches<'_, '_>| {
            let (mut result, mut coverage, mut first) = (begin(), Coverage::new(model), 0);
            loop {
                let mut frame = match batches.next_batch()? {
                    Next::Batch(frame) => frame,
                    Next::Restart => {
                        (result, coverage, first) = (begin(), Coverage::new(model), 0);
                        continue;
                    }
                    Next::End if options.offsets.iter().any(|column| column.len() > first) => {
                        return Err(content(path, "it has fewer rows than there are offsets"));
                    }
                    Next::End => return Ok((result, self.judge(path, &coverage)?)),
                };
                if frame.copies.len() < keep.len() {
                    require(path, &frame.header, keep)?;
                }
                let (offsets, count) = (roles.take_offsets(path, &mut frame)?, frame.table.rows());
                coverage.add(&frame.table).map_err(|error| content(path, error))?;
                for start in (0..count.max(1)).step_by(most_rows) {
                    let within = start..count.min(start + most_rows);
                    let (table, offsets) = part(&frame.table, &offsets, within.clone())?;
                    let all = first + start..first + within.end;
                    if options.offsets.iter().any(|column| column.len() < all.end) {
                        return Err(content(path, "it has more rows than there are offsets"));
                    }
                    let given = options.offsets.iter().map(|c| c.select(&all.clone().collect()));
                    let options = plain.clone().offsets(given.chain(offsets));
                    let (origin, kept) = (&frame.origin, &frame.copies[..]);
                    let rows =
                        Rows { table, options, first: first + start, path, origin, within, kept };
                    if is_strict {
                        model.check_seen(&rows.table).map_err(|error| rows.blame(error))?;
                    }
                    add(&mut result, &rows)?;
                }
                first += count;
            }
        };
        let input = Input { path, options: &read, model: Some(model) };
        input.in_batches(self.budget() / 2, options.threads, run)
    }

    /// Refuses a column whose categories seem to be written another way, and warns of the others
    /// in which none is known.
    pub(super) fn judge(
        &self,
        path: &Path,
        coverage: &Coverage<'_>,
    ) -> Result<Vec<String>, FileError> {
        if self.strict == Some(false) {
            return Ok(Vec::new());
        }
        check_coding(coverage).map_err(|error| content(path, error))?;
        Ok(coverage
            .unmatched()
            .map(|column| format!("{column}, so all count as missing"))
            .collect())
    }
}

fn part(
    table: &Table<'static>,
    offsets: &[Column<'static>],
    rows: Range<usize>,
) -> Result<(Table<'static>, Vec<Column<'static>>), Error> {
    if rows.len() == table.rows() {
        return Ok((table.clone(), offsets.to_vec()));
    }
    let rows: Arc<[usize]> = rows.collect();
    Ok((table.select(&rows)?, offsets.iter().map(|column| column.select(&rows)).collect()))
}
