use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use gbt::{FileError, Files, Importance, Params, Trainer, Training};
use serde_json::json;

use crate::failure::Failure;
use crate::options::{LabelledOptions, ParamFlags, Takes, check_output};
use crate::progress::Progress;
use crate::summary::{self, figure, line, printable};
use crate::{adaboost, config, inspect, interrupt};

/// What `train` and `cv` share.
#[derive(Args)]
pub struct Learning {
    /// The rows to learn from
    pub data: PathBuf,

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
    params: ParamFlags<Self>,
}

impl Takes for Learning {
    fn takes(_: &str) -> bool {
        true
    }
}

impl Learning {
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
            if progress.interrupted() {
                Failure::Interrupted("interrupted".into())
            } else {
                error.into()
            }
        })
    }
}

#[derive(Args)]
pub struct Train {
    /// Rows to score after each round; can be repeated
    #[arg(long, value_name = "DATA")]
    valid: Vec<PathBuf>,

    /// Where to save the model
    #[arg(long, value_name = "FILE", default_value = "model.gbt")]
    model: PathBuf,

    #[command(flatten)]
    learning: Learning,
}

impl Train {
    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let (started, Learning { data, config, .. }) = (Instant::now(), &self.learning);
        check_output(&self.model, [data].into_iter().chain(&self.valid).chain(config))?;
        let progress = Progress::start();
        let (checkpoint, training) = self.learning.run(&progress, |files, trainer, data| {
            let checkpoint = trainer.params().checkpoint.clone();
            Ok((checkpoint, files.train(trainer.keep_checkpoint(), data, &self.valid)?))
        })?;
        if progress.interrupted() {
            let (path, rounds) =
                (self.model.with_extension("interrupted.gbt"), training.model.rounds());
            training.model.save(&path)?;
            let path = path.display();
            return Err(Failure::Interrupted(format!(
                "interrupted: {rounds} rounds are saved in {path}"
            )));
        }
        // Ctrl-C is still deferred, so it cannot leave a file half written.
        training.model.save(&self.model)?;
        drop(progress);
        // Only now is the run safe without it. It may be the very file that the model has replaced.
        let checkpoint = checkpoint.and_then(|path| std::fs::canonicalize(path).ok());
        if let Some(path) =
            checkpoint.filter(|path| self.model.canonicalize().ok().as_ref() != Some(path))
        {
            std::fs::remove_file(path)?;
        }
        training.notes.iter().for_each(|note| eprintln!("warning: {}", printable(note)));

        let (path, seconds) = (self.model.display().to_string(), started.elapsed().as_secs_f64());
        if json {
            let mut result = summary::to_json(&training.model);
            let entry = |(curve, value): (&gbt::Curve, f64)| json!({"data": curve.set, "metric": curve.metric, "value": value});
            result["validation"] = training.scores().map(entry).collect();
            if let Some(diagnostics) = &training.diagnostics {
                result["adaboost"] = adaboost::to_json(diagnostics, &training.model);
            }
            result["best_round"] = json!(training.best_round);
            (result["model"], result["seconds"]) = (json!(path), json!(seconds));
            return Ok(writeln!(out, "{result:#}")?);
        }
        write_summary(&training, out)?;
        Ok(line(out, "Saved", &format!("{path}, after {seconds:.2} s"))?)
    }
}

fn write_summary(training: &Training, out: &mut dyn Write) -> std::io::Result<()> {
    let model = &training.model;
    summary::write(model, out)?;
    summary::write_chosen(&training.chosen, out)?;
    let gains = model.importance(Importance::TotalGain);
    let total: f64 = gains.iter().sum();
    let share =
        |at: usize| format!("{} {:.0}%", model.header().schema.name(at), 100.0 * gains[at] / total);
    let top: Vec<_> = inspect::ranked(&gains).into_iter().take(5).map(share).collect();
    if !top.is_empty() {
        line(out, "Most gain", &top.join(", "))?;
    }
    if let Some(diagnostics) = &training.diagnostics {
        adaboost::write(diagnostics, model, out)?;
    }
    if let (Some(best), Some(curve)) = (training.best_round, training.curves.last()) {
        line(
            out,
            "Best round",
            &format!(
                "{} of the {} that were run",
                best + 1,
                training.first_round + curve.values.len()
            ),
        )?;
    }
    for (curve, value) in training.scores() {
        line(out, "Validation", &format!("{} {} on {}", curve.metric, figure(value), curve.set))?;
    }
    Ok(())
}
