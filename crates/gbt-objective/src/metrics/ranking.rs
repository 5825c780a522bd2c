use gbt_kernel::{Buffer, pace};
use rayon::prelude::*;

use super::each_row;
use crate::losses::{Relevance, discounts, gain, require};
use crate::{Metric, Predictions, Targets};

/// NDCG or mean average precision: the mean over the queries, each with the mean weight of its rows.
///
/// Tied scores count as the mean over all their orders, so a constant model scores as chance does.
#[derive(Clone, Debug)]
pub struct Ranking {
    name: String,
    relevance: Relevance,
    top: usize,
    /// The score of a query with no relevant row.
    if_empty: f64,
}

impl Ranking {
    /// NDCG of the `top` ranks or all, with the gain 2ʸ − 1 if `exponential`, or else y.
    pub fn ndcg(top: Option<usize>, exponential: bool) -> Self {
        Self::new("ndcg", Relevance::Ndcg { exponential }, top)
    }

    /// Average precision of the `top` ranks or all, for labels 0 and 1. It divides by the number
    /// of relevant rows, or by `top` if that is less.
    pub fn map(top: Option<usize>) -> Self {
        Self::new("map", Relevance::Map, top)
    }

    /// The same, but a query with no relevant row scores 0 and not 1.
    pub fn strict(self) -> Self {
        Self { name: self.name + "-", if_empty: 0.0, ..self }
    }

    fn new(kind: &str, relevance: Relevance, top: Option<usize>) -> Self {
        let name = top.map_or(kind.into(), |top| format!("{kind}@{top}"));
        Self { name, relevance, top: top.unwrap_or(usize::MAX), if_empty: 1.0 }
    }

    /// `rows` are scores with their gains. There are `discounts` for the ranks that count.
    fn of_query(&self, rows: &mut [(f64, f64)], discounts: &[f64]) -> f64 {
        rows.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let is_map = self.relevance == Relevance::Map;
        let best = rows.iter().zip(discounts);
        let ideal: f64 =
            best.map(|(row, discount)| if is_map { row.1 } else { row.1 * discount }).sum();
        if ideal == 0.0 {
            return self.if_empty;
        }
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut sum, mut start, mut found) = (0.0, 0, 0.0);
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            let (gains, count) = (tied.iter().map(|row| row.1).sum::<f64>(), tied.len() as f64);
            for (rank, discount) in discounts.iter().enumerate().skip(start).take(tied.len()) {
                // If this row is relevant, how many of the tied ones before it are expected to be.
                let before = (rank - start) as f64 * (gains - 1.0) / (count - 1.0).max(1.0);
                let worth =
                    if is_map { (found + before + 1.0) / (rank + 1) as f64 } else { *discount };
                sum += gains / count * worth;
            }
            (start, found) = (start + tied.len(), found + gains);
        }
        sum / ideal
    }
}

impl Metric for Ranking {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_additive(&self) -> bool {
        true
    }

    fn higher_is_better(&self) -> bool {
        true
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        require(targets.query_ids.is_some(), "each row's query (qid, or --group)")?;
        require(outputs == 1 && targets.width == 1, "one label and one prediction a row")?;
        each_row(targets, |labels| self.relevance.check_label(labels[0]))
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        let queries = targets.queries().map(|query| [query.start, query.end]);
        let queries = Buffer::collect(targets.queries().count(), queries);
        let longest = queries.iter().map(|[start, end]| end - start).max().unwrap_or(0);
        let discounts = discounts(longest.min(self.top));
        let exponential = self.relevance == Relevance::Ndcg { exponential: true };
        let score =
            |rows: &mut Vec<(f64, f64)>,
             (score, weight, &[start, end]): (&mut f64, &mut f64, &[usize; 2])| {
                pace();
                *weight = targets.slice(start..end).total_weight() / (end - start) as f64;
                rows.clear();
                rows.extend((start..end).map(|row| {
                    (predictions.values[row] + 0.0, gain(targets.labels[row], exponential))
                }));
                *score = self.of_query(rows, &discounts);
            };
        let [mut scores, mut weights] = [(); 2].map(|()| Buffer::paged(queries.len()));
        let each = (&mut scores[..], &mut weights[..], &queries[..]).into_par_iter();
        each.with_min_len(32).for_each_init(Vec::new, score);
        targets
            .labelled(&scores, 1)
            .in_queries(None)
            .weighted(Some(&weights))
            .mean(|query| scores[query])
    }
}
