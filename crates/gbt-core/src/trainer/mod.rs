mod rounds;
mod start;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gbt_kernel::Limits;
use gbt_kernel::collective::Collective;
use gbt_kernel::paging::Paging;
use gbt_model::Model;
use gbt_objective::{Loss, Metric};
use gbt_split::{FinderError, SplitFinder};
use gbt_table::{Schema, Table};

use crate::goal::{LabelShape, MakeLoss};
use crate::{Dataset, Error, Params, Round, Training};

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
    paging: Option<Paging>,
    keeps_checkpoint: bool,
    stop: Option<Arc<AtomicBool>>,
    workers: Option<Arc<dyn Collective>>,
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
            paging: None,
            keeps_checkpoint: false,
            stop: None,
            workers: None,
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

    /// Ends training within moments once `flag` is set, with the rounds so far. If there are none,
    /// or in cross-validation, the result is an error.
    pub fn stop_when(self, flag: Arc<AtomicBool>) -> Self {
        Self { stop: Some(flag), ..self }
    }

    /// Trains together with other workers, each of which has some of the rows of `data` and of each
    /// validation set, or none. A query must be whole on one of them. All must be given the same
    /// parameters and columns, and all get the same model.
    pub fn among(self, workers: Arc<dyn Collective>) -> Self {
        Self { workers: Some(workers), ..self }
    }

    pub(crate) fn has_workers(&self) -> bool {
        self.workers.is_some()
    }

    /// Leaves the `checkpoint` in place when the run ends, for the caller to remove once the model is safe.
    pub fn keep_checkpoint(self) -> Self {
        Self { keeps_checkpoint: true, ..self }
    }

    /// Divides memory as `paging` says, in place of what [`Params::paging`] gives.
    pub fn paging(self, paging: Paging) -> Self {
        Self { paging: Some(paging), ..self }
    }

    /// What a run on `data` must keep to.
    pub(crate) fn limits(&self, data: &Dataset<'a>) -> Result<Limits, Error> {
        self.params.check()?;
        let limits = match &self.paging {
            Some(paging) => Limits { paging: Some(paging.clone()), ..Limits::default() },
            None => {
                self.params.limits(self.validation.iter().map(|(_, data)| data).chain([data]))?
            }
        };
        Ok(Limits { stop: self.stop.clone(), workers: self.workers.clone(), ..limits })
    }

    /// Trains a model on `data`.
    ///
    /// # Errors
    ///
    /// Fails on a parameter, a label or a weight that cannot be used, or on a validation set that
    /// does not match `data`, and names it.
    pub fn train(mut self, data: &Dataset<'a>) -> Result<Training, Error> {
        let result = self.limits(data).and_then(|limits| {
            gbt_kernel::within(limits, || {
                let mut runs = [self.start_on_all(data)?];
                let (_, best) = self.boost(&mut runs)?;
                let [run] = runs;
                run.finish(best)
            })?
        });
        if result.as_ref().is_err_and(|error| error.collective().is_none()) {
            self.workers.inspect(|workers| workers.abort());
        }
        result
    }
}
