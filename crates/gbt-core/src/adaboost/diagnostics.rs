//! AdaBoost's theory, made visible.

use std::collections::BTreeSet;

use gbt_model::Tree;

use crate::problem::Problem;

/// One round of AdaBoost.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoundReport {
    /// ε, the learner's weighted error or, in regression, its mean relative loss.
    pub error: f64,
    /// α, its vote. For classes it is Freund and Schapire's, which is half of scikit-learn's.
    pub alpha: f64,
    /// The share of the training rows' weight that the ensemble so far gets wrong, for classes.
    pub training_error: Option<f64>,
    /// ∏Zₜ, which that never exceeds. Real AdaBoost has none for more than two classes.
    pub bound: Option<f64>,
}

/// One stage of a cascade. The rates are among the held-out rows that reach it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageReport {
    /// The number of its trees.
    pub trees: usize,
    /// The number of negative rows that it was trained on.
    pub negatives: usize,
    /// The share of the positive rows that pass.
    pub detection_rate: f64,
    /// The share of the negative rows that pass.
    pub false_positive_rate: f64,
}

/// How AdaBoost went, up to the last round that the model kept. A cascade has only `stages`,
/// `columns` and `ended`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// Each round.
    pub rounds: Vec<RoundReport>,
    /// Each stage of a cascade.
    pub stages: Vec<StageReport>,
    /// The training rows, as their numbers in the data set.
    pub rows: Vec<usize>,
    /// Their final weights, which sum to 1.
    pub weights: Vec<f64>,
    /// For classes, their margins from −1 to 1: the votes for the true class less those for the
    /// best other, over all votes.
    pub margins: Vec<f64>,
    /// For each column, its share of a tree's gain, averaged over the trees by their votes.
    pub importances: Vec<f64>,
    /// The columns that the trees use, in the order that they were first chosen.
    pub columns: Vec<usize>,
    /// Why training ended by itself, if it did.
    pub ended: Option<&'static str>,
}

impl Diagnostics {
    pub(super) fn new(problem: &Problem<'_>, trees: &[Tree], mut weights: Vec<f64>) -> Self {
        let (count, mut seen) = (weights.len(), BTreeSet::new());
        weights.iter_mut().for_each(|weight| *weight /= count as f64);
        let columns =
            trees.iter().flat_map(Tree::columns).filter(|&column| seen.insert(column)).collect();
        let (votes, mut importances) =
            (&problem.header.votes, vec![0.0; problem.header.schema.width()]);
        let all_votes: f64 = votes.iter().sum();
        for (tree, vote) in trees.iter().zip(votes) {
            let gain: f64 = tree.branches().map(|(_, branch)| branch.gain).sum();
            tree.branches().for_each(|(_, branch)| {
                importances[branch.column] += branch.gain / gain * vote / all_votes
            });
        }
        Self {
            importances,
            rows: (0..count).map(|row| problem.rows.original(row)).collect(),
            weights,
            columns,
            ..Self::default()
        }
    }

    /// The `count` rows with the heaviest final weights, each with its weight. They are the
    /// likeliest to be mislabelled.
    pub fn heaviest_rows(&self, count: usize) -> Vec<(usize, f64)> {
        let mut rows: Vec<_> =
            self.rows.iter().copied().zip(self.weights.iter().copied()).collect();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        rows.truncate(count);
        rows
    }

    /// The least margin, and those that divide the rows into `parts`, up to the greatest.
    pub fn margin_quantiles(&self, parts: usize) -> Vec<f64> {
        let mut sorted = self.margins.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let last = sorted.len().saturating_sub(1);
        (0..=parts).filter_map(|part| sorted.get(part * last / parts.max(1)).copied()).collect()
    }
}
