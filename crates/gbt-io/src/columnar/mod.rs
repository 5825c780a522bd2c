//! Parquet and Arrow IPC files, which hold groups of rows column by column.

mod group;
mod ipc;
mod parquet;
mod plan;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use arrow_array::new_empty_array;
use arrow_schema::Schema;
use gbt_table::{Column, Table};
use rayon::prelude::*;

use self::group::Group;
use self::plan::Plan;
use crate::origin::RowLines;
use crate::source::Source;
use crate::stream::{self, Step};
use crate::{Cells, Error, Format, Frame, Origin, ReadOptions, in_order, join};

/// An open file of either format.
trait Container: Send {
    fn schema(&self) -> &Schema;

    /// For a categorical column, whether its levels are texts that were written in their own order.
    fn keeps_level_order(&self, position: usize) -> Option<bool>;

    /// The columns at these positions of the next group of rows.
    fn next_group(&mut self, positions: &[usize]) -> Result<Option<Group>, Error>;

    /// About the memory that these columns take, if that can be told without reading them.
    fn table_bytes(&self, positions: &[usize]) -> Option<u64>;
}

fn open(source: &Source, format: Format, budget: usize) -> Result<Box<dyn Container>, Error> {
    let (path, handle) = (source.path.as_path().into(), source.handle(budget / 8)?);
    Ok(match format {
        Format::Parquet => Box::new(parquet::File::open(path, handle)?),
        _ => Box::new(ipc::File::open(path, handle)?),
    })
}

pub(crate) struct Reader {
    sources: Vec<Arc<Source>>,
    format: Format,
    budget: usize,
    plan: Plan,
    opened: usize,
    /// The file that is open, and where it has each kept column.
    file: Option<(Box<dyn Container>, Vec<usize>)>,
    /// A group that is not begun, or not finished.
    pending: Option<Group>,
    /// For each column that is read by its codes, no rows but the levels so far.
    levels: Vec<Option<Column<'static>>>,
    is_done: bool,
}

impl Reader {
    pub fn new(
        sources: &[Arc<Source>],
        format: Format,
        options: &ReadOptions,
        budget: usize,
    ) -> Result<Self, Error> {
        let files = sources.iter().map(|source| Ok((&*source.path, open(source, format, budget)?)));
        let plan = Plan::new(files, options)?;
        let (sources, levels) = (sources.to_vec(), vec![None; plan.columns.len()]);
        let (opened, is_done) = (0, false);
        Ok(Self {
            sources,
            format,
            budget,
            plan,
            opened,
            file: None,
            pending: None,
            levels,
            is_done,
        })
    }

    fn next_group(&mut self) -> Result<Option<Group>, Error> {
        while self.pending.is_none() {
            if let Some((file, positions)) = &mut self.file {
                self.pending = file.next_group(positions)?;
                self.file.take_if(|_| self.pending.is_none());
            } else if let Some(source) = self.sources.get(self.opened) {
                let file = open(source, self.format, self.budget)?;
                let positions = self.plan.positions(&source.path, file.schema())?;
                (self.file, self.opened) = (Some((file, positions)), self.opened + 1);
            } else {
                break;
            }
        }
        Ok(self.pending.take())
    }

    /// Whole groups while they fit the budget, or else one of which a part will.
    fn take_groups(&mut self) -> Result<Vec<Group>, Error> {
        /// Each may keep a file open.
        const MOST_GROUPS: usize = 128;
        let (mut groups, mut room) = (Vec::new(), self.budget);
        while let Some(group) = self.next_group()? {
            let left = room.checked_sub(group.memory());
            if left.is_none() && !groups.is_empty() {
                self.pending = Some(group);
                break;
            }
            let is_last = group.is_begun() || groups.len() + 1 == MOST_GROUPS;
            groups.push(group);
            match left {
                Some(left) if !is_last => room = left,
                _ => break,
            }
        }
        Ok(groups)
    }
}

impl stream::Reader for Reader {
    fn step(&mut self) -> Result<Step, Error> {
        if self.is_done {
            return Ok(Step::End);
        }
        let mut groups = self.take_groups()?;
        self.is_done = groups.is_empty();
        let kept = self.plan.columns.len();
        let read = in_order(groups.par_iter_mut().map(|group| group.read(self.budget, kept)))?;
        let mut copies: Vec<_> =
            self.plan.copies.iter().map(|of| vec![new_empty_array(of)]).collect();
        let mut origin = Origin::new("row");
        let mut pieces: Vec<_> = self.levels.iter().cloned().map(Vec::from_iter).collect();
        for (group, (rows, mut columns)) in groups.iter().zip(read) {
            let mut lines = RowLines::default();
            lines.push(rows.start + 1, rows.len());
            origin.push(&group.path, lines);
            copies
                .iter_mut()
                .zip(columns.split_off(kept))
                .for_each(|(all, more)| all.extend(more.arrays));
            pieces.iter_mut().zip(columns).for_each(|(all, more)| all.extend(more.columns));
        }
        if let Some(unfinished) = groups.pop().filter(|group| !group.is_done()) {
            self.pending = Some(unfinished);
        }
        let named = pieces.into_par_iter().zip(&self.plan.columns).zip(&mut self.levels);
        let named: Vec<_> = named
            .map(|((pieces, kept), levels)| {
                let column = join::columns(pieces, kept.column_type.clone());
                if kept.is_read_by_code {
                    let no_rows = Column::new(Vec::<u32>::new());
                    *levels = Some(no_rows.with_type(column.column_type().clone()));
                }
                (&kept.name, column.with_arbitrary_order(kept.has_arbitrary_order()))
            })
            .collect();
        Ok(Step::Batch(Frame {
            percentages: Vec::new(),
            table: Table::from_named_columns(named)?,
            labels: None,
            queries: None,
            copies: guard(&self.sources[0].path, "its columns cannot be copied", || {
                copies.iter().map(|of| Cells::concat(of)).collect::<Result<_, _>>()
            })?,
            header: self.plan.header.clone(),
            origin,
        }))
    }

    fn rewind(&mut self) {
        (self.opened, self.file, self.pending, self.is_done) = (0, None, None, false);
        self.levels.fill(None);
    }

    fn table_bytes(&mut self) -> Result<Option<u64>, Error> {
        Ok(self.plan.table_bytes)
    }
}

/// Runs a step of the Parquet or Arrow library, which panic on some damaged files.
fn guard<T, E: std::fmt::Display>(
    path: &Path,
    context: &str,
    step: impl FnOnce() -> Result<T, E>,
) -> Result<T, Error> {
    match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => Err(Error::file(path, format!("{context} ({error})"))),
        Err(_) => Err(Error::file(path, context)),
    }
}
