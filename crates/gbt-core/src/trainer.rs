use std::ops::ControlFlow;
use std::sync::Arc;

use gbt_model::{Header, Model, Tree};
use gbt_objective::{Loss, Metric, Targets};
use gbt_split::{FinderError, SplitFinder};
use gbt_table::{Schema, SchemaOptions, Table};

use crate::booster::Booster;
use crate::evaluate::{MeanLoss, named};
use crate::params::{Settings, Shape, quantile};
use crate::task::Objective;
use crate::validation::Validation;
use crate::{Curve, Dataset, Error, Params, blocked, finders};

/// Trains a model. [`Trainer`] offers more.
///
/// # Errors
///
/// Fails on a parameter, a label or a weight that cannot be used, and names it.
pub fn train(params: &Params, data: &Dataset<'_>) -> Result<Model, Error> {
    Ok(Trainer::new(params).train(data)?.model)
}

/// What a callback is told after each round.
#[derive(Debug)]
#[non_exhaustive]
pub struct Round<'a> {
    /// The round, from 0.
    pub index: usize,
    /// The number of rounds that training runs unless it is stopped.
    pub total: usize,
    /// This round's trees, one for each output.
    pub trees: &'a [Tree],
    /// Each validation set's metrics so far.
    pub curves: &'a [Curve],
}

/// A model, and how its training went.
#[derive(Debug)]
#[non_exhaustive]
pub struct Training {
    /// The model. With early stopping it ends at the best round.
    pub model: Model,
    /// Each validation set's metrics, for every round that was run.
    pub curves: Vec<Curve>,
    /// The best round, from 0, if early stopping was on.
    pub best_round: Option<usize>,
    /// Things that the user should know, such as a column that looks like an id.
    pub notes: Vec<String>,
}

type MakeFinder<'a> =
    Box<dyn FnOnce(&Schema, &Table<'_>) -> Result<Box<dyn SplitFinder>, FinderError> + Send + 'a>;
type Callback<'a> = Box<dyn FnMut(&Round<'_>) -> ControlFlow<()> + Send + 'a>;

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
    loss: Option<Arc<dyn Loss>>,
    finder: Option<MakeFinder<'a>>,
    metrics: Vec<Arc<dyn Metric>>,
    validation: Vec<(String, Dataset<'a>)>,
    callbacks: Vec<Callback<'a>>,
}

impl<'a> Trainer<'a> {
    /// A run with these parameters.
    pub fn new(params: &Params) -> Self {
        let (metrics, validation, callbacks) = Default::default();
        Self { params: params.clone(), loss: None, finder: None, metrics, validation, callbacks }
    }

    /// The parameters.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// Minimises this loss in place of a built-in one.
    pub fn loss(self, loss: impl Loss + 'static) -> Self {
        Self { loss: Some(Arc::new(loss)), ..self }
    }

    /// Finds splits with what `make` makes of the training rows, in place of a `tree_method`.
    pub fn finder<F: SplitFinder + 'static>(
        self,
        make: impl FnOnce(&Schema, &Table<'_>) -> Result<F, FinderError> + Send + 'a,
    ) -> Self {
        Self { finder: Some(Box::new(|schema, table| Ok(Box::new(make(schema, table)?)))), ..self }
    }

    /// Reports this metric too, after those in `eval_metric`.
    pub fn metric(mut self, metric: impl Metric + 'static) -> Self {
        self.metrics.push(Arc::new(metric));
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
    pub fn train(self, data: &Dataset<'_>) -> Result<Training, Error> {
        self.params.check()?;
        self.params.check_used()?;
        if self.finder.is_some() && self.params.tree_method.is_some() {
            return Err(Error::Parameter("give `tree_method` or a custom finder, not both".into()));
        }
        if self.params.early_stopping_rounds.is_some_and(|rounds| rounds > 0)
            && self.validation.is_empty()
        {
            return Err(Error::Parameter("`early_stopping_rounds` needs a validation set".into()));
        }
        gbt_kernel::with_threads(self.params.threads(), || self.run(data))?
    }

    fn run(mut self, data: &Dataset<'_>) -> Result<Training, Error> {
        let mut rows = data.weighted_rows()?;
        if rows.table.width() == 0 {
            return Err(Error::Data("there are no columns to learn from".into()));
        }
        if let Some(weights) = rows.weights.as_mut().filter(|_| self.params.is_auto()) {
            // Regularisation is in units of rows, so the weights' own scale must not matter. The
            // median is a typical row's weight even beside a huge one.
            let median = quantile(&mut weights.clone(), 0.5);
            weights.iter_mut().for_each(|weight| *weight /= median);
        }
        let Objective { name, loss, classes } = Objective::choose(
            data.task,
            &rows.labels,
            self.params.objective.as_deref(),
            self.loss.take(),
        )?;
        let labels = rows.encode_labels(classes.as_ref(), Some(&*loss))?;
        let shape = Shape::new(rows.table.width(), &labels, classes.is_some());
        let mut settings = Settings { objective: name, ..self.params.resolve(&shape) };

        let (schema, mut notes) = Schema::learn(&rows.table, &settings.schema_options())?;
        let mut header =
            Header::new(schema, loss.link(), starting_scores(&*loss, &rows.targets(&labels))?);
        (header.targets, header.classes) = (data.target.iter().cloned().collect(), classes);
        (header.loss, header.loss_settings) =
            (loss.name().into(), loss.settings().into_iter().collect());

        let metrics = self.all_metrics(&settings, &loss)?;
        let mut validation = Validation::new(&self.validation, &header, &*loss, metrics)?;
        let trees_at_once = loss.outputs().min(rayon::current_num_threads());
        let finders = match self.finder.take() {
            Some(make) => vec![make(&header.schema, &rows.table)?],
            None => finders::built_in(&settings, &header.schema, &rows.table, trees_at_once)?,
        };
        let mut booster = Booster::new(finders, &rows, &labels, &*loss, &header.start);
        let mut trees = self.boost(&settings, &mut booster, &mut validation)?;
        if !trees.is_empty() && trees.iter().all(|tree| tree.leaves() == 1) {
            notes.push(blocked::explain(&mut booster, &settings)?);
        }

        drop(booster);
        let (curves, best_round) = validation.finish();
        let best_round = best_round.filter(|_| settings.early_stopping_rounds > 0);
        trees.truncate(best_round.map_or(usize::MAX, |best| (best + 1) * loss.outputs()));
        settings.n_estimators = trees.len() / loss.outputs();
        header.params = settings.recorded();
        Ok(Training { model: Model::new(header, trees)?, curves, best_round, notes })
    }

    fn all_metrics(
        &self,
        settings: &Settings,
        loss: &Arc<dyn Loss>,
    ) -> Result<Vec<Arc<dyn Metric>>, Error> {
        let mut metrics = named(&settings.eval_metric)?;
        metrics.extend(self.metrics.iter().cloned());
        if metrics.is_empty() {
            metrics.push(loss.default_metric().unwrap_or_else(|| Arc::new(MeanLoss(loss.clone()))));
        }
        Ok(metrics)
    }

    fn boost(
        &mut self,
        settings: &Settings,
        booster: &mut Booster<'_>,
        validation: &mut Validation<'_>,
    ) -> Result<Vec<Tree>, Error> {
        let (mut all, total, patience) =
            (Vec::new(), settings.n_estimators, settings.early_stopping_rounds);
        for index in 0..total {
            let trees = booster.round(settings, index)?;
            validation.add_round(&trees);
            let round = Round { index, total, trees: &trees, curves: &validation.curves };
            let mut stop =
                patience > 0 && validation.best_round.is_some_and(|best| index - best >= patience);
            for callback in &mut self.callbacks {
                stop |= callback(&round).is_break();
            }
            all.extend(trees);
            if stop {
                break;
            }
        }
        Ok(all)
    }
}

fn starting_scores(loss: &dyn Loss, targets: &Targets<'_>) -> Result<Vec<f64>, Error> {
    let start = loss.start(targets);
    if start.len() != loss.outputs() || !start.iter().all(|score| score.is_finite()) {
        return Err(Error::Data(format!(
            "the loss `{}` must start from {} finite scores, but gave {start:?}",
            loss.name(),
            loss.outputs()
        )));
    }
    Ok(start)
}

impl Settings {
    fn schema_options(&self) -> SchemaOptions {
        SchemaOptions {
            categorical: self.categorical.clone(),
            missing: Some(self.missing),
            min_level_rows: self.min_category_samples,
        }
    }
}
