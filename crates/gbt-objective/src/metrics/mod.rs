//! The built-in metrics. All take weights, and none depends on the order of the rows.

mod auc;
mod classification;
mod regression;

use std::sync::Arc;

pub use auc::Auc;
pub use classification::{ErrorRate, LogLoss};
pub use regression::{Mae, Rmse};

use crate::{Metric, Predictions, Targets};

/// XGBoost's name for [`LogLoss`] over more than two classes.
pub(crate) const MULTICLASS_LOG_LOSS: Renamed<LogLoss> = Renamed("mlogloss", LogLoss);

/// Every metric that the `eval_metric` parameter can name.
pub fn builtin() -> Vec<Arc<dyn Metric>> {
    vec![
        Arc::new(Rmse),
        Arc::new(Mae),
        Arc::new(LogLoss),
        Arc::new(MULTICLASS_LOG_LOSS),
        Arc::new(ErrorRate),
        Arc::new(Renamed("merror", ErrorRate)),
        Arc::new(Auc),
    ]
}

pub(crate) struct Renamed<M>(&'static str, M);

impl<M: Metric> Metric for Renamed<M> {
    fn name(&self) -> &str {
        self.0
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
