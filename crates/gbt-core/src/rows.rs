//! A data set's rows as training reads them: checked, and as plain numbers.

use std::collections::HashMap;
use std::sync::Arc;

use gbt_kernel::paging::Budget;
use gbt_kernel::{Buffer, Team, jump, paced};
use gbt_objective::{Loss, Targets};
use gbt_table::{Classes, Column, ColumnType};

use crate::{Dataset, Error, Part, spool};

/// Some of a data set's rows, all of positive weight.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    pub data: Dataset<'a>,
    pub weights: Option<Buffer<f64>>,
    /// Row by row, once [`read_labels`](Self::read_labels) has been called.
    pub labels: Buffer<f64>,
    /// Each row's group, numbered in the order that they appear.
    pub groups: Option<Buffer<usize>>,
    /// Whether those ascend.
    is_grouped: bool,
    /// Each row's number in the data set, unless that is its position.
    original: Option<Arc<Buffer<usize>>>,
}

impl<'a> Rows<'a> {
    pub fn new(data: &Dataset<'a>) -> Result<Self, Error> {
        data.check_lengths()?;
        let team = Team::current();
        let has_rows = team.any(data.table.rows() > 0);
        if !has_rows || data.labels.is_empty() {
            let what = if has_rows { "labels" } else { "rows" };
            return Err(Error::Data(format!("there are no {what}")));
        }
        let mut rows = Self {
            data: data.clone(),
            weights: None,
            labels: Buffer::default(),
            groups: None,
            is_grouped: false,
            original: None,
        };
        if let Some(column) = &data.weights {
            let weights = rows.numbers(column, Part::Weight, false)?;
            if let Some(row) = paced(&*weights).position(|&weight| weight < 0.0) {
                return Err(rows.refuse(column, row, Part::Weight, "0 or more"));
            }
            let kept = || (0..weights.len()).filter(|&row| weights[row] > 0.0);
            let count = paced(kept()).count();
            if !team.any(count > 0) {
                return Err(Error::Data("every weight is zero".into()));
            }
            let kept = (count < weights.len()).then(|| Buffer::collect(count, kept()));
            rows.weights = Some(weights);
            if let Some(kept) = kept {
                rows = rows.select(&kept)?;
            }
        }
        rows.groups =
            rows.data.groups.as_ref().map(|column| rows.number_groups(column)).transpose()?;
        rows.is_grouped = rows.groups.as_ref().is_some_and(|groups| paced(&**groups).is_sorted());
        Ok(rows)
    }

    pub fn count(&self) -> usize {
        self.data.table.rows()
    }

    pub fn select(&self, rows: &[usize]) -> Result<Self, Error> {
        let original = match &self.original {
            Some(all) => gather(all, 1, rows),
            None => rows.into(),
        };
        let groups = self.groups.as_ref().map(|all| gather(all, 1, rows));
        Ok(Self {
            data: spool::select(&self.data, rows)?,
            weights: self.weights.as_ref().map(|all| gather(all, 1, rows)),
            labels: gather(&self.labels, self.labels.len() / self.count().max(1), rows),
            is_grouped: groups.as_ref().is_some_and(|groups| paced(&**groups).is_sorted()),
            groups,
            original: Some(original.into()),
        })
    }

    /// The same rows with each group's together, in their order.
    pub fn grouped(self) -> Result<Self, Error> {
        let Some(groups) = self.groups.as_ref().filter(|_| !self.is_grouped) else {
            return Ok(self);
        };
        let mut pairs = Buffer::from_fn(self.count(), |row| [groups[row], row]);
        gbt_kernel::order::par_sort(&mut pairs, &Ord::cmp);
        let order = Buffer::from_fn(self.count(), |at| pairs[at][1]);
        drop(pairs);
        self.select(&order)
    }

    /// A row's number in the data set.
    pub fn original(&self, row: usize) -> usize {
        self.original.as_ref().map_or(row, |rows| rows[row])
    }

    pub fn error(&self, row: usize, part: Part, problem: String) -> Error {
        Error::Row { row: self.original(row), part, problem }
    }

    /// It has queries if the rows are [`grouped`](Self::grouped).
    pub fn targets(&self) -> Targets<'_> {
        let targets =
            Targets::new(&[]).labelled(&self.labels, self.data.labels.len()).among_workers();
        targets
            .weighted(self.weights.as_deref())
            .in_queries(self.groups.as_deref().filter(|_| self.is_grouped))
    }

    /// Reads the labels as a loss sees them: a class's position, or the number itself.
    pub fn read_labels(
        &mut self,
        classes: Option<&Classes>,
        loss: Option<&dyn Loss>,
    ) -> Result<(), Error> {
        let (columns, open) = (&self.data.labels, loss.is_some_and(Loss::takes_infinite_labels));
        if let Some(expected) = loss.map(Loss::label_width).filter(|&width| width != columns.len())
        {
            return Err(Error::Data(format!(
                "a row has {} labels, but must have {expected}",
                columns.len()
            )));
        }
        // A probability can stand in for a class that is 0 or 1.
        let is_soft = |column| {
            classes.is_some_and(|all| all.names() == ["0", "1"]) && crate::task::are_soft(column)
        };
        let mut planes = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            planes.push(match classes.filter(|_| !is_soft(column)) {
                None => self.numbers(column, Part::Label(at), open)?,
                Some(classes) => {
                    let mut codes = Buffer::paged(self.count());
                    classes.encode_into(column, &mut codes).map_err(|error| match error {
                        gbt_table::Error::Label { row, problem } => {
                            self.error(row, Part::Label(at), problem)
                        }
                        other => other.into(),
                    })?;
                    codes
                }
            });
        }
        let labels = match planes.len() {
            1 => planes.swap_remove(0),
            width => Buffer::from_fn(width * self.count(), |at| planes[at % width][at / width]),
        };
        for (row, labels) in paced(labels.chunks(columns.len())).enumerate() {
            match (loss.map_or(Ok(()), |loss| loss.check_labels(labels)), &columns[..]) {
                (Ok(()), _) => {}
                (Err(expected), [only]) => {
                    return Err(self.refuse(only, row, Part::Label(0), &expected));
                }
                (Err(expected), _) => {
                    return Err(self.error(
                        row,
                        Part::Row,
                        format!("the labels are {labels:?}, but must be {expected}"),
                    ));
                }
            }
        }
        self.labels = labels;
        Ok(())
    }

    /// The offsets of every row for one output and then the next.
    pub fn offsets(&self, outputs: usize) -> Result<Option<Buffer<f64>>, Error> {
        let columns = &self.data.offsets;
        if ![0, 1, outputs].contains(&columns.len()) {
            let problem = format!(
                "there are {} columns of offsets for {outputs} outputs; give one, or one for each",
                columns.len()
            );
            return Err(Error::Data(problem));
        }
        let plane = |at: usize| self.numbers(&columns[at], Part::Offset(at), false);
        let planes = (0..columns.len()).map(plane).collect::<Result<Vec<_>, _>>()?;
        let values = planes.iter().cycle().take(outputs).flat_map(|plane| plane.iter().copied());
        Ok((!planes.is_empty()).then(|| Buffer::collect(outputs * self.count(), values)))
    }

    pub fn time(&self) -> Result<Option<Buffer<f64>>, Error> {
        self.data.time.as_ref().map(|column| self.numbers(column, Part::Time, false)).transpose()
    }

    fn number_groups(&self, column: &Column<'_>) -> Result<Buffer<usize>, Error> {
        let (mut numbers, mut last) = (HashMap::new(), (f64::NAN, 0));
        let (values, mut groups) = (read(column), Buffer::paged(column.len()));
        for (row, (&value, group)) in paced(values.iter().zip(&mut *groups)).enumerate() {
            if value != last.0 {
                if column.text(row).is_none() || value.abs() >= 2f64.powi(53) {
                    return Err(self.refuse(
                        column,
                        row,
                        Part::Group,
                        "texts, or numbers below 2⁵³",
                    ));
                }
                let next = numbers.len();
                last = (value, *numbers.entry((value + 0.0).to_bits()).or_insert(next));
            }
            *group = last.1;
        }
        Ok(groups)
    }

    fn numbers(
        &self,
        column: &Column<'_>,
        part: Part,
        may_be_infinite: bool,
    ) -> Result<Buffer<f64>, Error> {
        let (values, is_text) = (read(column), matches!(column.column_type(), ColumnType::Text(_)));
        let is_bad =
            |value: &f64| is_text || value.is_nan() || (value.is_infinite() && !may_be_infinite);
        let bad = paced(&*values).position(is_bad);
        match bad {
            Some(row) if part == Part::Time => {
                Err(self.refuse(column, row, part, "dates or finite numbers"))
            }
            Some(row) => Err(self.refuse(column, row, part, "finite numbers")),
            None => Ok(values),
        }
    }

    fn refuse(&self, column: &Column<'_>, row: usize, part: Part, expected: &str) -> Error {
        let what = part.noun();
        let problem = match column.text(row) {
            Some(text) => format!("the {what} is `{text}`, but {what}s must be {expected}"),
            None => format!("the {what} is missing (NaN)"),
        };
        self.error(row, part, problem)
    }
}

fn read(column: &Column<'_>) -> Buffer<f64> {
    Buffer::from_runs(column.len(), |first, run| column.values().read(first, run))
}

/// The listed `rows` of `all`, which has `width` items a row.
fn gather<T: bytemuck::Pod + Send + Sync>(all: &[T], width: usize, rows: &[usize]) -> Buffer<T> {
    let share = Budget::current_share();
    if size_of_val(all) <= share || paced(rows).is_sorted() {
        return Buffer::from_fn(rows.len() * width, |at| {
            all[rows[at / width] * width + at % width]
        });
    }
    // What is paged must be read in the order in which it lies.
    let (mut picked, run) = (Buffer::paged(rows.len() * width), (share / (32 * width)).max(1));
    for (picked, rows) in picked.chunks_mut(run * width).zip(rows.chunks(run)) {
        let mut order: Vec<(usize, usize)> = rows.iter().copied().zip(0..).collect();
        order.sort_unstable();
        for near in order.chunk_by(|a, b| a.0 >> 16 == b.0 >> 16) {
            jump();
            for &(row, at) in near {
                picked[at * width..][..width].copy_from_slice(&all[row * width..][..width]);
            }
        }
    }
    picked
}
