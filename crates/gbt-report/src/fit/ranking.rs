//! How good the top of each query's ranking is.

use gbt_objective::metrics::Ranking;
use gbt_objective::{Link, Metric, Targets};

use crate::subject::Predicted;
use crate::{Axis, Chart, Labels, Mark, Scale, Section};

/// The lengths of list at which NDCG is worked out. The last is also the most ranks that are shown.
const TOPS: [usize; 7] = [1, 2, 3, 5, 10, 15, 20];

pub(super) fn section(labels: &Labels<'_>, predicted: &Predicted) -> Section {
    let targets = &labels.targets;
    let tied = Predicted::new(vec![0.0; targets.rows()], Link::Identity, 1);
    let ndcg = |predicted: &Predicted| {
        let score = |top: usize| {
            let metric = Ranking::ndcg(Some(top), labels.options.exponential_gain);
            metric.check(targets, 1).ok()?;
            Some([top as f64, metric.evaluate(targets, &predicted.view())])
        };
        TOPS.into_iter().filter_map(score).collect::<Vec<_>>()
    };
    let by_top =
        Chart::new("NDCG of the top rows", Axis::new("rows counted", Scale::Counts), "NDCG")
            .with(Mark::Line, "model", ndcg(predicted))
            .with(Mark::Guide, "any order", ndcg(&tied));
    let by_rank = Chart::new("Relevance by rank", Axis::new("rank", Scale::Counts), "mean label")
        .with(Mark::Line, "model", mean_labels(targets, &predicted.values))
        .with(Mark::Line, "best order", mean_labels(targets, targets.labels))
        .with(Mark::Guide, "any order", mean_labels(targets, &tied.values));
    let text = "Each query's rows are put in order of prediction. Tied rows count as the mean over \
                all their orders.";
    Section::new("Fit", text).with_charts([by_top, by_rank])
}

/// The mean label at each rank, over the queries that are long enough to have it.
fn mean_labels(targets: &Targets<'_>, scores: &[f64]) -> Vec<[f64; 2]> {
    let mut sums = [[0.0; 2]; TOPS[TOPS.len() - 1]];
    for query in targets.queries() {
        let (weight, mut rows) = (targets.weight(query.start), query.collect::<Vec<_>>());
        rows.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let means = rows.chunk_by(|&a, &b| scores[a] == scores[b]).flat_map(|tied| {
            let sum: f64 = tied.iter().map(|&row| targets.labels[row]).sum();
            std::iter::repeat_n(sum / tied.len() as f64, tied.len())
        });
        for ([labels, weights], mean) in sums.iter_mut().zip(means) {
            (*labels, *weights) = (*labels + weight * mean, *weights + weight);
        }
    }
    (1..).zip(sums).map(|(rank, [labels, weights])| [f64::from(rank), labels / weights]).collect()
}
