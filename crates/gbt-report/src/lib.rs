#![doc = include_str!("../README.md")]

mod adaboost;
mod baseline;
mod chart;
mod curves;
mod dependence;
mod fit;
mod html;
mod importance;
mod overview;
mod page;
mod ranked;
mod shap;
mod subject;
mod task;

pub use chart::{Axis, Chart, Mark, Scale, Series};
pub use curves::{Recorded, recorded_curves};
pub use gbt_explain::Error;
pub use importance::importance_chart;
pub use page::{Cell, Report, Section, Sheet};
pub use subject::{Labels, Subject};

use crate::task::Task;

impl<'a> Subject<'a> {
    /// The whole report. `recorded` are the curves from training, if they are still known. If the
    /// current job's memory is too short for all the rows, it is on a sample, and says so.
    ///
    /// # Errors
    ///
    /// Fails if the rows do not fit the model.
    pub fn report(
        &self,
        labels: &Labels<'a>,
        title: &str,
        recorded: &[Recorded],
    ) -> Result<Report, Error> {
        let most = self.most_rows();
        if self.rows() <= most {
            return self.report_on_all(labels, title, recorded);
        }
        let sample = self.sample(labels, most)?;
        let mut report = sample.subject.report_on_all(&sample.labels(), title, recorded)?;
        let note = format!("of {} rows, to fit the memory", page::grouped(self.rows()));
        report.facts.push((Report::SAMPLE.into(), note));
        Ok(report)
    }

    fn report_on_all(
        &self,
        labels: &Labels<'a>,
        title: &str,
        recorded: &[Recorded],
    ) -> Result<Report, Error> {
        let (task, predicted) = (Task::of(self.model, labels), self.predict()?);
        let scores = labels.measure(&predicted);
        let constant = labels.measure(&baseline::predict(self, labels)?);
        let (shap, by_shap) = shap::section(self)?;
        let sections = [
            Some(baseline::section(labels, &scores, &constant)),
            Some(fit::section(self.model, &task, labels, &predicted)),
            curves::section(self, labels, recorded)?,
            adaboost::section(self, labels)?,
            Some(importance::section(self.model)),
            shap,
            dependence::section(self, by_shap)?,
            Some(overview::parameters(self.model)),
        ];
        Ok(Report {
            title: title.into(),
            facts: overview::facts(self, &task, labels),
            metrics: labels.metrics.iter().map(|each| each.name().into()).zip(scores).collect(),
            sections: sections.into_iter().flatten().filter(|part| !part.is_empty()).collect(),
        })
    }
}
