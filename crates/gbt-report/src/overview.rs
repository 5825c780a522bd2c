//! What the model and the rows are.

use gbt_model::Model;

use crate::page::grouped;
use crate::task::Task;
use crate::{Labels, Section, Subject};

pub(crate) fn facts(
    subject: &Subject<'_>,
    task: &Task,
    labels: &Labels<'_>,
) -> Vec<(String, String)> {
    let (model, header, targets) = (subject.model, subject.model.header(), &labels.targets);
    let task = match task {
        Task::Classes(names) => format!("{} classes", grouped(names.len())),
        Task::Flags => "yes-or-no labels".into(),
        Task::Quantities => "regression".into(),
        Task::Quantiles(_) => "quantile regression".into(),
        Task::Ranking => format!("ranking in {} queries", grouped(targets.queries().count())),
        Task::Survival => "survival".into(),
    };
    let used = model.scorer(None).map_or(0, |scorer| scorer.columns().len());
    let weighted = if targets.weights.is_some() { ", weighted" } else { "" };
    let facts = [
        ("Task", task),
        ("Target", header.targets.join(", ")),
        ("Loss", header.loss.clone()),
        ("Rows", grouped(subject.rows()) + weighted),
        ("Columns used", format!("{} of {}", grouped(used), grouped(header.schema.width()))),
        ("Rounds", grouped(model.rounds())),
        ("Leaves", grouped(model.trees().iter().map(|tree| tree.leaves()).sum())),
    ];
    let known = facts.into_iter().filter(|(_, text)| !text.is_empty());
    known.map(|(name, text)| (name.into(), text)).collect()
}

pub(crate) fn parameters(model: &Model) -> Section {
    let params =
        model.header().params.iter().map(|(name, value)| (name.clone(), value.to_string()));
    let facts = params.filter(|(_, value)| !value.is_empty()).collect();
    Section { facts, ..Section::new("Parameters", "") }
}
