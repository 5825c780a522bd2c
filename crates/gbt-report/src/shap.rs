//! Summaries of SHAP values.

use gbt_explain::Explainer;
use gbt_model::Output;
use gbt_table::{Features, Kind};

use crate::chart::extent;
use crate::importance::{column_axis, ranked_bars};
use crate::page::{extent_of, highest};
use crate::subject::spare_bytes;
use crate::task::{output_names, titled};
use crate::{Axis, Chart, Error, Mark, Section, Subject};

/// The rows that are explained, unless they would make more numbers than `MOST_NUMBERS`.
const ROWS: usize = 1000;
const MOST_NUMBERS: usize = 20_000_000;

const REPORTED_COLUMNS: usize = 15;
const REPORTED_OUTPUTS: usize = 3;

/// Dots that fall in one of this many slots across a swarm are stacked.
const SLOTS: f64 = 80.0;

/// The SHAP values of a sample of the rows.
struct Contributions<'a> {
    sample: Subject<'a>,
    features: Features<'a>,
    values: Vec<f64>,
    /// The columns and the bias.
    side: usize,
}

impl<'a> Contributions<'a> {
    fn new(subject: &Subject<'a>) -> Result<Self, Error> {
        let (model, schema) = (subject.model, &subject.model.header().schema);
        let side = schema.width() + 1;
        let numbers = MOST_NUMBERS.min(spare_bytes() / 16);
        let sample = subject.at_most((numbers / side / model.outputs()).clamp(1, ROWS))?;
        let values = Explainer::new(model, &sample.options(Output::Margin))?.shap(&sample.table)?;
        Ok(Self { features: schema.bind(&sample.table)?, sample, values, side })
    }

    /// Each row's contributions to one output.
    fn of(&self, output: usize) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.side).skip(output).step_by(self.sample.model.outputs())
    }

    /// Each column's mean absolute contribution, added over `outputs`.
    fn sizes(&self, outputs: std::ops::Range<usize>) -> Vec<f64> {
        let (mut sizes, rows) = (vec![0.0; self.side - 1], self.sample.rows() as f64);
        for row in outputs.flat_map(|output| self.of(output)) {
            sizes.iter_mut().zip(row).for_each(|(size, value)| *size += value.abs() / rows);
        }
        sizes
    }

    /// A dot for each row in each of the `most` columns that move `output` most.
    fn swarm(&self, output: usize, most: usize) -> Chart {
        let (model, columns) = (self.sample.model, highest(&self.sizes(output..output + 1), most));
        let all = self.of(output).flat_map(|row| columns.iter().map(|&column| row[column]));
        let [low, high] = extent(all);
        let (mut points, mut shades) = (Vec::new(), Vec::new());
        for (line, &column) in columns.iter().enumerate() {
            let across: Vec<f64> = self.of(output).map(|row| row[column]).collect();
            let lifts = stacked(across.iter().map(|x| ((x - low) / (high - low) * SLOTS) as usize));
            points.extend(across.iter().zip(lifts).map(|(&x, lift)| [x, line as f64 + lift]));
            shades.extend(self.shades(column));
        }
        let title = titled("Each row's contributions", &output_names(model)[output]);
        Chart::new(title, Axis::from("contribution to the raw score"), column_axis(model, &columns))
            .with(Mark::Guide, "", [[0.0, -0.5], [0.0, columns.len() as f64 - 0.5]])
            .with(Mark::Shaded(shades), "", points)
    }

    /// Each row's place among the column's different values, from 0 to 1. Categories have no order.
    fn shades(&self, column: usize) -> Vec<f64> {
        let is_ordered =
            matches!(self.sample.model.header().schema.kind(column), Kind::Number | Kind::Time);
        let values = (0..self.sample.rows()).map(|row| self.features.get(row, column));
        let mut distinct: Vec<f64> = values.clone().filter(|value| !value.is_nan()).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let shade = |value: f64| match distinct.len() {
            _ if value.is_nan() || !is_ordered => f64::NAN,
            1 => 0.5,
            count => distinct.partition_point(|&other| other < value) as f64 / (count - 1) as f64,
        };
        values.map(shade).collect()
    }
}

/// How far to move each dot off its line, so that a slot is as thick as it is full.
fn stacked(slots: impl Iterator<Item = usize>) -> Vec<f64> {
    let mut counts = [0usize; SLOTS as usize + 1];
    let layer = |slot: usize| {
        counts[slot] += 1;
        (counts[slot] / 2) as f64 * if counts[slot] % 2 == 0 { 1.0 } else { -1.0 }
    };
    let layers: Vec<f64> = slots.map(layer).collect();
    let thickest = layers.iter().fold(4.0, |most: f64, layer| most.max(layer.abs()));
    layers.into_iter().map(|layer| 0.38 * layer / thickest).collect()
}

impl Subject<'_> {
    /// A summary of the SHAP values of at most 1,000 rows, for the `most` columns that matter most.
    /// For one `output` it has a dot for each row. With none it has bars, added over all outputs.
    ///
    /// # Errors
    ///
    /// Fails if the model has no such output, or cannot be explained.
    pub fn shap_summary(&self, output: Option<usize>, most: usize) -> Result<Chart, Error> {
        match (output, self.model.outputs()) {
            (Some(output), outputs) if output >= outputs => {
                Err(Error::Request(format!("there is no output {output} among {outputs}")))
            }
            (Some(output), _) => Ok(Contributions::new(self)?.swarm(output, most)),
            (None, outputs) => Ok(self.bars(&Contributions::new(self)?.sizes(0..outputs), most)),
        }
    }

    fn bars(&self, sizes: &[f64], most: usize) -> Chart {
        let label =
            if self.model.outputs() > 1 { "mean size, added over outputs" } else { "mean size" };
        ranked_bars(self.model, "Size of the contributions", label, sizes, most)
    }
}

/// The section, and the columns from the one that contributes most.
pub(crate) fn section(subject: &Subject<'_>) -> Result<(Option<Section>, Vec<usize>), Error> {
    const TITLE: &str = "SHAP values";
    let found = match Contributions::new(subject) {
        Err(error @ (Error::Covers { .. } | Error::TooLarge(_))) => {
            return Ok((Some(Section::new(TITLE, format!("{error}."))), Vec::new()));
        }
        other => other?,
    };
    let (model, outputs) = (subject.model, subject.model.outputs());
    let sizes = found.sizes(0..outputs);
    let columns = highest(&sizes, REPORTED_COLUMNS);
    let by_output: Vec<f64> = (0..outputs).map(|at| found.sizes(at..at + 1).iter().sum()).collect();
    let mut shown = highest(&by_output, REPORTED_OUTPUTS);
    shown.sort_unstable();

    let mut text = format!(
        "How far each column moves a row's raw score from the usual one, for {}.",
        extent_of(found.sample.rows(), subject.rows())
    );
    if let (Some(classes), 1) = (&model.header().classes, outputs) {
        text += &format!(" A dot to the right makes “{}” likelier.", classes.names()[1]);
    }
    if outputs > REPORTED_OUTPUTS {
        text += &format!(" The dots are for the {} outputs that vary most.", shown.len());
    }
    let section = Section::new(TITLE, text)
        .with_charts([subject.bars(&sizes, REPORTED_COLUMNS)])
        .with_charts(shown.into_iter().map(|output| found.swarm(output, REPORTED_COLUMNS)));
    Ok(((!columns.is_empty()).then_some(section), columns))
}
