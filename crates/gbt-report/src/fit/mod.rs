//! How the predictions compare with the labels, for each kind of task.

mod classes;
mod quantities;
mod ranking;
mod survival;

use gbt_model::Model;

use crate::subject::Predicted;
use crate::task::Task;
use crate::{Labels, Section};

pub(crate) fn section(
    model: &Model,
    task: &Task,
    labels: &Labels<'_>,
    predicted: &Predicted,
) -> Section {
    let targets = &labels.targets;
    match task {
        Task::Classes(names) => classes::of_classes(model, names, targets, predicted),
        Task::Flags => classes::of_flags(model, targets, predicted),
        Task::Quantities => quantities::of_means(model, targets, predicted),
        Task::Quantiles(levels) => quantities::of_quantiles(model, levels, targets, predicted),
        Task::Ranking => ranking::section(labels, predicted),
        Task::Survival => survival::section(targets, predicted),
    }
}
