//! Setting runs up.

use std::sync::Arc;

use gbt_kernel::Team;
use gbt_kernel::paging::Budget;
use gbt_model::Tree;
use gbt_objective::{Metric, Reach};

use super::{Trainer, Wanted};
use crate::adaboost::{Cascade, Classifier, Regressor};
use crate::booster::Booster;
use crate::evaluate::{MeanLoss, named};
use crate::goal::Goal;
use crate::problem::Problem;
use crate::rows::Rows;
use crate::run::{Learner, Run};
use crate::validation::Validation;
use crate::{Dataset, Device, Error, finders, params, tuning, workers};

/// The share of the rows that early stopping holds out when it has no validation set.
const USUAL_HOLDOUT: f64 = 0.1;
/// A cascade needs more, because each stage leaves fewer negatives to measure it by.
const CASCADE_HOLDOUT: f64 = 0.3;
/// AdaBoost's own state, which is never paged, and that of its finder.
const ADABOOST_ROW_BYTES: usize = 80;

impl<'a> Trainer<'a> {
    pub(crate) fn has_validation_sets(&self) -> bool {
        !self.validation.is_empty()
    }

    /// Checks the parameters and the rows, and settles what is to be learnt.
    pub(crate) fn read(&mut self, data: &Dataset<'a>) -> Result<(Goal<'a>, Rows<'a>), Error> {
        if self.finder.is_some() && self.params.tree_method.is_some() {
            return Err(Error::Parameter("give `tree_method` or a custom finder, not both".into()));
        }
        if self.finder.is_some() && self.params.device == Some(Device::Gpu) {
            return Err(Error::Parameter(
                "give the `device` gpu or a custom finder, not both".into(),
            ));
        }
        if self.finder.is_some() && self.params.booster == Some(params::Booster::Cascade) {
            return Err(Error::Parameter("a cascade takes no custom finder".into()));
        }
        let mut rows = Rows::new(data)?;
        if data.table.width() == 0 {
            return Err(Error::Data("there are no columns to learn from".into()));
        }
        Ok((Goal::new(&self.params, self.loss.take(), self.initial, &mut rows)?, rows))
    }

    pub(super) fn start_on_all(&mut self, data: &Dataset<'a>) -> Result<Run<'a>, Error> {
        let team = Team::current();
        if team.is_shared() {
            let sets: Vec<_> = self.validation.iter().map(|(_, data)| data).chain([data]).collect();
            workers::check(&team, &self.params, &sets, self.finder.is_some())?;
        }
        let (mut goal, mut rows) = self.read(data)?;
        let mut sets = Vec::new();
        for (name, data) in &self.validation {
            sets.push((
                name.clone(),
                goal.read_validation(data).map_err(|error| error.in_validation(name))?,
            ));
        }
        let is_cascade = goal.params.booster == Some(params::Booster::Cascade);
        let needs_set =
            sets.is_empty() && (is_cascade || goal.params.early_stopping_rounds > Some(0));
        if needs_set && self.params.validation_fraction == Some(0.0) {
            let what = if is_cascade { "a cascade" } else { "`early_stopping_rounds`" };
            return Err(Error::Parameter(format!(
                "{what} needs a validation set, or a `validation_fraction` above 0"
            )));
        }
        let share = goal.params.validation_fraction.filter(|&share| share > 0.0);
        let usual = if is_cascade { CASCADE_HOLDOUT } else { USUAL_HOLDOUT };
        goal.params.validation_fraction = share.or(needs_set.then_some(usual));
        let mut note = idle_columns(&goal, &rows, !sets.is_empty())?;
        if let Some(share) = goal.params.validation_fraction {
            let fold = goal.splitter(&rows)?.hold_out(share)?;
            let unused = rows.count() - fold.train.len() - fold.test.len();
            note = (unused > 0).then(|| {
                format!(
                    "{unused} rows are unused, to keep each group on one side of the split in time"
                )
            });
            sets.push(("holdout".into(), rows.select(&fold.test)?));
            rows = rows.select(&fold.train)?;
        }
        let mut run = self.start(&goal, rows, sets, true)?;
        run.problem.notes.extend(note);
        Ok(run)
    }

    /// A cascade sets its thresholds on the last of `sets` if it `may_tune` on that, and otherwise
    /// holds out some of `rows`.
    pub(crate) fn start(
        &mut self,
        goal: &Goal<'_>,
        mut rows: Rows<'a>,
        sets: Vec<(String, Rows<'a>)>,
        may_tune: bool,
    ) -> Result<Run<'a>, Error> {
        let held_out = match (goal.params.booster, sets.last()) {
            (Some(params::Booster::Cascade), Some((_, last))) if may_tune => Some(last.clone()),
            (Some(params::Booster::Cascade), _) => {
                let fold = goal.splitter(&rows)?.hold_out(CASCADE_HOLDOUT)?;
                let held_out = rows.select(&fold.test)?;
                rows = rows.select(&fold.train)?;
                Some(held_out)
            }
            _ => None,
        };
        let problem = Problem::new(goal, rows)?;
        let validation = Validation::new(sets, &problem.header, self.all_metrics(goal, &problem)?)?;
        let trees = goal.initial.map_or(Vec::new(), |model| model.trees().to_vec());
        if let Some(budget) = Budget::current().filter(|_| problem.settings.booster.reweighs_rows())
        {
            budget.reserve("AdaBoost's rows", problem.rows.count() * ADABOOST_ROW_BYTES)?;
        }
        Run::new(problem, validation, trees, |problem, trees| match held_out {
            Some(held_out) => Ok(Box::new(Cascade::new(problem, held_out)?)),
            None => self.learner(goal, problem, trees),
        })
    }

    fn all_metrics(
        &self,
        goal: &Goal<'_>,
        problem: &Problem<'_>,
    ) -> Result<Vec<Arc<dyn Metric>>, Error> {
        let Problem { settings, loss, .. } = problem;
        let options = settings.loss_options(goal.class_count(), goal.label_width);
        let listed = settings.eval_metric.iter().map(|name| named(name, &options));
        let added = self.metrics.iter().map(|wanted| match wanted {
            Wanted::Named(name) => named(name, &options),
            Wanted::Custom(metric) => Ok(metric.clone()),
        });
        let mut metrics = listed.chain(added).collect::<Result<Vec<_>, _>>()?;
        if metrics.is_empty() {
            metrics.push(match loss.default_metric() {
                _ if settings.booster.reweighs_rows() && goal.classes.is_some() => {
                    named("error", &options)?
                }
                Some(metric) => metric,
                None => Arc::new(MeanLoss(loss.clone())),
            });
        }
        Ok(metrics)
    }

    fn learner(
        &mut self,
        goal: &Goal<'_>,
        problem: &mut Problem<'a>,
        trees: &[Tree],
    ) -> Result<Box<dyn Learner + 'a>, Error> {
        let Problem { settings, header, rows, .. } = &*problem;
        let (schema, table) = (&header.schema, &rows.data.table);
        if goal.initial.is_some() {
            schema.bind(table)?;
        }
        let folds = tuning::folds(goal, problem).filter(|_| self.finder.is_none());
        let trees_at_once = header.trees_per_round.min(header.start.len());
        let finder_count = (trees_at_once * folds.unwrap_or(1)).min(rayon::current_num_threads());
        // Each row's state is rewritten in every round, so it has the first claim on memory.
        let state = rows.count() * (16 * header.start.len() + 16);
        let claim = Budget::current().and_then(|budget| budget.lease(state.min(budget.spare())));
        let mut finders = match &mut self.finder {
            Some(make) => vec![make(schema, table)?],
            None => finders::built_in(settings, schema, table, finder_count)?,
        };
        drop(claim);
        let missing = finders[0].missing_columns().map(|mut columns| {
            columns.extend(header.missing_columns.iter().flatten());
            columns.sort_unstable();
            columns.dedup();
            columns
        });
        problem.header.missing_columns = missing;
        if let Some(folds) = folds {
            tuning::search(&goal.params, problem, folds, &mut finders)?;
            finders.truncate(trees_at_once);
        }
        let Problem { settings, header, rows, .. } = &*problem;
        let schema = &header.schema;
        Ok(match &header.classes {
            _ if !settings.booster.reweighs_rows() => {
                Box::new(Booster::new(problem, settings, finders, trees)?)
            }
            Some(classes) => Box::new(Classifier::new(
                finders.swap_remove(0),
                settings,
                schema,
                &rows.targets(),
                classes.count(),
            )?),
            None => Box::new(Regressor::new(finders.swap_remove(0), problem)?),
        })
    }
}

/// A note on groups or times that nothing but a split would read. Groups that were meant as queries
/// are easily mistaken for a request to rank.
fn idle_columns(
    goal: &Goal<'_>,
    rows: &Rows<'_>,
    is_validated: bool,
) -> Result<Option<String>, Error> {
    let has_queries = goal.loss(&goal.settings(&Default::default()))?.reach() != Reach::Row;
    Ok(match (&rows.groups, &rows.data.time) {
        (Some(_), _) if !has_queries && !is_validated => {
            Some("the groups are unused, since no rows are held out; to rank within them, set `objective` to rank:ndcg".into())
        }
        (_, Some(_)) => Some("the times are unused, since no rows are held out".into()),
        _ => None,
    })
}
