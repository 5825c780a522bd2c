use std::cmp::Reverse;
use std::iter::repeat_n;

use gbt_model::Output;
use gbt_table::{Column, Kind, Table};

use crate::edit::{column_of, replace};
use crate::error::zeros;
use crate::{Error, Explainer};

impl Explainer<'_> {
    /// Partial dependence: the mean prediction over `table` when every row is given the same values
    /// in some of the schema's columns. Each column comes with the values to try.
    ///
    /// The result has each output's mean for each combination of values, the last column's changing
    /// fastest.
    ///
    /// # Errors
    ///
    /// Fails if the table is empty, if a column is absent or listed twice, or if the table, the
    /// values or the offsets do not fit the model.
    pub fn partial_dependence<'a>(
        &self,
        table: &Table<'a>,
        grids: &[(usize, Column<'a>)],
    ) -> Result<Vec<f64>, Error> {
        let (schema, rows, outputs) =
            (&self.model.header().schema, table.rows(), self.model.outputs());
        schema.bind(table)?;
        if rows == 0 || self.options.output == Output::Leaf {
            return Err(Error::Request(
                "partial dependence needs rows, and values or margins to average".into(),
            ));
        }
        for (at, (column, _)) in grids.iter().enumerate() {
            column_of(schema, table, *column)?;
            if grids[..at].iter().any(|(other, _)| other == column) {
                return Err(Error::Request(format!(
                    "column `{}` is listed twice",
                    schema.name(*column)
                )));
            }
        }
        let shape: Vec<usize> = grids.iter().map(|(_, grid)| grid.len()).chain([outputs]).collect();
        let mut out = zeros(&shape, "means")?;
        for (mut combination, means) in out.chunks_exact_mut(outputs).enumerate() {
            let mut changed = table.clone();
            for (column, grid) in grids.iter().rev() {
                changed = replace(
                    schema,
                    &changed,
                    *column,
                    (grid, repeat_n(combination % grid.len(), rows)),
                )?;
                combination /= grid.len();
            }
            for row in self.model.predict_with(&changed, &self.options)?.chunks_exact(outputs) {
                means.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            }
            means.iter_mut().for_each(|sum| *sum /= rows as f64);
        }
        Ok(out)
    }

    /// At most `points` of the values that one of the schema's columns has in `table`, in order, for
    /// [`partial_dependence`](Self::partial_dependence). If it has more, these are evenly spaced
    /// quantiles of numbers, or the commonest categories.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the model, or if the column is absent or has no values.
    pub fn grid<'a>(
        &self,
        table: &Table<'a>,
        column: usize,
        points: usize,
    ) -> Result<Column<'a>, Error> {
        let schema = &self.model.header().schema;
        let (features, values) = (schema.bind(table)?, column_of(schema, table, column)?);
        let cells = (0..table.rows()).map(|row| (features.get(row, column) + 0.0, row));
        let mut present: Vec<(f64, usize)> = cells.filter(|(value, _)| !value.is_nan()).collect();
        present.sort_by(|a, b| a.0.total_cmp(&b.0));
        if present.is_empty() || points == 0 {
            let name = schema.name(column);
            return Err(Error::Request(format!(
                "a grid needs at least one point, and values in column `{name}`"
            )));
        }
        let mut distinct: Vec<&[(f64, usize)]> = present.chunk_by(|a, b| a.0 == b.0).collect();
        let mut chosen: Vec<(f64, usize)> = if distinct.len() > points
            && matches!(schema.kind(column), Kind::Number | Kind::Time)
        {
            (0..points)
                .map(|point| present[(2 * point + 1) * present.len() / (2 * points)])
                .collect()
        } else {
            distinct.sort_by_key(|equal| Reverse(equal.len()));
            distinct.iter().take(points).map(|equal| equal[0]).collect()
        };
        chosen.sort_by(|a, b| a.0.total_cmp(&b.0));
        chosen.dedup_by_key(|(value, _)| *value);
        Ok(values.select(&chosen.into_iter().map(|(_, row)| row).collect()))
    }
}
