//! Constraints hold exactly, with every finder.

use std::collections::BTreeSet;

use gbt_core::model::Tree;
use gbt_core::{Booster, Dataset, Output, Predict, SamplingMethod};

use crate::{Sample, auto, by_method, rmse, xgboost};

#[test]
fn predictions_follow_their_trends() {
    let mut sample = Sample::new(3, 1200, 40);
    sample.x[4] = sample.y.iter().map(|&y| f64::from(y > 0.3)).collect();
    let trends = [("0", 1), ("1", -1), ("2", 1), ("4", -1)];
    for params in by_method([
        xgboost(),
        auto().objective("reg:absoluteerror").subsample(0.6),
        auto().objective("reg:quantileerror").quantile_alpha([0.2, 0.9]).n_estimators(15),
        xgboost().booster(Booster::Dart).rate_drop(0.3).reg_alpha(0.5).max_delta_step(0.7),
        xgboost()
            .subsample(0.5)
            .sampling_method(SamplingMethod::GradientBased)
            .num_parallel_tree(2),
    ]) {
        let model = sample.train(&params.clone().monotone_constraints(trends));
        for (name, sign) in trends {
            let (mut probe, column) = (sample.select(0..150), name.parse::<usize>().unwrap());
            let mut at = |step: i32| {
                probe.x[column].fill(f64::from(sign * step).powi(3) / 3000.0);
                probe.predict(&model)
            };
            let curves: Vec<_> = (-40..40).map(&mut at).collect();
            assert!(
                curves.array_windows().all(|[low, high]| low.iter().zip(high).all(|(a, b)| a <= b)),
                "{name} {params:?}"
            );
            assert!(sign < 0 || curves[0] != curves[79], "the column is never used");
        }
    }
}

#[test]
fn missing_values_are_outside_a_trend() {
    let mut sample = Sample::new(4, 2000, 40);
    // Missing values belong below all the others, where no threshold alone can put them.
    sample.y = sample.x[1].iter().map(|&x| if x.is_nan() { -9.0 } else { x.powi(3) }).collect();
    for params in by_method([xgboost().n_estimators(40), auto()]) {
        let model = sample.train(&params.monotone_constraints([("1", 1)]));
        let error = rmse(&sample.predict(&model), &sample.y);
        assert!(error < 0.15, "{error}");
    }
}

fn paths(tree: &Tree, node: usize, above: &BTreeSet<usize>) -> Vec<BTreeSet<usize>> {
    let Some(branch) = &tree.nodes[node].branch else { return vec![above.clone()] };
    let above = above | &[branch.column].into();
    [branch.left, branch.left + 1].iter().flat_map(|&child| paths(tree, child, &above)).collect()
}

#[test]
fn columns_meet_only_within_their_groups() {
    let (sample, groups) = (Sample::new(5, 1500, 30), [[1, 3], [0, 3]].map(BTreeSet::from));
    for params in by_method([xgboost().n_estimators(30), auto().colsample_bylevel(0.8)]) {
        let model = sample.train(&params.interaction_constraints([&["1", "3"][..], &["0", "3"]]));
        let all: Vec<_> =
            model.trees().iter().flat_map(|tree| paths(tree, 0, &BTreeSet::new())).collect();
        assert!(all.iter().all(|path| path.len() <= 1 || groups.contains(path)));
        assert!(
            all.contains(&groups[0]) && all.contains(&[2].into()),
            "{:?}",
            BTreeSet::from_iter(&all)
        );
    }
}

#[test]
fn leaves_keep_their_least_rows_and_weight_under_a_loss_with_a_corner() {
    let sample = Sample::new(6, 900, 30);
    let base =
        auto().objective("reg:absoluteerror").n_estimators(8).monotone_constraints([("0", 1)]);
    for params in by_method([base.min_child_samples(31).min_child_weight(25.0)]) {
        let model = gbt_core::train(&params, &Dataset::new(sample.table(), &sample.y)).unwrap();
        let leaves =
            model.predict_with(&sample.table(), &Predict::new().output(Output::Leaf)).unwrap();
        for (at, tree) in model.trees().iter().enumerate() {
            for (leaf, node) in
                tree.nodes.iter().enumerate().filter(|(_, node)| node.branch.is_none())
            {
                let rows =
                    leaves[at..].iter().step_by(8).filter(|&&reached| reached == leaf as f64);
                assert!(rows.count() >= 31 && node.cover >= 25.0);
            }
        }
    }
}
