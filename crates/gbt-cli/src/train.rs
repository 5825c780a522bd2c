use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use gbt::{Importance, Training};
use serde_json::json;

use crate::failure::Failure;
use crate::learning::Learning;
use crate::output::check_output;
use crate::progress::Progress;
use crate::text::{figure, line, warn};
use crate::{adaboost, interrupt, summary};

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
        let started = Instant::now();
        check_output(&self.model, self.learning.inputs().chain(&self.valid))?;
        let progress = Progress::start();
        let (checkpoint, training) = self.learning.run(&progress, |files, trainer, data| {
            let checkpoint = trainer.params().checkpoint.clone();
            Ok((checkpoint, files.train(trainer.keep_checkpoint(), data, &self.valid)?))
        })?;
        if interrupt::is_asked() {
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
        warn(&training.notes);

        let (path, seconds) = (self.model.display().to_string(), started.elapsed().as_secs_f64());
        if json {
            let mut result = summary::to_json(&training.model);
            let entry = |(curve, value): (&gbt::Curve, f64)| {
                let (data, metric) = (&curve.set, &curve.metric);
                json!({"data": data, "metric": metric, "value": value})
            };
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
    let top: Vec<_> = summary::ranked(&gains).into_iter().take(5).map(share).collect();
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
