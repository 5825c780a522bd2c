use std::ops::Range;

use fearless_simd::dispatch;
use gbt_kernel::{Buffer, ExactSum, Team, pace, paced, simd};
use rayon::prelude::*;

/// Terms for one task of a parallel sum.
const TASK_TERMS: usize = 8192;
const BATCH_TERMS: usize = 256;

/// What a set of rows should be predicted as, and how much each row matters.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets<'a> {
    /// `width` labels a row, row by row. A class's label is its position among the sorted classes.
    pub labels: &'a [f64],
    /// The number of labels a row.
    pub width: usize,
    /// One positive weight a row, or `None` if all are 1.
    pub weights: Option<&'a [f64]>,
    /// Each row's query. A query's rows are adjacent. `None` means that there are no queries.
    pub query_ids: Option<&'a [usize]>,
    /// Whether other workers have more of the rows, which sums and means then take in.
    is_partial: bool,
}

impl<'a> Targets<'a> {
    /// Rows of one label and weight 1.
    pub fn new(labels: &'a [f64]) -> Self {
        Self { labels, width: 1, weights: None, query_ids: None, is_partial: false }
    }

    /// The same rows with other labels, `width` a row.
    pub fn labelled(self, labels: &'a [f64], width: usize) -> Self {
        Self { labels, width, ..self }
    }

    /// The same rows with these weights.
    pub fn weighted(self, weights: Option<&'a [f64]>) -> Self {
        Self { weights, ..self }
    }

    /// The same rows in these queries.
    pub fn in_queries(self, query_ids: Option<&'a [usize]>) -> Self {
        Self { query_ids, ..self }
    }

    /// The same rows as this worker's share of those of the current [`Team`].
    pub fn among_workers(self) -> Self {
        Self { is_partial: true, ..self }
    }

    /// The workers that hold the rows between them.
    pub fn team(&self) -> Team {
        if self.is_partial { Team::current() } else { Team::default() }
    }

    /// The number of rows on this worker.
    pub fn rows(&self) -> usize {
        self.labels.len() / self.width
    }

    /// A run of this worker's rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            labels: &self.labels[rows.start * self.width..rows.end * self.width],
            width: self.width,
            weights: self.weights.map(|all| &all[rows.clone()]),
            query_ids: self.query_ids.map(|all| &all[rows]),
            is_partial: false,
        }
    }

    /// One row's labels.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [f64] {
        &self.labels[row * self.width..][..self.width]
    }

    /// Every row's label at this position.
    pub fn column(&self, position: usize) -> Buffer<f64> {
        Buffer::from_fn(self.rows(), |row| self.labels[row * self.width + position])
    }

    /// One row's weight.
    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The rows of each query.
    pub fn queries(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        paced(self.query_ids.unwrap_or_default().chunk_by(|a, b| a == b)).scan(0, |start, query| {
            *start += query.len();
            Some(*start - query.len()..*start)
        })
    }

    /// The sum of the rows' weights.
    pub fn total_weight(&self) -> f64 {
        if self.weights.is_some() { self.sum(|_| 1.0) } else { self.team().sum(self.rows()) as f64 }
    }

    /// The weighted mean of `term(row)`. The sums are exact, so it depends on neither the order of
    /// the rows nor the number of threads or workers.
    pub fn mean(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        self.sum(term) / self.total_weight()
    }

    /// The weighted sum of `term(row)`, exact as [`mean`](Self::mean) is.
    pub fn sum(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        let rows = self.rows();
        let task = |task: usize| {
            pace();
            let (mut sum, mut terms) = (ExactSum::default(), [0.0; BATCH_TERMS]);
            let end = rows.min((task + 1) * TASK_TERMS);
            for start in (task * TASK_TERMS..end).step_by(BATCH_TERMS) {
                let terms = &mut terms[..BATCH_TERMS.min(end - start)];
                dispatch!(simd::level(), _ => for (at, value) in terms.iter_mut().enumerate() {
                    *value = term(start + at);
                });
                terms.iter().zip(start..).for_each(|(term, row)| sum.add(term * self.weight(row)));
            }
            sum
        };
        let tasks = (0..rows.div_ceil(TASK_TERMS)).into_par_iter().map(task);
        let mut sum = [if rows <= TASK_TERMS {
            task(0)
        } else {
            tasks.reduce(ExactSum::default, ExactSum::merge)
        }];
        self.team().merge(&mut sum);
        sum[0].value()
    }
}
