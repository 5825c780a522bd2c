use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use gbt::Params;
use gbt::report::{Report as Page, ReportError, Reporter};
use serde_json::json;

use crate::failure::Failure;
use crate::options::ScoredOptions;
use crate::output::{check_output, write_to};
use crate::params::{ParamFlags, Scoring};
use crate::text::{figure, line, warn};

#[derive(Args)]
pub struct Report {
    /// The model file
    model: PathBuf,

    /// Rows with the model's columns and its target, best ones that it was not trained on
    data: PathBuf,

    /// Where to write the page
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// The page's heading [default: the names of the two files]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    #[command(flatten)]
    options: ScoredOptions,

    #[command(flatten)]
    params: ParamFlags<Scoring>,
}

impl Report {
    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let (params, model) = (self.params.over(Params::new())?, gbt::load(&self.model)?);
        check_output(&self.output, [&self.model, &self.data])?;
        // A page gets passed on, so it leaves out the folders that the files were in.
        let [model_name, data_name] =
            [&self.model, &self.data].map(|path| path.file_name().unwrap_or_default().display());
        let title = self.title.unwrap_or_else(|| format!("{model_name} on {data_name}"));
        let reporter = Reporter::new(&model, &params).title(&title);
        let report =
            reporter.on_files(&self.options.files(), &self.data).map_err(|error| match error {
                ReportError::File(error) => error.into(),
                other => Failure::Other(other.to_string()),
            })?;
        write_to(Some(&self.output), out, |page| page.write_all(report.html().as_bytes()))?;

        if let Some((_, note)) = report.facts.iter().find(|(name, _)| name == Page::SAMPLE) {
            warn(&[format!("the report is on a sample {note}")]);
        }
        let output = self.output.display().to_string();
        if json {
            let metrics = serde_json::Value::from_iter(report.metrics);
            return Ok(writeln!(out, "{:#}", json!({"report": output, "metrics": metrics}))?);
        }
        report.metrics.iter().try_for_each(|(name, value)| line(out, name, &figure(*value)))?;
        Ok(line(out, "Report", &output)?)
    }
}
