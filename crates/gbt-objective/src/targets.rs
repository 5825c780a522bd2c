use std::ops::Range;

use fearless_simd::dispatch;
use gbt_kernel::{ExactSum, simd};
use rayon::prelude::*;

/// Rows for one task of a parallel sum.
const TASK_ROWS: usize = 8192;
const BATCH_ROWS: usize = 256;

/// What a set of rows should be predicted as, and how much each row matters.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets<'a> {
    /// One label a row. A class's label is its position among the sorted classes.
    pub labels: &'a [f64],
    /// One positive weight a row, or `None` if all are 1.
    pub weights: Option<&'a [f64]>,
}

impl<'a> Targets<'a> {
    /// Rows of weight 1.
    pub fn new(labels: &'a [f64]) -> Self {
        Self { labels, weights: None }
    }

    /// The same rows with these weights.
    pub fn weighted(self, weights: Option<&'a [f64]>) -> Self {
        Self { weights, ..self }
    }

    /// A run of the rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self { labels: &self.labels[rows.clone()], weights: self.weights.map(|all| &all[rows]) }
    }

    /// One row's weight.
    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The weighted mean of `term(row, label)`. The sums are exact, so it depends on neither the
    /// order of the rows nor the number of threads.
    pub fn mean(&self, term: impl Fn(usize, f64) -> f64 + Sync) -> f64 {
        let total = match self.weights {
            Some(_) => self.sum(|_, _| 1.0),
            None => self.labels.len() as f64,
        };
        self.sum(term) / total
    }

    fn sum(&self, term: impl Fn(usize, f64) -> f64 + Sync) -> f64 {
        let task = |(task, labels): (usize, &[f64])| {
            let (mut sum, mut terms) = (ExactSum::default(), [0.0; BATCH_ROWS]);
            for (batch, labels) in labels.chunks(BATCH_ROWS).enumerate() {
                let start = task * TASK_ROWS + batch * BATCH_ROWS;
                let terms = &mut terms[..labels.len()];
                dispatch!(simd::level(), _ => for at in 0..labels.len() {
                    terms[at] = term(start + at, labels[at]);
                });
                terms.iter().zip(start..).for_each(|(term, row)| sum.add(term * self.weight(row)));
            }
            sum
        };
        let tasks = self.labels.par_chunks(TASK_ROWS).enumerate().map(task);
        tasks.reduce(ExactSum::default, ExactSum::merge).value()
    }
}
