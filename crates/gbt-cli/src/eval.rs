use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use gbt::{Model, Params};

use crate::failure::Failure;
use crate::options::{DataOptions, ParamFlags, Takes};
use crate::summary::{figure, line};

#[derive(Args)]
pub struct Eval {
    /// The model file
    model: PathBuf,

    /// Rows with the model's columns and its target
    data: PathBuf,

    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,

    #[command(flatten)]
    options: DataOptions,

    #[command(flatten)]
    params: ParamFlags<Self>,
}

impl Takes for Eval {
    fn takes(name: &str) -> bool {
        ["eval_metric", "n_jobs"].contains(&name)
    }
}

impl Eval {
    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let (params, model) = (self.params.over(Params::new())?, Model::load(&self.model)?);
        let scores = self.options.files(self.weight).evaluate(&model, &self.data, &params)?;
        if json {
            return Ok(writeln!(out, "{:#}", serde_json::Value::from_iter(scores))?);
        }
        Ok(scores.iter().try_for_each(|(name, value)| line(out, name, &figure(*value)))?)
    }
}
