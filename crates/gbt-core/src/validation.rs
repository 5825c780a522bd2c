//! Following validation sets round by round.

use std::sync::Arc;

use gbt_model::{Header, Offsets, Scorer, Tree};
use gbt_objective::Metric;
use gbt_table::Features;
use rayon::prelude::*;

use crate::Error;
use crate::adaboost::RunningMedian;
use crate::evaluate::{check, measure};
use crate::rows::Rows;
use crate::run::Reading;

/// One metric of one validation set, after each round.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// The validation set's name.
    pub set: String,
    /// The metric's name.
    pub metric: String,
    /// Its values.
    pub values: Vec<f64>,
}

struct Set<'a> {
    rows: Rows<'a>,
    features: Features<'a>,
    offsets: Offsets,
    /// The sum of the trees so far, for each row and then each output.
    sums: Vec<f64>,
    /// For a weighted median, in which case `sums` has only the last tree.
    medians: Vec<RunningMedian>,
    /// For a cascade, the score of each row that a stage has rejected. `sums` has only the last stage.
    rejections: Vec<Option<f64>>,
}

impl Set<'_> {
    /// The rows' scores, without the start and the offsets.
    fn read(&mut self, reading: Reading) -> Vec<f64> {
        match reading {
            Reading::Sum(scale) => self.sums.iter().map(|sum| sum * scale).collect(),
            Reading::Median(vote) => {
                self.medians.resize_with(self.sums.len(), RunningMedian::default);
                let rows = (&mut self.medians, &mut self.sums).into_par_iter();
                rows.map(|(median, value)| median.add(std::mem::take(value), vote)).collect()
            }
            Reading::Stage { threshold, closes } => {
                self.rejections.resize(self.sums.len(), None);
                let score = |(rejection, sum): (&mut Option<f64>, &mut f64)| {
                    let score = rejection.unwrap_or(*sum - threshold);
                    if closes {
                        (*rejection, *sum) = ((score <= 0.0).then_some(score), 0.0);
                    }
                    score
                };
                self.rejections.iter_mut().zip(&mut self.sums).map(score).collect()
            }
        }
    }
}

pub(crate) struct Validation<'a> {
    sets: Vec<Set<'a>>,
    metrics: Vec<Arc<dyn Metric>>,
    /// For each set and then each metric.
    pub curves: Vec<Curve>,
}

impl<'a> Validation<'a> {
    /// The sets' labels must have been read.
    pub fn new(
        named_sets: Vec<(String, Rows<'a>)>,
        header: &Header,
        metrics: Vec<Arc<dyn Metric>>,
    ) -> Result<Self, Error> {
        let outputs = header.start.len();
        let prepare = |rows: Rows<'a>| {
            let rows = rows.grouped()?;
            check(&metrics, &rows.targets(), outputs)?;
            rows.offsets(outputs)?;
            let (features, count) = (header.schema.bind(&rows.data.table)?, rows.count());
            let offsets = header.read_offsets(&rows.data.offsets, count)?;
            Ok(Set {
                rows,
                features,
                offsets,
                sums: vec![0.0; count * outputs],
                medians: Vec::new(),
                rejections: Vec::new(),
            })
        };
        let (mut sets, mut curves) = (Vec::new(), Vec::new());
        for (name, rows) in named_sets {
            sets.push(prepare(rows).map_err(|error: Error| error.in_validation(&name))?);
            let curve = |metric: &Arc<dyn Metric>| Curve {
                set: name.clone(),
                metric: metric.name().into(),
                values: Vec::new(),
            };
            curves.extend(metrics.iter().map(curve));
        }
        Ok(Self { sets, metrics, curves })
    }

    /// Whether the last curve should rise.
    pub fn higher_is_better(&self) -> bool {
        self.metrics.last().is_some_and(|metric| metric.higher_is_better())
    }

    pub fn add_trees(&mut self, trees: &[Tree]) {
        if !self.sets.is_empty() && !trees.is_empty() {
            let scorer = Scorer::new(trees);
            self.sets.iter_mut().for_each(|set| scorer.add_scores(&set.features, &mut set.sums));
        }
    }

    /// Adds a value to each curve.
    pub fn measure(&mut self, header: &Header, reading: Reading) {
        for (set, curves) in self.sets.iter_mut().zip(self.curves.chunks_mut(self.metrics.len())) {
            let mut margins = set.read(reading);
            header.to_margins(&mut margins, &set.offsets, 0);
            let values = measure(&self.metrics, &set.rows.targets(), &margins, header);
            curves.iter_mut().zip(values).for_each(|(curve, value)| curve.values.push(value));
        }
    }
}

/// Early stopping on one curve.
pub(crate) struct Stopper {
    /// The rounds to wait for a better value, or 0 to never stop.
    pub patience: usize,
    pub higher_is_better: bool,
    /// The first round at which the curve was at its best, if stopping is on.
    pub best: Option<usize>,
}

impl Stopper {
    /// Takes in the curve's latest value, and says whether to stop.
    pub fn has_stalled(&mut self, curve: Option<&Curve>) -> bool {
        let Some(Curve { values, .. }) = curve.filter(|_| self.patience > 0) else { return false };
        let (round, sign) = (values.len() - 1, if self.higher_is_better { -1.0 } else { 1.0 });
        if self.best.is_none_or(|best| sign * values[round] < sign * values[best]) {
            self.best = Some(round);
        }
        self.best.is_some_and(|best| round - best >= self.patience)
    }
}
