//! Residuals, and the coverage of quantiles.

use gbt_model::Model;
use gbt_objective::Targets;

use crate::page::{extent_of, percent};
use crate::ranked::{Ranked, bins_for};
use crate::subject::{Predicted, spread};
use crate::task::{output_names, titled};
use crate::{Axis, Cell, Chart, Mark, Section, Sheet};

const DOTS: usize = 1500;
const MOST_TARGETS: usize = 3;

/// The share of the rows that a histogram leaves out at each end, so that a few cannot squeeze it.
const TAIL: f64 = 0.005;

pub(super) fn of_means(model: &Model, targets: &Targets<'_>, predicted: &Predicted) -> Section {
    let (names, count) = (output_names(model), targets.width.min(predicted.outputs));
    let charts = (0..count.min(MOST_TARGETS)).flat_map(|at| {
        let pair = |row: usize| (predicted.value(row, at), targets.row(row)[at]);
        let means = Ranked::new(targets, pair).binned(bins_for(targets.rows()));
        let calibration =
            Chart::new(titled("Calibration", &names[at]), "mean prediction", "mean label")
                .with(Mark::Line, "rows in order of prediction", means)
                .with_diagonal("calibrated");
        residuals(&names[at], targets, pair).into_iter().chain([calibration])
    });
    let rest = if count > MOST_TARGETS { " Only the first targets are shown." } else { "" };
    Section::new("Fit", how_to_read(targets) + rest).with_charts(charts)
}

pub(super) fn of_quantiles(
    model: &Model,
    levels: &[f64],
    targets: &Targets<'_>,
    predicted: &Predicted,
) -> Section {
    let names = output_names(model);
    let rows = levels.iter().enumerate().map(|(at, &level)| {
        let is_covered = |row: usize| f64::from(targets.labels[row] <= predicted.value(row, at));
        (
            level.to_string(),
            [level, targets.mean(is_covered)].map(|share| Cell::Bar(percent(share), share)).into(),
        )
    });
    let title = "Coverage: the share of the labels that are at most the predicted quantile";
    let middle = levels.len() / 2;
    let pair = |row: usize| (predicted.value(row, middle), targets.labels[row]);
    Section::new("Fit", how_to_read(targets))
        .with_charts(residuals(&names[middle], targets, pair))
        .with_sheet(Sheet::new(title, ["Quantile", "Asked for", "Found"], rows))
}

fn how_to_read(targets: &Targets<'_>) -> String {
    format!(
        "A residual is the label less the prediction. A slope or a bend among them is something \
         that the model misses, and a fan shows where it is less sure. The dots are {}.",
        extent_of(DOTS, targets.rows())
    )
}

/// `pair` gives a row's prediction and its label.
fn residuals(name: &str, targets: &Targets<'_>, pair: impl Fn(usize) -> (f64, f64)) -> [Chart; 3] {
    let dots: Vec<(f64, f64)> = spread(targets.rows(), DOTS).into_iter().map(&pair).collect();
    let errors = Ranked::new(targets, |row| (pair(row).1 - pair(row).0, 0.0));
    [
        Chart::new(titled("Labels and predictions", name), "prediction", "label")
            .with(Mark::Dots, "", dots.iter().map(|&(x, y)| [x, y]))
            .with_diagonal(""),
        Chart::new(titled("Residuals", name), "prediction", "residual")
            .with(Mark::Dots, "", dots.iter().map(|&(x, y)| [x, y - x]))
            .with_level("", 0.0),
        Chart::new(
            titled("The middle 99% of residuals", name),
            "residual",
            Axis::from("share of rows"),
        )
        .with(
            Mark::Area,
            "",
            histogram(&errors, (3 * targets.rows().isqrt() / 2).clamp(5, 40)),
        ),
    ]
}

/// The outline of a histogram of the scores.
fn histogram(ranked: &Ranked, bins: usize) -> Vec<[f64; 2]> {
    let (low, high) = (ranked.score_below(1.0 - TAIL), ranked.score_below(TAIL));
    let (width, mut weights) = ((high - low) / bins as f64, vec![0.0; bins]);
    for step in ranked.steps.iter().filter(|step| (low..=high).contains(&step.score)) {
        weights[(((step.score - low) / width) as usize).min(bins - 1)] += step.weight;
    }
    let total: f64 = ranked.steps.iter().map(|step| step.weight).sum();
    let top = |(bin, weight): (usize, f64)| {
        [bin, bin + 1].map(|edge| [low + edge as f64 * width, weight / total])
    };
    let tops = weights.into_iter().enumerate().flat_map(top);
    [[low, 0.0]].into_iter().chain(tops).chain([[high, 0.0]]).collect()
}
