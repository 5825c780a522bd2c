use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Model;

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

/// What decides one row's score in a model that is not a plain sum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The median's tree, or the trees of the last stage that the row entered.
    pub trees: Range<usize>,
    /// What is taken from their sum.
    pub threshold: f64,
    /// That sum less the threshold.
    pub score: f64,
}

impl Model {
    /// What decides a row's score among these trees, or `None` if the model adds them all. `read`
    /// gives the row's value in a column, and `ranked` is room to work in.
    pub fn verdict(
        &self,
        trees: Range<usize>,
        mut read: impl FnMut(usize) -> f64,
        ranked: &mut Vec<(f64, usize)>,
    ) -> Option<Verdict> {
        let mut sum = |trees: Range<usize>| {
            let mut sum = [0.0];
            self.trees()[trees].iter().for_each(|tree| tree.add_to(&mut sum, &mut read));
            sum[0]
        };
        let mut verdict = Verdict::default();
        match &self.header().combine {
            Combine::Sum => return None,
            Combine::WeightedMedian => {
                ranked.clear();
                ranked.extend(trees.map(|tree| (sum(tree..tree + 1), tree)));
                if let Some((score, tree)) = weighted_median(ranked, &self.header().votes) {
                    verdict = Verdict { trees: tree..tree + 1, threshold: 0.0, score };
                }
            }
            Combine::Cascade(stages) => {
                for &Stage { trees, threshold } in stages {
                    let trees = verdict.trees.end..verdict.trees.end + trees;
                    verdict = Verdict { score: sum(trees.clone()) - threshold, trees, threshold };
                    if verdict.score <= 0.0 {
                        break;
                    }
                }
            }
        }
        Some(verdict)
    }
}

/// The weighted median of pairs of a value and its tree, which it reorders.
fn weighted_median(values: &mut [(f64, usize)], votes: &[f64]) -> Option<(f64, usize)> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let half = 0.5 * values.iter().map(|&(_, tree)| votes[tree]).sum::<f64>();
    let mut below = 0.0;
    values.iter().copied().find(|&(_, tree)| {
        below += votes[tree];
        below >= half
    })
}
