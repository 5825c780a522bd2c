//! Telling people, and programs, what a model is.

use std::io::{self, Write};

use gbt::Model;
pub use gbt::model::figure;
use gbt::objective::losses::{BUILTIN, Labels};
use gbt::table::Kind;
use serde_json::json;

/// A list longer than this is cut short.
const MOST_NAMES: usize = 12;

/// Text from a user's file, without the control characters that would drive a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

pub fn line(out: &mut dyn Write, label: &str, text: &str) -> io::Result<()> {
    writeln!(out, "{label:<11} {}", printable(text).replace('\n', " "))
}

/// The first of `count` names.
pub fn list(names: impl Iterator<Item = String>, count: usize) -> String {
    let shown = names.take(MOST_NAMES).collect::<Vec<_>>().join(", ");
    if count > MOST_NAMES { format!("{shown} and {} more", count - MOST_NAMES) } else { shown }
}

pub fn kind_name(kind: &Kind) -> &'static str {
    match kind {
        Kind::Number => "numeric",
        Kind::Time => "time",
        Kind::Category(_) | Kind::Code => "categorical",
    }
}

fn task(model: &Model) -> &'static str {
    let builtin = BUILTIN.iter().find(|builtin| builtin.name == model.header().loss);
    match builtin.map(|builtin| builtin.labels) {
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
