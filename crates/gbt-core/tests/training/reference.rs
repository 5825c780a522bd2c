//! Whole models against a booster written as plainly as the paper: no bins, no rounding, and one
//! node at a time.

use gbt_core::{GrowPolicy, Params, TreeMethod};

use crate::{METHODS, Sample, rmse, xgboost};

struct Plain<'a> {
    params: &'a Params,
    x: &'a [Vec<f64>],
    derivatives: Vec<(f64, f64)>,
}

struct Leaf {
    rows: Vec<usize>,
    depth: usize,
    /// The gain, and the two children's rows.
    best: Option<(f64, [Vec<usize>; 2])>,
}

impl Plain<'_> {
    /// The leaf's value, its score and its Hessian.
    fn solve(&self, rows: &[usize]) -> (f64, f64, f64) {
        let (g, h) = rows
            .iter()
            .map(|&row| self.derivatives[row])
            .fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let (lambda, alpha) =
            (self.params.reg_lambda.unwrap_or(1.0), self.params.reg_alpha.unwrap_or(0.0));
        let limit = self.params.max_delta_step.unwrap_or(f64::INFINITY);
        let w = (-(g - g.clamp(-alpha, alpha)) / (h + lambda)).clamp(-limit, limit);
        (w, -(2.0 * g * w + (h + lambda) * w * w + 2.0 * alpha * w.abs()), h)
    }

    fn leaf(&self, rows: Vec<usize>, depth: usize) -> Leaf {
        let mut best: Option<(f64, [Vec<usize>; 2])> = None;
        let max_depth = self.params.max_depth.unwrap_or(6);
        for column in self.x.iter().filter(|_| depth < max_depth || max_depth == 0) {
            let mut values: Vec<f64> =
                rows.iter().map(|&row| column[row]).filter(|x| !x.is_nan()).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            for (&value, missing_left) in
                values.iter().flat_map(|value| [(value, false), (value, true)])
            {
                let goes_left =
                    |row: &usize| column[*row] <= value || (missing_left && column[*row].is_nan());
                let sides: [Vec<usize>; 2] = rows.iter().copied().partition(goes_left).into();
                let [left, right] = sides.each_ref().map(|side| self.solve(side));
                let gain = left.1 + right.1 - self.solve(&rows).1;
                if left.2.min(right.2) >= self.params.min_child_weight.unwrap_or(1.0)
                    && sides
                        .iter()
                        .all(|side| side.len() >= self.params.min_child_samples.unwrap_or(1))
                    && gain >= self.params.gamma.unwrap_or(0.0)
                    && gain > best.as_ref().map_or(1e-6, |best| best.0)
                {
                    best = Some((gain, sides));
                }
            }
        }
        Leaf { rows, depth, best }
    }

    fn add_tree(&self, scores: &mut [f64]) {
        let mut leaves = vec![self.leaf((0..scores.len()).collect(), 0)];
        let by_gain = self.params.grow_policy == Some(GrowPolicy::LossGuide);
        while leaves.len() < self.params.max_leaves.unwrap_or(usize::MAX) {
            let priority = |at: usize| {
                leaves[at].best.as_ref().map(|best| (if by_gain { -best.0 } else { 0.0 }, at))
            };
            let Some((_, at)) =
                (0..leaves.len()).filter_map(priority).min_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            let Leaf { depth, best, .. } = leaves.remove(at);
            leaves.extend(best.unwrap().1.map(|rows| self.leaf(rows, depth + 1)));
        }
        for leaf in leaves {
            let value = 0.3 * self.solve(&leaf.rows).0;
            leaf.rows.iter().for_each(|&row| scores[row] += value);
        }
    }
}

#[test]
fn every_policy_and_penalty_gives_the_plain_boosters_fit() {
    let numbers = Sample::new(1, 500, 12);
    let weights: Vec<f64> = (0..500).map(|row| 0.5 + f64::from(row * 37 % 101) / 67.0).collect();
    let base = xgboost().n_estimators(4);
    let cases = [
        base.clone().max_depth(4),
        base.clone().max_depth(5).gamma(0.7).reg_alpha(0.4).reg_lambda(3.0),
        base.clone().max_depth(3).max_delta_step(0.9).min_child_weight(8.0),
        base.clone().max_leaves(11).min_child_samples(12),
        base.clone().grow_policy(GrowPolicy::LossGuide).max_depth(0).max_leaves(25),
        base.grow_policy(GrowPolicy::LossGuide).max_depth(4).max_leaves(9),
    ];
    for (params, logistic) in cases.iter().flat_map(|params| [(params, false), (params, true)]) {
        let sample = numbers.map_labels(|y| if logistic { f64::from(y > 0.3) } else { y });
        let link = |score: f64| if logistic { 1.0 / (1.0 + (-score).exp()) } else { score };
        let mean = sample.y.iter().zip(&weights).map(|(y, w)| y * w).sum::<f64>()
            / weights.iter().sum::<f64>();
        let mut scores = vec![if logistic { (mean / (1.0 - mean)).ln() } else { mean }; 500];
        for _ in 0..4 {
            let row = |row: usize| {
                let (p, weight) = (link(scores[row]), weights[row]);
                (weight * (p - sample.y[row]), weight * if logistic { p * (1.0 - p) } else { 1.0 })
            };
            Plain { params, x: &sample.x, derivatives: (0..500).map(row).collect() }
                .add_tree(&mut scores);
        }
        let expected: Vec<f64> = scores.into_iter().map(link).collect();
        for method in METHODS {
            // Under this preset alone, `exact` prunes by γ afterwards.
            let prunes = method == TreeMethod::Exact && params.gamma.is_some();
            let params = params.clone().tree_method(method);
            let model = gbt_core::train(&params, &sample.data().with_weights(&weights)).unwrap();
            assert!(
                prunes || rmse(&sample.predict(&model), &expected) < 1e-6,
                "{params:?}, logistic: {logistic}"
            );
        }
    }
}
