//! The metrics against hand-worked values and brute force.

use approx::assert_abs_diff_eq;
use gbt_kernel::Key;
use gbt_objective::metrics::{Auc, ErrorRate, LogLoss, Mae, Rmse};
use gbt_objective::{Metric, Predictions, Targets};

fn score(metric: impl Metric, labels: &[f64], weights: &[f64], values: &[f64]) -> f64 {
    let predictions = Predictions { margins: values, values, outputs: values.len() / labels.len() };
    metric.evaluate(&Targets::new(labels).weighted(Some(weights)), &predictions)
}

#[test]
fn weighted_means_match_hand_worked_values() {
    let (labels, weights) = ([1.0, 0.0], [3.0, 1.0]);
    assert_eq!(score(Rmse, &labels, &weights, &[2.0, 5.0]), 7f64.sqrt());
    assert_eq!(score(Mae, &labels, &weights, &[2.0, 5.0]), 2.0);
    let log_loss = -(3.0 * 0.8f64.ln() + 0.4f64.ln()) / 4.0;
    for values in [&[0.8, 0.6][..], &[0.1, 0.8, 0.1, 0.4, 0.1, 0.5]] {
        assert_abs_diff_eq!(score(LogLoss, &labels, &weights, values), log_loss, epsilon = 1e-15);
        assert_eq!(score(ErrorRate, &labels, &weights, values), 0.25);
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
    assert_abs_diff_eq!(score(Auc, &labels, &weights, &values), ordered / all, epsilon = 1e-12);
    let two_columns: Vec<f64> = values.iter().flat_map(|&value| [-value, value]).collect();
    assert_abs_diff_eq!(
        score(Auc, &labels, &weights, &two_columns),
        ordered / all,
        epsilon = 1e-12
    );
}

#[test]
fn metrics_refuse_rows_that_they_would_misread() {
    assert!(LogLoss.check(&Targets::new(&[0.0, 17.5]), 1).is_err());
    assert!(Auc.check(&Targets::new(&[1.0, 1.0]), 1).is_err());
    assert!(Rmse.check(&Targets::new(&[0.0, 2.0]), 3).is_err());
}
