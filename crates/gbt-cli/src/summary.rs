//! Telling people, and programs, what a model is.

use std::io::{self, Write};

use gbt::Model;
use gbt::objective::losses::{Builtin, Labels};
use gbt::table::Kind;
use serde_json::json;

use crate::text::{line, list};

pub fn kind_name(kind: &Kind) -> &'static str {
    match kind {
        Kind::Number => "numeric",
        Kind::Time => "time",
        Kind::Category(_) | Kind::Code => "categorical",
    }
}

/// The columns that have any gain, the highest first.
pub fn ranked(gains: &[f64]) -> Vec<usize> {
    let mut used: Vec<usize> = (0..gains.len()).filter(|&column| gains[column] > 0.0).collect();
    used.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    used
}

fn task(model: &Model) -> &'static str {
    match Builtin::named(&model.header().loss).map(|builtin| builtin.labels) {
        _ if model.header().classes.is_some() => "classification",
        Some(Labels::TwoClasses) if model.outputs() > 1 => "multi-label classification",
        Some(Labels::Grades) => "ranking",
        Some(Labels::Times) => "survival analysis",
        _ => "regression",
    }
}

/// The task, and what each column was taken to be.
pub fn write_task(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let (header, schema) = (model.header(), &model.header().schema);
    let target = match header.targets.len() {
        0 => String::new(),
        count => {
            format!(" of {}", list(header.targets.iter().map(|name| format!("`{name}`")), count))
        }
    };
    line(out, "Task", &format!("{}{target}, with {}", task(model), header.loss))?;
    if let Some(classes) = &header.classes {
        line(out, "Classes", &list(classes.names().into_iter(), classes.count()))?;
    }
    for (label, kind) in [("Numeric", "numeric"), ("Categorical", "categorical"), ("Time", "time")]
    {
        let columns = || (0..schema.width()).filter(|&at| kind_name(schema.kind(at)) == kind);
        match columns().count() {
            0 => {}
            count if schema.names().is_none() => line(out, label, &format!("{count} columns"))?,
            count => line(out, label, &list(columns().map(|at| schema.name(at).into()), count))?,
        }
    }
    if let names @ [_, ..] = schema.percentages() {
        let names = list(names.iter().cloned(), names.len());
        line(out, "Percent", &format!("{names}, with 51% as 0.51"))?;
    }
    Ok(())
}

/// What the `auto` preset searched for, as the flags that set it.
pub fn write_chosen(chosen: &[(&str, gbt::Value)], out: &mut dyn Write) -> io::Result<()> {
    let flag = |(name, value): &(&str, gbt::Value)| format!("--{} {value}", name.replace('_', "-"));
    let flags: Vec<_> = chosen.iter().map(flag).collect();
    if flags.is_empty() { Ok(()) } else { line(out, "Chosen", &flags.join(" ")) }
}

/// The task, the columns and the size.
pub fn write(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    write_task(model, out)?;
    let (trees, rounds) = (model.trees(), model.rounds());
    let leaves: usize = trees.iter().map(|tree| tree.leaves()).sum();
    let depth = trees.iter().map(|tree| tree.depth()).max().unwrap_or(0);
    let size = format!(
        "{} in {rounds} rounds, with {leaves} leaves and a depth of up to {depth}",
        trees.len()
    );
    line(out, "Trees", &size)
}

pub fn to_json(model: &Model) -> serde_json::Value {
    let header = model.header();
    let classes = header.classes.as_ref().map(|classes| match classes {
        gbt::table::Classes::Boolean(labels) => json!(labels),
        gbt::table::Classes::Integer(labels) => json!(labels),
        gbt::table::Classes::Float(labels) => json!(labels),
        gbt::table::Classes::Text(labels) => json!(labels),
    });
    json!({
        "task": task(model),
        "targets": header.targets,
        "classes": classes,
        "loss": header.loss,
        "rounds": model.rounds(),
        "trees": model.trees().len(),
        "params": header.params,
    })
}
