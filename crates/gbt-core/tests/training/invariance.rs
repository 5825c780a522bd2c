//! What must not change the model, or must change it only in the obvious way.

use gbt_core::{Column, Dataset, GrowPolicy, SparseRows, Table, train};

use crate::{Sample, auto, by_method, rmse, xgboost};

#[test]
fn threads_do_not_change_the_bytes() {
    let numbers = Sample::new(1, 70_000, 5000);
    let classes = numbers.map_labels(|y| y.round().clamp(0.0, 2.0)).select(0..9000);
    let sampled = xgboost()
        .n_estimators(3)
        .subsample(0.7)
        .colsample_bytree(0.9)
        .colsample_bylevel(0.8)
        .colsample_bynode(0.8);
    let leafwise = sampled.clone().grow_policy(GrowPolicy::LossGuide).max_depth(0).max_leaves(70);
    for (sample, params) in [
        (&numbers, sampled),
        (&numbers, leafwise),
        (&classes, auto().n_estimators(3).subsample(0.5)),
    ] {
        for params in by_method([params]) {
            let [one, two, five] =
                [1, 2, 5].map(|threads| sample.train(&params.clone().n_jobs(threads)).to_bytes());
            assert!(one == two && one == five);
            assert!(one != sample.train(&params.random_state(1)).to_bytes());
        }
    }
}

#[test]
fn the_order_of_the_rows_does_not_change_the_bytes() {
    let sample = Sample::new(2, 5003, 2000);
    let shuffled = sample.select((0..5003).map(|row| row * 1009 % 5003));
    for params in [xgboost(), auto().categorical(["2"])] {
        assert!(sample.train(&params).to_bytes() == shuffled.train(&params).to_bytes());
    }
}

#[test]
fn sparse_and_dense_input_give_the_same_bytes() {
    let mut sample = Sample::new(3, 3000, 400);
    for seed in 10..40 {
        sample.x.push(
            Sample::new(seed, 3000, 3).x[2].iter().map(|x| x.max(-(seed as f64 % 2.0))).collect(),
        );
    }
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..3000 {
        for (column, x) in
            sample.x.iter().enumerate().filter(|(at, x)| x[row] != 0.0 || (row + at) % 50 == 0)
        {
            columns.push(column as u32);
            values.push(x[row]);
        }
        offsets.push(columns.len());
    }
    let table = Table::from_sparse(SparseRows::new(36, offsets, columns, values).unwrap()).unwrap();
    for params in by_method([xgboost(), auto(), xgboost().missing(0.0)]) {
        let model = train(&params, &Dataset::new(table.clone(), &sample.y)).unwrap();
        assert!(model.to_bytes() == sample.train(&params).to_bytes());
        assert_eq!(model.predict(&table).unwrap(), sample.predict(&model));
    }
}

#[test]
fn a_weight_of_zero_deletes_the_row() {
    let mut sample = Sample::new(4, 2000, 900).map_labels(|y| f64::from(y > 0.0));
    (sample.y[0], sample.y[3]) = (7.0, f64::NAN);
    let weights: Vec<f64> = (0..2000).map(|row| f64::from(row % 3)).collect();
    let kept = sample.select((0..2000).filter(|row| row % 3 > 0));
    let kept_weights: Vec<f64> = weights.iter().copied().filter(|&weight| weight > 0.0).collect();
    for params in [xgboost().categorical(["2"]), auto()] {
        let with_zeros = train(&params, &sample.data().with_weights(&weights)).unwrap();
        assert!(with_zeros == train(&params, &kept.data().with_weights(&kept_weights)).unwrap());
    }
}

#[test]
fn the_scale_of_labels_and_weights_does_not_matter() {
    let sample = Sample::new(5, 2000, 30);
    let fit = sample.predict(&sample.train(&auto()));
    for (scale, shift) in [(1e-6, 0.0), (1e12, 0.0), (1.0, 1e9)] {
        let moved = sample.predict(&sample.map_labels(|y| y * scale + shift).train(&auto()));
        assert!(rmse(&moved.iter().map(|y| (y - shift) / scale).collect::<Vec<_>>(), &fit) < 1e-5);
    }
    let light = train(&auto(), &sample.data().with_weights(vec![1.0 / 2000.0; 2000])).unwrap();
    assert!(rmse(&sample.predict(&light), &fit) < 1e-9);
}

#[test]
fn one_huge_label_or_weight_leaves_the_others_fitted() {
    let mut sample = Sample::new(6, 5000, 30);
    sample.x.push((0..5000).map(|row| f64::from(row == 0)).collect());
    let params = xgboost().n_estimators(100).max_depth(4).reg_lambda(0.0);
    let error = |data: &Dataset<'_>, params| {
        rmse(&sample.predict(&train(params, data).unwrap())[1..], &sample.y[1..])
    };
    let usual = error(&sample.data(), &params);

    let (mut labels, mut weights) = (sample.y.clone(), vec![1.0; 5000]);
    (labels[0], weights[0]) = (1e6, 1e6);
    assert!(error(&Dataset::new(sample.table(), &labels), &params) < 1.1 * usual);
    assert!(error(&sample.data().with_weights(&weights), &params) < 1.1 * usual);
    assert!(error(&sample.data().with_weights(&weights), &auto()) < 1.2 * usual);
}

#[test]
fn values_that_differ_only_beyond_f32_stay_apart() {
    let stamps: Vec<i64> = (0..200).map(|second| 1_700_000_000 + second).collect();
    let labels: Vec<f64> = (0..200).map(|second| f64::from(second / 50) * 10.0).collect();
    let table = Table::from_columns([Column::new(&stamps)]).unwrap();
    let model = train(&auto(), &Dataset::new(table.clone(), &labels)).unwrap();
    assert!(rmse(&model.predict(&table).unwrap(), &labels) < 1e-3);
}

#[test]
fn the_defaults_survive_a_huge_label_or_weight_that_no_column_marks() {
    let (sample, params) = (Sample::new(7, 1000, 5000), gbt_core::Params::new());
    let (mut labels, mut weights) = (sample.y.clone(), vec![1.0; 1000]);
    (labels[0], weights[0]) = (1e6, 1e6);
    let fit = sample.predict(&train(&params, &Dataset::new(sample.table(), &labels)).unwrap());
    assert!(fit.iter().zip(&sample.y).filter(|(fit, y)| (*fit - *y).abs() < 0.7).count() > 900);

    let classes = sample.map_labels(f64::signum);
    let fit = sample.predict(&train(&params, &classes.data().with_weights(&weights)).unwrap());
    assert!(fit.iter().zip(&classes.y).filter(|(p, y)| (**p > 0.5) == (**y > 0.0)).count() > 900);
}
