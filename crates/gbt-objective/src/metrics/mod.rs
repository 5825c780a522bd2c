//! The built-in metrics. All take weights, and none depends on the order of the rows.

mod auc;
mod classification;
mod ranking;
mod regression;
mod survival;

use std::sync::Arc;

pub use auc::{Auc, PrAuc};
pub use classification::{ErrorRate, LogLoss};
pub use ranking::Ranking;
pub(crate) use regression::pinball;
pub use regression::{
    Pinball, gamma_deviance, mae, mape, mphe, poisson_nloglik, rmse, rmsle, tweedie_nloglik,
};
pub use survival::{AftLikelihood, CoxLikelihood, IntervalAccuracy};

use crate::losses::{Aft, Options};
use crate::{Metric, Predictions, Targets};

/// XGBoost's name for [`LogLoss`] over more than two classes.
pub(crate) const MULTICLASS_LOG_LOSS: Renamed<LogLoss> = Renamed("mlogloss", LogLoss);

/// Every metric that the `eval_metric` parameter can name without an `@`.
pub fn builtin(options: &Options) -> Vec<Arc<dyn Metric>> {
    vec![
        rmse(),
        mae(),
        mape(),
        rmsle(),
        mphe(options.huber_slope),
        Arc::new(Pinball(options.quantiles.clone())),
        poisson_nloglik(),
        gamma_deviance(),
        tweedie_nloglik(options.tweedie_power),
        Arc::new(LogLoss),
        Arc::new(MULTICLASS_LOG_LOSS),
        Arc::new(ErrorRate),
        Arc::new(Renamed("merror", ErrorRate)),
        Arc::new(Auc),
        Arc::new(PrAuc),
        Arc::new(Ranking::ndcg(None, options.exponential_gain)),
        Arc::new(Ranking::map(None)),
        Arc::new(CoxLikelihood::default()),
        Arc::new(AftLikelihood(Aft::new(options))),
        Arc::new(IntervalAccuracy),
    ]
}

/// The metric with this name, in any letter case. Beside the [`builtin`] ones there are
/// `tweedie-nloglik@ρ`, `ndcg@k` and `map@k`. A `-` after `ndcg` or `map` scores a query with no
/// relevant row as 0.
pub fn named(name: &str, options: &Options) -> Option<Arc<dyn Metric>> {
    let name = name.to_ascii_lowercase();
    let bare = name.strip_suffix('-').unwrap_or(&name);
    let (kind, setting) = bare.split_once('@').map_or((bare, None), |(kind, at)| (kind, Some(at)));
    let top =
        || setting.map_or(Some(None), |top| top.parse().ok().filter(|&top| top > 0).map(Some));
    let ranking = match (kind, setting) {
        ("ndcg", _) => Ranking::ndcg(top()?, options.exponential_gain),
        ("map", _) => Ranking::map(top()?),
        ("tweedie-nloglik", Some(power)) => {
            return power
                .parse()
                .ok()
                .filter(|&power| 1.0 < power && power < 2.0)
                .map(tweedie_nloglik);
        }
        _ => {
            return builtin(options)
                .into_iter()
                .find(|known| known.name().split('@').next() == Some(&name));
        }
    };
    Some(Arc::new(if bare == name { ranking } else { ranking.strict() }))
}

/// Refuses a model that does not give one prediction for each label.
fn one_each(targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
    let unmatched =
        || format!("one prediction for each label, not {outputs} for {}", targets.width);
    (outputs == targets.width).then_some(()).ok_or_else(unmatched)
}

/// Refuses the first row whose labels `check` does.
fn each_row(
    targets: &Targets<'_>,
    check: impl Fn(&[f64]) -> Result<(), String>,
) -> Result<(), String> {
    gbt_kernel::paced(targets.labels.chunks(targets.width)).try_for_each(|labels| {
        check(labels).map_err(|expected| format!("labels that are {expected}, not {labels:?}"))
    })
}

/// The weighted mean of `term(label, prediction)` over all labels.
#[inline(always)]
fn mean_term(targets: &Targets<'_>, values: &[f64], term: impl Fn(f64, f64) -> f64 + Sync) -> f64 {
    if targets.width == 1 {
        return targets.mean(
            #[inline(always)]
            |row| term(targets.labels[row], values[row]),
        );
    }
    let of_row = |row: usize| {
        let pairs = targets.row(row).iter().zip(&values[row * targets.width..]);
        pairs.map(|(&label, &value)| term(label, value)).sum::<f64>()
    };
    targets.mean(of_row) / targets.width as f64
}

pub(crate) struct Renamed<M>(&'static str, M);

impl<M: Metric> Metric for Renamed<M> {
    fn name(&self) -> &str {
        self.0
    }

    fn is_additive(&self) -> bool {
        self.1.is_additive()
    }

    fn higher_is_better(&self) -> bool {
        self.1.higher_is_better()
    }

    fn check(&self, targets: &Targets<'_>, outputs: usize) -> Result<(), String> {
        self.1.check(targets, outputs)
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        self.1.evaluate(targets, predictions)
    }
}
