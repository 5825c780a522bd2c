//! What workers that each hold some of the rows must tell each other, beside sums.

use std::collections::{BTreeMap, BTreeSet};

use gbt_kernel::collective::Error::OutOfStep;
use gbt_kernel::{Team, paced};
use gbt_objective::{Predictions, Targets};
use gbt_table::{Column, ColumnType};

use crate::params::{Booster, Device};
use crate::{Dataset, Error, Params};

/// Refuses what cannot be shared, and workers that were given different jobs.
pub(crate) fn check(
    team: &Team,
    params: &Params,
    sets: &[&Dataset<'_>],
    has_finder: bool,
) -> Result<(), Error> {
    let holds_out = params.validation_fraction > Some(0.0)
        || (params.early_stopping_rounds > Some(0) && sets.len() == 1);
    let refused = [
        (params.booster.is_some_and(Booster::reweighs_rows), "AdaBoost"),
        (params.device == Some(Device::Gpu), "the `device` gpu"),
        (has_finder, "a custom finder"),
        (holds_out, "holding rows out; give a validation set"),
    ];
    if let Some((_, what)) = refused.iter().find(|(is_asked, _)| *is_asked) {
        return Err(Error::Parameter(format!("several workers cannot share {what}")));
    }
    let checkpoint = params.checkpoint.as_ref().map(|_| String::new());
    let shared =
        Params { n_jobs: None, memory_limit: None, cache_dir: None, checkpoint, ..params.clone() };
    let shape = |data: &&Dataset<'_>| {
        let Dataset { table, labels, weights, offsets, groups, task, .. } = data;
        let counts =
            [table.width(), labels.len(), weights.iter().len(), offsets.len(), groups.iter().len()];
        format!("{counts:?} {:?} {task:?}", table.names())
    };
    agree(team, &(shared, sets.iter().map(shape).collect::<Vec<_>>()))
}

/// Fails unless `what` is the same on every worker.
pub(crate) fn agree(team: &Team, what: &impl std::fmt::Debug) -> Result<(), Error> {
    if !team.is_shared() || team.agrees(crc32fast::hash(format!("{what:?}").as_bytes()).into()) {
        return Ok(());
    }
    Err(gbt_kernel::Error::from(OutOfStep).into())
}

/// All the workers' numbers of rows of each level.
pub(crate) fn level_counts(team: &Team, own: BTreeMap<String, usize>) -> BTreeMap<String, usize> {
    if !team.is_shared() {
        return own;
    }
    let mut totals = BTreeMap::new();
    for bytes in team.gather(&serde_json::to_vec(&own).unwrap_or_default()) {
        let theirs: BTreeMap<String, usize> = serde_json::from_slice(&bytes)
            .unwrap_or_else(|_| gbt_kernel::abandon(OutOfStep.into()));
        theirs.into_iter().for_each(|(level, rows)| *totals.entry(level).or_default() += rows);
    }
    totals
}

/// A column with the different values of all the workers' `labels`. Of numbers it has the lowest,
/// the highest, and `most` others or more if there are that many.
pub(crate) fn different_labels(team: &Team, labels: &Column<'_>, most: usize) -> Column<'static> {
    let (mut seen, mut ends) = (BTreeSet::new(), [f64::NAN; 2]);
    for label in paced(0..labels.len()).map(|row| labels.values().get(row)) {
        ends = [ends[0].min(label), ends[1].max(label)];
        if seen.len() <= most {
            seen.insert(label.to_bits());
        }
    }
    let own: Vec<f64> = seen.into_iter().map(f64::from_bits).chain(ends).collect();
    if let ColumnType::Text(_) = labels.column_type() {
        let own = Column::new(own).with_type(labels.column_type().clone());
        let texts =
            level_counts(team, (0..own.len()).filter_map(|at| Some((own.text(at)?, 1))).collect());
        return Column::from_texts(texts.keys().map(|text| Some(text.as_str())));
    }
    Column::new(team.gather(&own).concat()).with_type(labels.column_type().clone())
}

/// Calls `visit` with all the workers' rows, for a metric that is not a sum.
pub(crate) fn with_all_rows<T>(
    own: &Targets<'_>,
    predictions: &Predictions<'_>,
    visit: impl FnOnce(&Targets<'_>, &Predictions<'_>) -> T,
) -> T {
    let team = own.team();
    if !team.is_shared() {
        return visit(own, predictions);
    }
    let all = |own: &[f64]| team.gather(own).concat();
    let (labels, weights) = (all(own.labels), own.weights.map(all));
    // Each worker numbers its own queries.
    let queries = own.query_ids.map(|ids| {
        team.gather(&ids.iter().map(|id| id * team.size() + team.rank()).collect::<Vec<_>>())
            .concat()
    });
    let targets = Targets::new(&[])
        .labelled(&labels, own.width)
        .weighted(weights.as_deref())
        .in_queries(queries.as_deref());
    let (margins, values) = (all(predictions.margins), all(predictions.values));
    visit(&targets, &Predictions { margins: &margins, values: &values, ..*predictions })
}
