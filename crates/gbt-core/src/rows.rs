//! A data set's rows as training reads them: checked, and as plain numbers.

use std::collections::HashMap;
use std::sync::Arc;

use gbt_objective::batches::transposed;
use gbt_objective::{Loss, Targets};
use gbt_table::{Classes, Column, ColumnType};

use crate::{Dataset, Error, Part};

/// Some of a data set's rows, all of positive weight.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    pub data: Dataset<'a>,
    pub weights: Option<Vec<f64>>,
    /// Row by row, once [`read_labels`](Self::read_labels) has been called.
    pub labels: Vec<f64>,
    /// Each row's group, numbered in the order that they appear.
    pub groups: Option<Vec<usize>>,
    /// Each row's number in the data set, unless that is its position.
    original: Option<Arc<[usize]>>,
}

impl<'a> Rows<'a> {
    pub fn new(data: &Dataset<'a>) -> Result<Self, Error> {
        data.check_lengths()?;
        let mut rows = Self {
            data: data.clone(),
            weights: None,
            labels: Vec::new(),
            groups: None,
            original: None,
        };
        if let Some(column) = &data.weights {
            let weights = rows.numbers(column, Part::Weight, false)?;
            if let Some(row) = weights.iter().position(|&weight| weight < 0.0) {
                return Err(rows.refuse(column, row, Part::Weight, "0 or more"));
            }
            let kept: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
            rows.weights = Some(weights);
            match kept.len() {
                0 => return Err(Error::Data("every weight is zero".into())),
                count if count < rows.count() => rows = rows.select(&kept)?,
                _ => {}
            }
        }
        rows.groups =
            rows.data.groups.as_ref().map(|column| rows.number_groups(column)).transpose()?;
        Ok(rows)
    }

    pub fn count(&self) -> usize {
        self.data.table.rows()
    }

    pub fn select(&self, rows: &[usize]) -> Result<Self, Error> {
        let width = self.labels.len() / self.count();
        Ok(Self {
            data: self.data.select(&rows.into())?,
            weights: self.weights.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            labels: rows
                .iter()
                .flat_map(|row| &self.labels[row * width..][..width])
                .copied()
                .collect(),
            groups: self.groups.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            original: Some(rows.iter().map(|&row| self.original(row)).collect()),
        })
    }

    /// The same rows with each group's together, in their order.
    pub fn grouped(self) -> Result<Self, Error> {
        let Some(groups) = self.groups.as_ref().filter(|groups| !groups.is_sorted()) else {
            return Ok(self);
        };
        let mut order: Vec<usize> = (0..self.count()).collect();
        order.sort_by_key(|&row| groups[row]);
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
        let targets = Targets::new(&[]).labelled(&self.labels, self.data.labels.len());
        targets
            .weighted(self.weights.as_deref())
            .in_queries(self.groups.as_deref().filter(|groups| groups.is_sorted()))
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
        let mut labels = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            let mut values = match classes.filter(|_| !is_soft(column)) {
                None => self.numbers(column, Part::Label(at), open)?,
                Some(classes) => classes.encode(column).map_err(|error| match error {
                    gbt_table::Error::Label { row, problem } => {
                        self.error(row, Part::Label(at), problem)
                    }
                    other => other.into(),
                })?,
            };
            if at == 0 { labels = values } else { labels.append(&mut values) }
        }
        if columns.len() > 1 {
            labels = transposed(&labels, columns.len());
        }
        for (row, labels) in labels.chunks(columns.len()).enumerate() {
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
    pub fn offsets(&self, outputs: usize) -> Result<Option<Vec<f64>>, Error> {
        let columns = &self.data.offsets;
        if ![0, 1, outputs].contains(&columns.len()) {
            let problem = format!(
                "there are {} columns of offsets for {outputs} outputs; give one, or one for each",
                columns.len()
            );
            return Err(Error::Data(problem));
        }
        let read = |at: usize| self.numbers(&columns[at], Part::Offset(at), false);
        let planes = (0..columns.len()).map(read).collect::<Result<Vec<_>, _>>()?;
        Ok((!planes.is_empty()).then(|| planes.concat().repeat(outputs / planes.len())))
    }

    pub fn time(&self) -> Result<Option<Vec<f64>>, Error> {
        self.data.time.as_ref().map(|column| self.numbers(column, Part::Time, false)).transpose()
    }

    fn number_groups(&self, column: &Column<'_>) -> Result<Vec<usize>, Error> {
        let (mut numbers, mut last) = (HashMap::new(), (f64::NAN, 0));
        let number = |(row, value): (usize, f64)| {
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
            Ok(last.1)
        };
        column.to_vec().into_iter().enumerate().map(number).collect()
    }

    fn numbers(
        &self,
        column: &Column<'_>,
        part: Part,
        may_be_infinite: bool,
    ) -> Result<Vec<f64>, Error> {
        let (values, is_text) =
            (column.to_vec(), matches!(column.column_type(), ColumnType::Text(_)));
        let is_bad =
            |value: &f64| is_text || value.is_nan() || (value.is_infinite() && !may_be_infinite);
        match values.iter().position(is_bad) {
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
