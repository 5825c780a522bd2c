use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use gbt::Params;

use crate::failure::Failure;
use crate::options::ScoredOptions;
use crate::params::{ParamFlags, Scoring};
use crate::text::{figure, line};

#[derive(Args)]
pub struct Eval {
    /// The model file
    model: PathBuf,

    /// Rows with the model's columns and its target
    data: PathBuf,

    #[command(flatten)]
    options: ScoredOptions,

    #[command(flatten)]
    params: ParamFlags<Scoring>,
}

impl Eval {
    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let (params, model) = (self.params.over(Params::new())?, gbt::load(&self.model)?);
        let scores = self.options.files().evaluate(&model, &self.data, &params)?;
        if json {
            return Ok(writeln!(out, "{:#}", serde_json::Value::from_iter(scores))?);
        }
        Ok(scores.iter().try_for_each(|(name, value)| line(out, name, &figure(*value)))?)
    }
}
