//! Every built-in loss against finite differences of its own value.

use approx::assert_abs_diff_eq;
use gbt_kernel::Key;
use gbt_objective::losses::{BUILTIN, Logistic};
use gbt_objective::{GradPair, Loss, Targets};

const ROWS: usize = 101;
const STEP: f64 = 1e-4;

fn labels(loss: &dyn Loss) -> Vec<f64> {
    (0..ROWS).map(|row| Key::new(row as u64).below(loss.outputs().max(2)) as f64).collect()
}

#[test]
fn derivatives_match_finite_differences() {
    for builtin in BUILTIN {
        let loss = (builtin.make)(4);
        let (labels, outputs) = (labels(&*loss), loss.outputs());
        let scores: Vec<f64> =
            (0..ROWS * outputs).map(|at| Key::new(1).child(at as u64).unit() * 8.0 - 4.0).collect();
        let mut pairs = vec![GradPair::default(); scores.len()];
        loss.gradients(&Targets::new(&labels), &scores, &mut pairs);
        for (at, pair) in pairs.iter().enumerate() {
            let (output, row) = (at / ROWS, at % ROWS);
            let value = |shift: f64| {
                let mut scores: Vec<f64> = (0..outputs).map(|k| scores[k * ROWS + row]).collect();
                scores[output] += shift;
                loss.row_value(labels[row], &scores)
            };
            let slope = (value(STEP) - value(-STEP)) / (2.0 * STEP);
            let curvature = (value(STEP) - 2.0 * value(0.0) + value(-STEP)) / (STEP * STEP);
            let documented = match loss.name() {
                "multi:softprob" => 2.0 * curvature,
                "binary:hinge" => slope.abs(),
                _ => curvature,
            };
            assert_abs_diff_eq!(f64::from(pair.g), slope, epsilon = 1e-6);
            assert_abs_diff_eq!(f64::from(pair.h), documented, epsilon = 1e-5);
        }
    }
}

#[test]
fn smooth_losses_start_where_the_weighted_gradient_vanishes() {
    for builtin in BUILTIN.iter().filter(|builtin| builtin.name != "binary:hinge") {
        let loss = (builtin.make)(3);
        let labels = labels(&*loss);
        let weights: Vec<f64> = (0..ROWS).map(|row| 0.5 + (row % 7) as f64).collect();
        let targets = Targets::new(&labels).weighted(Some(&weights));
        let scores: Vec<f64> = loss.start(&targets).iter().flat_map(|&f| [f; ROWS]).collect();
        let mut pairs = vec![GradPair::default(); scores.len()];
        loss.gradients(&targets, &scores, &mut pairs);
        for pairs in pairs.chunks(ROWS) {
            assert_abs_diff_eq!(targets.mean(|row, _| pairs[row].g.into()), 0.0, epsilon = 1e-5);
        }
    }
}

#[test]
fn a_custom_loss_starts_at_its_best_constant_at_any_scale() {
    struct Absolute;
    impl gbt_objective::PointwiseLoss for Absolute {
        fn name(&self) -> &str {
            "absolute"
        }
        fn value(&self, label: f64, score: f64) -> f64 {
            (score - label).abs()
        }
        fn gradient(&self, label: f64, score: f64) -> GradPair {
            GradPair::new((score - label).signum(), 1.0)
        }
    }
    for scale in [1e-9, -1.0, 1e12] {
        let labels = [1.0, 2.0, 3.0, 50.0, 900.0].map(|label| label * scale);
        assert_abs_diff_eq!(
            Absolute.start(&Targets::new(&labels))[0] / scale,
            3.0,
            epsilon = 1e-12
        );
    }
}

#[test]
fn extreme_scores_keep_finite_derivatives() {
    let mut pairs = [GradPair::default(); 2];
    Logistic.gradients(&Targets::new(&[0.0, 1.0]), &[1e4, -1e4], &mut pairs);
    assert_eq!(pairs, [GradPair::new(1.0, 1e-16), GradPair::new(-1.0, 1e-16)]);
}
