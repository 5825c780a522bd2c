//! A model as LightGBM's text, which releases from 3.3 on load.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use gbt_model::{Branch, Model, NEAR_ZERO, Node, Tree};
use gbt_table::{Condition, Kind, Schema};

use super::decision::{CATEGORICAL, DEFAULT_LEFT, NAN_IS_MISSING, ZERO_IS_MISSING};
use super::{objective, pandas};
use crate::export::{self, Dictionary};

/// The count given to a root whose covers are not whole numbers. LightGBM's counts are 32-bit.
const ROOT_COUNT: f64 = 1e9;

pub fn model(model: &Model) -> Result<Vec<u8>, String> {
    let (header, outputs) = (model.header(), model.outputs());
    let schema = &header.schema;
    let mut trees = export::plain_trees(model)?;
    if header.offsets > 0 {
        return Err("it needs an offset, which LightGBM does not take when it predicts".into());
    }
    if let Some(marker) = schema.missing().filter(|&marker| marker != 0.0) {
        return Err(format!("it has missing = {marker}, but LightGBM's can only be 0 or NaN"));
    }
    let objective = objective::line(header)?;
    let dictionaries = export::dictionaries(schema)?;
    let infos = infos(schema, &trees, &dictionaries);
    let last_line = pandas::recode(&mut trees, &dictionaries);
    export::fold_start(&mut trees, &header.start);
    export::check_range(&trees, f64::MAX)?;
    let blocks = trees.iter().enumerate().map(|(index, one)| tree(index, one, schema));
    let blocks: Vec<String> = blocks.collect::<Result<_, _>>()?;

    let text = [
        "tree\nversion=v3\n".into(),
        line("num_class", [outputs]),
        line("num_tree_per_iteration", [outputs]),
        line("label_index", [0]),
        line("max_feature_idx", [schema.width().checked_sub(1).ok_or("it has no columns")?]),
        objective.map(|objective| line("objective", [objective])).unwrap_or_default(),
        line("feature_names", names(schema)?),
        line("feature_infos", infos),
        line("tree_sizes", blocks.iter().map(String::len)),
        format!("\n{}end of trees\n\n", blocks.concat()),
        last_line,
    ];
    Ok(text.concat().into_bytes())
}

fn line(key: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("{key}={}\n", items.join(" "))
}

/// A line of the shortest texts that read back as these numbers.
fn floats(key: &str, numbers: impl IntoIterator<Item = f64>) -> String {
    line(key, numbers.into_iter().map(|number| format!("{number:?}")))
}

/// Names are separated by spaces, so LightGBM itself turns a space into `_`.
fn names(schema: &Schema) -> Result<Vec<String>, String> {
    let name = |column: usize| match schema.names().map(|names| names[column].as_str()) {
        None | Some("") => format!("Column_{column}"),
        Some(name) => name.replace(|letter: char| letter == ' ' || letter.is_control(), "_"),
    };
    let (names, mut seen) = ((0..schema.width()).map(name).collect::<Vec<_>>(), BTreeSet::new());
    match names.iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(format!("two columns would be named `{name}` without their spaces")),
        None => Ok(names),
    }
}

/// A categorical column's codes. For a numeric one LightGBM keeps the data's range, which gbt does
/// not, so that of its thresholds stands in.
fn infos(
    schema: &Schema,
    trees: &[Tree],
    dictionaries: &BTreeMap<usize, Dictionary<'_>>,
) -> Vec<String> {
    let (mut ranges, mut codes) = (BTreeMap::new(), BTreeMap::<usize, BTreeSet<u32>>::new());
    for (_, branch) in trees.iter().flat_map(Tree::branches) {
        match &branch.condition {
            Condition::OneOf(listed) => codes.entry(branch.column).or_default().extend(listed),
            &Condition::AtMost(at) => {
                let at = at.clamp(f64::MIN, f64::MAX);
                let (low, high) = ranges.entry(branch.column).or_insert((at, at));
                (*low, *high) = (at.min(*low), at.max(*high));
            }
        }
    }
    for (&column, dictionary) in dictionaries {
        codes.insert(column, dictionary.codes.iter().copied().collect());
    }
    let info = |column| match (codes.get(&column), ranges.get(&column)) {
        (Some(codes), _) => {
            codes.iter().fold("-1".into(), |text: String, code| text + &format!(":{code}"))
        }
        (_, Some((low, high))) => format!("[{low:?}:{high:?}]"),
        _ => String::from("none"),
    };
    (0..schema.width()).map(info).collect()
}

/// A split's `threshold` and `decision_type`. A categorical one adds its bitset to `bitsets`.
fn decision(
    branch: &Branch,
    schema: &Schema,
    bitsets: &mut Vec<Vec<u32>>,
) -> Result<(String, u8), String> {
    let name = schema.name(branch.column);
    match &branch.condition {
        Condition::OneOf(_) if branch.missing_left => Err(format!(
            "column `{name}` has codes without names, and sends missing values and unlisted codes \
             different ways"
        )),
        Condition::OneOf(codes) => {
            let mut words = vec![0; codes.last().map_or(0, |&last| last as usize) / 32 + 1];
            codes.iter().for_each(|&code| words[code as usize / 32] |= 1 << (code % 32));
            bitsets.push(words);
            Ok(((bitsets.len() - 1).to_string(), CATEGORICAL | NAN_IS_MISSING))
        }
        // The very smallest thresholds only say which side 0 is on.
        Condition::AtMost(at) if (3e-45..NEAR_ZERO).contains(&at.abs()) => Err(format!(
            "column `{name}` is split at {at:e}, among values that LightGBM reads as 0"
        )),
        Condition::AtMost(at) => {
            let marked = schema.missing().is_some() && *schema.kind(branch.column) == Kind::Number;
            let missing =
                if branch.zero_missing || marked { ZERO_IS_MISSING } else { NAN_IS_MISSING };
            Ok((format!("{at:?}"), missing | if branch.missing_left { DEFAULT_LEFT } else { 0 }))
        }
    }
}

fn tree(index: usize, tree: &Tree, schema: &Schema) -> Result<String, String> {
    let nodes = &tree.nodes;
    let (splits, leaves): (Vec<usize>, Vec<usize>) =
        (0..nodes.len()).partition(|&at| nodes[at].branch.is_some());
    let mut numbers = vec![0i64; nodes.len()];
    (0..).zip(&splits).for_each(|(number, &at)| numbers[at] = number);
    (0i64..).zip(&leaves).for_each(|(number, &at)| numbers[at] = !number);
    let branches = || tree.branches().map(|(_, branch)| branch);
    let mut bitsets = Vec::new();
    let decisions = branches().map(|branch| decision(branch, schema, &mut bitsets));
    let (thresholds, decisions): (Vec<_>, Vec<_>) = decisions.collect::<Result<_, _>>()?;

    // LightGBM's SHAP weighs children by their counts, so those keep the covers' proportions.
    let is_count = |node: &Node| node.cover.fract() == 0.0 && node.cover <= ROOT_COUNT;
    let scale = if nodes.iter().all(is_count) { 1.0 } else { ROOT_COUNT / nodes[0].cover };
    let statistics = |kind: &str, among: &[usize]| {
        let nodes = || among.iter().map(|&at| &nodes[at]);
        floats(&format!("{kind}_value"), nodes().map(|node| node.value))
            + &floats(&format!("{kind}_weight"), nodes().map(|node| node.cover))
            + &line(&format!("{kind}_count"), nodes().map(|n| (n.cover * scale).round() as i32))
    };
    let mut lines = vec![
        line("Tree", [index]),
        line("num_leaves", [leaves.len()]),
        line("num_cat", [bitsets.len()]),
        line("split_feature", branches().map(|branch| branch.column)),
        floats("split_gain", branches().map(|branch| branch.gain)),
        line("threshold", thresholds),
        line("decision_type", decisions),
        line("left_child", branches().map(|branch| numbers[branch.left])),
        line("right_child", branches().map(|branch| numbers[branch.left + 1])),
        statistics("leaf", &leaves),
        statistics("internal", &splits),
    ];
    if !bitsets.is_empty() {
        let bounds = export::bounds(bitsets.iter().map(Vec::len));
        lines.extend([line("cat_boundaries", bounds), line("cat_threshold", bitsets.concat())]);
    }
    lines.push(line("is_linear", [u8::from(!tree.formulas().is_empty())]));
    if !tree.formulas().is_empty() {
        let formulas = || leaves.iter().map(|&at| &tree.formulas()[at]);
        let terms = || formulas().flat_map(|formula| &formula.terms);
        lines.extend([
            floats("leaf_const", formulas().map(|formula| formula.constant)),
            line("num_features", formulas().map(|formula| formula.terms.len())),
            line("leaf_features", terms().map(|&(column, _)| column)),
            floats("leaf_coeff", terms().map(|&(_, slope)| slope)),
        ]);
    }
    Ok(lines.concat() + "shrinkage=1\n\n\n")
}
