//! What a run is asked to learn: its parameters, its loss, and what the labels stand for.

use std::sync::Arc;

use gbt_model::{Combine, Header, Model};
use gbt_objective::losses::{Builtin, Each, Labels};
use gbt_objective::{Link, Loss};
use gbt_table::Classes;

use crate::folds::Splitter;
use crate::params::{Booster, Preset, Settings, Shape};
use crate::rows::Rows;
use crate::task::{Reading, builtin};
use crate::{Dataset, Error, Params, Task, adaboost};

/// What a data set's labels were taken to be, for a custom loss to fit itself to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LabelShape {
    /// The number of classes, if the labels are classes.
    pub classes: Option<usize>,
    /// The number of labels a row.
    pub width: usize,
}

pub(crate) type MakeLoss<'a> = Box<dyn FnOnce(LabelShape) -> Arc<dyn Loss> + Send + 'a>;

enum Source {
    Builtin(&'static Builtin),
    Custom(Arc<dyn Loss>),
}

pub(crate) struct Goal<'a> {
    /// What the user set.
    user: Params,
    /// That, over what the initial model was trained with.
    pub params: Params,
    source: Source,
    pub classes: Option<Classes>,
    pub label_width: usize,
    pub initial: Option<&'a Model>,
}

impl<'a> Goal<'a> {
    /// It also reads the labels of `rows`.
    pub fn new(
        user: &Params,
        custom: Option<MakeLoss<'_>>,
        initial: Option<&'a Model>,
        rows: &mut Rows<'_>,
    ) -> Result<Self, Error> {
        let mut params = user.clone();
        params.objective.take_if(|name| name == "auto");
        if custom.is_some() && params.objective.is_some() {
            return Err(Error::Parameter("give `objective` or a custom loss, not both".into()));
        }
        let is_adaboost = params.booster.is_some_and(Booster::reweighs_rows);
        let unsuited = [
            (custom.is_some(), "custom loss"),
            (initial.is_some(), "initial model"),
            (rows.data.labels.len() > 1, "more than one target"),
            (rows.data.task == Task::Ranking, "queries"),
        ];
        if let Some((_, what)) = unsuited.iter().find(|(is_given, _)| is_adaboost && *is_given) {
            return Err(Error::Parameter(format!("AdaBoost takes no {what}")));
        }
        if let Some(model) = initial {
            check_task(
                model.header(),
                rows.data.task,
                custom.is_some() || params.objective.is_some(),
            )?;
            params = params.or(inherited(model.header(), custom.is_some())?);
        }
        let named = params.objective.as_deref().map(builtin).transpose()?;
        let Reading { builtin, classes } = match initial {
            Some(model) => Reading { builtin: named, classes: model.header().classes.clone() },
            None => Reading::new(&rows.data, named, custom.is_some())?,
        };
        if is_adaboost {
            params = adaboost::with_defaults(params, classes.is_some());
        }
        let labels = LabelShape {
            classes: classes.as_ref().map(Classes::count),
            width: rows.data.labels.len(),
        };
        let source = match (custom, builtin) {
            (Some(make), _) => Source::Custom(make(labels)),
            (None, Some(builtin)) => Source::Builtin(builtin),
            (None, None) => unreachable!("a reading without a custom loss names a built-in one"),
        };
        let goal = Self {
            user: user.clone(),
            params,
            source,
            classes,
            label_width: labels.width,
            initial,
        };
        let settings = goal.settings(&Shape::default());
        settings.check(&goal.user)?;
        rows.read_labels(goal.classes.as_ref(), Some(&*goal.loss(&settings)?))?;
        Ok(goal)
    }

    /// The rows of a validation set, with their labels read as the training rows' were.
    pub fn read_validation<'d>(&self, data: &Dataset<'d>) -> Result<Rows<'d>, Error> {
        let mut rows = Rows::new(data)?;
        rows.read_labels(
            self.classes.as_ref(),
            Some(&*self.loss(&self.settings(&Shape::default()))?),
        )?;
        Ok(rows)
    }

    pub fn splitter(&self, rows: &Rows<'_>) -> Result<Splitter, Error> {
        Splitter::new(rows, self.classes.is_some(), self.params.random_state.unwrap_or(0))
    }

    pub fn settings(&self, shape: &Shape) -> Settings {
        let objective = match &self.source {
            Source::Builtin(builtin) => builtin.name,
            Source::Custom(loss) => loss.name(),
        };
        let mut settings = Settings { objective: objective.into(), ..self.params.resolve(shape) };
        if settings.preset == Preset::XGBoost && objective == "count:poisson" {
            settings.max_delta_step = self.params.max_delta_step.unwrap_or(0.7);
        }
        settings
    }

    pub fn class_count(&self) -> usize {
        match (&self.classes, self.initial) {
            (Some(classes), _) => classes.count(),
            (None, model) => model.map_or(0, Model::outputs),
        }
    }

    pub fn loss(&self, settings: &Settings) -> Result<Arc<dyn Loss>, Error> {
        let (width, positive_weight) = (self.label_width, settings.scale_pos_weight);
        let (mut loss, repeats) = match &self.source {
            Source::Custom(loss) => (loss.clone(), true),
            Source::Builtin(builtin) => (
                (builtin.make)(&settings.loss_options(self.class_count(), width)),
                matches!(builtin.labels, Labels::Numbers | Labels::TwoClasses),
            ),
        };
        let is_binary = match &self.classes {
            Some(classes) => classes.count() == 2,
            None => matches!(loss.link(), Link::Sigmoid | Link::Step),
        };
        if repeats && width > 1 && (loss.label_width(), loss.outputs()) == (1, 1) {
            loss = Arc::new(Each { loss, width, positive_weight });
        } else if positive_weight != 1.0 && width > 1 {
            return Err(Error::Parameter("`scale_pos_weight` needs a loss of one label".into()));
        }
        let problem = match self.classes.as_ref().map(Classes::count) {
            _ if positive_weight != 1.0 && !is_binary => {
                "needs two classes to use `scale_pos_weight`".into()
            }
            _ if loss.label_width() != width => {
                format!("takes {} labels a row, not {width}", loss.label_width())
            }
            Some(count) if count != loss.outputs().max(2) => {
                format!("does not suit {count} classes")
            }
            _ if loss.outputs() == 0 => "has no outputs".into(),
            _ => return Ok(loss),
        };
        Err(Error::Parameter(format!("the objective `{}` {problem}", settings.objective)))
    }
}

/// Refuses to resume a model of another task than the data's.
fn check_task(header: &Header, task: Task, is_loss_given: bool) -> Result<(), Error> {
    let gives_classes =
        matches!(header.link, Link::Sigmoid | Link::ScaledSigmoid(_) | Link::Softmax | Link::Step);
    let (suits, what) = match task {
        Task::Auto => return Ok(()),
        Task::Classification => (header.classes.is_some() || gives_classes, "a classifier"),
        Task::Regression => (header.classes.is_none(), "a regressor"),
        Task::Ranking => (is_loss_given || header.loss.starts_with("rank:"), "a ranker"),
    };
    let unsuited =
        || Error::Parameter(format!("the initial model, of `{}`, is not {what}", header.loss));
    suits.then_some(()).ok_or_else(unsuited)
}

/// The parameters that carry over from a model that is resumed.
fn inherited(header: &Header, has_custom_loss: bool) -> Result<Params, Error> {
    if header.combine != Combine::Sum || !header.votes.is_empty() {
        return Err(Error::Parameter("only a model of gradient boosting can be resumed".into()));
    }
    let mut params = Params::recorded_in(&header.params)?;
    params.n_estimators = None;
    let name = params.objective.take().unwrap_or_else(|| header.loss.clone());
    if !has_custom_loss {
        let unknown = format!(
            "the initial model was trained with the loss `{name}`, which is not built in; pass that loss again"
        );
        builtin(&name).map_err(|_| Error::Parameter(unknown))?;
        params.objective = Some(name);
    }
    Ok(params)
}
