//! Seeded random tables and parameters.

use gbt_core::{Output, Params, TreeMethod};
use gbt_kernel::Key;

use crate::Sample;

fn pick<T: Copy>(key: Key, choices: &[T]) -> T {
    choices[key.below(choices.len())]
}

fn sample(key: Key) -> Sample {
    let rows = pick(key.child(0), &[1, 2, 7, 60, 300]);
    let column = |key: Key| {
        let levels = pick(key.child(0), &[1, 2, 3, 8, 20, 400]);
        let (zeros, missing) =
            (pick(key.child(1), &[0.0, 0.9, 0.97]), pick(key.child(2), &[0.0, 0.0, 0.3, 0.95]));
        let cell = |row| match key.child(3).child(row) {
            key if key.child(0).unit() < zeros => 0.0,
            key if key.child(1).unit() < missing => f64::NAN,
            key => key.below(levels) as f64 - 1.0,
        };
        (0..rows).map(cell).collect::<Vec<f64>>()
    };
    let x: Vec<_> =
        (0..pick(key.child(1), &[2, 5, 40])).map(|at| column(key.child(2).child(at))).collect();
    let label =
        |row: usize| 3.0 * f64::from(x[0][row].is_nan()) + key.child(3).child(row as u64).unit();
    Sample { y: (0..rows as usize).map(label).collect(), x }
}

fn params(key: Key) -> Params {
    let choices: [(&str, &[&str]); 13] = [
        ("preset", &["auto", "xgboost"]),
        ("grow_policy", &["depthwise", "lossguide"]),
        ("max_depth", &["0", "1", "5"]),
        ("max_leaves", &["0", "2", "13"]),
        ("tree_method", &["hist", "exact", "approx", "approx_local"]),
        ("max_bin", &["2", "5", "256", "1000"]),
        ("min_child_samples", &["0", "1", "4"]),
        ("min_child_weight", &["0", "2.5"]),
        ("reg_lambda", &["0", "1"]),
        ("reg_alpha", &["0", "0.2"]),
        ("max_cat_to_onehot", &["1", "4", "9"]),
        ("max_cat_threshold", &["2", "9", "64"]),
        ("missing", &["nan", "nan", "0"]),
    ];
    let mut params = Params::new().objective("reg:squarederror").n_estimators(3).n_jobs(1);
    for ((name, values), at) in choices.into_iter().zip(0..) {
        params.set(name, pick(key.child(at), values)).unwrap();
    }
    params.max_bin = params.max_bin.filter(|_| params.tree_method != Some(TreeMethod::Exact));
    if key.unit() < 0.6 { params.categorical(["0", "1"]) } else { params }
}

/// With squared error a leaf's cover is its number of rows, so the scorer can check the finder.
#[test]
fn prediction_sends_each_training_row_where_training_did() {
    for seed in 0..4000 {
        let (sample, params) = (sample(Key::new(seed)), params(Key::new(seed).child(9)));
        let model = sample.train(&params);
        let leaves = model
            .predict_with(&sample.table(), &gbt_core::Predict::new().output(Output::Leaf))
            .unwrap();
        for (index, tree) in model.trees().iter().enumerate() {
            let mut rows = vec![0.0; tree.nodes.len()];
            leaves.iter().skip(index).step_by(3).for_each(|&leaf| rows[leaf as usize] += 1.0);
            for (node, rows) in
                tree.nodes.iter().zip(rows).filter(|(node, _)| node.branch.is_none())
            {
                assert_eq!(node.cover, rows, "seed {seed}");
                assert!(
                    tree.leaves() == 1 || rows >= params.min_child_samples.unwrap().max(1) as f64
                );
            }
        }
        assert!(model.trees() == sample.train(&params.n_jobs(3)).trees(), "seed {seed}");
    }
}
