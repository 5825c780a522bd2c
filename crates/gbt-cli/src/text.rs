//! Lines for people to read.

use std::io::{self, Write};

pub use gbt::model::figure;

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

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
}
