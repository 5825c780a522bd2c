use std::io::Write;

use clap::Args;
use gbt::Score;
use serde_json::json;

use crate::failure::Failure;
use crate::learning::Learning;
use crate::progress::Progress;
use crate::text::{figure, line, list, warn};
use crate::{interrupt, summary};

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
        if interrupt::is_asked() {
            return Err(Failure::interrupted());
        }
        drop(progress);
        warn(&result.notes);
        let (scores, sizes) = (result.scores(), result.test_rows.iter().map(Vec::len));
        if json {
            let entry = |(score, curve): (&Score, &gbt::Curve)| {
                json!({
                    "metric": score.metric,
                    "mean": score.mean,
                    "std": score.deviation,
                    "folds": score.folds,
                    "curve": curve.values,
                })
            };
            let result = json!({
                "rounds": result.rounds,
                "learning_rate": result.learning_rate,
                "params": result.folds[0].model.header().params,
                "test_rows": sizes.collect::<Vec<_>>(),
                "scores": scores.iter().zip(&result.means).map(entry).collect::<Vec<_>>(),
            });
            return Ok(writeln!(out, "{result:#}")?);
        }
        summary::write_task(&result.folds[0].model, out)?;
        line(
            out,
            "Folds",
            &format!(
                "{}, of {} rows",
                self.folds,
                list(sizes.map(|size| size.to_string()), self.folds)
            ),
        )?;
        line(
            out,
            "Rounds",
            &format!("{}, at a learning rate of {}", result.rounds, result.learning_rate),
        )?;
        summary::write_chosen(&result.chosen, out)?;
        for Score { metric, folds, mean, deviation, .. } in scores {
            let each = list(folds.iter().map(|&value| figure(value)), folds.len());
            line(out, &metric, &format!("{} ± {} ({each})", figure(mean), figure(deviation)))?;
        }
        Ok(())
    }
}
