//! The report's numbers, against training's own and against brute force.
#![cfg(feature = "report")]

use gbt::report::{Cell, Chart, Report, Reporter, Section};
use gbt::{Dataset, Params, Table, Trainer, Training};
use gbt_kernel::Key;

const ROWS: usize = 600;

/// Three columns, of which the last is noise, and a noisy function of them.
fn sample() -> (Vec<f64>, Vec<f64>) {
    let x: Vec<f64> = (0..3 * ROWS as u64).map(|at| Key::new(at).unit()).collect();
    let y = x
        .chunks(3)
        .zip(0..)
        .map(|(x, row)| 4.0 * x[0] + 2.0 * x[1] + Key::new(row).child(1).unit());
    let y = y.collect();
    (x, y)
}

fn classes(y: &[f64], count: usize) -> Vec<f64> {
    y.iter().map(|y| (y / 7.0 * count as f64).floor()).collect()
}

fn weights() -> Vec<f64> {
    (0..ROWS).map(|row| (1 + row % 3) as f64).collect()
}

fn params(settings: &[(&str, &str)]) -> Params {
    let mut params = Params::new().n_estimators(12);
    settings.iter().for_each(|&(name, value)| params.set(name, value).unwrap());
    params
}

/// Trains and reports on the same rows, which are also the validation set.
fn run(settings: &[(&str, &str)], data: &Dataset<'_>) -> (Training, Report) {
    let params = params(settings);
    let training = Trainer::new(&params).validate("all", data.clone()).train(data).unwrap();
    let report = Reporter::new(&training.model, &Params::new()).on(data).unwrap();
    (training, report)
}

fn data<'a>(x: &'a [f64], y: &'a [f64]) -> Dataset<'a> {
    Dataset::new(Table::from_rows(x, 3).unwrap(), y)
}

#[track_caller]
fn section<'a>(report: &'a Report, title: &str) -> &'a Section {
    report.sections.iter().find(|section| section.title == title).unwrap()
}

#[track_caller]
fn chart<'a>(report: &'a Report, title: &str) -> &'a Chart {
    let mut charts = report.sections.iter().flat_map(|section| &section.charts);
    charts.find(|chart| chart.title.starts_with(title)).unwrap()
}

fn heights(chart: &Chart, series: usize) -> Vec<f64> {
    chart.series[series].points.iter().map(|point| point[1]).collect()
}

fn value(cell: &Cell) -> f64 {
    let (Cell::Plain(text) | Cell::Strong(text) | Cell::Bar(text, _) | Cell::Shaded(text, _)) =
        cell;
    text.replace([',', '%'], "").parse().unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn learning_curves_are_those_of_training() {
    let (x, y) = sample();
    let (three, offsets) = (classes(&y, 3), weights());
    let ada = ("booster", "adaboost");
    for (settings, data) in [
        (&[][..], data(&x, &y).with_weights(weights())),
        (&[("objective", "count:poisson")], data(&x, &y).with_offset(&offsets)),
        (&[("objective", "reg:quantileerror"), ("quantile_alpha", "0.1,0.9")], data(&x, &y)),
        (&[("objective", "rank:ndcg")], data(&x, &three).with_groups(&offsets)),
        (&[], data(&x, &three)),
        (&[ada], data(&x, &y)),
        (&[ada, ("eval_metric", "mlogloss")], data(&x, &three)),
    ] {
        let (params, (training, _)) = (params(settings), run(settings, &data));
        let charts = Reporter::new(&training.model, &params).learning_curves(&data).unwrap();
        let curve = &training.curves[0];
        let chart = charts.iter().find(|chart| chart.title == curve.metric).unwrap();
        assert_close(&heights(chart, 0), &curve.values, 1e-6);
    }
}

#[test]
fn the_baseline_is_the_best_constant_for_the_rows() {
    let (x, y) = sample();
    let (model, shifted) =
        (run(&[], &data(&x, &y)).0.model, y.iter().map(|y| y + 9.0).collect::<Vec<_>>());
    let report = Reporter::new(&model, &Params::new()).on(&data(&x, &shifted)).unwrap();
    let mean = y.iter().sum::<f64>() / ROWS as f64;
    let deviation = (y.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / ROWS as f64).sqrt();
    let rmse = &section(&report, "Metrics").sheets[0].rows[0].1;
    assert_close(&[value(&rmse[1])], &[deviation], 1e-4);
    assert!(matches!(rmse[..2], [Cell::Plain(_), Cell::Strong(_)]));

    let three = classes(&y, 3);
    let most = three.iter().filter(|&&class| class == 1.0).count() as f64 / ROWS as f64;
    let (_, report) = run(&[("booster", "adaboost")], &data(&x, &three));
    let constants: Vec<f64> =
        section(&report, "Metrics").sheets[0].rows.iter().map(|row| value(&row.1[1])).collect();
    assert_close(&constants, &[1.0 - most, 0.5], 1e-4);
}

#[test]
fn classes_get_their_weighted_curves_and_confusion_matrix() {
    let (x, y) = sample();
    let (two, weights) = (classes(&y, 2), weights());
    let data = data(&x, &two).with_weights(&weights);
    let (training, report) = run(&[("max_depth", "1")], &data);
    let chances = training.model.predict(data.table()).unwrap();

    let mut expected = [0.0; 4];
    (0..ROWS).for_each(|row| {
        expected[2 * two[row] as usize + usize::from(chances[row] > 0.5)] += weights[row]
    });
    let sheets = &section(&report, "Fit").sheets;
    let found: Vec<f64> = sheets[0].rows.iter().flat_map(|row| row.1.iter().map(value)).collect();
    assert_eq!(found, expected);
    let [_, false_yes, false_no, true_yes] = expected;
    let rates = [false_yes, false_no].map(|wrong| 100.0 * true_yes / (true_yes + wrong));
    assert_close(&[1, 2].map(|at| value(&sheets[1].rows[1].1[at])), &rates, 0.051);

    let roc = &chart(&report, "ROC").series[0].points;
    let area: f64 =
        roc.array_windows().map(|[[x0, y0], [x1, y1]]| (x1 - x0) * y0.midpoint(*y1)).sum();
    assert_close(
        &[area],
        &[report.metrics.iter().find(|(name, _)| name == "auc").unwrap().1],
        1e-3,
    );
    let calibration = &chart(&report, "Calibration").series[0].points;
    assert!(
        calibration.len() > 5 && calibration.iter().all(|[said, seen]| (said - seen).abs() < 0.25)
    );
}

#[test]
fn adaboosts_bound_and_margins_are_those_of_training() {
    let (x, y) = sample();
    for (count, algorithm) in [(2, "samme"), (2, "real"), (4, "samme")] {
        let labels = classes(&y, count);
        let settings = [("booster", "adaboost"), ("algorithm", algorithm), ("max_depth", "3")];
        let (training, report) = run(&settings, &data(&x, &labels).with_weights(weights()));
        let (known, errors) = (training.diagnostics.unwrap(), chart(&report, "Error"));
        let of =
            |get: fn(&gbt::RoundReport) -> f64| known.rounds.iter().map(get).collect::<Vec<_>>();
        assert_close(&heights(errors, 0), &of(|round| round.training_error.unwrap()), 1e-9);
        assert_close(&heights(errors, 1), &of(|round| round.bound.unwrap().min(1.0)), 1e-6);
        assert_close(
            &heights(chart(&report, "Each round's vote"), 0),
            &of(|round| round.alpha),
            1e-12,
        );
        let last = &chart(&report, "Margins").series[2].points;
        assert_close(&[last[0][0], last[last.len() - 1][0]], &known.margin_quantiles(1), 1e-9);
    }
}

#[test]
fn a_cascades_last_stage_leaves_what_it_accepts() {
    let (x, y) = sample();
    let two = classes(&y, 2);
    let model =
        gbt::train(&params(&[("booster", "cascade"), ("n_estimators", "60")]), &data(&x, &two))
            .unwrap();
    let report = Reporter::new(&model, &Params::new()).on(&data(&x, &two)).unwrap();
    let accepted = model.predict(data(&x, &two).table()).unwrap();
    let share = |class: f64| {
        let rows = || (0..ROWS).filter(|&row| two[row] == class);
        100.0 * rows().map(|row| accepted[row]).sum::<f64>() / rows().count() as f64
    };
    let last = &section(&report, "Cascade").sheets[0].rows.last().unwrap().1;
    assert_close(&[value(&last[1]), value(&last[2])], &[share(1.0), share(0.0)], 0.051);
}

#[test]
fn quantities_get_explanations_residuals_and_coverage() {
    let (x, y) = sample();
    let (_, report) = run(&[("n_estimators", "60")], &data(&x, &y));
    // A uniform column with the slope b moves a row by b / 4 on average.
    let sizes: Vec<f64> =
        chart(&report, "Size").series[0].points.iter().map(|bar| bar[0]).collect();
    assert_close(&sizes, &[1.0, 0.5, 0.0], 0.06);
    let line = &section(&report, "Partial dependence").charts[0].series[0].points;
    let misses: f64 = line.iter().map(|[x, y]| (4.0 * x + 1.5 - y).abs()).sum();
    assert!(line.len() == 40 && misses / 40.0 < 0.1, "{line:?}");
    let bars: f64 = heights(chart(&report, "The middle 99%"), 0).iter().sum();
    assert_close(&[bars / 2.0], &[0.99], 0.004);

    let settings = [("objective", "reg:quantileerror"), ("quantile_alpha", "0.2,0.8")];
    let (training, report) = run(&settings, &data(&x, &y));
    let predicted = training.model.predict(data(&x, &y).table()).unwrap();
    let covered = y.iter().zip(predicted.chunks(2)).filter(|(y, both)| **y <= both[1]).count();
    let row = &section(&report, "Fit").sheets[0].rows[1].1;
    assert_close(
        &[value(&row[0]), value(&row[1])],
        &[80.0, 100.0 * covered as f64 / ROWS as f64],
        0.051,
    );
}

#[test]
fn survival_is_kaplan_meiers() {
    // Five rows whose times are 1 to 5, and the second is censored. Nothing can split.
    let (x, times) = ([0.0; 15], [1.0, -2.0, 3.0, 4.0, -5.0]);
    let (_, report) = run(&[("objective", "survival:cox")], &data(&x, &times));
    let mut shares = heights(chart(&report, "Survival"), 0);
    shares.dedup();
    assert_close(&shares, &[1.0, 0.8, 0.8 * 2.0 / 3.0, 0.8 / 3.0], 1e-12);
}

#[test]
fn the_page_does_not_depend_on_the_threads() {
    let (x, y) = sample();
    let (x, y) = (x.repeat(100), classes(&y, 3).repeat(100));
    let model = gbt::train(&params(&[("n_estimators", "2")]), &data(&x, &y)).unwrap();
    let [one, three] = [1, 3]
        .map(|jobs| Reporter::new(&model, &Params::new().n_jobs(jobs)).on(&data(&x, &y)).unwrap());
    assert!(one.html() == three.html() && one.html().contains("a sample of 50,000 of the rows"));
}
