//! Which of LightGBM's columns are categorical, and what their codes are called.
//!
//! The file's last line has a list of names for each pandas column of categories, but does not say
//! which columns those were. An ordered one was trained on as numbers, and a constant one not at all.

use std::collections::BTreeSet;

use gbt_table::MAX_LEVELS;
use serde_json::Value;

use crate::error::{Refusal, damaged, unsupported};
use crate::import::CategoricalColumns;

/// A column's entry in `feature_infos`.
enum Info {
    Unused,
    Range(f64, f64),
    Codes(BTreeSet<i64>),
}

impl Info {
    fn parse(text: &str) -> Option<Self> {
        if text == "none" {
            return Some(Self::Unused);
        }
        if let Some(range) = text.strip_prefix('[') {
            let (low, high) = range.strip_suffix(']')?.split_once(':')?;
            return Some(Self::Range(low.parse().ok()?, high.parse().ok()?));
        }
        text.split(':').map(|code| code.parse().ok()).collect::<Option<_>>().map(Self::Codes)
    }

    /// Whether its values could be positions in a list of this length.
    fn fits(&self, levels: usize) -> bool {
        let is_code = |value: f64| value.fract() == 0.0 && (0.0..levels as f64).contains(&value);
        match self {
            Self::Unused => true,
            Self::Range(low, high) => is_code(*low) && is_code(*high),
            Self::Codes(codes) => codes.last().is_none_or(|&last| last < levels as i64),
        }
    }
}

/// `trailer` is the text after the trees.
pub fn categorical(infos: &[&str], trailer: &str) -> Result<CategoricalColumns, Refusal> {
    let parse = |text| Info::parse(text).ok_or_else(|| damaged!("feature_infos has `{text:.40}`"));
    let infos: Vec<Info> = infos.iter().copied().map(parse).collect::<Result<_, _>>()?;
    let line = |start: &str| trailer.lines().find_map(|line| line.strip_prefix(start));
    let lists: Option<Vec<Vec<Value>>> =
        serde_json::from_str(line("pandas_categorical:").unwrap_or("null"))
            .map_err(|error| damaged!("its pandas_categorical line cannot be read: {error}"))?;
    let lists = lists.unwrap_or_default();
    let declared: BTreeSet<usize> = (line("[categorical_feature: ").unwrap_or_default())
        .split([',', ']'])
        .filter_map(|column| column.parse().ok())
        .collect();

    let mut columns = CategoricalColumns::default();
    let has_codes = |column: usize| matches!(infos[column], Info::Codes(_));
    let is_declared = |column: usize| has_codes(column) || declared.contains(&column);
    let not_numbers = |column: usize| !matches!(infos[column], Info::Range(..));
    let tiers: [&dyn Fn(usize) -> bool; 4] = [&has_codes, &is_declared, &not_numbers, &|_| true];
    let owners = (tiers.iter().find_map(|allowed| owners(&lists, &infos, allowed)))
        .ok_or_else(|| damaged!("its pandas_categorical lists do not fit its columns"))?;
    for (list, column) in lists.iter().zip(owners?) {
        // A level that training never used goes right, as an unknown one does, so it can be left
        // out where there are too many, or where a text and a number may be written alike.
        let is_mixed = list.iter().any(Value::is_string) && !list.iter().all(Value::is_string);
        let is_used = |code: u32| match &infos[column] {
            Info::Codes(used) if is_mixed || list.len() > MAX_LEVELS => used.contains(&code.into()),
            _ => true,
        };
        let named = (0..).zip(list).filter(|&(code, _)| is_used(code));
        columns.add_named(column, named.map(|(code, level)| (code, name(level))).collect())?;
    }
    (0..infos.len()).filter(|&at| has_codes(at)).for_each(|at| columns.add_unnamed(at));
    Ok(columns)
}

/// The column of each list, if the `allowed` columns can take them in order. It is an error if
/// they can in several ways, which the earliest and the latest way then show.
fn owners(
    lists: &[Vec<Value>],
    infos: &[Info],
    allowed: &dyn Fn(usize) -> bool,
) -> Option<Result<Vec<usize>, Refusal>> {
    let fits = |column: usize, list: &[Value]| allowed(column) && infos[column].fits(list.len());
    let (mut upward, mut downward) = (0..infos.len(), 0..infos.len());
    let earliest: Vec<usize> =
        lists.iter().map(|list| upward.find(|&at| fits(at, list))).collect::<Option<_>>()?;
    let latest = lists.iter().rev().filter_map(|list| downward.rfind(|&at| fits(at, list)));
    Some(match earliest.iter().rev().zip(latest).find(|(first, last)| *first != last) {
        None => Ok(earliest),
        Some((first, last)) => Err(unsupported!(
            "it does not say whether a list of pandas_categorical is for column {first} or column \
             {last}; delete that last line to load it, and give those columns as codes"
        )),
    })
}

fn name(level: &Value) -> String {
    match level {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
