//! Cross-validation, and holding rows out.

use std::collections::BTreeSet;

use gbt_core::{CrossValidation, Dataset, Output, Params, Predict, Trainer, evaluate, train};
use gbt_kernel::Key;

use crate::{Sample, assert_fails, auto, xgboost};

const ROWS: usize = 600;

/// Sorted by class, with 12 rows in the rarest.
fn skewed() -> Sample {
    Sample {
        y: (0..ROWS).map(|row| f64::from(row >= 12) + f64::from(row >= 150)).collect(),
        ..Sample::new(1, ROWS as u64, 30)
    }
}

fn cv(data: &Dataset<'_>, folds: usize) -> CrossValidation {
    Trainer::new(&xgboost().n_estimators(1).max_depth(1)).cross_validate(data, folds).unwrap()
}

#[test]
fn each_fold_is_a_model_of_the_other_rows_and_classes_keep_their_shares() {
    let (sample, params) = (skewed(), auto().n_estimators(6));
    let result = Trainer::new(&params).cross_validate(&sample.data(), 3).unwrap();
    assert_eq!(result.test_rows.concat().into_iter().collect::<BTreeSet<_>>().len(), ROWS);
    let mut scores = Vec::new();
    for (fold, rows) in result.folds.iter().zip(&result.test_rows) {
        let counts =
            [0.0, 1.0, 2.0].map(|class| rows.iter().filter(|&&row| sample.y[row] == class).count());
        assert_eq!(counts, [4, 46, 150]);
        assert_eq!(
            fold.model,
            sample.select((0..ROWS).filter(|row| !rows.contains(row))).train(&params)
        );
        scores.push(
            evaluate(&fold.model, &sample.select(rows.iter().copied()).data(), &params).unwrap()[0]
                .1,
        );
    }
    assert_eq!(result.scores()[0].folds, scores);
    assert_eq!(result.scores()[0].mean, result.means[0].values[5]);
    let reseeded = Trainer::new(&params.random_state(1)).cross_validate(&sample.data(), 3).unwrap();
    assert_ne!(reseeded.test_rows, result.test_rows);
}

#[test]
fn groups_stay_whole() {
    let groups: Vec<usize> = (0..ROWS as u64)
        .map(|row| Key::new(row).below(8) * Key::new(row).child(0).below(12))
        .collect();
    let sample = skewed();
    let result = cv(&sample.data().with_groups(&groups), 4);
    let of_fold =
        |rows: &Vec<usize>| rows.iter().map(|&row| groups[row]).collect::<BTreeSet<_>>().len();
    assert_eq!(
        result.test_rows.iter().map(of_fold).sum::<usize>(),
        groups.iter().collect::<BTreeSet<_>>().len()
    );
    assert!(result.test_rows.iter().all(|rows| rows[0] < 12 && (100..200).contains(&rows.len())));
    let two = sample.data().with_groups((0..ROWS).map(|row| row % 2).collect::<Vec<_>>());
    assert_fails(Trainer::new(&auto()).cross_validate(&two, 3), "too few groups");
}

#[test]
fn validation_rows_are_later_and_of_other_groups() {
    let times: Vec<f64> = (0..ROWS).map(|row| (row * 7 % 50) as f64).collect();
    let spanning: Vec<f64> = (0..ROWS).map(|row| (row / 25) as f64).collect();
    let brief: Vec<f64> = times.iter().map(|time| (time / 7.0).floor()).collect();
    for groups in [(0..ROWS).map(|row| row as f64).collect(), spanning, brief] {
        // A model that learns each row by heart shows which rows it was trained on.
        let sample = Sample {
            x: vec![(0..ROWS).map(|row| row as f64).collect()],
            y: (0..ROWS).map(|row| row as f64 + 0.5).collect(),
        };
        let params =
            xgboost().n_estimators(1).max_depth(0).reg_lambda(0.0).learning_rate(1.0).max_bin(1024);
        let result = Trainer::new(&params)
            .cross_validate(&sample.data().with_time(&times).with_groups(&groups), 3)
            .unwrap();
        for (fold, tested) in result.folds.iter().zip(&result.test_rows) {
            let predicted = fold
                .model
                .predict_with(&sample.table(), &Predict::new().output(Output::Margin))
                .unwrap();
            let trained: Vec<usize> =
                (0..ROWS).filter(|&row| (predicted[row] - sample.y[row]).abs() < 0.01).collect();
            assert!(trained.len() >= 80 && tested.len() >= 45);
            assert!(trained.iter().all(|&early| {
                tested
                    .iter()
                    .all(|&late| times[early] < times[late] && groups[early] != groups[late])
            }));
        }
    }
}

#[test]
fn early_stopping_holds_rows_out_by_itself() {
    let (sample, params) =
        (Sample::new(2, 400, 40), xgboost().n_estimators(300).early_stopping_rounds(4));
    let training = Trainer::new(&params).train(&sample.data()).unwrap();
    assert!(training.model.rounds() < 100 && training.curves[0].set == "holdout");
    assert_eq!(training.model.trees()[0].nodes[0].cover, 360.0);
    let mut recorded = Params::new();
    recorded
        .set_all(
            training.model.header().params.iter().map(|(name, value)| (&**name, value.clone())),
        )
        .unwrap();
    assert_eq!(train(&recorded, &sample.data()).unwrap(), training.model);

    let result = Trainer::new(&params).cross_validate(&sample.data(), 4).unwrap();
    let curve = &result.means[0].values;
    assert!(
        curve.len() == result.rounds + 4
            && curve.iter().all(|&value| value >= curve[result.rounds - 1])
    );
}
