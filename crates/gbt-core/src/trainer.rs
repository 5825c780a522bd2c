use std::ops::ControlFlow;
use std::sync::Arc;

use gbt_model::Model;
use gbt_objective::{Loss, Metric, Reach};
use gbt_split::{FinderError, SplitFinder};
use gbt_table::{Schema, Table};

use crate::evaluate::{MeanLoss, named};
use crate::folds::Splitter;
use crate::goal::{Goal, LabelShape, MakeLoss};
use crate::problem::Problem;
use crate::rows::Rows;
use crate::run::Run;
use crate::validation::{Stopper, Validation};
use crate::{Curve, Dataset, Error, Params, Round, Training, finders};

/// The share of the rows that early stopping holds out when it has no validation set.
const USUAL_HOLDOUT: f64 = 0.1;

/// Trains a model. [`Trainer`] offers more.
///
/// # Errors
///
/// Fails on a parameter, a label or a weight that cannot be used, and names it.
pub fn train(params: &Params, data: &Dataset<'_>) -> Result<Model, Error> {
    Ok(Trainer::new(params).train(data)?.model)
}

type MakeFinder<'a> =
    Box<dyn FnMut(&Schema, &Table<'_>) -> Result<Box<dyn SplitFinder>, FinderError> + Send + 'a>;
type Callback<'a> = Box<dyn FnMut(&Round<'_>) -> ControlFlow<()> + Send + 'a>;

enum Wanted {
    Named(String),
    Custom(Arc<dyn Metric>),
}

/// One training run, with its validation sets, callbacks, and custom loss and metrics.
///
/// ```
/// use gbt_core::{Dataset, Params, Table, Trainer};
///
/// let (x, y) = ([1.0, 2.0, 3.0, 4.0], vec![0.5, 1.5, 2.5, 9.0]);
/// let data = Dataset::new(Table::from_rows(&x, 1)?, &y);
/// let training = Trainer::new(&Params::new().early_stopping_rounds(5))
///     .validate("valid", data.clone())
///     .on_round(|round| {
///         println!("{}: {:?}", round.index, round.curves[0].values.last());
///         std::ops::ControlFlow::Continue(())
///     })
///     .train(&data)?;
/// assert_eq!(training.best_round, Some(training.model.rounds() - 1));
/// # Ok::<(), gbt_core::Error>(())
/// ```
pub struct Trainer<'a> {
    params: Params,
    loss: Option<MakeLoss<'a>>,
    initial: Option<&'a Model>,
    finder: Option<MakeFinder<'a>>,
    metrics: Vec<Wanted>,
    validation: Vec<(String, Dataset<'a>)>,
    callbacks: Vec<Callback<'a>>,
}

impl<'a> Trainer<'a> {
    /// A run with these parameters.
    pub fn new(params: &Params) -> Self {
        let (metrics, validation, callbacks) = Default::default();
        Self {
            params: params.clone(),
            loss: None,
            initial: None,
            finder: None,
            metrics,
            validation,
            callbacks,
        }
    }

    /// The parameters.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// The model that it adds rounds to, if any.
    pub fn initial_model(&self) -> Option<&'a Model> {
        self.initial
    }

    /// Minimises this loss in place of a built-in one.
    pub fn loss(self, loss: impl Loss + 'static) -> Self {
        self.loss_for(|_| loss)
    }

    /// Minimises the loss that `make` makes once it is known what the labels are.
    pub fn loss_for<L: Loss + 'static>(
        self,
        make: impl FnOnce(LabelShape) -> L + Send + 'a,
    ) -> Self {
        Self { loss: Some(Box::new(|labels| Arc::new(make(labels)))), ..self }
    }

    /// Adds rounds to this model. Parameters that are unset keep its values.
    pub fn init_model(self, model: &'a Model) -> Self {
        Self { initial: Some(model), ..self }
    }

    /// Finds splits with what `make` makes of the training rows, in place of a `tree_method`.
    pub fn finder<F: SplitFinder + 'static>(
        self,
        mut make: impl FnMut(&Schema, &Table<'_>) -> Result<F, FinderError> + Send + 'a,
    ) -> Self {
        Self {
            finder: Some(Box::new(move |schema, table| Ok(Box::new(make(schema, table)?)))),
            ..self
        }
    }

    /// Reports this metric too, after those in `eval_metric`.
    pub fn metric(mut self, metric: impl Metric + 'static) -> Self {
        self.metrics.push(Wanted::Custom(Arc::new(metric)));
        self
    }

    /// Reports a built-in metric after those given so far.
    pub fn named_metric(mut self, name: impl Into<String>) -> Self {
        self.metrics.push(Wanted::Named(name.into()));
        self
    }

    /// Scores `data` after each round. Early stopping follows the last set's last metric.
    pub fn validate(mut self, name: impl Into<String>, data: Dataset<'a>) -> Self {
        self.validation.push((name.into(), data));
        self
    }

    /// Calls `callback` after each round, on one of the training threads. If it breaks, training
    /// ends with the rounds so far.
    pub fn on_round(
        mut self,
        callback: impl FnMut(&Round<'_>) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        self.callbacks.push(Box::new(callback));
        self
    }

    /// Trains a model on `data`.
    ///
    /// # Errors
    ///
    /// Fails on a parameter, a label or a weight that cannot be used, or on a validation set that
    /// does not match `data`, and names it.
    pub fn train(mut self, data: &Dataset<'a>) -> Result<Training, Error> {
        gbt_kernel::with_threads(self.params.threads(), || {
            let mut runs = [self.start_on_all(data)?];
            let (_, best) = self.boost(&mut runs)?;
            let [run] = runs;
            run.finish(best)
        })?
    }

    pub(crate) fn has_validation_sets(&self) -> bool {
        !self.validation.is_empty()
    }

    /// Checks the parameters and the rows, and settles what is to be learnt.
    pub(crate) fn read(&mut self, data: &Dataset<'a>) -> Result<(Goal<'a>, Rows<'a>), Error> {
        self.params.check()?;
        if self.finder.is_some() && self.params.tree_method.is_some() {
            return Err(Error::Parameter("give `tree_method` or a custom finder, not both".into()));
        }
        let mut rows = Rows::new(data)?;
        if data.table.width() == 0 {
            return Err(Error::Data("there are no columns to learn from".into()));
        }
        Ok((Goal::new(&self.params, self.loss.take(), self.initial, &mut rows)?, rows))
    }

    fn start_on_all(&mut self, data: &Dataset<'a>) -> Result<Run<'a>, Error> {
        let (mut goal, mut rows) = self.read(data)?;
        let mut sets = Vec::new();
        for (name, data) in &self.validation {
            sets.push((
                name.clone(),
                goal.read_validation(data).map_err(|error| error.in_validation(name))?,
            ));
        }
        let needs_set = sets.is_empty() && goal.params.early_stopping_rounds > Some(0);
        if needs_set && self.params.validation_fraction == Some(0.0) {
            return Err(Error::Parameter("`early_stopping_rounds` needs a validation set, or a `validation_fraction` above 0".into()));
        }
        let share = goal.params.validation_fraction.filter(|&share| share > 0.0);
        goal.params.validation_fraction = share.or(needs_set.then_some(USUAL_HOLDOUT));
        let mut note = idle_columns(&goal, &rows, !sets.is_empty())?;
        if let Some(share) = goal.params.validation_fraction {
            let splitter = Splitter::new(
                &rows,
                goal.classes.is_some(),
                goal.params.random_state.unwrap_or(0),
            )?;
            let fold = splitter.hold_out(share)?;
            let unused = rows.count() - fold.train.len() - fold.test.len();
            note = (unused > 0).then(|| {
                format!(
                    "{unused} rows are unused, to keep each group on one side of the split in time"
                )
            });
            sets.push(("holdout".into(), rows.select(&fold.test)?));
            rows = rows.select(&fold.train)?;
        }
        let mut run = self.start(&goal, rows, sets)?;
        run.problem.notes.extend(note);
        Ok(run)
    }

    pub(crate) fn start(
        &mut self,
        goal: &Goal<'_>,
        rows: Rows<'a>,
        sets: Vec<(String, Rows<'a>)>,
    ) -> Result<Run<'a>, Error> {
        let problem = Problem::new(goal, rows)?;
        let Problem { settings, header, loss, rows, .. } = &problem;
        let options = settings.loss_options(goal.class_count(), goal.label_width);
        let listed = settings.eval_metric.iter().map(|name| named(name, &options));
        let added = self.metrics.iter().map(|wanted| match wanted {
            Wanted::Named(name) => named(name, &options),
            Wanted::Custom(metric) => Ok(metric.clone()),
        });
        let mut metrics = listed.chain(added).collect::<Result<Vec<_>, _>>()?;
        if metrics.is_empty() {
            metrics.push(loss.default_metric().unwrap_or_else(|| Arc::new(MeanLoss(loss.clone()))));
        }
        let validation = Validation::new(sets, header, metrics)?;
        let trees_at_once = loss.outputs().min(rayon::current_num_threads());
        let finders = match &mut self.finder {
            Some(make) => vec![make(&header.schema, &rows.data.table)?],
            None => {
                header.schema.bind(&rows.data.table)?;
                finders::built_in(settings, &header.schema, &rows.data.table, trees_at_once)?
            }
        };
        Run::new(
            problem,
            finders,
            validation,
            goal.initial.map_or(Vec::new(), |model| model.trees().to_vec()),
        )
    }

    /// Advances the runs together. It returns the means of their curves, and the best round.
    pub(crate) fn boost(
        &mut self,
        runs: &mut [Run<'_>],
    ) -> Result<(Vec<Curve>, Option<usize>), Error> {
        let Run { problem: Problem { settings, .. }, validation, .. } = &runs[0];
        let (total, mut means) = (settings.n_estimators, validation.curves.clone());
        let (patience, higher_is_better) =
            (settings.early_stopping_rounds, validation.higher_is_better());
        let mut stopper = Stopper { patience, higher_is_better, best: None };
        for index in 0..total {
            runs.iter_mut().try_for_each(Run::step)?;
            for (at, mean) in means.iter_mut().enumerate() {
                let sum: f64 = runs.iter().map(|run| run.validation.curves[at].values[index]).sum();
                mean.values.push(sum / runs.len() as f64);
            }
            let mut stop = stopper.has_stalled(means.last());
            if stopper.best == Some(index) {
                runs.iter_mut().for_each(Run::mark_best);
            }
            let round = Round { index, total, trees: runs[0].latest(), curves: &means };
            for callback in &mut self.callbacks {
                stop |= callback(&round).is_break();
            }
            if stop {
                break;
            }
        }
        Ok((means, stopper.best))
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
