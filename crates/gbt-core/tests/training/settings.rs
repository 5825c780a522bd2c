//! Parameters, validation and callbacks.

use std::ops::ControlFlow;

use gbt_core::objective::{Predictions, Targets};
use gbt_core::table::Classes;
use gbt_core::{
    Column, Dataset, GradPair, Metric, Output, Params, PointwiseLoss, Table, Trainer, Value,
    evaluate, train,
};

use crate::{Sample, auto, by_method, rmse, xgboost};

#[test]
fn early_stopping_keeps_the_best_round() {
    let (sample, held_out) = (Sample::new(1, 300, 100), Sample::new(2, 300, 100));
    let params = xgboost().n_estimators(500).early_stopping_rounds(7).eval_metric(["mae", "rmse"]);
    let trainer =
        Trainer::new(&params).validate("train", sample.data()).validate("valid", held_out.data());
    let training = trainer.train(&sample.data()).unwrap();
    let (best, curve) = (training.best_round.unwrap(), &training.curves[3]);
    assert_eq!((&*curve.set, &*curve.metric, curve.values.len()), ("valid", "rmse", best + 8));
    assert!(curve.values.iter().all(|&value| value >= curve.values[best]));
    assert_eq!(training.model.trees(), sample.train(&xgboost().n_estimators(best + 1)).trees());
    assert!(
        (rmse(&held_out.predict(&training.model), &held_out.y) - curve.values[best]).abs() < 1e-12
    );
    assert_eq!(
        evaluate(&training.model, &held_out.data(), &params).unwrap()[1].1,
        curve.values[best]
    );
}

#[test]
fn early_stopping_climbs_a_metric_where_higher_is_better() {
    let [sample, held_out] = [1, 2].map(|seed| Sample::new(seed, 300, 100).map_labels(f64::signum));
    let params = xgboost().n_estimators(500).early_stopping_rounds(5).eval_metric(["auc"]);
    let training =
        Trainer::new(&params).validate("valid", held_out.data()).train(&sample.data()).unwrap();
    let (best, values) = (training.best_round.unwrap(), &training.curves[0].values);
    assert!(best > 0 && values.iter().all(|&value| value <= values[best]));
}

#[test]
fn a_callback_sees_each_round_and_can_stop() {
    let (sample, mut seen) = (Sample::new(1, 100, 10), Vec::new());
    let trainer = Trainer::new(&xgboost()).on_round(|round| {
        seen.push((round.index, round.total));
        if round.index == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let model = trainer.train(&sample.data()).unwrap().model;
    assert_eq!(seen, [(0, 10), (1, 10), (2, 10)]);
    assert!(model == sample.train(&xgboost().n_estimators(3)));
}

#[test]
fn a_custom_loss_and_metric_get_what_built_in_ones_do() {
    struct Twin;
    impl PointwiseLoss for Twin {
        fn name(&self) -> &str {
            "twin"
        }
        fn value(&self, label: f64, score: f64) -> f64 {
            (score - label).powi(2) / 2.0
        }
        fn gradient(&self, label: f64, score: f64) -> GradPair {
            GradPair::new(score - label, 1.0)
        }
    }
    struct Rows;
    impl Metric for Rows {
        fn name(&self) -> &str {
            "rows"
        }
        fn evaluate(&self, targets: &Targets<'_>, _: &Predictions<'_>) -> f64 {
            targets.labels.len() as f64
        }
    }
    let sample = Sample::new(1, 400, 10);
    let trainer = || Trainer::new(&xgboost()).loss(Twin).validate("valid", sample.data());
    let (training, built_in) =
        (trainer().train(&sample.data()).unwrap(), sample.predict(&sample.train(&xgboost())));
    assert!(rmse(&sample.predict(&training.model), &built_in) < 1e-6);
    assert_eq!(training.model.header().loss, "twin");
    assert!((training.curves[0].values[9] - rmse(&built_in, &sample.y).powi(2) / 2.0).abs() < 1e-6);
    assert_eq!(trainer().metric(Rows).train(&sample.data()).unwrap().curves[0].values, [400.0; 10]);
}

#[test]
fn the_recorded_parameters_give_the_same_model_again() {
    let sample = Sample::new(1, 900, 50);
    let model = sample.train(&Params::new().learning_rate(0.5));
    let mut params = Params::new();
    params
        .set_all(model.header().params.iter().map(|(name, value)| (&**name, value.clone())))
        .unwrap();
    assert!(sample.train(&params) == model);
    assert_eq!(model.header().params["learning_rate"], Value::Float(0.5));
}

#[test]
fn aliases_and_text_set_the_same_parameters() {
    let mut params = Params::new();
    params.set_all([("eta", "0.2".into()), ("max-depth", 3.0.into()), ("seed", 5.into())]).unwrap();
    assert_eq!(params, Params::new().learning_rate(0.2).max_depth(3).random_state(5));
}

#[test]
fn leaves_keep_their_minimum_rows_exactly() {
    let sample = Sample::new(1, 3000, 300).map_labels(f64::signum);
    let model = sample.train(&auto().n_estimators(3).min_child_samples(41).max_leaves(200));
    let leaves = model
        .predict_with(&sample.table(), &gbt_core::Predict::new().output(Output::Leaf))
        .unwrap();
    let mut rows = std::collections::HashMap::<_, usize>::new();
    leaves
        .iter()
        .enumerate()
        .for_each(|(at, &leaf)| *rows.entry((at % 3, leaf as usize)).or_default() += 1);
    assert_eq!(rows.into_values().min(), Some(41));
}

#[test]
fn column_sampling_limits_each_tree_and_level() {
    let sample = Sample::new(1, 2000, 30);
    let columns = |tree: &gbt_core::model::Tree, nodes: std::ops::Range<usize>| {
        let used = tree
            .nodes
            .iter()
            .take(nodes.end)
            .skip(nodes.start)
            .filter_map(|node| Some(node.branch.as_ref()?.column));
        used.collect::<std::collections::HashSet<_>>().len()
    };
    let most = |params: Params, nodes: std::ops::Range<usize>| {
        sample.train(&params).trees().iter().map(|tree| columns(tree, nodes.clone())).max()
    };
    assert_eq!(most(xgboost().colsample_bytree(0.5), 0..999), Some(3));
    assert_eq!(most(xgboost().colsample_bylevel(0.2), 1..3), Some(1));
    assert_eq!(most(xgboost().colsample_bynode(0.2), 1..3), Some(2));
}

#[test]
fn what_training_never_saw_goes_to_the_heavier_child() {
    for heavy in [0.0, 10.0] {
        let labels: Vec<f64> =
            (0..100).map(|row| if row < 80 { heavy } else { 10.0 - heavy }).collect();
        let numbers = Column::new(&labels);
        let texts =
            Column::from_texts(labels.iter().map(|&y| Some(if y > 5.0 { "high" } else { "low" })));
        for (column, new) in [
            (numbers, Column::new(vec![f64::NAN; 2])),
            (texts, Column::from_texts([None, Some("new")])),
        ] {
            for params in by_method([auto()]) {
                let data = Dataset::new(Table::from_columns([column.clone()]).unwrap(), &labels);
                let model = train(&params.objective("reg:squarederror"), &data).unwrap();
                let predicted =
                    model.predict(&Table::from_columns([new.clone()]).unwrap()).unwrap();
                assert!(rmse(&predicted, &[heavy; 2]) < 0.01);
            }
        }
    }
}

#[test]
fn the_task_follows_from_the_labels() {
    let classes = |labels: &[f64]| {
        let data = Dataset::new(Table::from_rows(labels, 1).unwrap(), labels);
        train(&xgboost(), &data).unwrap().header().classes.as_ref().map(Classes::count)
    };
    let thirty_one: Vec<f64> = (0..31).map(f64::from).collect();
    assert_eq!(
        [&[3.5, 7.0][..], &[0.0, 2.0, 1.0], &[3.0, 2.0, 1.0], &thirty_one[1..]].map(classes),
        [2, 3, 3, 30].map(Some)
    );
    assert_eq!(
        [&[0.0, 1.0, 3.0][..], &[2.0, 3.0, 4.0], &[5.0], &thirty_one].map(classes),
        [None; 4]
    );
}

#[test]
fn hinge_and_softmax_classify() {
    let sample = Sample::new(1, 2000, 30);
    let (two, three) =
        (sample.map_labels(f64::signum), sample.map_labels(|y| y.round().clamp(-1.0, 1.0) + 1.0));
    for (sample, objective) in [(&two, "binary:hinge"), (&two, "multi:softprob"), (&three, "auto")]
    {
        let model = sample.train(&auto().objective(objective));
        assert!(
            evaluate(&model, &sample.data(), &auto().eval_metric(["error"])).unwrap()[0].1 < 0.1
        );
    }
}

#[test]
fn every_method_parts_a_heavy_value_from_the_light_ones_on_either_side() {
    for sign in [1.0, -1.0] {
        let x: Vec<f64> = (1..=100_000).map(|row| sign * f64::from(row.min(301))).collect();
        let sample =
            Sample { y: x.iter().map(|x| f64::from(x.abs() < 301.0)).collect(), x: vec![x] };
        for params in by_method([xgboost().n_estimators(1).max_depth(1).learning_rate(1.0)]) {
            let model = sample.train(&params.objective("reg:squarederror"));
            assert!(rmse(&sample.predict(&model), &sample.y) < 1e-3);
        }
    }
}
