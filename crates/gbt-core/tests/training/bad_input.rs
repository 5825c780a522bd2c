//! Errors and notes name their cause.

use gbt_core::{Dataset, GradPair, Params, PointwiseLoss, Table, Task, Trainer, TreeMethod, train};

use crate::{Sample, assert_fails, auto, xgboost};

#[test]
fn parameters() {
    let (sample, mut params) = (Sample::new(1, 50, 9), Params::new());
    assert_fails(params.set("max_dept", 3), "no parameter `max_dept`; the nearest is `max_depth`");
    assert_fails(params.set("max_depth", 2.5), "`max_depth` is `2.5`, but must be a whole number");
    assert_fails(params.set("eta", f64::NAN), "must be finite, and above 0");
    assert_fails(params.set("grow_policy", "leafwise"), "one of depthwise, lossguide");
    assert_fails(
        params.set_all([("eta", 0.1.into()), ("learning_rate", 0.2.into())]),
        "the same parameter",
    );
    for (params, expected) in [
        (
            auto().subsample(1.5),
            "`subsample` is `1.5`, but must be finite, and above 0 and at most 1",
        ),
        (auto().objective("reg:squareerror"), "the nearest is `reg:squarederror`"),
        (auto().eval_metric(["rsme"]), "the nearest is `rmse`"),
        (auto().early_stopping_rounds(3).validation_fraction(0.0), "needs a validation set"),
        (auto().quantile_alpha(0.9), "`quantile_alpha` needs the objective reg:quantileerror"),
        (auto().objective("reg:quantileerror").quantile_alpha([0.9, 0.1]), "ascending"),
        (auto().objective("reg:quantileerror").reg_alpha(0.9), "set `quantile_alpha`"),
        (auto().rate_drop(0.1), "`rate_drop` needs the booster dart"),
        (auto().sampling_method(gbt_core::SamplingMethod::GradientBased), "needs a `subsample`"),
        (auto().scale_pos_weight(2.0), "needs two classes"),
        (auto().class_weight("balanced"), "needs one target of classes"),
        (auto().objective("rank:pairwise"), "needs each row's query"),
        (auto().monotone_constraints("1"), "a sign for each of the 6 columns"),
        (auto().monotone_constraints([("0", 2)]), "1, -1 or 0"),
        (auto().monotone_constraints([("0", 1)]).categorical(["0"]), "`0` is categorical"),
        (auto().interaction_constraints([&["0", "9"][..]]), "no column `9`"),
        (auto().sketch_eps(0.1), "`sketch_eps` needs the tree_method approx"),
        (auto().tree_method(TreeMethod::Exact).max_bin(9), "`max_bin` means nothing"),
        (auto().tree_method(TreeMethod::Approx).max_bin(9).sketch_eps(0.1), "give only one"),
        (auto().categorical(["6"]), "no column `6`"),
    ] {
        assert_fails(train(&params, &sample.data()), expected);
    }
    let three = sample.map_labels(|y| y.round().clamp(0.0, 2.0));
    assert_fails(
        train(&auto().monotone_constraints([("0", 1)]), &three.data()),
        "three or more classes",
    );
    assert_fails(
        train(&auto().objective("binary:logistic"), &three.data()),
        "does not suit 3 classes",
    );
}

#[test]
fn labels_and_weights() {
    let table = || Table::from_rows(&[1.0, 2.0, 3.0], 1).unwrap();
    let data = |labels: [f64; 3]| Dataset::new(table(), labels.to_vec());
    let weighted =
        |weights: [f64; 3]| data([0.5, 1.5, f64::INFINITY]).with_weights(weights.to_vec());
    for (data, expected) in [
        (data([0.5, f64::NAN, 1.5]), "row 1: the label is missing"),
        (data([0.0, 1.0, f64::NAN]), "row 2: the label is missing"),
        (weighted([0.0, 1.0, 1.0]).with_task(Task::Regression), "row 2: the label is `inf`"),
        (weighted([1.0, -2.0, 1.0]), "row 1: the weight is `-2`, but weights must be 0 or more"),
        (weighted([f64::NAN, 1.0, 1.0]), "row 0: the weight is missing"),
        (weighted([0.0; 3]), "every weight is zero"),
        (data([1.0; 3]).with_task(Task::Classification), "only one class"),
        (data([0.1, 0.2, 0.3]).with_task(Task::Classification), "continuous"),
        (Dataset::new(table(), vec![1.0]), "3 rows, but 1 labels"),
        (Dataset::new(Table::from_rows::<f64>(&[], 1).unwrap(), Vec::<f64>::new()), "no rows"),
    ] {
        assert_fails(train(&auto(), &data), expected);
    }
    assert_fails(
        train(&auto().objective("reg:logistic"), &data([0.1, 1.2, 0.3])),
        "row 1: the label is `1.2`, but labels must be from 0 to 1",
    );
    let trainer = Trainer::new(&auto()).validate("new", data([0.0, 1.0, 2.0]));
    assert_fails(
        trainer.train(&data([0.0, 1.0, 1.0])),
        "validation set `new`: row 2: the label `2` is not one of the 2 classes",
    );
}

#[test]
fn a_loss_that_gives_a_negative_hessian() {
    struct Concave;
    impl PointwiseLoss for Concave {
        fn name(&self) -> &str {
            "concave"
        }
        fn value(&self, label: f64, score: f64) -> f64 {
            label * score * score / 2.0
        }
        fn gradient(&self, label: f64, score: f64) -> GradPair {
            GradPair::new(label * score, label)
        }
    }
    let data = Dataset::new(Table::from_rows(&[1.0, 2.0], 1).unwrap(), vec![3.0, -1.0]);
    assert_fails(Trainer::new(&auto()).loss(Concave).train(&data), "row 1: in round 0");
}

#[test]
fn a_constant_model_names_what_blocked_it() {
    let sample = Sample::new(1, 50, 9);
    let constant = Sample { x: vec![vec![1.0; 50], vec![f64::NAN; 50]], y: sample.y.clone() };
    for (sample, params, expected) in [
        (&sample, auto().gamma(1e9), "`gamma` is 1000000000"),
        (&sample, auto().min_child_weight(30.0), "`min_child_weight` is 30"),
        (&sample, auto().min_child_samples(26), "`min_child_samples` is 26"),
        (&sample, xgboost().reg_alpha(500.0), "`reg_alpha` is 500"),
        (&sample, xgboost().max_leaves(1), "`max_leaves` is 1"),
        (&sample.map_labels(|y| y * 1e-9), xgboost(), "`preset` is xgboost"),
        (&sample.map_labels(|_| 4.0), auto(), "no split lowers the loss"),
        (&sample.select(0..1), auto(), "no column has two different values"),
        (&constant, auto(), "no column has two different values"),
    ] {
        let training = Trainer::new(&params).train(&sample.data()).unwrap();
        assert!(training.notes[0].ends_with(expected), "{:?}", training.notes);
        let mean = sample.y.iter().sum::<f64>() / sample.y.len() as f64;
        assert!(sample.predict(&training.model).iter().all(|value| (value - mean).abs() < 1e-6));
    }
}
