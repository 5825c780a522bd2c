//! Telling how AdaBoost went.

use std::io::{self, Write};

use gbt::{Diagnostics, Model, RoundReport, StageReport};
use serde_json::json;

use crate::text::{figure, line, list};

/// The heaviest rows that JSON lists.
const LISTED_ROWS: usize = 100;

fn columns(diagnostics: &Diagnostics, model: &Model) -> Vec<String> {
    diagnostics.columns.iter().map(|&at| model.header().schema.name(at).into()).collect()
}

/// It shows rounds 1, 2, 4, 8 and so on, and the last. Rows count from 1, without the header.
pub fn write(diagnostics: &Diagnostics, model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let Diagnostics { rounds, stages, .. } = diagnostics;
    let mut row = |first: &str, cells: [String; 4]| {
        line(out, first, cells.map(|cell| format!("{cell:<16}")).concat().trim_end())
    };
    if let Some(first) = rounds.first() {
        let named = |value: Option<f64>, name: &str| value.map_or(String::new(), |_| name.into());
        row(
            "Round",
            [
                "Error ε".into(),
                "Vote α".into(),
                named(first.training_error, "Training error"),
                named(first.bound, "Its bound"),
            ],
        )?;
    }
    for (round, number) in rounds.iter().zip(1usize..) {
        if number.is_power_of_two() || number == rounds.len() {
            let values = [Some(round.error), Some(round.alpha), round.training_error, round.bound];
            row(&number.to_string(), values.map(|value| value.map(figure).unwrap_or_default()))?;
        }
    }
    if !stages.is_empty() {
        row(
            "Stage",
            ["Trees", "Negatives", "Detection rate", "False positives"].map(String::from),
        )?;
    }
    for (stage, number) in stages.iter().zip(1..) {
        let [detected, mistaken] = [stage.detection_rate, stage.false_positive_rate].map(figure);
        row(
            &format!("{number}"),
            [stage.trees.to_string(), stage.negatives.to_string(), detected, mistaken],
        )?;
    }
    if let Some(reason) = diagnostics.ended {
        line(out, "Ended", &format!("because {reason}"))?;
    }
    line(out, "Chosen", &list(columns(diagnostics, model).into_iter(), diagnostics.columns.len()))?;
    if let [least, lower, median, upper, most] = diagnostics.margin_quantiles(4)[..] {
        line(
            out,
            "Margins",
            &format!(
                "from {least:.3} to {most:.3}, with quartiles {lower:.3}, {median:.3} and {upper:.3}"
            ),
        )?;
    }
    let heaviest: Vec<_> = diagnostics
        .heaviest_rows(5)
        .iter()
        .map(|(row, weight)| format!("{} ({:.2}%)", row + 1, 100.0 * weight))
        .collect();
    if heaviest.is_empty() {
        Ok(())
    } else {
        line(out, "Heaviest", &format!("data rows {}", heaviest.join(", ")))
    }
}

pub fn to_json(diagnostics: &Diagnostics, model: &Model) -> serde_json::Value {
    let round = |round: &RoundReport| {
        json!({
            "error": round.error,
            "alpha": round.alpha,
            "training_error": round.training_error,
            "bound": round.bound,
        })
    };
    let stage = |stage: &StageReport| {
        json!({
            "trees": stage.trees,
            "negatives": stage.negatives,
            "detection_rate": stage.detection_rate,
            "false_positive_rate": stage.false_positive_rate,
        })
    };
    let row = |(row, weight): (usize, f64)| json!({"row": row + 1, "weight": weight});
    let heaviest: Vec<_> = diagnostics.heaviest_rows(LISTED_ROWS).into_iter().map(row).collect();
    json!({
        "rounds": diagnostics.rounds.iter().map(round).collect::<Vec<_>>(),
        "stages": diagnostics.stages.iter().map(stage).collect::<Vec<_>>(),
        "ended": diagnostics.ended,
        "columns": columns(diagnostics, model),
        "margin_percentiles": diagnostics.margin_quantiles(100),
        "heaviest_rows": heaviest,
    })
}
