//! Calibration, ROC and precision-recall curves, and the confusion matrix.

use gbt_model::Model;
use gbt_objective::{Link, Targets};

use crate::chart::thinned;
use crate::page::{amount, grouped, highest, percent};
use crate::ranked::{Ranked, bins_for};
use crate::subject::Predicted;
use crate::task::{MOST_LINES, output_names};
use crate::{Axis, Cell, Chart, Mark, Section, Sheet};

/// The most classes that a table lists.
const MOST_LISTED: usize = 30;

const HOW_TO_READ: &str = "ROC and precision-recall curves trace every threshold. A calibrated \
    model follows the diagonal: what it gives a chance of 30% happens 30% of the time.";

pub(super) fn of_classes(
    model: &Model,
    names: &[String],
    targets: &Targets<'_>,
    predicted: &Predicted,
) -> Section {
    // Of two classes, a label can be the probability of the second.
    let shares = |row: usize| match targets.labels[row] {
        label if names.len() == 2 => [(0, 1.0 - label), (1, label)],
        label => [(label as usize, 1.0), (0, 0.0)],
    };
    let mut tallies = vec![Tally::default(); names.len()];
    let guesses: Vec<usize> =
        (0..targets.rows()).map(|row| predicted.view().likeliest(row)).collect();
    let each_share = |visit: &mut dyn FnMut(usize, usize, f64)| {
        for (row, &guess) in guesses.iter().enumerate() {
            shares(row)
                .into_iter()
                .for_each(|(class, share)| visit(class, guess, share * targets.weight(row)));
        }
    };
    each_share(&mut |class, guess, weight| {
        tallies[class].actual += weight;
        tallies[guess].guessed += weight;
        tallies[class].right += if class == guess { weight } else { 0.0 };
    });

    let listed = commonest(&tallies, MOST_LISTED);
    let mut places = vec![listed.len(); names.len()];
    listed.iter().enumerate().for_each(|(place, &class)| places[class] = place);
    let mut heads: Vec<String> = listed.iter().map(|&class| names[class].clone()).collect();
    heads.extend(
        (listed.len() < names.len())
            .then(|| format!("{} others", grouped(names.len() - listed.len()))),
    );
    let mut matrix = vec![vec![0.0; heads.len()]; heads.len()];
    each_share(&mut |class, guess, weight| matrix[places[class]][places[guess]] += weight);

    let (text, curves) = if names.len() == 2 {
        let text = format!("“{}” is the positive class. {HOW_TO_READ}", names[1]);
        (text, curves(model, targets, predicted, &[0], |row, _| targets.labels[row]))
    } else {
        let shown = commonest(&tallies, MOST_LINES);
        let which =
            if shown.len() < names.len() { "one of the commonest classes" } else { "one class" };
        let is_of = |row: usize, class: usize| f64::from(targets.labels[row] == class as f64);
        let text = format!("Each line is {which} against the rest. {HOW_TO_READ}");
        (text, curves(model, targets, predicted, &shown, is_of))
    };
    Section::new("Fit", text)
        .with_charts(curves)
        .with_sheet(confusion(heads, &matrix))
        .with_sheet(rates("Class", &listed, names, &tallies))
}

pub(super) fn of_flags(model: &Model, targets: &Targets<'_>, predicted: &Predicted) -> Section {
    let tally = |label: usize| {
        let is_set = |row: usize| targets.row(row)[label];
        let is_guessed = |row: usize| f64::from(predicted.value(row, label) > 0.5);
        let right = targets.sum(|row| is_set(row) * is_guessed(row));
        Tally { actual: targets.sum(is_set), guessed: targets.sum(is_guessed), right }
    };
    let tallies: Vec<Tally> = (0..targets.width).map(tally).collect();
    let (shown, listed) = (commonest(&tallies, MOST_LINES), commonest(&tallies, MOST_LISTED));
    Section::new("Fit", format!("Each line is one of the commonest labels. {HOW_TO_READ}"))
        .with_charts(curves(model, targets, predicted, &shown, |row, label| {
            targets.row(row)[label]
        }))
        .with_sheet(rates("Label", &listed, &model.output_names(), &tallies))
}

/// The weight of the rows that have a class, of those that are given it, and of those with both.
#[derive(Clone, Default)]
struct Tally {
    actual: f64,
    guessed: f64,
    right: f64,
}

/// All the classes or, if there are more, the `most` commonest, in their own order.
fn commonest(tallies: &[Tally], most: usize) -> Vec<usize> {
    if tallies.len() <= most {
        return (0..tallies.len()).collect();
    }
    let mut chosen = highest(&tallies.iter().map(|tally| tally.actual).collect::<Vec<_>>(), most);
    chosen.sort_unstable();
    chosen
}

/// `truth(row, output)` is 1 for a positive row and 0 for a negative one.
fn curves(
    model: &Model,
    targets: &Targets<'_>,
    predicted: &Predicted,
    outputs: &[usize],
    truth: impl Fn(usize, usize) -> f64,
) -> Vec<Chart> {
    // A step gives no probabilities, but its raw scores still rank the rows.
    let has_chances =
        matches!(model.header().link, Link::Sigmoid | Link::ScaledSigmoid(_) | Link::Softmax);
    let scores = if has_chances { &predicted.values } else { &predicted.margins };
    let recall = Axis::share("true positive rate (recall)");
    let mut roc = Chart::new("ROC", Axis::share("false positive rate"), recall.clone());
    let mut precision = Chart::new("Precision and recall", recall, Axis::share("precision"));
    let mut calibration =
        Chart::new("Calibration", "predicted probability", "share that are positive");
    let names = output_names(model);
    for &output in outputs {
        let ranked = Ranked::new(targets, |row| {
            (scores[row * predicted.outputs + output], truth(row, output))
        });
        let (all, positive) = ranked.totals().last().unwrap_or_default();
        let rates = ranked
            .totals()
            .map(|(weight, hits)| [(weight - hits) / (all - positive), hits / positive]);
        let trade = ranked.totals().map(|(weight, hits)| [hits / positive, hits / weight]);
        if 0.0 < positive && positive < all {
            roc =
                roc.with(Mark::Line, &names[output], thinned([[0.0; 2]].into_iter().chain(rates)));
            precision = precision.with(Mark::Line, &names[output], thinned(trade));
            calibration = calibration.with(
                Mark::Line,
                &names[output],
                ranked.binned(bins_for(targets.rows())),
            );
        }
    }
    if roc.series.is_empty() {
        return Vec::new();
    }
    let calibration = has_chances.then(|| calibration.with_diagonal("calibrated"));
    [roc.with_diagonal("chance"), precision].into_iter().chain(calibration).collect()
}

fn confusion(names: Vec<String>, matrix: &[Vec<f64>]) -> Sheet {
    let cells = |row: &Vec<f64>| {
        let total = row.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        row.iter().map(|&weight| Cell::Shaded(amount(weight), weight / total)).collect()
    };
    let title = "Confusion matrix (predicted classes across)";
    let heads = ["Actual".into()].into_iter().chain(names.clone());
    Sheet::new(title, heads, names.into_iter().zip(matrix.iter().map(cells)))
}

fn rates(kind: &str, listed: &[usize], names: &[String], tallies: &[Tally]) -> Sheet {
    let row = |&class: &usize| {
        let Tally { actual, guessed, right } = tallies[class];
        let bars = [right / guessed, right / actual].map(|share| Cell::Bar(percent(share), share));
        (names[class].clone(), [Cell::Plain(amount(actual))].into_iter().chain(bars).collect())
    };
    Sheet::new(
        "Precision and recall",
        [kind, "Rows", "Precision", "Recall"],
        listed.iter().map(row),
    )
}
