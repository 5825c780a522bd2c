//! Forests, DART, and resuming.

use gbt_core::objective::losses::Squared;
use gbt_core::{
    Booster, GradPair, Model, Params, PointwiseLoss, SamplingMethod, Trainer, evaluate,
};

use crate::{Sample, assert_fails, auto, by_method, rmse, xgboost};

#[test]
fn resuming_gives_the_bytes_of_one_run() {
    let numbers = Sample::new(1, 700, 40);
    let classes = numbers.map_labels(|y| y.round().clamp(0.0, 2.0));
    let sampled = auto().learning_rate(0.2).subsample(0.7).colsample_bytree(0.8).random_state(3);
    for params in by_method([
        sampled.clone(),
        sampled.clone().num_parallel_tree(2).validation_fraction(0.2),
        sampled.clone().booster(Booster::Dart).rate_drop(0.4),
        sampled.sampling_method(SamplingMethod::GradientBased),
    ]) {
        for sample in [&numbers, &classes] {
            let half = Model::from_bytes(&sample.train(&params.clone().n_estimators(5)).to_bytes())
                .unwrap();
            let whole = sample.train(&params.clone().n_estimators(10));
            for again in [params.clone(), Params::new()] {
                let resumed = Trainer::new(&again.n_estimators(5))
                    .init_model(&half)
                    .train(&sample.data())
                    .unwrap();
                assert!(resumed.model.to_bytes() == whole.to_bytes(), "{params:?}");
            }
        }
    }
}

struct Own;

impl PointwiseLoss for Own {
    fn name(&self) -> &str {
        "own"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        Squared.value(label, score)
    }

    fn gradient(&self, label: f64, score: f64) -> GradPair {
        Squared.gradient(label, score)
    }
}

#[test]
fn resuming_never_changes_the_loss() {
    let sample = Sample::new(2, 100, 9);
    let (plain, own) = (
        sample.train(&auto()),
        Trainer::new(&auto()).loss(Own).train(&sample.data()).unwrap().model,
    );
    let resume = |params: Params, model| Trainer::new(&params).init_model(model);
    assert_fails(
        resume(auto(), &own).train(&sample.data()),
        "the loss `own`, which is not built in",
    );
    assert_fails(
        resume(auto(), &plain).loss(Own).train(&sample.data()),
        "`reg:squarederror`, not `own`",
    );
    assert_fails(
        resume(auto().objective("reg:absoluteerror"), &plain).train(&sample.data()),
        "not `reg:absoluteerror`",
    );
    assert_fails(
        resume(auto().num_parallel_tree(2), &plain).train(&sample.data()),
        "another `num_parallel_tree`",
    );
    let as_classes = sample.data().with_task(gbt_core::Task::Classification);
    assert_fails(resume(auto(), &plain).train(&as_classes), "is not a classifier");
    assert_eq!(resume(auto(), &own).loss(Own).train(&sample.data()).unwrap().model.rounds(), 80);
}

#[test]
fn a_forest_is_the_mean_of_its_trees() {
    let (sample, test) = (Sample::new(3, 1000, 40), Sample::new(4, 1000, 40));
    let alike = sample.train(&xgboost().num_parallel_tree(4));
    assert_eq!((alike.rounds(), alike.trees().len()), (10, 40));
    assert!(rmse(&test.predict(&alike), &test.predict(&sample.train(&xgboost()))) < 1e-12);

    let deep = Params::new().n_estimators(1).max_depth(12).min_child_samples(1);
    let error = |params: Params| rmse(&test.predict(&sample.train(&params)), &test.y);
    assert!(
        error(Params::new().n_estimators(1).num_parallel_tree(50))
            < 0.8 * error(deep.learning_rate(1.0))
    );
}

#[test]
fn dart_rescales_as_its_formula_says() {
    let sample = Sample::new(5, 500, 20);
    let dart = xgboost().booster(Booster::Dart).rate_drop(1.0);
    let (one, three) =
        (sample.train(&xgboost().n_estimators(1)), sample.train(&dart.n_estimators(3)));
    // With every tree dropped, each round grows the first tree again.
    let weights = [1.0 / 1.3 * 2.0 / 2.3, 1.0 / 1.3 * 2.0 / 2.3, 1.0 / 2.3];
    for (tree, weight) in three.trees().iter().zip(weights) {
        for (ours, plain) in tree.nodes.iter().zip(&one.trees()[0].nodes) {
            assert!((ours.value - weight * plain.value).abs() < 1e-9);
        }
    }
}

#[test]
fn dart_stopped_early_is_the_model_of_its_best_round() {
    let (sample, valid) = (Sample::new(6, 300, 40), Sample::new(7, 300, 40));
    let params = xgboost().booster(Booster::Dart).rate_drop(0.2).one_drop(true).learning_rate(0.9);
    let stopped = Trainer::new(&params.clone().n_estimators(200).early_stopping_rounds(5));
    let training = stopped.validate("valid", valid.data()).train(&sample.data()).unwrap();
    let best = training.best_round.unwrap();
    assert_eq!(training.curves[0].values.len(), best + 6);
    assert_eq!(training.model, sample.train(&params.n_estimators(best + 1)));
    let score = evaluate(&training.model, &valid.data(), &Params::new()).unwrap()[0].1;
    assert!((score - training.curves[0].values[best]).abs() < 1e-12);
}
