use rayon::prelude::*;

use super::classification::class_labels;
use crate::{Metric, Predictions, Targets};

/// The area under the ROC curve: the chance that a positive row outscores a negative one, with a
/// tie counting half. With several classes it is one against the rest, averaged by class weight.
#[derive(Clone, Copy, Debug)]
pub struct Auc;

impl Metric for Auc {
    fn name(&self) -> &str {
        "auc"
    }

    fn higher_is_better(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        class_labels(targets, outputs)?;
        let varied = targets.labels.windows(2).any(|pair| pair[0] != pair[1]);
        varied.then_some(()).ok_or_else(|| "rows of more than one class".into())
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        if predictions.outputs == 1 {
            return area(targets, |row| predictions.values[row], |label| label).0;
        }
        let (mut sum, mut total) = (0.0, 0.0);
        for class in 0..predictions.outputs {
            let is_class = |label| f64::from(label == class as f64);
            let (area, weight) = area(targets, |row| predictions.row(row)[class], is_class);
            if weight > 0.0 {
                sum += area * weight;
                total += weight;
            }
        }
        sum / total
    }
}

/// The area, and the weight of the positive rows.
fn area(
    targets: &Targets<'_>,
    score: impl Fn(usize) -> f64,
    positive: impl Fn(f64) -> f64,
) -> (f64, f64) {
    let row = |(row, &label): (usize, &f64)| {
        let (weight, share) = (targets.weight(row), positive(label));
        (score(row) + 0.0, weight * share, weight * (1.0 - share))
    };
    let mut rows: Vec<_> = targets.labels.iter().enumerate().map(row).collect();
    // The weights are in the key so that the sums below have one order.
    rows.par_sort_unstable_by(|a, b| {
        a.0.total_cmp(&b.0).then_with(|| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2)))
    });
    let (mut pairs, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let (up, down) = tied.iter().fold((0.0, 0.0), |sum, row| (sum.0 + row.1, sum.1 + row.2));
        pairs += up * (negatives + down / 2.0);
        positives += up;
        negatives += down;
    }
    (pairs / (positives * negatives), positives)
}
