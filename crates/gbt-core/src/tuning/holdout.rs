//! The rows that trials hold out. They are chosen by content, so that neither the order of the rows
//! nor their division among workers changes the choice.

use std::sync::Arc;

use gbt_kernel::order::par_sort;
use gbt_kernel::{Buffer, Team, paced};
use gbt_objective::Metric;
use gbt_split::Sample;
use gbt_table::Table;

use crate::evaluate::{measure, to_margins};
use crate::folds::{Fold, Splitter};
use crate::problem::Problem;
use crate::rows::Rows;
use crate::{Error, fingerprint};

/// One fold of this worker's rows.
pub(super) struct Holdout<'a> {
    pub trained: Sample,
    tested: Buffer<usize>,
    rows: Rows<'a>,
    offsets: Option<Buffer<f64>>,
}

impl<'a> Holdout<'a> {
    /// The last `count` of `parts` folds, or none if there are too few groups or times.
    pub fn list(problem: &Problem<'a>, parts: usize, count: usize) -> Result<Vec<Self>, Error> {
        let rows = &problem.rows;
        let (order, splitter) = in_order(problem)?;
        let own = Team::current().sum_before(rows.count());
        let sample = |places: &[usize]| {
            let mut sample = Sample::paged(rows.count());
            for &place in paced(places) {
                let row = order[place].wrapping_sub(own);
                sample.get_mut(row).into_iter().for_each(|is_taken| *is_taken = 1);
            }
            sample
        };
        let holdout = |fold: &Fold| {
            let is_tested = sample(&fold.test);
            let tested = (0..rows.count()).filter(|&row| is_tested[row] == 1);
            let tested = Buffer::collect(fold.test.len().min(rows.count()), tested);
            let rows = rows.select(&tested)?;
            let offsets = rows.offsets(problem.loss.outputs())?;
            Ok(Self { trained: sample(&fold.train), tested, rows, offsets })
        };
        splitter.last_folds(parts, count).unwrap_or_default().iter().map(holdout).collect()
    }

    /// The metric of the held-out rows, signed so that lower is better. `sums` has the trees' sums
    /// for each output and then each of the problem's rows.
    pub fn loss(&self, problem: &Problem<'_>, metric: &Arc<dyn Metric>, sums: &[f64]) -> f64 {
        let (outputs, count) = (problem.loss.outputs(), problem.rows.count());
        let mut margins = Buffer::from_fn(self.tested.len() * outputs, |at| {
            sums[at % outputs * count + self.tested[at / outputs]]
        });
        to_margins(&problem.header, &mut margins, self.offsets.as_deref());
        let (metrics, mut room) = (std::slice::from_ref(metric), Buffer::paged(margins.len()));
        let value = measure(metrics, &self.rows.targets(), &margins, &mut room, &problem.header)[0];
        if metric.higher_is_better() { -value } else { value }
    }
}

/// All the workers' rows, numbered one worker after another, in an order that follows from their
/// content, and a splitter of the places in that order.
fn in_order(problem: &Problem<'_>) -> Result<(Buffer<usize>, Splitter), Error> {
    let (rows, team) = (&problem.rows, Team::current());
    let everyones = |own: Buffer<f64>| {
        if team.is_shared() { Buffer::from(&team.gather(&own).concat()[..]) } else { own }
    };
    let hashes = |table: &Table<'_>| {
        let hashes = fingerprint::of_rows(table);
        everyones(Buffer::from_fn(hashes.len(), |row| (hashes[row] >> 11) as f64))
    };
    let groups = rows.data.groups.clone().map(|groups| Table::from_columns([groups]));
    let groups = groups.transpose()?.as_ref().map(hashes);
    let (features, time) = (hashes(&rows.data.table), rows.time()?.map(everyones));
    let targets = rows.targets();
    let labels: Vec<_> = (0..targets.width).map(|at| everyones(targets.column(at))).collect();
    let weights = rows.weights.clone().map(everyones);
    let offsets = (!rows.data.offsets.is_empty()).then(|| {
        everyones(Buffer::from(&problem.offsets.as_deref().unwrap_or_default()[..rows.count()]))
    });

    // Labels and weights are compared and not hashed, so that their scale does not matter.
    let keys = groups.iter().chain([&features]).chain(&labels).chain(&time);
    let keys: Vec<&[f64]> = keys.chain(&weights).chain(&offsets).map(|key| &key[..]).collect();
    let mut order = Buffer::from_fn(features.len(), |row| row);
    par_sort(&mut order, &|&a, &b| {
        let mut orders = keys.iter().map(|key| key[a].total_cmp(&key[b]));
        orders.find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
    });

    let class = |place: usize| labels[0][order[place]];
    let groups = groups.map(|groups| {
        let runs = order.chunk_by(|&a, &b| groups[a] == groups[b]).enumerate();
        let numbers = runs.flat_map(|(group, rows)| std::iter::repeat_n(group, rows.len()));
        Buffer::collect(order.len(), numbers)
    });
    let splitter = Splitter::of(
        order.len(),
        problem.header.classes.is_some().then_some(class),
        groups,
        time.map(|time| Buffer::from_fn(order.len(), |place| time[order[place]])),
        problem.settings.random_state,
    );
    Ok((order, splitter))
}
