use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gbt::Importance;
use serde_json::json;

use crate::failure::Failure;
use crate::summary::{self, kind_name, ranked};
use crate::text::{figure, printable};
use crate::trees::Trees;

#[derive(Args)]
pub struct Inspect {
    /// The model file
    model: PathBuf,

    /// How many of the most important columns to list; JSON has all that the trees use
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,

    /// Print the trees: all of them, or those at these positions, from 0
    #[arg(long, alias = "tree", value_name = "N,...", num_args = 0..=1, value_delimiter = ',')]
    trees: Option<Vec<usize>>,

    /// Print the trees in this form [default: text]
    #[arg(long)]
    format: Option<Form>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    Text,
    Json,
    /// For Graphviz
    #[value(alias = "graphviz")]
    Dot,
}

impl Inspect {
    fn write_trees(
        self,
        model: &gbt::Model,
        json: bool,
        out: &mut dyn Write,
    ) -> Result<(), Failure> {
        let (all, wanted) = (model.trees(), self.trees.unwrap_or_default());
        if let Some(absent) = wanted.iter().find(|&&index| index >= all.len()) {
            return Err(Failure::Other(format!(
                "there is no tree {absent}: the model has {}, from 0",
                all.len()
            )));
        }
        let trees =
            all.iter().enumerate().filter(|(index, _)| wanted.is_empty() || wanted.contains(index));
        let trees = Trees { schema: &model.header().schema, trees: trees.collect() };
        match (self.format, json) {
            (Some(Form::Json), _) | (None, true) => Ok(trees.write_json(out)?),
            (Some(_), true) => Err(Failure::Usage("--json and --format disagree".into())),
            (Some(Form::Dot), _) => Ok(trees.write_dot(out)?),
            (Some(Form::Text) | None, _) => Ok(trees.write_text(out)?),
        }
    }

    pub fn run(self, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let model = gbt::load(&self.model)?;
        if self.trees.is_some() || self.format.is_some() {
            return self.write_trees(&model, json, out);
        }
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
