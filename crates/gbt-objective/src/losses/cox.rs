use std::sync::{Arc, Mutex, PoisonError};

use gbt_kernel::{Buffer, pace, paced};
use rayon::prelude::*;

use super::require;
use crate::math::ln;
use crate::{GradPair, Link, Loss, Metric, Reach, Targets, metrics};

const TASK_ROWS: usize = 8192;

/// Cox's proportional hazards: the negative partial log-likelihood, with Breslow's rule for ties.
/// A label is the time of the event or, if it is negative, minus the time of censoring. It predicts
/// the hazard ratio `eᶠ`.
///
/// ```text
/// ℓ = Σ over events of (ln R − f)        R = Σ eᶠ over the rows whose time is no earlier
/// ```
#[derive(Debug, Default)]
pub struct Cox {
    /// The last labels seen, which spares each round a sort.
    sorted: Mutex<Option<Arc<Timeline>>>,
}

/// The distinct times of a set of labels.
#[derive(Debug)]
struct Timeline {
    labels: Buffer<f64>,
    /// For each row, how many distinct times of events there are up to and including its own.
    spans: Buffer<usize>,
    events: usize,
}

impl Timeline {
    fn new(labels: &[f64]) -> Self {
        let mut times =
            Buffer::collect(labels.len(), labels.iter().copied().filter(|&label| label > 0.0));
        gbt_kernel::order::par_sort(&mut times, &f64::total_cmp);
        // The distinct times are looked up at random, so they are never paged.
        let times: Vec<f64> = paced(times.chunk_by(f64::eq)).map(|tied| tied[0]).collect();
        let span = |row: usize| times.partition_point(|&time| time <= labels[row].abs());
        Self {
            labels: labels.into(),
            spans: Buffer::from_fn(labels.len(), span),
            events: times.len(),
        }
    }
}

struct Risks {
    timeline: Arc<Timeline>,
    /// Each row's `eᶠ`, over that of `highest`.
    hazards: Buffer<f64>,
    highest: f64,
    /// For each span, `R` and the weight of the events that start it.
    sets: Vec<[f64; 2]>,
}

impl Cox {
    fn risks(&self, targets: &Targets<'_>, scores: &[f64]) -> Risks {
        let last = || self.sorted.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().clone().filter(|known| *known.labels == *targets.labels);
        let timeline = known.unwrap_or_else(|| Arc::new(Timeline::new(targets.labels)));
        *last() = Some(timeline.clone());

        let highest = |scores: &[f64]| {
            pace();
            scores.iter().copied().fold(f64::MIN, f64::max)
        };
        let highest = scores.par_chunks(TASK_ROWS).map(highest).reduce(|| f64::MIN, f64::max);
        let hazards = Buffer::from_runs(scores.len(), |first, hazards| {
            let pairs = hazards.iter_mut().zip(&scores[first..]);
            pairs.for_each(|(hazard, score)| *hazard = (score - highest).max(-300.0));
            Link::Exp.apply(hazards, 1);
        });
        let mut sets = vec![[0.0; 2]; timeline.events + 1];
        for (row, (&span, hazard)) in paced(timeline.spans.iter().zip(&*hazards)).enumerate() {
            let (weight, [at_risk, events]) = (targets.weight(row), &mut sets[span]);
            *at_risk += weight * hazard;
            *events += weight * f64::from(targets.labels[row] > 0.0);
        }
        (1..sets.len()).rev().for_each(|span| sets[span - 1][0] += sets[span][0]);
        Risks { timeline, hazards, highest, sets }
    }
}

impl Loss for Cox {
    fn name(&self) -> &str {
        "survival:cox"
    }

    fn outputs(&self) -> usize {
        1
    }

    fn reach(&self) -> Reach {
        Reach::All
    }

    fn link(&self) -> Link {
        Link::Exp
    }

    fn default_metric(&self) -> Option<Arc<dyn Metric>> {
        Some(Arc::new(metrics::CoxLikelihood::default()))
    }

    fn check_labels(&self, labels: &[f64]) -> Result<(), String> {
        require(labels[0] != 0.0, "times above 0, with a minus sign if censored")
    }

    /// Only ratios of hazards matter, so no constant is better than another.
    fn start(&self, _: &Targets<'_>, _: Option<&[f64]>) -> Vec<f64> {
        vec![0.0]
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        let Risks { timeline, highest, sets, .. } = self.risks(targets, scores);
        let surprise = |row: usize| ln(sets[timeline.spans[row]][0]) + highest - scores[row];
        targets.sum(|row| if targets.labels[row] > 0.0 { surprise(row) } else { 0.0 })
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        let Risks { timeline, hazards, mut sets, .. } = self.risks(targets, scores);
        // Each span now holds the sums of 1/R and 1/R² over the events up to it.
        let mut sums = [0.0; 2];
        for set in &mut sets {
            let [at_risk, events] = *set;
            sums = [sums[0] + events / at_risk, sums[1] + events / (at_risk * at_risk)];
            *set = sums;
        }
        out.par_iter_mut().enumerate().with_min_len(TASK_ROWS).for_each(|(row, pair)| {
            if row % TASK_ROWS == 0 {
                pace();
            }
            let (hazard, [first, second]) = (hazards[row], sets[timeline.spans[row]]);
            let h = hazard * (first - targets.weight(row) * hazard * second);
            *pair =
                GradPair::new(hazard * first - f64::from(targets.labels[row] > 0.0), h.max(0.0));
        });
    }
}
