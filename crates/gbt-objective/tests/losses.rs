//! Every built-in loss against finite differences of its own value, and those values against their
//! definitions.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use gbt_kernel::Key;
use gbt_objective::losses::{
    Aft, BUILTIN, Cox, Distribution, Each, Labels, Logistic, Options, Poisson, Quantiles,
};
use gbt_objective::{GradPair, Hessian, Loss, PointwiseLoss, Targets, check_loss};

const ROWS: usize = 60;

fn draws(seed: u64, count: usize, map: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..count).map(|at| map(Key::new(seed).child(at as u64).unit())).collect()
}

/// Each built-in loss in each of its forms, with labels for it.
fn cases() -> Vec<(Arc<dyn Loss>, Vec<f64>)> {
    let mut cases = Vec::new();
    for (builtin, as_xgboost) in
        BUILTIN.iter().flat_map(|builtin| [(builtin, false), (builtin, true)])
    {
        let mut options = Options::default();
        (options.classes, options.as_xgboost, options.max_delta_step) = (4, as_xgboost, 0.7);
        (options.quantiles, options.top_ranks, options.huber_slope) = (vec![0.1, 0.5, 0.8], 7, 0.6);
        let labels = draws(0, ROWS, |u| match (builtin.labels, builtin.name) {
            (Labels::TwoClasses, _) | (_, "rank:map") => u.round(),
            (Labels::Classes | Labels::Grades, _) => (4.0 * u).floor(),
            (Labels::Times, _) => (12.0 * u).floor() - 3.5,
            (_, "reg:logistic") => u,
            (Labels::Numbers, _) => 0.1 + 5.0 * u,
        });
        cases.push(((builtin.make)(&options), labels));
    }
    for distribution in [Distribution::Normal, Distribution::Logistic, Distribution::Extreme] {
        let interval = |row: usize| {
            let time = 0.5 + 3.0 * Key::new(row as u64).unit();
            [[time, time], [0.0, time], [time, f64::INFINITY], [time, 1.5 * time]][row % 4]
        };
        let loss = Aft { distribution, scale: 1.3, intervals: true };
        cases.push((Arc::new(loss), (0..ROWS).flat_map(interval).collect()));
    }
    let each = Each { loss: Arc::new(Logistic), width: 3, positive_weight: 2.5 };
    cases.push((Arc::new(each), draws(1, 3 * ROWS, f64::round)));
    cases
}

/// Queries of 19 rows, each with a weight.
fn weighted_queries() -> (Vec<f64>, Vec<usize>) {
    (0..ROWS).map(|row| (0.5 + (row / 19) as f64, row / 19)).unzip()
}

#[test]
fn every_builtin_loss_passes_the_checker() {
    let (weights, queries) = weighted_queries();
    for (loss, labels) in cases() {
        let targets = Targets::new(&[]).labelled(&labels, loss.label_width());
        assert_eq!(labels.chunks(targets.width).try_for_each(|row| loss.check_labels(row)), Ok(()));
        let scores = draws(2, ROWS * loss.outputs(), |u| 3.5 * u - 0.8);
        let result = check_loss(
            &*loss,
            &targets.weighted(Some(&weights)).in_queries(Some(&queries)),
            &scores,
        );
        assert!(result.is_ok(), "{}: {result:?}", loss.name());
    }
}

struct Quartic {
    g: f64,
    h: f64,
    hessian: Hessian,
}

impl PointwiseLoss for Quartic {
    fn name(&self) -> &str {
        "quartic"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        (score - label).powi(4)
    }

    fn gradient(&self, label: f64, score: f64) -> GradPair {
        GradPair::new(self.g * (score - label).powi(3), self.h * (score - label).powi(2))
    }

    fn hessian(&self) -> Hessian {
        self.hessian
    }
}

#[test]
fn the_checker_finds_wrong_derivatives() {
    let fault = |g, h, hessian| {
        let result =
            check_loss(&Quartic { g, h, hessian }, &Targets::new(&[1.0, 2.0]), &[0.0, 3.5]);
        result.err().map(|mismatch| mismatch.what)
    };
    assert_eq!(fault(4.0, 12.0, Hessian::Exact), None);
    assert_eq!(fault(4.01, 12.0, Hessian::Exact), Some("gradient"));
    assert_eq!(fault(4.0, 12.1, Hessian::Exact), Some("Hessian"));
    assert_eq!(fault(4.0, 1.0, Hessian::StandIn), None);
    assert_eq!(fault(4.0, -1.0, Hessian::StandIn), Some("Hessian"));
}

#[test]
fn no_constant_is_better_than_the_start_with_or_without_offsets() {
    let (weights, queries) = weighted_queries();
    for (loss, labels) in cases().into_iter().filter(|(loss, _)| loss.name() != "binary:hinge") {
        let targets = Targets::new(&[]).labelled(&labels, loss.label_width());
        let targets = targets.weighted(Some(&weights)).in_queries(Some(&queries));
        for offsets in [None, Some(draws(3, ROWS * loss.outputs(), |u| 6.0 + u))] {
            let start = loss.start(&targets, offsets.as_deref());
            let total = |output: usize, shift: f64| {
                let score = |at: usize| {
                    let offset = offsets.as_ref().map_or(0.0, |offsets| offsets[at]);
                    offset + start[at / ROWS] + if at / ROWS == output { shift } else { 0.0 }
                };
                loss.total(&targets, &(0..ROWS * start.len()).map(score).collect::<Vec<_>>())
            };
            for (output, shift) in
                (0..start.len()).flat_map(|output| [(output, 1e-3), (output, -1e-3)])
            {
                assert!(
                    total(output, 0.0) <= total(output, shift) + 1e-9,
                    "{} at {start:?}",
                    loss.name()
                );
            }
        }
    }
}

#[test]
fn a_custom_loss_starts_at_its_best_constant_at_any_scale() {
    struct Absolute;
    impl PointwiseLoss for Absolute {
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
        let targets = Targets::new(&labels);
        assert_abs_diff_eq!(
            Loss::start(&Absolute, &targets, None)[0] / scale,
            3.0,
            epsilon = 1e-12
        );
        assert_eq!(
            Quantiles { levels: vec![0.5], as_xgboost: false }.start(&targets, None),
            [3.0 * scale]
        );
    }
    let start = Loss::start(&Poisson::default(), &Targets::new(&[2e6, 0.0]), Some(&[20.0, -20.0]));
    assert_abs_diff_eq!(start[0], 2e6f64.ln() - 20.0, epsilon = 1e-6);
}

#[test]
fn cox_is_the_partial_likelihood_with_breslows_ties() {
    let (labels, scores) =
        (draws(4, ROWS, |u| (12.0 * u).floor() - 3.5), draws(5, ROWS, |u| 3.0 * u));
    let (weights, _) = weighted_queries();
    let of_event = |row: usize| {
        let at_risk = (0..ROWS).filter(|&other| labels[other].abs() >= labels[row]);
        weights[row]
            * (at_risk.map(|other| weights[other] * scores[other].exp()).sum::<f64>().ln()
                - scores[row])
    };
    let expected: f64 = (0..ROWS).filter(|&row| labels[row] > 0.0).map(of_event).sum();
    let cox = Cox::default();
    cox.total(&Targets::new(&[1.0; ROWS]), &scores);
    assert_abs_diff_eq!(
        cox.total(&Targets::new(&labels).weighted(Some(&weights)), &scores),
        expected,
        epsilon = 1e-10
    );
}

#[test]
fn extreme_scores_keep_usable_derivatives() {
    let (_, queries) = weighted_queries();
    for (loss, labels) in cases() {
        let far = if loss.link() == gbt_objective::Link::Exp { 60.0 } else { 1e4 };
        let scores = draws(6, ROWS * loss.outputs(), |u| far * (u - 0.5).signum());
        let mut pairs = vec![GradPair::default(); scores.len()];
        let targets =
            Targets::new(&[]).labelled(&labels, loss.label_width()).in_queries(Some(&queries));
        loss.gradients(&targets, &scores, &mut pairs);
        assert!(
            pairs.iter().all(|pair| pair.g.is_finite() && (0.0..f32::INFINITY).contains(&pair.h)),
            "{}",
            loss.name()
        );
    }
}
