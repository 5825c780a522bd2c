use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How the values that a row gets from the trees become its score.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    /// They are added, in order.
    #[default]
    Sum,
    /// AdaBoost.R2: the lowest value at which the [votes](crate::Header::votes) of the trees with
    /// values up to it reach half of all votes. The model has one output.
    WeightedMedian,
    /// Each stage adds its own trees and takes away its threshold. The score is that of the first
    /// stage where this is not positive, or else of the last. The model has one output.
    Cascade(Vec<Stage>),
}

/// One stage of a cascade.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// The number of its trees, which follow those of the stage before.
    pub trees: usize,
    /// What their sum must exceed for a row to go on.
    pub threshold: f64,
}

impl Stage {
    /// Each stage's trees and threshold.
    pub fn ranges(stages: &[Self]) -> impl Iterator<Item = (Range<usize>, f64)> {
        stages.iter().scan(0, |end, stage| {
            *end += stage.trees;
            Some((*end - stage.trees..*end, stage.threshold))
        })
    }
}

/// The weighted median of pairs of a value and its tree, which it reorders. Without any, it is 0.
pub(crate) fn weighted_median(values: &mut [(f64, usize)], votes: &[f64]) -> (f64, usize) {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let half = 0.5 * values.iter().map(|&(_, tree)| votes[tree]).sum::<f64>();
    let mut below = 0.0;
    let reaches = |&(_, tree): &(f64, usize)| {
        below += votes[tree];
        below >= half
    };
    values.iter().copied().find(reaches).unwrap_or_default()
}
