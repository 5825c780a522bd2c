//! What each kind of label, weight and offset means.

use gbt_core::{Column, Dataset, Model, Params, Predict, Task, Trainer, evaluate, train};
use gbt_kernel::Key;

use crate::{Sample, assert_fails, auto, rmse, xgboost};

#[test]
fn labels_outside_a_domain_name_their_row() {
    let (sample, groups) = (Sample::new(1, 4, 9), vec![0; 4]);
    for (objective, label, expected) in [
        ("count:poisson", -1.0, "0 or more"),
        ("reg:tweedie", -0.5, "0 or more"),
        ("reg:gamma", 0.0, "above 0"),
        ("reg:squaredlogerror", -1.0, "above -1"),
        ("rank:ndcg", 32.0, "from 0 to 31"),
        ("rank:map", 2.0, "0 or 1"),
        ("survival:cox", 0.0, "times above 0"),
        ("survival:aft", f64::INFINITY, "finite numbers"),
    ] {
        let data = Dataset::new(sample.table(), vec![1.0, 1.0, label, 1.0]).with_groups(&groups);
        let message = format!("row 2: the label is `{label}`, but labels must be {expected}");
        assert_fails(train(&auto().objective(objective), &data), &message);
    }
    let ends = [vec![1.0, 0.0, 2.0, 3.0], vec![1.0, 2.0, f64::INFINITY, 2.0]].map(Column::new);
    let data = Dataset::with_label_columns(sample.table(), ends);
    assert_fails(
        train(&auto().objective("survival:aft"), &data),
        "row 3: the labels are [3.0, 2.0]",
    );
    assert_fails(train(&auto().objective("survival:cox"), &data), "takes 1 labels a row, not 2");
}

#[test]
fn the_scale_of_the_labels_does_not_change_a_fit() {
    let sample = Sample::new(2, 1500, 50).map_labels(f64::exp);
    let with_corner = ["reg:absoluteerror", "reg:quantileerror", "reg:pseudohubererror"];
    for objective in with_corner.into_iter().chain(["count:poisson", "reg:gamma", "reg:tweedie"]) {
        let fit = |scale: f64, shift: f64| {
            let model =
                sample.map_labels(|y| y * scale + shift).train(&auto().objective(objective));
            sample.predict(&model).iter().map(|value| (value - shift) / scale).collect::<Vec<_>>()
        };
        let (plain, shift) =
            (fit(1.0, 0.0), if with_corner.contains(&objective) { 1e9 } else { 0.0 });
        let error = rmse(&plain, &sample.y);
        for other in [fit(1e-6, 0.0), fit(1e6, 0.0), fit(1.0, shift)] {
            assert!((rmse(&other, &sample.y) / error - 1.0).abs() < 0.03, "{objective}");
        }
    }
}

#[test]
fn one_huge_label_leaves_the_other_rows_fitted() {
    let (clean, test) = (
        Sample::new(3, 1500, 50).map_labels(f64::exp),
        Sample::new(4, 1500, 50).map_labels(f64::exp),
    );
    let mut spoilt = clean.clone();
    spoilt.y[0] = 1e6;
    for objective in [
        "reg:absoluteerror",
        "reg:quantileerror",
        "reg:pseudohubererror",
        "count:poisson",
        "reg:gamma",
        "reg:tweedie",
    ] {
        let median_error = |sample: &Sample| {
            let predicted = test.predict(&sample.train(&Params::new().objective(objective)));
            let mut errors: Vec<f64> =
                predicted.iter().zip(&test.y).map(|(a, b)| (a - b).abs()).collect();
            *errors.select_nth_unstable_by(750, f64::total_cmp).1
        };
        let ratio = median_error(&spoilt) / median_error(&clean);
        assert!(ratio < 1.5, "{objective}: {ratio}");
    }
}

#[test]
fn quantiles_never_cross_and_cover_their_share() {
    let (sample, test, levels) =
        (Sample::new(5, 6000, 50), Sample::new(6, 4000, 50), [0.1, 0.5, 0.51, 0.9]);
    let model = sample.train(&auto().objective("reg:quantileerror").quantile_alpha(levels));
    let predicted = test.predict(&Model::from_bytes(&model.to_bytes()).unwrap());
    assert!(predicted.chunks(4).all(|row| row.is_sorted()));
    // The two in the middle are there to be near each other.
    for (at, level) in levels.iter().enumerate().step_by(3) {
        let below = predicted.chunks(4).zip(&test.y).filter(|(row, y)| **y <= row[at]).count();
        assert!((below as f64 / 4000.0 - level).abs() < 0.05, "{below} are below {level}");
    }
}

#[test]
fn an_offset_adds_to_a_fitted_intercept_and_is_needed_to_predict() {
    let sample = Sample::new(7, 800, 20);
    let exposures: Vec<f64> = (0..800).map(|row| 1e3 * (0.1 + Key::new(row).unit())).collect();
    let counts: Vec<f64> =
        sample.y.iter().zip(&exposures).map(|(y, time)| (y.exp() * time / 200.0).round()).collect();
    let logs: Vec<f64> = exposures.iter().map(|time| time.ln()).collect();
    let plain = Dataset::new(sample.table(), &counts);
    let (params, data) = (auto().objective("count:poisson"), plain.clone().with_offset(&logs));

    let training = Trainer::new(&params).validate("same", data.clone()).train(&data).unwrap();
    let (model, rate) =
        (&training.model, counts.iter().sum::<f64>() / exposures.iter().sum::<f64>());
    assert!((model.header().start[0] - rate.ln()).abs() < 1e-6);
    let predicted = model.predict_with(&sample.table(), &Predict::new().offset(&logs)).unwrap();
    assert!(
        rmse(&predicted, &counts)
            < 0.6 * rmse(&sample.predict(&train(&params, &plain).unwrap()), &counts)
    );
    assert_eq!(evaluate(model, &data, &Params::new()).unwrap()[0].1, training.curves[0].values[39]);

    assert_fails(model.predict(&sample.table()), "trained with an offset");
    assert_fails(
        Trainer::new(&params).validate("bare", plain.clone()).train(&data),
        "trained with an offset",
    );
    let mut broken = logs.clone();
    broken[5] = f64::NEG_INFINITY;
    assert_fails(train(&params, &plain.with_offset(broken)), "row 5: the offset is `-inf`");
}

#[test]
fn several_targets_are_each_fitted_as_they_would_be_alone() {
    let first = Sample::new(8, 600, 20);
    for (objective, map) in [
        ("auto", f64::abs as fn(f64) -> f64),
        ("reg:absoluteerror", f64::abs),
        ("auto", |y| f64::from(y > 0.5)),
    ] {
        let samples = [first.map_labels(map), first.map_labels(|y| map(1.0 - y))];
        let data = Dataset::with_label_columns(
            first.table(),
            samples.iter().map(|sample| Column::new(&sample.y)),
        );
        let params = xgboost().objective(objective);
        let both = first.predict(&train(&params, &data).unwrap());
        for (at, sample) in samples.iter().enumerate() {
            let together: Vec<f64> = both[at..].iter().step_by(2).copied().collect();
            assert_eq!(together, sample.predict(&sample.train(&params)));
        }
    }
}

#[test]
fn class_weights_are_row_weights_and_soft_labels_are_shares_of_rows() {
    let sample = Sample::new(9, 600, 20).map_labels(|y| f64::from(y > 0.8));
    let weighted = |factors: [f64; 2]| {
        let weights: Vec<f64> = sample.y.iter().map(|&y| factors[y as usize]).collect();
        sample.predict(&train(&xgboost(), &sample.data().with_weights(weights)).unwrap())
    };
    let share = sample.y.iter().sum::<f64>() / 600.0;
    for (params, factors) in [
        (xgboost().scale_pos_weight(3.0), [1.0, 3.0]),
        (xgboost().class_weight([("0", 0.5)]).scale_pos_weight(2.0), [0.5, 2.0]),
        (xgboost().class_weight("balanced"), [0.5 / (1.0 - share), 0.5 / share]),
    ] {
        assert!(rmse(&sample.predict(&sample.train(&params)), &weighted(factors)) < 1e-6);
    }

    let soft = sample.map_labels(|y| 0.25 + 0.5 * y);
    let twice = Sample {
        y: [vec![0.0; 600], vec![1.0; 600]].concat(),
        ..soft.select((0..600).chain(0..600))
    };
    let shares: Vec<f64> = soft.y.iter().map(|y| 1.0 - y).chain(soft.y.clone()).collect();
    let expected = soft
        .predict(&train(&xgboost().n_estimators(2), &twice.data().with_weights(shares)).unwrap());
    for task in [Task::Auto, Task::Classification, Task::Regression] {
        let model = train(
            &xgboost().n_estimators(2).objective("binary:logistic"),
            &soft.data().with_task(task),
        )
        .unwrap();
        assert!(rmse(&soft.predict(&model), &expected) < 1e-3);
    }
}

#[test]
fn a_querys_rows_can_lie_anywhere() {
    let sample = Sample::new(10, 900, 30).map_labels(|y| y.clamp(0.0, 3.0).round());
    let interleaved = sample.select((0..900).map(|at| at % 30 * 30 + at / 30));
    let names: Vec<String> = (0..900).map(|at| format!("q{}", at % 30)).collect();
    let together = sample.data().with_groups((0..900).map(|row| row / 30).collect::<Vec<_>>());
    let apart =
        interleaved.data().with_groups(Column::from_texts(names.iter().map(|name| Some(&**name))));
    let params = auto().objective("rank:ndcg").eval_metric(["ndcg@5"]);
    let model = train(&params, &together).unwrap();
    assert_eq!(train(&params, &apart).unwrap(), model);
    assert_eq!(
        evaluate(&model, &apart, &params).unwrap(),
        evaluate(&model, &together, &params).unwrap()
    );
    assert!(evaluate(&model, &apart, &params).unwrap()[0].1 > 0.9);

    let uneven: Vec<f64> = (0..900).map(|row| if row == 70 { 2.0 } else { 1.0 }).collect();
    assert_fails(
        train(&params, &apart.with_weights(uneven)),
        "row 70: the weight is 2, but another row of its query has 1",
    );
}

#[test]
fn a_loss_with_a_corner_is_not_taken_over_by_one_row() {
    let (sample, test) = (Sample::new(11, 1500, 50), Sample::new(12, 1500, 50));
    let (mut heavy, mut far) = (vec![1.0; 1500], sample.clone());
    (heavy[0], far.y[0]) = (1e6, 1e12);
    for objective in ["reg:absoluteerror", "reg:quantileerror"] {
        let error = |data: &Dataset<'_>| {
            let predicted =
                test.predict(&train(&Params::new().objective(objective), data).unwrap());
            predicted.iter().zip(&test.y).map(|(a, b)| (a - b).abs().min(2.0)).sum::<f64>()
        };
        assert!(
            error(&sample.data().with_weights(&heavy)).max(error(&far.data()))
                < 1.2 * error(&sample.data())
        );
    }
}

#[test]
fn squared_log_error_is_squared_error_of_the_logs() {
    let logs = Sample::new(13, 500, 30).map_labels(|y| 3.0 * y + 15.0);
    let model = logs
        .map_labels(f64::exp_m1)
        .train(&auto().objective("reg:squaredlogerror").min_child_samples(5));
    let predicted: Vec<f64> = logs.predict(&model).into_iter().map(f64::ln_1p).collect();
    assert!(rmse(&predicted, &logs.predict(&logs.train(&auto().min_child_samples(5)))) < 1e-4);
}
