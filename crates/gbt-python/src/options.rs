//! The options of a prediction or an evaluation.

use gbt::{Params, Predict};
use pyo3::prelude::*;

use crate::data::{PyColumn, all};
use crate::error::raise;

/// The offsets, the first round and the one after the last, `n_jobs`, and `strict`.
#[derive(FromPyObject)]
pub struct Options<'py>(Vec<PyColumn<'py>>, Option<(usize, usize)>, i64, bool);

impl Options<'_> {
    pub fn predict(&self, output: &str) -> PyResult<Predict<'_>> {
        let threads = if self.2 == 0 { None } else { threads(self.2)? };
        let rounds = self.1.map(|(first, end)| first..end);
        Ok(only(output)?.offsets(all(&self.0)?).rounds(rounds).threads(threads).strict(self.3))
    }
}

pub fn threads(n_jobs: i64) -> PyResult<Option<usize>> {
    let mut params = Params::new();
    params.set("n_jobs", n_jobs).map_err(raise)?;
    Ok(params.threads())
}

/// The parameters of an evaluation on the current threads.
pub fn scoring(metrics: Vec<String>) -> Params {
    let mut params = Params::new();
    params.eval_metric = Some(metrics).filter(|names| !names.is_empty());
    params
}

/// The usual options, for this kind of output.
pub fn only(output: &str) -> PyResult<Predict<'static>> {
    Ok(Predict::new().output(output.parse().map_err(raise)?))
}
