use std::path::PathBuf;

use clap::Args;
use gbt::{FileError, Files, Params, Trainer};

use crate::failure::Failure;
use crate::options::LabelledOptions;
use crate::params::{ParamFlags, Training};
use crate::progress::Progress;
use crate::{config, interrupt};

/// What `train` and `cv` share.
#[derive(Args)]
pub struct Learning {
    /// The rows to learn from
    data: PathBuf,

    #[command(flatten)]
    options: LabelledOptions,

    /// The column of times, so that validation uses later rows than training
    #[arg(long, value_name = "COL")]
    time: Option<String>,

    /// Keep labels and categories such as Yes and yes apart
    #[arg(long, help_heading = "Reading")]
    keep_case: bool,

    /// A model to add rounds to
    #[arg(long, value_name = "FILE")]
    init_model: Option<PathBuf>,

    /// A TOML file of parameters, which flags override
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    params: ParamFlags<Training>,
}

impl Learning {
    /// The files that no output may replace.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.data].into_iter().chain(&self.config)
    }

    /// Calls `job(how to read the data, a trainer that reports to progress, the data)`.
    pub fn run<T>(
        self,
        progress: &Progress,
        job: impl FnOnce(Files, Trainer<'_>, PathBuf) -> Result<T, FileError>,
    ) -> Result<T, Failure> {
        let params = self.config.as_deref().map_or(Ok(Params::new()), config::read)?;
        let (params, initial) =
            (self.params.over(params)?, self.init_model.map(gbt::load).transpose()?);
        let trainer = Trainer::new(&params)
            .stop_when(interrupt::flag())
            .on_round(|round| progress.update(round));
        let mut files = self.options.files();
        (files.roles.time, files.keep_case) = (self.time, self.keep_case);
        job(files, initial.iter().fold(trainer, Trainer::init_model), self.data).map_err(|error| {
            if interrupt::is_asked() { Failure::interrupted() } else { error.into() }
        })
    }
}
