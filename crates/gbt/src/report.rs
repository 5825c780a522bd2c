//! One HTML page on how a model does on labelled rows, and why.
//!
//! ```no_run
//! use gbt::report::Reporter;
//!
//! let (model, params) = (gbt::load("model.gbt")?, gbt::Params::new());
//! let report = Reporter::new(&model, &params).on_files(&gbt::Files::new(), "test.csv")?;
//! std::fs::write("report.html", report.html())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gbt_core::model::Coverage;
use gbt_core::{Dataset, Evaluation, Model, Params};
use gbt_kernel::Limits;
pub use gbt_report::*;

use crate::suitable::{check_coding, check_scale};

/// Why a report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// The labels or the metrics do not fit the model.
    #[error(transparent)]
    Evaluate(#[from] gbt_core::Error),

    /// The model could not be explained on the rows.
    #[error(transparent)]
    Explain(Error),

    /// The file could not be used.
    #[cfg(feature = "io")]
    #[error(transparent)]
    File(#[from] crate::FileError),
}

/// What to report on, apart from the rows.
#[derive(Clone, Debug)]
pub struct Reporter<'a> {
    model: &'a Model,
    params: &'a Params,
    title: &'a str,
    recorded: &'a [Recorded],
    stop: Option<Arc<AtomicBool>>,
    is_strict: bool,
}

impl<'a> Reporter<'a> {
    /// Of `params`, the metrics, the threads and the memory limit are read, as
    /// [`evaluate`](crate::evaluate) does.
    pub fn new(model: &'a Model, params: &'a Params) -> Self {
        Self { model, params, title: "Model report", recorded: &[], stop: None, is_strict: true }
    }

    /// Sets the page's heading.
    pub fn title(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    /// Also shows these curves from training.
    pub fn recorded(self, recorded: &'a [Recorded]) -> Self {
        Self { recorded, ..self }
    }

    /// Fails within moments of `flag` being set.
    pub fn stop_when(self, flag: Arc<AtomicBool>) -> Self {
        Self { stop: Some(flag), ..self }
    }

    /// With `false`, [`on`](Self::on) takes a column whose categories all seem to have other names
    /// as missing, and does not refuse it.
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// The report on `data` or, if memory is too short for that, on as large a sample as fits.
    ///
    /// # Errors
    ///
    /// Fails as [`evaluate`](crate::evaluate) and [`check_scale`] do, or on such a column.
    pub fn on(&self, data: &Dataset<'_>) -> Result<Report, ReportError> {
        check_scale(self.model, data.table())?;
        if self.is_strict {
            let mut coverage = Coverage::new(self.model);
            coverage.add(data.table()).map_err(gbt_core::Error::from)?;
            check_coding(&coverage)?;
        }
        self.on_checked(data)
    }

    fn on_checked(&self, data: &Dataset<'_>) -> Result<Report, ReportError> {
        self.study(data, |subject, labels| subject.report(&labels, self.title, self.recorded))
    }

    /// The report on the rows at `path`.
    ///
    /// # Errors
    ///
    /// Fails as [`Files::evaluate`](crate::Files::evaluate) does.
    #[cfg(feature = "io")]
    pub fn on_files(
        &self,
        files: &crate::Files,
        path: impl AsRef<std::path::Path>,
    ) -> Result<Report, ReportError> {
        let (data, source) = files.labelled(self.model, path.as_ref(), self.params)?;
        self.on_checked(&data).map_err(|error| match error {
            ReportError::Evaluate(error) => source.blame(error).into(),
            other => other,
        })
    }

    /// [`Subject::learning_curves`] on `data`.
    ///
    /// # Errors
    ///
    /// Fails as that or [`evaluate`](crate::evaluate) does.
    pub fn learning_curves(&self, data: &Dataset<'_>) -> Result<Vec<Chart>, ReportError> {
        self.study(data, |subject, labels| subject.learning_curves(&labels))
    }

    fn study<T: Send>(
        &self,
        data: &Dataset<'_>,
        work: impl for<'s> FnOnce(Subject<'s>, Labels<'s>) -> Result<T, Error> + Send,
    ) -> Result<T, ReportError> {
        let study = || {
            let rows = Evaluation::new(self.model, data, self.params)?;
            let labels = Labels {
                targets: rows.targets(),
                metrics: rows.metrics(),
                options: rows.options(),
            };
            let subject = Subject::new(self.model, rows.table().clone(), rows.offsets().to_vec());
            subject.and_then(|subject| work(subject, labels)).map_err(|error| match error {
                Error::Model(error) => ReportError::Evaluate(error.into()),
                other => ReportError::Explain(other),
            })
        };
        let (threads, paging) = (self.params.threads(), Some(self.params.paging()?));
        gbt_kernel::within(
            Limits { threads, paging, stop: self.stop.clone(), workers: None },
            study,
        )
        .map_err(gbt_core::Error::from)?
    }
}
