//! LightGBM's text as a model.

use gbt_model::{Header, Model};
use memchr::memmem;

use super::block::Block;
use super::{columns, objective, read_tree};
use crate::error::{Refusal, damaged, unsupported};
use crate::import::{numbered_classes, read_trees};

pub fn model(bytes: &[u8]) -> Result<Model, Refusal> {
    let text = str::from_utf8(bytes).map_err(|error| damaged!("it is not text: {error}"))?;
    let (body, trailer) = split_trailer(text)?;
    let mut parts = split(body, "\nTree=");
    let head = block(parts.next().unwrap_or_default())?;
    if let Some(version) = head.get("version").filter(|found| !["v2", "v3", "v4"].contains(found)) {
        return Err(unsupported!("it has the unknown version `{version:.40}`"));
    }
    let texts: Vec<&str> = parts.collect();
    let outputs = outputs(&head, texts.len())?;
    let objective = objective::parse(head.get("objective"), outputs)?;
    let width = head.count("max_feature_idx")? + 1;
    let mut names: Vec<String> = head.words("feature_names")?.map(String::from).collect();
    let infos: Vec<&str> = head.words("feature_infos")?.collect();
    if [names.len(), infos.len()] != [width; 2] {
        return Err(damaged!("its feature_names or feature_infos are not for {width} columns"));
    }
    if names.iter().enumerate().all(|(at, name)| *name == format!("Column_{at}")) {
        names.clear();
    }
    let columns = columns::categorical(&infos, trailer)?;

    let rounds = (texts.len() / outputs) as f64;
    let divisor = if head.get("average_output").is_some() { rounds } else { 1.0 };
    let trees = read_trees(texts, |index, text| {
        let (number, lines) = text.split_once('\n').unwrap_or((text, ""));
        if number.trim().parse() != Ok(index) {
            return Err(damaged!("the heading is `Tree={number:.20}`"));
        }
        read_tree::tree(&block(lines)?, index % outputs, divisor, &columns)
    })?;

    let schema = columns.into_schema(width, names, &trees)?;
    let mut header = Header::new(schema, objective.link, vec![0.0; outputs]);
    header.loss = objective.loss.into();
    crate::settings::record(&mut header, |name| {
        let start = format!("[{}: ", name.trim_start_matches("quantile_"));
        trailer.lines().find_map(|line| line.strip_prefix(&start)?.strip_suffix(']'))
    });
    header.classes = numbered_classes(outputs.max(2)).filter(|_| objective.has_classes);
    Ok(Model::new(header, trees)?)
}

/// As `str::split`, which is several times slower on a large file.
fn split<'a>(text: &'a str, separator: &'static str) -> impl Iterator<Item = &'a str> {
    let ends = memmem::find_iter(text.as_bytes(), separator).chain([text.len()]);
    ends.scan(0, |start, end| text.get(std::mem::replace(start, end + separator.len())..end))
}

/// The text before and after `end of trees`. The names of categories come last, so a cut after the
/// trees matters too.
fn split_trailer(text: &str) -> Result<(&str, &str), Refusal> {
    let has = |text: &str, start: &str| text.lines().any(|line| line.starts_with(start));
    let is_whole = |(_, trailer): &(&str, &str)| {
        let last = trailer.trim_end().lines().last().unwrap_or_default();
        let starts = ["feature_importances:", "pandas_categorical:"];
        (last.is_empty() || !starts.iter().any(|start| start.starts_with(last)))
            && has(trailer, "parameters:") == has(trailer, "end of parameters")
            && has(trailer, "feature_importances:")
                <= has(trailer, "parameters:") | has(trailer, "pandas_categorical:")
    };
    let mut parts = split(text, "\nend of trees");
    parts.next().zip(parts.next()).filter(is_whole).ok_or_else(|| damaged!("it was cut short"))
}

fn block(text: &str) -> Result<Block<'_>, Refusal> {
    let mut block = Block::default();
    let lines = text.split('\n').map(|line| line.trim_end_matches('\r'));
    lines.filter(|line| !line.is_empty()).try_for_each(|line| block.add(line))?;
    Ok(block)
}

/// Checks the counts of trees and outputs before anything is sized by them.
fn outputs(head: &Block<'_>, trees: usize) -> Result<usize, Refusal> {
    let outputs = head.count("num_tree_per_iteration")?;
    if outputs != head.count("num_class")?
        || !(1..=trees.max(1)).contains(&outputs)
        || !trees.is_multiple_of(outputs)
    {
        return Err(damaged!("its {trees} trees do not make rounds for its classes"));
    }
    match head.words("tree_sizes").map(Iterator::count) {
        Ok(listed) if listed != trees => Err(damaged!("it has {trees} trees, but lists {listed}")),
        _ => Ok(outputs),
    }
}
