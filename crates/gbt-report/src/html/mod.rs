//! The page. `maud` escapes every text, and the page's policy forbids scripts and fetches besides.

mod figure;
mod ticks;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{Cell, Report, Section, Sheet};

/// A table with more columns than this gets the whole width of the page.
const NARROW_COLUMNS: usize = 6;

impl Report {
    /// One page that needs no other file, no script and no network.
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        h1 { (self.title) }
                        (facts(&self.facts))
                    }
                    main { @for part in &self.sections { (section(part)) } }
                    footer { "Made by gbt " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        page.into_string()
    }
}

fn facts(facts: &[(String, String)]) -> Markup {
    html! { dl { @for (name, text) in facts { div { dt { (name) } dd { (text) } } } } }
}

fn section(section: &Section) -> Markup {
    html! {
        section {
            h2 { (section.title) }
            @if !section.text.is_empty() { p { (section.text) } }
            @if !section.facts.is_empty() { (facts(&section.facts)) }
            @if !section.charts.is_empty() {
                .charts.pairs[!section.charts.len().is_multiple_of(3)] {
                    @for chart in &section.charts { (figure::draw(chart)) }
                }
            }
            @if !section.sheets.is_empty() {
                .sheets { @for each in &section.sheets { (sheet(each)) } }
            }
        }
    }
}

fn sheet(sheet: &Sheet) -> Markup {
    let first = sheet.rows.first().map_or(&[][..], |(_, cells)| cells);
    let has_bars = |at: usize| at > 0 && matches!(first.get(at - 1), Some(Cell::Bar(..)));
    html! {
        figure.wide[sheet.heads.len() > NARROW_COLUMNS] {
            @if !sheet.title.is_empty() { figcaption { (sheet.title) } }
            .scroll {
                table {
                    thead.turned[sheet.heads.iter().skip(1).any(|head| head.len() > 4)] {
                        tr {
                            @for (at, head) in sheet.heads.iter().enumerate() {
                                th.bar[has_bars(at)] scope="col" { (name(head)) }
                            }
                        }
                    }
                    tbody {
                        @for (head, cells) in &sheet.rows {
                            tr { th scope="row" { (name(head)) } @for each in cells { (cell(each)) } }
                        }
                    }
                }
            }
        }
    }
}

/// A name that may be too long to show whole.
fn name(text: &str) -> Markup {
    html! { bdi title=(text) { (text) } }
}

fn cell(cell: &Cell) -> Markup {
    let share = |share: f64| format!("--share:{:.3}", share.max(0.0));
    match cell {
        Cell::Plain(text) => html! { td { (text) } },
        Cell::Strong(text) => html! { td { strong { (text) } } },
        Cell::Bar(text, length) => html! { td.bar style=(share(*length)) { (text) } },
        Cell::Shaded(text, 0.0) => html! { td.none { (text) } },
        Cell::Shaded(text, depth) => html! { td.shaded style=(share(*depth)) { (text) } },
    }
}
