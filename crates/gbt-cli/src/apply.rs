//! The arguments of the commands that write something for each row.

use std::path::PathBuf;

use clap::Args;
use gbt::{Model, Params};

use crate::failure::Failure;
use crate::options::{DataOptions, ParamFlags, Takes, check_output};

#[derive(Args)]
pub struct Apply {
    /// The model file
    model: PathBuf,

    /// Rows with the model's columns, in any order
    data: PathBuf,

    /// Where to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    options: DataOptions,

    #[command(flatten)]
    params: ParamFlags<Self>,
}

impl Takes for Apply {
    fn takes(name: &str) -> bool {
        name == "n_jobs"
    }
}

/// What [`Apply`] asks for, with the model loaded and the output checked.
pub struct Job {
    pub model: Model,
    pub files: gbt::Files,
    pub data: PathBuf,
    pub output: Option<PathBuf>,
    pub threads: Option<usize>,
}

impl Apply {
    pub fn open(self) -> Result<Job, Failure> {
        let (threads, model) =
            (self.params.over(Params::new())?.threads(), gbt::load(&self.model)?);
        if let Some(output) = &self.output {
            check_output(output, [&self.model, &self.data])?;
        }
        Ok(Job {
            model,
            files: self.options.files(),
            data: self.data,
            output: self.output,
            threads,
        })
    }
}
