//! Following validation sets round by round.

use std::sync::Arc;

use gbt_model::{Header, Offsets, Scorer, Tree};
use gbt_objective::{Loss, Metric};
use gbt_table::Features;

use crate::dataset::Rows;
use crate::evaluate::{check, measure};
use crate::{Dataset, Error};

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
    labels: Vec<f64>,
    features: Features<'a>,
    /// The sum of the trees so far, for each row and then each output.
    sums: Vec<f64>,
}

pub(crate) struct Validation<'a> {
    header: &'a Header,
    sets: Vec<Set<'a>>,
    metrics: Vec<Arc<dyn Metric>>,
    /// For each set and then each metric.
    pub curves: Vec<Curve>,
    /// The first round at which the last curve was at its best.
    pub best_round: Option<usize>,
}

impl<'a> Validation<'a> {
    pub fn new(
        data: &[(String, Dataset<'a>)],
        header: &'a Header,
        loss: &dyn Loss,
        metrics: Vec<Arc<dyn Metric>>,
    ) -> Result<Self, Error> {
        let prepare = |data: &Dataset<'a>| {
            let rows = data.weighted_rows()?;
            let labels = rows.encode_labels(header.classes.as_ref(), Some(loss))?;
            check(&metrics, &rows.targets(&labels), loss.outputs())?;
            let features = header.schema.bind(&rows.table)?;
            Ok(Set { sums: vec![0.0; labels.len() * loss.outputs()], rows, labels, features })
        };
        let (mut sets, mut curves) = (Vec::new(), Vec::new());
        for (name, data) in data {
            let wrap =
                |problem: Error| Error::Validation { name: name.clone(), problem: problem.into() };
            sets.push(prepare(data).map_err(wrap)?);
            let curve = |metric: &Arc<dyn Metric>| Curve {
                set: name.clone(),
                metric: metric.name().into(),
                values: Vec::new(),
            };
            curves.extend(metrics.iter().map(curve));
        }
        Ok(Self { header, sets, metrics, curves, best_round: None })
    }

    /// The curves and the best round.
    pub fn finish(self) -> (Vec<Curve>, Option<usize>) {
        (self.curves, self.best_round)
    }

    pub fn add_round(&mut self, trees: &[Tree]) {
        if self.sets.is_empty() {
            return;
        }
        let scorer = Scorer::new(trees);
        for (set, curves) in self.sets.iter_mut().zip(self.curves.chunks_mut(self.metrics.len())) {
            scorer.add_scores(&set.features, &mut set.sums);
            let mut margins = set.sums.clone();
            self.header.to_margins(&mut margins, &Offsets::default(), 0);
            let values =
                measure(&self.metrics, &set.rows.targets(&set.labels), &margins, self.header);
            curves.iter_mut().zip(values).for_each(|(curve, value)| curve.values.push(value));
        }
        let values = &self.curves[self.curves.len() - 1].values;
        let sign = if self.metrics[self.metrics.len() - 1].higher_is_better() { -1.0 } else { 1.0 };
        let round = values.len() - 1;
        if self
            .best_round
            .is_none_or(|best| sign * values[round] < sign * values[best] || values[best].is_nan())
        {
            self.best_round = Some(round);
        }
    }
}
