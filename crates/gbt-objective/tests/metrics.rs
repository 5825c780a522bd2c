//! The metrics against hand-worked values and brute force.

use approx::assert_abs_diff_eq;
use gbt_kernel::Key;
use gbt_objective::{Metric, Predictions, Targets, metrics};

fn named(name: &str) -> std::sync::Arc<dyn Metric> {
    metrics::named(name, &Default::default()).unwrap()
}

/// All the rows are one query.
fn score(name: &str, labels: &[f64], weights: &[f64], values: &[f64]) -> f64 {
    let predictions =
        Predictions { margins: values, values, outputs: values.len() / weights.len() };
    let (targets, queries) =
        (Targets::new(&[]).labelled(labels, labels.len() / weights.len()), vec![0; weights.len()]);
    named(name).evaluate(&targets.weighted(Some(weights)).in_queries(Some(&queries)), &predictions)
}

#[test]
fn weighted_means_match_hand_worked_values() {
    let (labels, weights) = ([1.0, 0.0], [3.0, 1.0]);
    assert_eq!(score("rmse", &labels, &weights, &[2.0, 5.0]), 7f64.sqrt());
    assert_eq!(score("mae", &labels, &weights, &[2.0, 5.0]), 2.0);
    let log_loss = -(3.0 * 0.8f64.ln() + 0.4f64.ln()) / 4.0;
    for values in [&[0.8, 0.6][..], &[0.1, 0.8, 0.1, 0.4, 0.1, 0.5]] {
        assert_abs_diff_eq!(score("logloss", &labels, &weights, values), log_loss, epsilon = 1e-15);
        assert_eq!(score("error", &labels, &weights, values), 0.25);
    }
}

#[test]
fn auc_is_the_weighted_share_of_ordered_pairs() {
    let draw = |seed, levels| -> Vec<f64> {
        (0..200).map(|row| Key::new(seed).child(row).below(levels) as f64).collect()
    };
    let (labels, values) = (draw(1, 2), draw(2, 12));
    let weights: Vec<f64> = draw(3, 5).iter().map(|weight| weight + 0.1).collect();
    let (mut ordered, mut all) = (0.0, 0.0);
    for up in (0..200).filter(|&row| labels[row] == 1.0) {
        for down in (0..200).filter(|&row| labels[row] == 0.0) {
            let credit =
                f64::from(values[up] > values[down]) + f64::from(values[up] >= values[down]);
            ordered += weights[up] * weights[down] * credit / 2.0;
            all += weights[up] * weights[down];
        }
    }
    assert_abs_diff_eq!(score("auc", &labels, &weights, &values), ordered / all, epsilon = 1e-12);
    let two_columns: Vec<f64> = values.iter().flat_map(|&value| [-value, value]).collect();
    assert_abs_diff_eq!(
        score("auc", &labels, &weights, &two_columns),
        ordered / all,
        epsilon = 1e-12
    );
}

#[test]
fn metrics_refuse_rows_that_they_would_misread() {
    assert!(named("logloss").check(&Targets::new(&[0.0, 17.5]), 1).is_err());
    assert!(named("auc").check(&Targets::new(&[1.0, 1.0]), 1).is_err());
    assert!(named("rmse").check(&Targets::new(&[0.0, 2.0]), 3).is_err());
}

#[test]
fn several_labels_count_alike() {
    let (labels, weights, values) = ([1.0, 0.0, 0.0, 1.0], [3.0, 1.0], [0.9, 0.6, 0.2, 0.3]);
    assert_eq!(score("error", &labels, &weights, &values), 0.5);
    assert_eq!(score("auc", &labels, &weights, &values), 0.5);
    assert_abs_diff_eq!(score("mae", &labels, &weights, &values), 3.0 / 8.0, epsilon = 1e-15);
}

#[test]
fn a_constant_models_pr_auc_is_the_share_of_positives() {
    let (labels, weights) = ([1.0, 0.0, 0.0], [1.0, 2.0, 1.0]);
    assert_eq!(score("aucpr", &labels, &weights, &[0.5; 3]), 0.25);
    assert_eq!(score("aucpr", &labels, &weights, &[0.9, 0.5, 0.1]), 1.0);
    // Precision is t / (t + 3) as the true positives t go from 0 to 1.
    let last = 1.0 - 3.0 * (4f64 / 3.0).ln();
    assert_abs_diff_eq!(score("aucpr", &labels, &weights, &[0.0, 0.5, 0.1]), last, epsilon = 1e-15);
}

#[test]
fn ranking_metrics_average_over_every_order_of_ties() {
    let (grades, values) = ([2.0, 0.0, 1.0, 0.0, 3.0], [1.0, 1.0, 1.0, 4.0, 0.0]);
    let flags = grades.map(|grade: f64| grade.min(1.0));
    let ndcg = |order: &[usize]| {
        let dcg = |order: &[usize]| -> f64 {
            order
                .iter()
                .take(3)
                .zip(2..)
                .map(|(&row, rank)| (grades[row].exp2() - 1.0) / f64::from(rank).log2())
                .sum()
        };
        dcg(order) / dcg(&[4, 0, 2])
    };
    let map = |order: &[usize]| {
        let precision = |rank: usize| {
            order[..=rank].iter().map(|&row| flags[row]).sum::<f64>() / (rank + 1) as f64
        };
        (0..4).map(|rank| flags[order[rank]] * precision(rank)).sum::<f64>() / 3.0
    };
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
        .map(|[a, b, c]| [3, a, b, c, 4]);
    let mean = |metric: &dyn Fn(&[usize]) -> f64| {
        orders.iter().map(|order| metric(order)).sum::<f64>() / 6.0
    };
    assert_abs_diff_eq!(score("ndcg@3", &grades, &[1.0; 5], &values), mean(&ndcg), epsilon = 1e-14);
    assert_abs_diff_eq!(score("map@4", &flags, &[1.0; 5], &values), mean(&map), epsilon = 1e-14);
    assert_eq!(
        ["ndcg", "map@2-"].map(|name| score(name, &[0.0; 5], &[1.0; 5], &values)),
        [1.0, 0.0]
    );
}
