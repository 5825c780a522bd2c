//! Charts of partial dependence.

use gbt_explain::Explainer;
use gbt_model::Output;
use gbt_table::{ColumnType, Kind};

use crate::chart::extent;
use crate::importance::{column_name, leading_columns};
use crate::page::{extent_of, highest};
use crate::task::{MOST_LINES, output_names};
use crate::{Axis, Chart, Error, Mark, Scale, Section, Subject};

/// The rows that a mean is taken over, and those that the values to try come from.
const MEAN_ROWS: usize = 512;
const GRID_ROWS: usize = 20_000;

const NUMBER_POINTS: usize = 40;
const CATEGORY_POINTS: usize = 10;
const REPORTED_COLUMNS: usize = 6;

impl Subject<'_> {
    /// The mean prediction over at most 512 rows, as one of the model's columns is set to each of its
    /// quantiles or its commonest categories. Of many outputs, it has those that change most.
    ///
    /// # Errors
    ///
    /// Fails if there is no such column, or if it has no values.
    pub fn dependence(&self, column: usize) -> Result<Chart, Error> {
        let (model, sample, outputs) = (self.model, self.at_most(MEAN_ROWS)?, self.model.outputs());
        let explainer = Explainer::new(model, &sample.options(Output::Value))?;
        let is_category =
            matches!(model.header().schema.kind(column), Kind::Category(_) | Kind::Code);
        let points = if is_category { CATEGORY_POINTS } else { NUMBER_POINTS };
        let grid = explainer.grid(&self.at_most(GRID_ROWS)?.table, column, points)?;
        let means = explainer.partial_dependence(&sample.table, &[(column, grid.clone())])?;
        let of = |output: usize| means.iter().copied().skip(output).step_by(outputs);

        let mut shown: Vec<usize> = (0..outputs).collect();
        if outputs > MOST_LINES {
            let change = |output| extent(of(output)).into_iter().fold(0.0, |low, high| high - low);
            shown = highest(&shown.into_iter().map(change).collect::<Vec<_>>(), MOST_LINES);
            shown.sort_unstable();
        }
        let (name, names) = (column_name(model, column), output_names(model));
        let mean = Axis::from(match model.header().classes {
            Some(_) => "mean probability",
            None => "mean prediction",
        });
        if is_category || *grid.column_type() == ColumnType::Boolean {
            let levels = Axis::names((0..grid.len()).map(|at| grid.text(at).unwrap_or_default()));
            return Ok(shown.into_iter().fold(Chart::new(name, mean, levels), |chart, output| {
                let dots = of(output).enumerate().map(|(at, mean)| [mean, at as f64]);
                chart.with(Mark::Dots, &names[output], dots)
            }));
        }
        let values = grid.to_vec();
        let scale = match grid.column_type() {
            ColumnType::Time => Scale::Times,
            _ if values.iter().all(|value| value.fract() == 0.0) => Scale::Counts,
            _ => Scale::Numbers,
        };
        let chart = Chart::new(&name, Axis::new(&name, scale), mean);
        Ok(shown.into_iter().fold(chart, |chart, output| {
            let line = values.iter().zip(of(output)).map(|(&x, y)| [x, y]);
            chart.with(Mark::Line, &names[output], line)
        }))
    }
}

/// `columns` are those that matter most, if that is known.
pub(crate) fn section(
    subject: &Subject<'_>,
    mut columns: Vec<usize>,
) -> Result<Option<Section>, Error> {
    if columns.is_empty() {
        columns = leading_columns(subject.model, REPORTED_COLUMNS);
    }
    let mut charts = Vec::new();
    for column in columns.into_iter().take(REPORTED_COLUMNS) {
        match subject.dependence(column) {
            // These rows have no values in it.
            Err(Error::Request(_)) => {}
            chart => charts.push(chart?),
        }
    }
    let mean_side = |chart: &Chart| usize::from(!matches!(chart.y.scale, Scale::Names(_)));
    let shared = extent(charts.iter().flat_map(|chart| chart.extent(mean_side(chart))));
    for chart in &mut charts {
        let axis = if mean_side(chart) == 1 { &mut chart.y } else { &mut chart.x };
        axis.reaches = shared.into();
    }
    let what = match &subject.model.header().classes {
        Some(classes) if classes.count() == 2 => format!("probability of “{}”", classes.names()[1]),
        _ => "prediction".into(),
    };
    let text = format!(
        "The mean {what} for {} when one column is set to each value in turn, on one scale. It \
         shows what the model has learned, which need not be a cause.",
        extent_of(MEAN_ROWS, subject.rows())
    );
    Ok((!charts.is_empty()).then(|| Section::new("Partial dependence", text).with_charts(charts)))
}
