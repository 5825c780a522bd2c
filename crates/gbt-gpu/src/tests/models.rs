//! The same model bytes as the CPU's.

use gbt_core::math::exp;
use gbt_core::{
    Booster, Dataset, GradPair, GrowPolicy, Params, PointwiseLoss, Preset, SamplingMethod, Trainer,
    TreeMethod,
};
use gbt_data::{BinnedMatrix, Codes};
use gbt_split::{Gradients, HistFinder, Partition, Split, SplitFinder};
use gbt_table::{Condition, Schema};

use super::samples::Sample;
use super::{DEVICES, on_device};
use crate::GpuMatrix;

fn xgboost() -> Params {
    Params::new().preset(Preset::XGBoost).n_estimators(3).max_bin(256)
}

#[track_caller]
fn assert_same_with(params: &Params, data: &Dataset<'_>, prepare: fn(Trainer<'_>) -> Trainer<'_>) {
    let expected = prepare(Trainer::new(params)).train(data).unwrap().model;
    assert!(expected.trees().iter().any(|tree| tree.leaves() > 2), "too little to compare");
    for (index, device) in DEVICES.iter().enumerate() {
        let model = on_device(device, prepare(Trainer::new(params))).train(data).unwrap().model;
        assert!(model.trees() == expected.trees(), "device {index} has other trees: {params:?}");
        assert!(model.to_bytes() == expected.to_bytes(), "device {index} differs: {params:?}");
    }
}

#[track_caller]
fn assert_same(params: &Params, sample: &Sample) {
    assert_same_with(params, &sample.data(), |trainer| trainer);
}

fn binned(sample: &Sample) -> BinnedMatrix {
    let (schema, _) = Schema::learn(&sample.table, &Default::default()).unwrap();
    BinnedMatrix::new(&schema, &sample.table, 256).unwrap()
}

#[test]
fn missing_values_and_categories_at_any_width() {
    for width in [1, 4, 5, 7, 45] {
        let params = if width > 2 { xgboost().categorical(["2"]) } else { xgboost() };
        assert_same(&params.n_estimators(2), &Sample::dense(3001, width));
    }
    assert_same(&xgboost().min_child_weight(0.0), &Sample::dense(9, 4));
    assert_same(&Params::new().n_estimators(3).max_bin(256), &Sample::dense(3000, 6));
}

#[test]
fn more_rows_than_a_buffer_holds() {
    let sample = Sample::dense(60_001, 6);
    assert_eq!(GpuMatrix::new(&DEVICES[1], &binned(&sample)).unwrap().shards(), 3);
    assert_same(&xgboost().n_estimators(2).subsample(0.9), &sample);
}

#[test]
fn wide_gradients_with_and_without_counts() {
    let mut sample = Sample::dense(30_000, 6);
    assert_same(&xgboost().n_estimators(1).min_child_samples(30), &sample);
    sample.labels[17] = -1e9;
    let weights: Vec<f64> = (0..30_000).map(|row| exp(f64::from(row % 23) - 11.0)).collect();
    assert_same_with(&xgboost().n_estimators(2), &sample.data().with_weights(weights), |it| it);
}

#[test]
fn many_bins() {
    let sample = Sample::dense(5000, 7);
    for params in [xgboost().max_bin(1000), xgboost().max_bin(5000).min_child_samples(5).n_jobs(2)]
    {
        assert_same(&params.n_estimators(1), &sample);
    }
}

#[test]
fn sparse_rows_even_and_ragged() {
    for (long, is_ragged) in [(0.0, false), (0.03, true)] {
        let sample = Sample::sparse(9000, if is_ragged { 150 } else { 40 }, long);
        let matrix = binned(&sample);
        assert_eq!(
            matrix.codes().iter().any(|codes| matches!(codes, Codes::Ragged { .. })),
            is_ragged
        );
        assert!(matrix.panels().iter().any(|panel| !panel.flags.is_empty()));
        let params = xgboost().n_estimators(1);
        assert_same(&params.clone().n_jobs(1), &sample);
        assert_same(&params.clone().min_child_samples(3).subsample(0.7), &sample);
        assert_same(&params.missing(0.0), &sample);
    }
}

#[test]
fn leaf_wise_and_deep_trees() {
    let sample = Sample::dense(5000, 5);
    let leaf_wise = xgboost().n_estimators(2).grow_policy(GrowPolicy::LossGuide).max_depth(0);
    assert_same(&leaf_wise.clone().max_leaves(40), &sample);
    assert_same(&leaf_wise.max_leaves(60).min_child_weight(150.0), &sample);
    assert_same(&xgboost().n_estimators(2).max_depth(10).gamma(0.2), &sample);
}

#[test]
fn sampling_forests_and_dart() {
    let sample = Sample::dense(5000, 8);
    let columns = xgboost().colsample_bytree(0.8).colsample_bylevel(0.8).colsample_bynode(0.8);
    assert_same(&columns.subsample(0.5), &sample);
    assert_same(&xgboost().subsample(0.3).sampling_method(SamplingMethod::GradientBased), &sample);
    assert_same(&xgboost().n_estimators(1).num_parallel_tree(3).subsample(0.6), &sample);
    assert_same(&xgboost().booster(Booster::Dart).rate_drop(0.5), &sample);
}

#[test]
fn constraints() {
    let params = xgboost().monotone_constraints([("0", 1.0), ("4", -1.0)]);
    assert_same(
        &params.interaction_constraints([&["0", "3"][..], &["1", "4"]]),
        &Sample::dense(4000, 5),
    );
}

#[test]
fn classes_quantiles_and_a_custom_loss() {
    struct Cubic;
    impl PointwiseLoss for Cubic {
        fn name(&self) -> &str {
            "test:cubic"
        }
        fn value(&self, label: f64, score: f64) -> f64 {
            (score - label).powi(2) / 2.0 + (score - label).abs().powi(3) / 3.0
        }
        fn gradient(&self, label: f64, score: f64) -> GradPair {
            let error = score - label;
            GradPair::new(error + error * error.abs(), 1.0 + 2.0 * error.abs())
        }
    }
    let (sample, params) = (|| Sample::dense(3000, 5), xgboost().n_estimators(2));
    assert_same(&params.clone().objective("binary:logistic"), &sample().classes(2));
    assert_same(&params.clone().objective("multi:softprob"), &sample().classes(4));
    assert_same(
        &params.clone().objective("reg:quantileerror").quantile_alpha([0.2, 0.8]),
        &sample(),
    );
    assert_same_with(&params, &sample().data(), |trainer| trainer.loss(Cubic));
}

#[test]
fn adaboost_for_two_classes_and_for_regression() {
    let params = Params::new().booster(Booster::AdaBoost).n_estimators(3).max_depth(3);
    for sample in [Sample::dense(3000, 5).classes(2), Sample::dense(3000, 5)] {
        let hist = params.clone().tree_method(TreeMethod::Hist);
        let expected = gbt_core::train(&hist, &sample.data()).unwrap();
        let model = super::train_on(&DEVICES[0], &params, &sample.data()).unwrap();
        assert!(model.trees().len() == 3 && model.trees() == expected.trees());
    }
}

/// Training would take long to reach the numbers of nodes that need four bytes.
#[test]
fn rows_reach_their_leaves_in_a_tree_of_any_size() {
    let matrix = binned(&Sample::dense(1500, 20));
    let on_gpu = GpuMatrix::new(&DEVICES[0], &matrix).unwrap().finder().unwrap();
    let mut gradients = Gradients::default();
    gradients.round(&[GradPair::new(1.0, 1.0); 1500], None, &Default::default()).unwrap();
    let scores = |mut finder: Box<dyn SplitFinder>| {
        finder.start_tree(&gradients).unwrap();
        let level = |depth: usize| {
            let nodes = (1 << depth) - 1..(2 << depth) - 1;
            let mut scores = vec![0.0; 1500];
            let leaves: Vec<_> = nodes.clone().map(|node| (node, node as f64 + 0.5)).collect();
            finder.add_leaf_values(&leaves, &mut scores).unwrap();
            if depth < 16 {
                let (condition, left) = (Condition::AtMost(0.0), gradients.total());
                let split =
                    Split { column: 4 + depth, condition, missing_left: true, gain: 1.0, left };
                let partition = |node| Partition { node, split: &split, left: 2 * node + 1 };
                finder.partition(&nodes.map(partition).collect::<Vec<_>>()).unwrap();
            }
            scores
        };
        (0..=16).map(level).collect::<Vec<_>>()
    };
    assert!(scores(Box::new(on_gpu)) == scores(Box::new(HistFinder::new(matrix))));
}

#[test]
fn finders_that_share_a_matrix_work_at_the_same_time() {
    let sample = Sample::dense(4000, 6);
    let shared = GpuMatrix::new(&DEVICES[1], &binned(&sample)).unwrap();
    let train = |seed| {
        let params = xgboost().subsample(0.5).random_state(seed);
        let trainer = Trainer::new(&params).finder(|_, _| Ok(shared.finder()?));
        let model = trainer.train(&sample.data()).unwrap().model;
        assert!(model == gbt_core::train(&params, &sample.data()).unwrap());
    };
    std::thread::scope(|scope| (0..4).for_each(|seed| drop(scope.spawn(move || train(seed)))));
}
