//! What a report says.

use crate::Chart;

/// All that a report says.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Its heading.
    pub title: String,
    /// What the model and the rows are, each fact with its name.
    pub facts: Vec<(String, String)>,
    /// The model's metrics on the rows.
    pub metrics: Vec<(String, f64)>,
    /// Its parts, in order.
    pub sections: Vec<Section>,
}

/// One part of a report.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// Its heading.
    pub title: String,
    /// How to read it.
    pub text: String,
    /// Short texts, each with its name.
    pub facts: Vec<(String, String)>,
    /// Its charts.
    pub charts: Vec<Chart>,
    /// Its tables, which follow the charts.
    pub sheets: Vec<Sheet>,
}

/// A table of texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sheet {
    /// What it shows, or empty.
    pub title: String,
    /// The names of the columns.
    pub heads: Vec<String>,
    /// Each row's name, which stands under the first head, and its other cells.
    pub rows: Vec<(String, Vec<Cell>)>,
}

/// One cell of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Text alone.
    Plain(String),
    /// Text that stands out.
    Strong(String),
    /// Text over a bar whose length is from 0 to 1.
    Bar(String, f64),
    /// Text on a ground whose depth of colour is from 0 to 1.
    Shaded(String, f64),
}

impl Report {
    /// The name of the fact that a report has if it is on a sample of the rows.
    pub const SAMPLE: &str = "A sample";
}

impl Section {
    pub(crate) fn new(title: &str, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), ..Self::default() }
    }

    pub(crate) fn with_charts(mut self, charts: impl IntoIterator<Item = Chart>) -> Self {
        self.charts.extend(charts);
        self
    }

    pub(crate) fn with_sheet(mut self, sheet: Sheet) -> Self {
        self.sheets.extend(Some(sheet).filter(|sheet| !sheet.rows.is_empty()));
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.facts.len() + self.charts.len() + self.sheets.len() == 0
    }
}

impl Sheet {
    pub(crate) fn new(
        title: &str,
        heads: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = (String, Vec<Cell>)>,
    ) -> Self {
        let heads = heads.into_iter().map(Into::into).collect();
        Self { title: title.into(), heads, rows: rows.into_iter().collect() }
    }
}

/// A whole number with its thousands marked.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A count of rows, or a sum of their weights.
pub(crate) fn amount(weight: f64) -> String {
    let is_count = weight.fract() == 0.0 || weight >= 1000.0;
    if is_count && weight < 1e12 { grouped(weight.round() as usize) } else { number(weight) }
}

/// A number, or a dash if there is none.
pub(crate) fn number(value: f64) -> String {
    if value.is_nan() { "–".into() } else { gbt_model::figure(value) }
}

/// A share as a percentage, or a dash if there is none.
pub(crate) fn percent(share: f64) -> String {
    if share.is_nan() { "–".into() } else { format!("{:.1}%", 100.0 * share) }
}

/// How many of `all` rows a part of the report rests on, as a phrase.
pub(crate) fn extent_of(used: usize, all: usize) -> String {
    if used < all {
        format!("a sample of {} of the rows", grouped(used))
    } else {
        "these rows".into()
    }
}

/// The positions of the `count` highest scores that are above 0, from the highest.
pub(crate) fn highest(scores: &[f64], count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).filter(|&at| scores[at] > 0.0).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order.truncate(count);
    order
}
