//! AdaBoost against its own theory, and against brute force.

use gbt_core::model::Combine;
use gbt_core::params::{Algorithm, Criterion, RelativeLoss};
use gbt_core::{
    Booster, Column, Dataset, Model, Output, Params, Predict, Table, Trainer, Training, TreeMethod,
    evaluate, train,
};
use gbt_kernel::Key;

use crate::{Sample, assert_fails, by_method, rmse};

fn adaboost(rounds: usize) -> Params {
    Params::new().booster(Booster::AdaBoost).n_estimators(rounds)
}

fn classes(seed: u64, rows: u64, count: usize) -> Sample {
    Sample::new(seed, rows, 24)
        .map_labels(|y| (y + count as f64 / 2.0).clamp(0.0, count as f64 - 1.0).floor())
}

fn fit(params: &Params, data: &Dataset<'_>) -> Training {
    Trainer::new(params).train(data).unwrap()
}

fn margins(model: &Model, sample: &Sample, rounds: std::ops::Range<usize>) -> Vec<f64> {
    model
        .predict_with(&sample.table(), &Predict::new().output(Output::Margin).rounds(rounds))
        .unwrap()
}

#[test]
fn the_training_error_never_exceeds_its_bound() {
    let weights: Vec<f64> = (0..500).map(|row| 0.1 + Key::new(row).unit()).collect();
    for (count, params) in [
        (2, adaboost(60)),
        (2, adaboost(60).learning_rate(0.4).max_depth(3).subsample(0.7)),
        (2, adaboost(60).algorithm(Algorithm::Real)),
        (2, adaboost(60).criterion(Criterion::Error).tree_method(TreeMethod::Hist)),
        (4, adaboost(60).max_depth(4)),
    ] {
        let sample = classes(1, 500, count);
        let data = sample.data().with_weights(&weights);
        let training = Trainer::new(&params).validate("same", data.clone()).train(&data).unwrap();
        let (rounds, mut product) = (training.diagnostics.unwrap().rounds, 1.0);
        for (round, measured) in rounds.iter().zip(&training.curves[0].values) {
            assert!(
                (round.training_error.unwrap() - measured).abs() < 1e-12
                    && *measured <= round.bound.unwrap()
            );
            product *= 2.0 * (round.error * (1.0 - round.error)).sqrt();
            assert!(params != adaboost(60) || (round.bound.unwrap() / product - 1.0).abs() < 1e-12);
        }
        assert!(rounds.len() == 60 && (count > 2 || rounds[59].bound.unwrap() < 0.7), "{params:?}");
        assert_eq!(
            evaluate(&training.model, &data, &Params::new()).unwrap()[0].1,
            training.curves[0].values[59]
        );
    }
}

#[test]
fn each_vote_minimises_the_exponential_loss_along_its_stump() {
    let sample = classes(2, 400, 2);
    let Training { model, diagnostics, .. } = fit(&adaboost(25), &sample.data());
    let (diagnostics, mut agreement) = (diagnostics.unwrap(), vec![0.0; 400]);
    for (at, round) in diagnostics.rounds.iter().enumerate() {
        let says: Vec<f64> = margins(&model, &sample, at..at + 1)
            .iter()
            .zip(&sample.y)
            .map(|(vote, y)| vote.signum() * (2.0 * y - 1.0))
            .collect();
        let loss = |alpha: f64| {
            agreement
                .iter()
                .zip(&says)
                .map(|(sum, says)| f64::exp(-sum - alpha * says))
                .sum::<f64>()
                / 400.0
        };
        assert!(loss(round.alpha) < loss(round.alpha + 1e-5).min(loss(round.alpha - 1e-5)));
        assert!((loss(round.alpha) - round.bound.unwrap()).abs() < 1e-12);
        agreement.iter_mut().zip(says).for_each(|(sum, says)| *sum += round.alpha * says);
    }
    let votes: f64 = diagnostics.rounds.iter().map(|round| round.alpha).sum();
    assert!(
        rmse(&diagnostics.margins, &agreement.iter().map(|sum| sum / votes).collect::<Vec<_>>())
            < 1e-12
    );
}

/// The best score of any split of one column, as `score` of the two sides' class weights.
fn brute_force(
    sample: &Sample,
    weights: &[f64],
    count: usize,
    score: impl Fn(&[f64]) -> f64,
) -> f64 {
    let mut best = 0f64;
    for (at, column) in sample.x.iter().enumerate() {
        for (choice, missing_left) in (0..32).flat_map(|choice| [(choice, false), (choice, true)]) {
            let mut sides = [vec![0.0; count], vec![0.0; count]];
            for ((&x, &y), weight) in column.iter().zip(&sample.y).zip(weights) {
                let is_left = if at == 5 {
                    choice >> x as usize & 1 == 1
                } else {
                    x <= f64::from(choice) / 6.0 - 2.01
                };
                sides[usize::from(if x.is_nan() { missing_left } else { is_left })][y as usize] +=
                    weight;
            }
            best = best.max(score(&sides[0]) + score(&sides[1]));
        }
    }
    best
}

#[test]
fn every_finder_finds_the_best_stump_for_either_criterion() {
    let gini = |side: &[f64]| {
        side.iter().map(|w| w * w).sum::<f64>() / side.iter().sum::<f64>().max(1e-300)
    };
    let error = |side: &[f64]| side.iter().copied().fold(0.0, f64::max);
    for seed in 0..24 {
        // Labels that follow one column in turn: complete, with gaps, sparse, a flag, or categories.
        let (mut sample, count, column) =
            (Sample::new(seed, 300, 24), 2 + seed as usize / 12, seed as usize % 6);
        sample.x[4].iter_mut().for_each(|x| *x = f64::from(*x > 1.6));
        sample.x[5].iter_mut().for_each(|x| *x = (*x + 2.0).floor());
        let label = |(row, x): (u64, &f64)| {
            if Key::new(row).unit() < 0.2 {
                Key::new(row).child(0).below(count)
            } else {
                (x * 1.5 + 6.0) as usize % count
            }
        };
        sample.y = (0..).zip(&sample.x[column]).map(|pair| label(pair) as f64).collect();
        let weights: Vec<f64> =
            (0..300).map(|row| 1.0 + Key::new(seed).child(row).below(4) as f64).collect();
        for params in by_method([adaboost(1), adaboost(1).criterion(Criterion::Error)]) {
            let model =
                train(&params.clone().categorical(["5"]), &sample.data().with_weights(&weights))
                    .unwrap();
            let (leaves, mut sides) = (
                model.predict_with(&sample.table(), &Predict::new().output(Output::Leaf)).unwrap(),
                [vec![0.0; count], vec![0.0; count]],
            );
            (0..300).for_each(|row| {
                sides[leaves[row] as usize % 2][sample.y[row] as usize] += weights[row]
            });
            let score =
                |side: &[f64]| if params.criterion.is_some() { error(side) } else { gini(side) };
            let (found, best) =
                (score(&sides[0]) + score(&sides[1]), brute_force(&sample, &weights, count, score));
            assert!(
                (found / best - 1.0).abs() < 1e-6,
                "{seed}: {found} against {best}, {params:?}"
            );
        }
    }
}

#[test]
fn deep_trees_of_classes_are_alike_for_every_finder_and_thread_count() {
    let sample = classes(3, 9000, 3);
    let fit = |params: Params| {
        sample.train(&params.n_estimators(3).max_depth(4).min_child_samples(7).subsample(0.8))
    };
    let exact = fit(adaboost(3).n_jobs(1));
    assert_eq!(fit(adaboost(3).n_jobs(3)), exact);
    let gains = |model: &Model| {
        model.trees()[0].branches().map(|(_, branch)| branch.gain).collect::<Vec<_>>()
    };
    assert!(
        gains(&exact).len() > 12
            && by_method([adaboost(3)]).all(|params| gains(&fit(params)) == gains(&exact))
    );
}

#[test]
fn a_perfect_learner_or_a_useless_one_ends_training() {
    let table = Table::from_rows(&[1.0, 2.0, f64::NAN, f64::NAN], 1).unwrap();
    for params in [adaboost(50), adaboost(50).algorithm(Algorithm::Real)] {
        let perfect = fit(&params, &Dataset::new(table.clone(), vec![0, 0, 1, 1]));
        assert_eq!(perfect.model.rounds(), 1);
        assert_eq!(
            perfect.model.predict(&table).unwrap().iter().map(|p| p.round()).collect::<Vec<_>>(),
            [0.0, 0.0, 1.0, 1.0]
        );
        let useless = fit(
            &params,
            &Dataset::new(Table::from_rows(&[1.0, 1.0, 2.0, 2.0], 1).unwrap(), vec![0, 1, 0, 1]),
        );
        assert!(useless.notes[0].contains("better than chance"));
        assert_eq!(useless.model.predict(&table).unwrap(), [0.5; 4]);
    }
    let steps = fit(&adaboost(50), &Dataset::new(table.clone(), vec![0.1, 7.3, 2.5, 2.5]));
    assert!(
        steps.model.rounds() == 1
            && rmse(&steps.model.predict(&table).unwrap(), &[0.1, 7.3, 2.5, 2.5]) < 1e-6
    );
}

#[test]
fn weights_stay_sound_over_ten_thousand_rounds() {
    let sample = classes(4, 80, 2);
    let training = fit(&adaboost(10_000).max_depth(2).n_jobs(1), &sample.data());
    let diagnostics = training.diagnostics.unwrap();
    assert!(
        diagnostics.rounds.len() == 10_000
            && diagnostics.rounds.iter().all(|round| (0.01..0.5).contains(&round.error))
    );
    assert!(
        (diagnostics.weights.iter().sum::<f64>() - 1.0).abs() < 1e-12
            && diagnostics.margin_quantiles(1)[0] > 0.0
    );
    // The weights still are what the margins say, across hundreds of orders of magnitude.
    let votes: f64 = diagnostics.rounds.iter().map(|round| round.alpha).sum();
    let offsets: Vec<f64> = diagnostics
        .weights
        .iter()
        .zip(&diagnostics.margins)
        .filter(|(weight, _)| weight.is_normal())
        .map(|(weight, margin)| weight.ln() + margin * votes)
        .collect();
    assert!(offsets.len() > 20 && offsets.iter().all(|offset| (offset - offsets[0]).abs() < 1e-6));
}

#[test]
fn mislabelled_rows_end_up_heaviest_and_early_stopping_keeps_its_rounds_diagnostics() {
    let mut sample = Sample::new(5, 600, 50);
    sample.y = (0..600)
        .map(|row| f64::from((sample.x[3][row].min(sample.x[0][row]) > -0.5) != (row % 100 == 7)))
        .collect();
    let diagnostics = fit(&adaboost(40), &sample.data()).diagnostics.unwrap();
    assert!(diagnostics.heaviest_rows(6).iter().filter(|(row, _)| row % 100 == 7).count() >= 4);
    assert_eq!(diagnostics.columns[..2].iter().sum::<usize>(), 3);

    let params = adaboost(500).validation_fraction(0.3).learning_rate(0.5);
    let stopped = fit(&params.clone().early_stopping_rounds(10), &sample.data());
    let again = fit(&params.n_estimators(stopped.best_round.unwrap() + 1), &sample.data());
    assert!(
        stopped.model.rounds() < 400
            && (stopped.model, stopped.diagnostics) == (again.model, again.diagnostics)
    );
}

#[test]
fn regression_predicts_the_weighted_median_of_its_trees() {
    let (sample, test) = (Sample::new(6, 800, 40), Sample::new(7, 300, 40));
    for loss in [RelativeLoss::Linear, RelativeLoss::Square, RelativeLoss::Exponential] {
        let training = Trainer::new(&adaboost(30).loss(loss))
            .validate("test", test.data())
            .train(&sample.data())
            .unwrap();
        for (round, measured) in training.curves[0].values.iter().enumerate() {
            assert!(
                (rmse(&margins(&training.model, &test, 0..round + 1), &test.y) - measured).abs()
                    < 1e-12
            );
        }
        let (errors, header) = (&training.curves[0].values, training.model.header());
        assert!(
            header.combine == Combine::WeightedMedian && errors[errors.len() - 1] < 0.9 * errors[0]
        );
    }
}

#[test]
fn what_adaboost_would_ignore_is_refused() {
    let (sample, numbers) = (classes(1, 60, 3), Sample::new(1, 60, 9));
    assert_fails(
        train(&adaboost(5).reg_lambda(1.0), &sample.data()),
        "`reg_lambda` means nothing to AdaBoost",
    );
    assert_fails(
        train(&adaboost(5).loss(RelativeLoss::Square), &sample.data()),
        "is for regression",
    );
    assert_fails(train(&adaboost(5).algorithm(Algorithm::Real), &numbers.data()), "and classes");
    assert_fails(train(&adaboost(5).booster(Booster::Cascade), &sample.data()), "two classes");
    assert_fails(
        train(&adaboost(5), &numbers.data().with_offset(Column::new(&numbers.y))),
        "no offsets",
    );
    let model = sample.train(&adaboost(5));
    assert_fails(
        Trainer::new(&Params::new()).init_model(&model).train(&sample.data()),
        "can be resumed",
    );
}
