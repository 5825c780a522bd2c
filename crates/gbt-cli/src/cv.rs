use std::io::Write;

use clap::Args;
use gbt::Score;
use serde_json::json;

use crate::failure::Failure;
use crate::progress::Progress;
use crate::summary::{self, figure, line, printable};
use crate::train::Learning;

#[derive(Args)]
pub struct Cv {
    /// The number of parts that are scored in turn
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,

    #[command(flatten)]
    learning: Learning,
}

impl Cv {
    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let progress = Progress::start();
        let result = self.learning.run(&progress, |files, trainer, data| {
            files.cross_validate(trainer, data, self.folds)
        })?;
        if progress.interrupted() {
            return Err(Failure::Interrupted("interrupted".into()));
        }
        drop(progress);
        result.notes.iter().for_each(|note| eprintln!("warning: {}", printable(note)));
        let (scores, sizes) = (result.scores(), result.test_rows.iter().map(Vec::len));
        if json {
            let entry = |(score, curve): (&Score, &gbt::Curve)| json!({"metric": score.metric, "mean": score.mean, "std": score.deviation, "folds": score.folds, "curve": curve.values});
            let scores: Vec<_> = scores.iter().zip(&result.means).map(entry).collect();
            let result = json!({"rounds": result.rounds, "learning_rate": result.learning_rate, "params": result.folds[0].model.header().params, "test_rows": sizes.collect::<Vec<_>>(), "scores": scores});
            return Ok(writeln!(out, "{result:#}")?);
        }
        summary::write_task(&result.folds[0].model, out)?;
        line(
            out,
            "Folds",
            &format!(
                "{}, of {} rows",
                self.folds,
                summary::list(sizes.map(|size| size.to_string()), self.folds)
            ),
        )?;
        line(
            out,
            "Rounds",
            &format!("{}, at a learning rate of {}", result.rounds, result.learning_rate),
        )?;
        summary::write_chosen(&result.chosen, out)?;
        for Score { metric, folds, mean, deviation, .. } in scores {
            let each = summary::list(folds.iter().map(|&value| figure(value)), folds.len());
            line(out, &metric, &format!("{} ± {} ({each})", figure(mean), figure(deviation)))?;
        }
        Ok(())
    }
}
