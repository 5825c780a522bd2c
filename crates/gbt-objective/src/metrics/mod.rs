//! The built-in metrics. All take weights, and none depends on the order of the rows.

mod auc;
mod classification;
mod regression;

use std::sync::Arc;

pub use auc::Auc;
pub use classification::{ErrorRate, LogLoss};
pub use regression::{Mae, Rmse};

use crate::Metric;

/// Every built-in metric, under each name that the `eval_metric` parameter takes.
pub fn builtin() -> Vec<(&'static str, Arc<dyn Metric>)> {
    vec![
        ("rmse", Arc::new(Rmse)),
        ("mae", Arc::new(Mae)),
        ("logloss", Arc::new(LogLoss)),
        ("mlogloss", Arc::new(LogLoss)),
        ("error", Arc::new(ErrorRate)),
        ("merror", Arc::new(ErrorRate)),
        ("auc", Arc::new(Auc)),
    ]
}
