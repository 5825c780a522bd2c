//! Learning curves: those that training recorded, and those of a model's first rounds on any rows.

use std::sync::Arc;

use gbt_model::{Combine, Header, Output};
use gbt_objective::Metric;

use crate::page::{extent_of, number};
use crate::subject::{Predicted, Sample};
use crate::{Axis, Chart, Error, Labels, Mark, Scale, Section, Subject};

/// The most rounds at which a curve is worked out.
const CHECKPOINTS: usize = 60;

/// The most rows that are scored at each of those, and the most predictions.
const PASS_ROWS: usize = 50_000;
const PASS_PREDICTIONS: usize = 200_000;

/// The most pairs of a row and a tree for the curve of a weighted median, which has no running sum.
const MEDIAN_WORK: usize = 20_000_000;

/// The most points that a recorded curve is drawn with.
const RECORDED_POINTS: usize = 1000;

/// A validation set's metric after each round of training.
#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    /// The set's name.
    pub set: String,
    /// The metric's name.
    pub metric: String,
    /// The number of rounds that the model had before the first value.
    pub first_round: usize,
    /// The value after each round.
    pub values: Vec<f64>,
}

pub(crate) fn rounds_axis() -> Axis {
    Axis::new("rounds", Scale::Counts)
}

/// A chart for each metric, with a line for each set. If training went on past the `kept` rounds of
/// the model, that place is marked.
pub fn recorded_curves(curves: &[Recorded], kept: usize) -> Vec<Chart> {
    let mut charts: Vec<Chart> = Vec::new();
    for Recorded { set, metric, first_round, values } in curves {
        let at = charts.iter().position(|chart| chart.y.label == *metric).unwrap_or_else(|| {
            charts.push(Chart::new(
                format!("{metric} in training"),
                rounds_axis(),
                metric.as_str(),
            ));
            charts.len() - 1
        });
        let step = values.len().div_ceil(RECORDED_POINTS);
        let shown = (0..values.len()).filter(|at| at % step == 0 || at + 1 == values.len());
        let points = shown.map(|at| [(first_round + at + 1) as f64, values[at]]);
        charts[at] = std::mem::take(&mut charts[at]).with(Mark::Line, set, points);
    }
    let mark_kept = |chart: Chart| {
        let ends = chart.extent(1).map(|y| [kept as f64, y]);
        if chart.extent(0)[1] > kept as f64 { chart.with(Mark::Guide, "kept", ends) } else { chart }
    };
    charts.into_iter().map(mark_kept).collect()
}

/// Counts of rounds from 1 to `rounds`, closer together early on, where curves bend most.
fn checkpoints(rounds: usize) -> Vec<usize> {
    if rounds <= CHECKPOINTS {
        return (1..=rounds).collect();
    }
    let (last, spare) = (CHECKPOINTS - 1, rounds - CHECKPOINTS);
    (0..=last).map(|at| 1 + at + spare * at * at / (last * last)).collect()
}

/// Discrete AdaBoost divides its trees by all their votes, and its first `rounds` by their own.
fn rescaling(header: &Header, rounds: usize) -> f64 {
    match header.votes.get(..rounds) {
        Some(first) if header.loss == "adaboost:samme" => {
            header.votes.iter().sum::<f64>() / first.iter().sum::<f64>()
        }
        _ => 1.0,
    }
}

impl<'a> Subject<'a> {
    /// A chart for each metric: its value on these rows, or on a sample of many, as the model's
    /// rounds are added.
    ///
    /// # Errors
    ///
    /// Fails for a cascade, which predicts only as a whole.
    pub fn learning_curves(&self, labels: &Labels<'a>) -> Result<Vec<Chart>, Error> {
        self.sample_for_rounds(labels)?.learning_curves()
    }

    pub(crate) fn sample_for_rounds(&self, labels: &Labels<'a>) -> Result<Sample<'a>, Error> {
        let walks: usize = checkpoints(self.model.rounds()).iter().sum();
        let is_median = self.model.header().combine == Combine::WeightedMedian;
        let most = (PASS_PREDICTIONS / self.model.outputs()).clamp(1000, PASS_ROWS);
        let affordable = if is_median { (MEDIAN_WORK / walks.max(1)).max(200) } else { most };
        self.sample(labels, most.min(affordable))
    }

    /// Calls `visit` with each of several counts of rounds, and what those rounds predict.
    pub(crate) fn for_each_stage(
        &self,
        mut visit: impl FnMut(usize, Predicted),
    ) -> Result<(), Error> {
        let (model, header) = (self.model, self.model.header());
        let features = header.schema.bind(&self.table)?;
        let offsets = header.read_offsets(&self.offsets, self.rows())?;
        let (mut sums, mut done) = (vec![0.0; self.rows() * model.outputs()], 0);
        for rounds in checkpoints(model.rounds()) {
            gbt_kernel::pace();
            let margins = if header.combine == Combine::Sum {
                model.scorer(Some(done..rounds))?.add_scores(&features, &mut sums);
                let factor = rescaling(header, rounds);
                let mut margins: Vec<f64> = sums.iter().map(|sum| sum * factor).collect();
                header.to_margins(&mut margins, &offsets, 0);
                margins
            } else {
                model.predict_with(&self.table, &self.options(Output::Margin).rounds(0..rounds))?
            };
            visit(rounds, Predicted::new(margins, header.link, model.outputs()));
            done = rounds;
        }
        Ok(())
    }
}

impl Sample<'_> {
    fn learning_curves(&self) -> Result<Vec<Chart>, Error> {
        let (labels, mut stages) = (self.labels(), Vec::new());
        self.subject.for_each_stage(|rounds, predicted| {
            stages.push((rounds as f64, labels.measure(&predicted)));
        })?;
        let chart = |(at, metric): (usize, &Arc<dyn Metric>)| {
            let points = stages.iter().map(|(rounds, scores)| [*rounds, scores[at]]);
            let sign = if metric.higher_is_better() { -1.0 } else { 1.0 };
            let scored = points.clone().filter(|[_, score]| score.is_finite());
            let best = scored.min_by(|a, b| (sign * a[1]).total_cmp(&(sign * b[1])));
            let name =
                best.map(|[rounds, score]| format!("best: {} near round {rounds}", number(score)));
            Chart::new(metric.name(), rounds_axis(), metric.name())
                .with(Mark::Line, "", points)
                .with(Mark::Dots, &name.unwrap_or_default(), best)
        };
        Ok(labels.metrics.iter().enumerate().map(chart).collect())
    }
}

pub(crate) fn section<'a>(
    subject: &Subject<'a>,
    labels: &Labels<'a>,
    recorded: &[Recorded],
) -> Result<Option<Section>, Error> {
    let model = subject.model;
    if model.rounds() < 2 || matches!(model.header().combine, Combine::Cascade(_)) {
        return Ok(None);
    }
    let sample = subject.sample_for_rounds(labels)?;
    let charts = sample.learning_curves()?.into_iter();
    let charts = charts.filter(|chart| !chart.series[0].points.is_empty());
    let text = format!(
        "Each metric on {}, from the model's first rounds alone. On rows that the model was not \
         trained on, a curve that turns back shows overfitting, and one that still improves at \
         the end calls for more rounds.",
        extent_of(sample.subject.rows(), subject.rows())
    );
    let section = Section::new("Learning curves", text)
        .with_charts(charts)
        .with_charts(recorded_curves(recorded, model.rounds()));
    Ok(Some(section))
}
