//! Rows in the order of their scores, from which curves are read off.

use gbt_objective::Targets;
use rayon::prelude::*;

/// The rows that have one score.
pub(crate) struct Step {
    pub score: f64,
    pub weight: f64,
    /// The sum of their outcomes, each times its weight.
    pub outcome: f64,
}

/// Rows from the highest score to the lowest, with ties together.
pub(crate) struct Ranked {
    pub steps: Vec<Step>,
}

impl Ranked {
    /// `pair` gives a row's score and its outcome.
    pub fn new(targets: &Targets<'_>, pair: impl Fn(usize) -> (f64, f64)) -> Self {
        let step = |row: usize| {
            let ((score, outcome), weight) = (pair(row), targets.weight(row));
            Step { score: score + 0.0, weight, outcome: outcome * weight }
        };
        let mut steps: Vec<Step> = (0..targets.rows()).map(step).collect();
        // A stable sort gives the sums one order on any number of threads.
        steps.par_sort_by(|a, b| b.score.total_cmp(&a.score));
        steps.dedup_by(|next, kept| {
            let is_tie = next.score == kept.score;
            if is_tie {
                (kept.weight, kept.outcome) =
                    (kept.weight + next.weight, kept.outcome + next.outcome);
            }
            is_tie
        });
        Self { steps }
    }

    /// The running totals of the weight and of the outcome, after each step.
    pub fn totals(&self) -> impl Iterator<Item = (f64, f64)> {
        self.steps.iter().scan((0.0, 0.0), |sum, step| {
            *sum = (sum.0 + step.weight, sum.1 + step.outcome);
            Some(*sum)
        })
    }

    /// The mean score and the mean outcome in each of at most `count` bins. Rows count towards a bin
    /// half by their weight and half by their score, so that a few high scores get bins of their own.
    pub fn binned(&self, count: usize) -> Vec<[f64; 2]> {
        let lowest = self.steps.last().map_or(0.0, |step| step.score);
        let sizes = |step: &Step| [step.weight, step.weight * (step.score - lowest)];
        let totals = [0, 1].map(|at| self.steps.iter().map(|step| sizes(step)[at]).sum::<f64>());
        let (mut bins, mut passed) = (vec![[0.0; 3]; count], 0.0);
        for step in &self.steps {
            let share = (sizes(step)[0] / totals[0]).midpoint(sizes(step)[1] / totals[1]);
            let bin = ((passed + share / 2.0) * count as f64) as usize;
            passed += share;
            let terms = [step.weight, step.weight * step.score, step.outcome];
            bins[bin.min(count - 1)].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        let filled = bins.into_iter().rev().filter(|[weight, ..]| *weight > 0.0);
        filled.map(|[weight, scores, outcomes]| [scores / weight, outcomes / weight]).collect()
    }

    /// The score that has this share of the weight above it.
    pub fn score_below(&self, share: f64) -> f64 {
        let wanted = share * self.steps.iter().map(|step| step.weight).sum::<f64>();
        let at = self.totals().position(|(so_far, _)| so_far > wanted);
        self.steps[at.unwrap_or(self.steps.len() - 1)].score
    }
}

/// Enough bins to show a trend, but with enough rows in each that it is not noise.
pub(crate) fn bins_for(rows: usize) -> usize {
    (rows.isqrt() / 2).clamp(3, 20)
}
