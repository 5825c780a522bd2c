use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use gbt::{Importance, Params, Trainer, Training};
use serde_json::json;

use crate::failure::Failure;
use crate::options::{DataOptions, ParamFlags, Takes, check_output};
use crate::progress::Progress;
use crate::summary::{self, figure, line, printable};
use crate::{config, inspect};

#[derive(Args)]
pub struct Train {
    /// The rows to learn from
    data: PathBuf,

    /// Rows to score after each round; can be repeated
    #[arg(long, value_name = "DATA")]
    valid: Vec<PathBuf>,

    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,

    /// Where to save the model
    #[arg(long, value_name = "FILE", default_value = "model.gbt")]
    model: PathBuf,

    /// A TOML file of parameters, which flags override
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    options: DataOptions,

    #[command(flatten)]
    params: ParamFlags<Self>,
}

impl Takes for Train {
    fn takes(_: &str) -> bool {
        true
    }
}

impl Train {
    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let started = Instant::now();
        let params = self.config.as_deref().map_or(Ok(Params::new()), config::read)?;
        let params = self.params.over(params)?;
        check_output(&self.model, [&self.data].into_iter().chain(&self.valid).chain(&self.config))?;

        let progress = Progress::start();
        let trainer = Trainer::new(&params).on_round(|round| progress.update(round));
        let training = self.options.files(self.weight).train(trainer, &self.data, &self.valid)?;
        if progress.interrupted() {
            let (path, rounds) =
                (self.model.with_extension("interrupted.gbt"), training.model.rounds());
            training.model.save(&path)?;
            let path = path.display();
            return Err(Failure::Interrupted(format!(
                "interrupted: {rounds} rounds are saved in {path}"
            )));
        }
        drop(progress);
        training.model.save(&self.model)?;
        training.notes.iter().for_each(|note| eprintln!("warning: {}", printable(note)));

        let (path, seconds) = (self.model.display().to_string(), started.elapsed().as_secs_f64());
        if json {
            let mut result = summary::to_json(&training.model);
            let entry = |(curve, value): (&gbt::Curve, f64)| json!({"data": curve.set, "metric": curve.metric, "value": value});
            result["validation"] = scores(&training).map(entry).collect();
            result["best_round"] = json!(training.best_round);
            (result["model"], result["seconds"]) = (json!(path), json!(seconds));
            return Ok(writeln!(out, "{result:#}")?);
        }
        write_summary(&training, out)?;
        Ok(line(out, "Saved", &format!("{path}, after {seconds:.2} s"))?)
    }
}

/// Each curve, with its value for the model that was kept.
fn scores(training: &Training) -> impl Iterator<Item = (&gbt::Curve, f64)> {
    let last = training.model.rounds().checked_sub(1);
    training.curves.iter().filter_map(move |curve| Some((curve, curve.values[last?])))
}

fn write_summary(training: &Training, out: &mut dyn Write) -> std::io::Result<()> {
    let model = &training.model;
    summary::write(model, out)?;
    let gains = model.importance(Importance::TotalGain);
    let total: f64 = gains.iter().sum();
    let share =
        |at: usize| format!("{} {:.0}%", model.header().schema.name(at), 100.0 * gains[at] / total);
    let top: Vec<_> = inspect::ranked(&gains).into_iter().take(5).map(share).collect();
    if !top.is_empty() {
        line(out, "Most gain", &top.join(", "))?;
    }
    if let (Some(best), Some(curve)) = (training.best_round, training.curves.last()) {
        line(
            out,
            "Best round",
            &format!("{} of the {} that were run", best + 1, curve.values.len()),
        )?;
    }
    for (curve, value) in scores(training) {
        line(out, "Validation", &format!("{} {} on {}", curve.metric, figure(value), curve.set))?;
    }
    Ok(())
}
