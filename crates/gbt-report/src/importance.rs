//! What the trees' own statistics say of each column.

use gbt_model::{Importance, Model};

use crate::page::{grouped, highest, percent};
use crate::{Axis, Cell, Chart, Mark, Section, Sheet};

const MOST_COLUMNS: usize = 25;

/// A bar for each of the `most` columns that are highest by `kind`.
pub fn importance_chart(model: &Model, kind: Importance, most: usize) -> Chart {
    let label = match kind {
        Importance::Count => "splits",
        Importance::Gain => "mean gain of a split",
        Importance::TotalGain => "total gain",
        Importance::Cover => "mean cover of a split",
        Importance::TotalCover => "total cover",
    };
    ranked_bars(model, "Importance", label, &model.importance(kind), most)
}

/// A bar for each of the `most` columns with the highest `scores`.
pub(crate) fn ranked_bars(
    model: &Model,
    title: &str,
    label: &str,
    scores: &[f64],
    most: usize,
) -> Chart {
    let columns = highest(scores, most);
    let bars = columns.iter().enumerate().map(|(at, &column)| [scores[column], at as f64]);
    Chart::new(title, Axis::from(label).reaching([0.0]), column_axis(model, &columns)).with(
        Mark::Bars,
        "",
        bars,
    )
}

pub(crate) fn column_axis(model: &Model, columns: &[usize]) -> Axis {
    Axis::names(columns.iter().map(|&column| column_name(model, column)))
}

pub(crate) fn column_name(model: &Model, column: usize) -> String {
    let schema = &model.header().schema;
    schema.names().map_or_else(|| format!("column {column}"), |_| schema.name(column).into())
}

/// The `most` columns with the highest total gain or, if the model has no gains, the most splits.
pub(crate) fn leading_columns(model: &Model, most: usize) -> Vec<usize> {
    let by = |kind| highest(&model.importance(kind), most);
    Some(by(Importance::TotalGain))
        .filter(|all| !all.is_empty())
        .unwrap_or_else(|| by(Importance::Count))
}

pub(crate) fn section(model: &Model) -> Section {
    let columns = leading_columns(model, MOST_COLUMNS);
    if columns.is_empty() {
        return Section::new("Importance", "No tree has a split, so no column matters.");
    }
    let kinds = [Importance::TotalGain, Importance::Count, Importance::TotalCover].map(|kind| {
        let scores = model.importance(kind);
        let longest =
            columns.iter().map(|&column| scores[column]).fold(f64::MIN_POSITIVE, f64::max);
        (scores.iter().sum::<f64>(), longest, scores)
    });
    let rows = columns.iter().map(|&column| {
        let cells = kinds.iter().map(|(total, longest, scores)| {
            Cell::Bar(percent(scores[column] / total), scores[column] / longest)
        });
        (column_name(model, column), cells.collect())
    });
    let used = kinds[1].2.iter().filter(|&&splits| splits > 0.0).count();
    let title = if used > columns.len() {
        format!("The first {} of the {} columns that the trees use", columns.len(), grouped(used))
    } else {
        String::new()
    };
    let text = "Each column's share of three totals from training: how much its splits lowered the \
                loss (gain), how many they are (count), and how much of the data they divided \
                (cover). All three favour columns with many different values.";
    Section::new("Importance", text).with_sheet(Sheet::new(
        &title,
        ["Column", "Gain", "Count", "Cover"],
        rows,
    ))
}
