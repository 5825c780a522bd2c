//! Kaplan–Meier curves for rows with low and high predictions.

use gbt_objective::Targets;

use crate::chart::{extent, thinned};
use crate::ranked::Ranked;
use crate::subject::Predicted;
use crate::{Axis, Chart, Mark, Section};

const QUARTERS: [&str; 4] = ["lowest quarter", "second", "third", "highest quarter"];

pub(super) fn section(targets: &Targets<'_>, predicted: &Predicted) -> Section {
    // A time, and 1 if the event came then or 0 if the row was last seen then.
    let outcome = |row: usize| match *targets.row(row) {
        [lower, upper] if upper.is_finite() => (lower.midpoint(upper), 1.0),
        [lower, _] => (lower, 0.0),
        _ => (targets.labels[row].abs(), f64::from(targets.labels[row] > 0.0)),
    };
    let ranked = Ranked::new(targets, |row| (predicted.value(row, 0), 0.0));
    let edges = [0.75, 0.5, 0.25].map(|share| ranked.score_below(share));
    let quarter = |row: usize| edges.partition_point(|&edge| edge < predicted.value(row, 0));
    let [_, longest] = extent((0..targets.rows()).map(|row| outcome(row).0));

    let mut chart =
        Chart::new("Survival by prediction", "time", Axis::share("share without the event"));
    for (at, name) in QUARTERS.into_iter().enumerate() {
        let weight = |row: usize| if quarter(row) == at { targets.weight(row) } else { 0.0 };
        let weights: Vec<f64> = (0..targets.rows()).map(weight).collect();
        let line = kaplan_meier(&Ranked::new(&targets.weighted(Some(&weights)), outcome));
        let line = thinned(line.into_iter().map(|[time, share]| [time / longest, share]));
        chart =
            chart.with(Mark::Line, name, line.into_iter().map(|[x, share]| [x * longest, share]));
    }
    let text = "Kaplan–Meier curves of the rows in each quarter of the predictions. The further \
                apart they are, the better the model tells early events from late ones. An event \
                that is known only to lie in an interval is put in its middle.";
    Section::new("Fit", text).with_charts([chart])
}

/// `by_time` has the rows' times as scores, and their events as outcomes.
fn kaplan_meier(by_time: &Ranked) -> Vec<[f64; 2]> {
    let at_risk: Vec<f64> = by_time.totals().map(|(weight, _)| weight).collect();
    let (mut line, mut share) = (vec![[0.0, 1.0]], 1.0);
    for (step, at_risk) in
        by_time.steps.iter().zip(at_risk).rev().filter(|(step, _)| step.weight > 0.0)
    {
        line.push([step.score, share]);
        share *= 1.0 - step.outcome / at_risk;
        line.push([step.score, share]);
    }
    line
}
