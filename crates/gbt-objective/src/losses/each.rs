use std::sync::Arc;

use gbt_kernel::{Buffer, paced};

use crate::{GradPair, Hessian, Link, Loss, Metric, Reach, Targets};

/// A loss of one label and one score, applied to each of a row's labels: several targets at once,
/// or several yes-or-no labels.
#[derive(Clone)]
pub struct Each {
    /// The loss of one label.
    pub loss: Arc<dyn Loss>,
    /// The number of labels a row.
    pub width: usize,
    /// The factor on the loss of a label of 1.
    pub positive_weight: f64,
}

impl Each {
    /// Maps `visit(one label's targets, its range among the scores)` over the labels.
    fn map<T>(
        &self,
        targets: &Targets<'_>,
        mut visit: impl FnMut(&Targets<'_>, std::ops::Range<usize>) -> T,
    ) -> Vec<T> {
        let rows = targets.rows();
        let one = |at: usize| {
            let labels = targets.column(at);
            let weight = |row: usize| targets.weight(row) * self.factor(labels[row]);
            let weights: Option<Buffer<f64>> =
                (self.positive_weight != 1.0).then(|| Buffer::from_fn(rows, weight));
            let targets =
                targets.labelled(&labels, 1).weighted(weights.as_deref().or(targets.weights));
            visit(&targets, at * rows..(at + 1) * rows)
        };
        (0..self.width).map(one).collect()
    }

    fn factor(&self, label: f64) -> f64 {
        if label == 1.0 { self.positive_weight } else { 1.0 }
    }
}

impl Loss for Each {
    fn name(&self) -> &str {
        self.loss.name()
    }

    fn settings(&self) -> Vec<(String, f64)> {
        self.loss.settings()
    }

    fn outputs(&self) -> usize {
        self.width
    }

    fn label_width(&self) -> usize {
        self.width
    }

    fn reach(&self) -> Reach {
        self.loss.reach()
    }

    fn is_additive(&self) -> bool {
        self.loss.is_additive()
    }

    fn hessian(&self) -> Hessian {
        self.loss.hessian()
    }

    fn link(&self) -> Link {
        self.loss.link()
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        self.loss.default_metric()
    }

    fn check_labels(&self, labels: &[f64]) -> Result<(), String> {
        labels.chunks(1).try_for_each(|label| self.loss.check_labels(label))
    }

    fn start(&self, targets: &Targets<'_>, offsets: Option<&[f64]>) -> Vec<f64> {
        self.map(targets, |one, at| self.loss.start(one, offsets.map(|all| &all[at]))).concat()
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        self.map(targets, |one, at| self.loss.total(one, &scores[at])).iter().sum()
    }

    fn surrogate(&self, targets: &Targets<'_>, from: &[f64], scores: &[f64]) -> f64 {
        self.map(targets, |one, at| self.loss.surrogate(one, &from[at.clone()], &scores[at]))
            .iter()
            .sum()
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        self.map(targets, |one, at| {
            self.loss.gradients(one, &scores[at.clone()], &mut out[at.clone()]);
            if self.positive_weight != 1.0 {
                for (pair, &label) in paced(out[at].iter_mut().zip(one.labels)) {
                    let factor = self.factor(label) as f32;
                    *pair = GradPair { g: pair.g * factor, h: pair.h * factor };
                }
            }
        });
    }
}
