//! A goal on one set of training rows, with every choice made.

use std::sync::Arc;

use gbt_kernel::{Buffer, Team, paced};
use gbt_model::Header;
use gbt_objective::batches::{Scores, derive, planes};
use gbt_objective::{GradPair, Link, Loss, Reach};
use gbt_table::Schema;

use crate::goal::Goal;
use crate::params::{Settings, Shape, quantile};
use crate::rows::Rows;
use crate::{Error, Part, Value, adaboost, class_weights, workers};

pub(crate) struct Problem<'a> {
    pub rows: Rows<'a>,
    /// For each output and then each row.
    pub offsets: Option<Buffer<f64>>,
    pub loss: Arc<dyn Loss>,
    pub settings: Settings,
    pub header: Header,
    /// See [`Shape::outliers`].
    pub has_outliers: bool,
    /// What the preset's search chose, if there was one.
    pub chosen: Vec<(&'static str, Value)>,
    pub notes: Vec<String>,
}

impl<'a> Problem<'a> {
    pub fn new(goal: &Goal<'_>, mut rows: Rows<'a>) -> Result<Self, Error> {
        let mut shape =
            Shape::new(rows.data.table.width(), &rows.targets(), goal.classes.is_some());
        let settings = goal.settings(&shape);
        let loss = goal.loss(&settings)?;
        let team = Team::current();
        if team.is_shared() && !loss.is_additive() {
            return Err(Error::Parameter(format!(
                "the loss `{}` needs all the rows on one worker",
                loss.name()
            )));
        }
        if loss.reach() == Reach::Query {
            rows = in_queries(rows, &settings.objective)?;
        }
        let is_weighted = team
            .any(paced(rows.weights.as_deref().unwrap_or_default()).any(|&weight| weight != 1.0));
        if let Some(weights) = rows.weights.as_mut().filter(|_| goal.params.is_auto()) {
            // Regularisation is in units of rows, so the weights' own scale must not matter.
            let unit = row_weight(weights);
            weights.update(|_, run| run.iter_mut().for_each(|weight| *weight /= unit));
        }
        class_weights::apply(&settings, goal.classes.as_ref(), &mut rows)?;
        let offsets = rows.offsets(loss.outputs())?;
        if loss.link() == Link::Softmax && rows.data.offsets.len() == 1 {
            return Err(Error::Data(
                "one offset for all classes changes no probability; give one for each class".into(),
            ));
        }

        let (mut header, notes) = match goal.initial {
            Some(model) => (resumed(model.header(), &settings, &*loss, &rows)?, Vec::new()),
            None => {
                let (schema, notes) = Schema::learn_from_part(
                    &rows.data.table,
                    &settings.schema_options(),
                    shape.rows,
                    |own| workers::level_counts(&team, own),
                )?;
                (
                    Header::new(
                        schema,
                        loss.link(),
                        starting_scores(&*loss, &rows, offsets.as_deref())?,
                    ),
                    notes,
                )
            }
        };
        let names = rows.data.names.clone();
        (header.targets, header.classes) = (names.targets, goal.classes.clone());
        (header.group, header.time, header.offset_names) = (names.group, names.time, names.offsets);
        header.weight = names.weight.filter(|_| is_weighted);
        (header.offsets, header.trees_per_round) =
            (rows.data.offsets.len(), loss.outputs() * settings.num_parallel_tree);
        (header.loss, header.loss_settings) =
            (loss.name().into(), loss.settings().into_iter().collect());

        if settings.booster.reweighs_rows() {
            adaboost::adapt(&mut header, &settings)?;
        }

        let mut problem = Self {
            rows,
            offsets,
            loss,
            settings,
            header,
            has_outliers: shape.outliers,
            chosen: Vec::new(),
            notes,
        };
        if problem.loss.link() == Link::Softmax
            && !problem.settings.monotone_constraints.0.is_empty()
        {
            let reason = "`monotone_constraints` cannot hold for the probabilities of three or more classes, which sum to 1";
            return Err(Error::Parameter(reason.into()));
        }
        shape.link = problem.loss.link();
        if goal.params.is_auto()
            && goal.classes.is_none()
            && matches!(shape.link, Link::Identity | Link::Exp)
        {
            shape.curvature = problem.curvature();
        }
        problem.settings = goal.settings(&shape);
        workers::agree(&team, &problem.header)?;
        Ok(problem)
    }

    /// The mean Hessian of a row of weight 1 at the start, for the output where that is least. It is
    /// rounded as the Hessians are.
    fn curvature(&self) -> f64 {
        let (targets, count) = (self.rows.targets(), self.rows.count());
        let mut pairs = Buffer::paged(count * self.loss.outputs());
        derive(
            &*self.loss,
            &targets,
            &Scores::flat(&self.header.start, self.offsets.as_deref()),
            &mut pairs,
        );
        let sum = |pairs: &[GradPair]| targets.weighted(None).sum(|row| pairs[row].h.into());
        let mean = planes(&pairs, self.loss.outputs()).map(sum).fold(f64::INFINITY, f64::min)
            / targets.total_weight();
        Some(f64::from(mean as f32)).filter(|mean| mean.is_normal() && *mean > 0.0).unwrap_or(1.0)
    }
}

/// The weight that stands for one row: the least if they look like counts of repeated rows, and
/// otherwise the median, which is a typical row's even beside a huge one.
fn row_weight(weights: &[f64]) -> f64 {
    let median = quantile(&mut Buffer::from(weights), 0.5);
    let team = Team::current();
    let least = team
        .gather(&[paced(weights).copied().fold(median, f64::min)])
        .concat()
        .into_iter()
        .fold(median, f64::min);
    let is_count = |weight: &f64| (weight / least - (weight / least).round()).abs() < 1e-9;
    if median <= 10.0 * least && !team.any(!paced(weights).all(is_count)) { least } else { median }
}

fn in_queries<'a>(rows: Rows<'a>, objective: &str) -> Result<Rows<'a>, Error> {
    if rows.groups.is_none() {
        return Err(Error::Parameter(format!(
            "the objective `{objective}` needs each row's query (qid, or --group)"
        )));
    }
    let rows = rows.grouped()?;
    let targets = rows.targets();
    for query in targets.queries() {
        let first = targets.weight(query.start);
        if let Some(row) = query.into_iter().find(|&row| targets.weight(row) != first) {
            let problem = format!(
                "the weight is {}, but another row of its query has {first}; ranking weighs whole queries",
                targets.weight(row)
            );
            return Err(rows.error(row, Part::Weight, problem));
        }
    }
    Ok(rows)
}

fn starting_scores(
    loss: &dyn Loss,
    rows: &Rows<'_>,
    offsets: Option<&[f64]>,
) -> Result<Vec<f64>, Error> {
    let start = loss.start(&rows.targets(), offsets);
    if start.len() != loss.outputs() || !start.iter().all(|score| score.is_finite()) {
        return Err(Error::Data(format!(
            "the loss `{}` must start from {} finite scores, but gave {start:?}",
            loss.name(),
            loss.outputs()
        )));
    }
    Ok(start)
}

/// The header of a model that is resumed, if new trees would mean what its own do.
fn resumed(
    header: &Header,
    settings: &Settings,
    loss: &dyn Loss,
    rows: &Rows<'_>,
) -> Result<Header, Error> {
    let recorded = settings.recorded();
    let is_changed = |name: &&str| {
        header.params.contains_key(*name) && header.params.get(*name) != recorded.get(*name)
    };
    let fixed = ["quantile_alpha", "num_parallel_tree", "categorical", "min_category_samples"];
    let missing_differs =
        !settings.missing.is_nan() && header.params.get("missing") != recorded.get("missing");
    let problem = if header.loss != loss.name() {
        format!("was trained with the loss `{}`, not `{}`", header.loss, loss.name())
    } else if header.link != loss.link() {
        format!(
            "has the link {:?}, but under this `preset` the loss has {:?}",
            header.link,
            loss.link()
        )
    } else if let Some(name) =
        fixed.into_iter().find(is_changed).or(missing_differs.then_some("missing"))
    {
        format!("was trained with another `{name}`, which cannot change")
    } else if header.start.len() != loss.outputs() {
        format!("has {} outputs, not {}", header.start.len(), loss.outputs())
    } else if header.trees_per_round != loss.outputs() * settings.num_parallel_tree {
        format!(
            "has {} trees a round, which `num_parallel_tree` must match",
            header.trees_per_round
        )
    } else if header.offsets > 0 && rows.data.offsets.is_empty() {
        "was trained with an offset, so these rows need one too".into()
    } else {
        return Ok(header.clone());
    };
    Err(Error::Parameter(format!("the initial model {problem}")))
}
