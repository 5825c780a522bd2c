use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use gbt::{Importance, Model};
use serde_json::json;

use crate::failure::Failure;
use crate::summary::{self, figure, kind_name, printable};

#[derive(Args)]
pub struct Inspect {
    /// The model file
    model: PathBuf,

    /// How many of the most important columns to list; JSON has all that the trees use
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
}

/// The columns that have any gain, the highest first.
pub fn ranked(gains: &[f64]) -> Vec<usize> {
    let mut used: Vec<usize> = (0..gains.len()).filter(|&column| gains[column] > 0.0).collect();
    used.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    used
}

impl Inspect {
    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let model = Model::load(&self.model)?;
        let schema = &model.header().schema;
        let kinds = [Importance::TotalGain, Importance::Gain, Importance::Count, Importance::Cover];
        let [total_gain, gain, count, cover] = kinds.map(|kind| model.importance(kind));
        let used = ranked(&total_gain);
        if json {
            let importance = |&at: &usize| {
                json!({
                    "column": schema.name(at),
                    "total_gain": total_gain[at],
                    "gain": gain[at],
                    "count": count[at] as u64,
                    "cover": cover[at],
                })
            };
            let column = |(at, name)| json!({"name": name, "kind": kind_name(schema.kind(at))});
            let mut result = summary::to_json(&model);
            result["width"] = json!(schema.width());
            result["columns"] =
                schema.names().unwrap_or_default().iter().enumerate().map(column).collect();
            result["importance"] = used.iter().map(importance).collect();
            return Ok(writeln!(out, "{result:#}")?);
        }

        summary::write(&model, out)?;
        let shown = &used[..used.len().min(self.top)];
        let width = shown.iter().map(|&at| schema.name(at).chars().count()).fold(6, usize::max);
        writeln!(
            out,
            "\n{:width$}{:>14}{:>14}{:>8}{:>14}",
            "Column", "Total gain", "Gain", "Count", "Cover"
        )?;
        for &at in shown {
            let [total_gain, gain, cover] = [total_gain[at], gain[at], cover[at]].map(figure);
            let name = printable(&schema.name(at));
            writeln!(out, "{name:width$}{total_gain:>14}{gain:>14}{:>8}{cover:>14}", count[at])?;
        }
        writeln!(out, "\nParameters")?;
        for (name, value) in &model.header().params {
            writeln!(out, "{}", printable(&format!("  {name} = {}", json!(value))))?;
        }
        Ok(())
    }
}
