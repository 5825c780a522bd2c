//! Following validation sets round by round.

use std::sync::Arc;

use gbt_kernel::Buffer;
use gbt_model::{Header, Scorer, Tree};
use gbt_objective::Metric;
use gbt_table::Features;
use rayon::prelude::*;

use crate::Error;
use crate::adaboost::RunningMedian;
use crate::evaluate::{check, measure, to_margins};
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
    /// For each output and then each row.
    offsets: Option<Buffer<f64>>,
    /// The sum of the trees so far, for each row and then each output.
    sums: Buffer<f64>,
    /// Room for the margins, and for the values.
    room: [Buffer<f64>; 2],
    /// For a weighted median, in which case `sums` has only the last tree.
    medians: Vec<RunningMedian>,
    /// For a cascade, the score of each row that a stage has rejected. `sums` has only the last stage.
    rejections: Vec<Option<f64>>,
}

impl Set<'_> {
    /// Puts the rows' scores, without the start and the offsets, in the room for the margins.
    fn read(&mut self, reading: Reading) {
        let (scores, sums) = (&mut self.room[0], &mut self.sums);
        match reading {
            Reading::Sum(scale) => scores.update(|first, run| {
                run.iter_mut().zip(&sums[first..]).for_each(|(score, sum)| *score = sum * scale);
            }),
            Reading::Median(vote) => {
                self.medians.resize_with(sums.len(), RunningMedian::default);
                let rows = (&mut scores[..], &mut self.medians, &mut sums[..]).into_par_iter();
                rows.for_each(|(score, median, sum)| {
                    *score = median.add(std::mem::take(sum), vote)
                });
            }
            Reading::Stage { threshold, closes } => {
                self.rejections.resize(sums.len(), None);
                let score = |(rejection, sum): (&mut Option<f64>, &mut f64)| {
                    let score = rejection.unwrap_or(*sum - threshold);
                    if closes {
                        (*rejection, *sum) = ((score <= 0.0).then_some(score), 0.0);
                    }
                    score
                };
                let rows = self.rejections.iter_mut().zip(&mut sums[..]).map(score);
                scores.iter_mut().zip(rows).for_each(|(to, score)| *to = score);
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
            let offsets = rows.offsets(outputs)?;
            let (features, count) = (header.schema.bind(&rows.data.table)?, rows.count());
            if offsets.is_none() {
                header.read_offsets(&[], count)?;
            }
            Ok(Set {
                rows,
                features,
                offsets,
                sums: Buffer::paged(count * outputs),
                room: [(); 2].map(|()| Buffer::paged(count * outputs)),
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

    /// Each set's rows.
    pub fn rows(&self) -> impl Iterator<Item = &Rows<'a>> {
        self.sets.iter().map(|set| &set.rows)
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
            set.read(reading);
            let [margins, room] = &mut set.room;
            to_margins(header, margins, set.offsets.as_deref());
            let values = measure(&self.metrics, &set.rows.targets(), margins, room, header);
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
    /// Takes in the curve's value for the next `round`, and says whether to stop.
    pub fn has_stalled(&mut self, curve: Option<&Curve>, round: usize) -> bool {
        let Some(Curve { values, .. }) = curve.filter(|_| self.patience > 0) else { return false };
        let sign = if self.higher_is_better { -1.0 } else { 1.0 };
        if self.best.is_none_or(|best| sign * values[round] < sign * values[best]) {
            self.best = Some(round);
        }
        self.best.is_some_and(|best| round - best >= self.patience)
    }
}
