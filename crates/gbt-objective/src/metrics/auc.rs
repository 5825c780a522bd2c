use gbt_kernel::{Buffer, order, paced};

use super::classification::class_labels;
use crate::losses::require;
use crate::math::ln;
use crate::{Metric, Predictions, Targets};

/// The area under the ROC curve: the chance that a positive row outscores a negative one, with a
/// tie counting half. With several classes it is one against the rest, averaged by class weight, and
/// with several labels their plain mean.
#[derive(Clone, Copy, Debug)]
pub struct Auc;

/// The area under the precision-recall curve, interpolated as Davis and Goadrich do. Several classes
/// or labels have their plain mean.
#[derive(Clone, Copy, Debug)]
pub struct PrAuc;

fn check(targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
    class_labels(targets, outputs)?;
    let varied = targets.labels.chunks(targets.width).any(|labels| labels != targets.row(0));
    require(varied, "rows of more than one class")
}

impl Metric for Auc {
    fn name(&self) -> &str {
        "auc"
    }

    fn higher_is_better(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        check(targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        mean_area(
            targets,
            predictions,
            targets.width == 1,
            |(above, _), (up, down)| down * (above + up / 2.0),
            |up, down| up * down,
        )
    }
}

impl Metric for PrAuc {
    fn name(&self) -> &str {
        "aucpr"
    }

    fn higher_is_better(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        check(targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        // The integral of precision over the true positives, as false ones rise in step with them.
        let strip = |(hits, misses): (f64, f64), (up, down): (f64, f64)| {
            let (share, before) = (up / (up + down), hits + misses);
            let excess = if before > 0.0 {
                (hits - share * before) * ln(1.0 + (up + down) / before)
            } else {
                0.0
            };
            share * (up + excess)
        };
        mean_area(targets, predictions, false, strip, |up, _| up)
    }
}

/// The mean over the outputs that have both kinds of row, `by_weight` of their positives or plain.
/// `strip(weights so far, a step's weights)` is what a step adds, and `whole` the largest area.
fn mean_area(
    targets: &Targets<'_>,
    predictions: &Predictions<'_>,
    by_weight: bool,
    strip: impl Fn((f64, f64), (f64, f64)) -> f64,
    whole: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    for output in 0..predictions.outputs {
        let (mut area, mut passed) = (0.0, (0.0, 0.0));
        for tied in paced(ranked(targets, predictions, output).chunk_by(|a, b| a[0] == b[0])) {
            let step = tied.iter().fold((0.0, 0.0), |sum, row| (sum.0 + row[1], sum.1 + row[2]));
            area += strip(passed, step);
            passed = (passed.0 + step.0, passed.1 + step.1);
        }
        if passed.0 > 0.0 && passed.1 > 0.0 {
            let weight = if by_weight && predictions.outputs > 1 { passed.0 } else { 1.0 };
            (sum, total) = (sum + weight * area / whole(passed.0, passed.1), total + weight);
        }
    }
    sum / total
}

/// Each row's score with its positive and its negative weight, from the highest score.
fn ranked(targets: &Targets<'_>, predictions: &Predictions<'_>, output: usize) -> Buffer<[f64; 3]> {
    let row = |row: usize| {
        let share = match targets.row(row) {
            [class] if predictions.outputs > 1 => f64::from(*class == output as f64),
            labels => labels[output],
        };
        let weight = targets.weight(row);
        [predictions.row(row)[output] + 0.0, weight * share, weight * (1.0 - share)]
    };
    let mut rows = Buffer::from_fn(targets.rows(), row);
    // The weights are in the key so that the sums have one order.
    order::par_sort(&mut rows, &|a: &[f64; 3], b| {
        b[0].total_cmp(&a[0]).then_with(|| a[1].total_cmp(&b[1]).then(a[2].total_cmp(&b[2])))
    });
    rows
}
