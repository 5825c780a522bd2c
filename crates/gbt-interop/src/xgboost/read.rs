//! XGBoost's document as a model.

use std::ops::Range;

use gbt_model::{Header, Model, Tree, Value};
use gbt_objective::Link;

use super::document::{Booster, Document, Ensemble, Learner, Levels};
use super::objective::{Objective, SORTS_QUANTILES};
use super::read_tree;
use crate::error::{Refusal, damaged, unsupported};
use crate::import::{CategoricalColumns, numbered_classes, read_trees};

/// A later major release may give the same fields another meaning.
const LAST_MAJOR_VERSION: u32 = 3;

/// These releases take a category's length in letters for its length in bytes.
const CUTS_NAMES: Range<&[u32]> = &[3, 1]..&[3, 4];

/// The most outputs that a file may claim without the trees to show for them.
const MAX_BARE_OUTPUTS: usize = 1 << 16;

pub fn model(Document { learner, version }: Document) -> Result<Model, Refusal> {
    if let Some(major) = version.first().filter(|&&major| major > LAST_MAJOR_VERSION) {
        return Err(unsupported!("it comes from XGBoost {major}, which is newer than this gbt"));
    }
    let Learner { learner_model_param: sizes, feature_names, feature_types, .. } = learner;
    let name = learner.objective.name;
    let objective = Objective::named(&name)
        .ok_or_else(|| unsupported!("it has the objective `{name:.60}`, whose link is unknown"))?;
    let (width, outputs) = (sizes.num_feature.0, sizes.num_class.0.max(sizes.num_target.0).max(1));
    if name == "reg:expectileerror" && outputs > 1 {
        return Err(unsupported!("it has `{name}` with several expectiles"));
    }
    if objective.link == Link::Softmax && outputs < 2 {
        return Err(damaged!("it has `{name}` with no classes"));
    }
    let mut ensemble = ensemble(learner.gradient_booster)?;
    if CUTS_NAMES.contains(&&version[..]) {
        check_ascii(&ensemble.cats.enc)?;
    }
    let columns = categorical_columns(width, &feature_types, &ensemble.cats.enc)?;
    let trees_per_round = trees_per_round(&ensemble, outputs)?;
    let trees = trees(&mut ensemble, outputs, &columns)?;

    let link = match objective.link {
        Link::Sorted if outputs == 1 || version[..] < SORTS_QUANTILES[..] => Link::Identity,
        link => link,
    };
    let schema = columns.into_schema(width, feature_names, &trees)?.with_absent_missing();
    let mut header =
        Header::new(schema, link, start(&sizes.base_score, objective, outputs, &version[..])?);
    header.trees_per_round = trees_per_round;
    header.classes = match name.as_str() {
        "binary:logistic" | "binary:hinge" if outputs == 1 => numbered_classes(2),
        _ if link == Link::Softmax => numbered_classes(outputs),
        _ => None,
    };
    header.loss = name;
    crate::settings::record(&mut header, |name| {
        learner.objective.settings.get(name).map(String::as_str)
    });
    if let Some(best) = learner.attributes.get("best_iteration").and_then(|n| n.parse().ok()) {
        header.params.insert("xgboost_best_iteration".into(), Value::Integer(best));
    }
    Ok(Model::new(header, trees)?)
}

fn ensemble(booster: Booster) -> Result<Ensemble, Refusal> {
    match (booster.name.as_str(), booster.model, booster.gbtree) {
        ("gbtree", Some(ensemble), None) => {
            Ok(Ensemble { weight_drop: ensemble.weight_drop.or(booster.weight_drop), ..ensemble })
        }
        ("dart", None, Some(inner)) if booster.weight_drop.is_some() => {
            Ok(Ensemble { weight_drop: booster.weight_drop, ..ensemble(*inner)? })
        }
        ("gbtree" | "dart", ..) => Err(damaged!("its booster lacks its trees or their weights")),
        (name, ..) => Err(unsupported!("its booster is `{name:.60}`, which is not made of trees")),
    }
}

/// Checks the counts of trees and outputs before anything is sized by them.
fn trees_per_round(ensemble: &Ensemble, outputs: usize) -> Result<usize, Refusal> {
    let (count, bounds) = (ensemble.trees.len(), &ensemble.iteration_indptr);
    let weights = ensemble.weight_drop.as_ref().map_or(count, Vec::len);
    let Some(sizes) = ensemble.gbtree_model_param.as_ref().filter(|sizes| {
        [sizes.num_trees.0, ensemble.tree_info.len(), weights] == [count; 3]
            && bounds.last().is_none_or(|&last| last == count && bounds.is_sorted())
    }) else {
        return Err(damaged!("it has {count} trees, but its other fields count differently"));
    };
    let has_vectors = ensemble.trees.iter().any(|tree| tree.tree_param.size_leaf_vector.0 > 1);
    let for_all_outputs = if has_vectors { 1 } else { outputs };
    if !count.is_multiple_of(for_all_outputs) || (count == 0 && outputs > MAX_BARE_OUTPUTS) {
        return Err(damaged!("its {count} trees do not make rounds for {outputs} outputs"));
    }
    // Training can be resumed with another `num_parallel_tree`, and then rounds are not alike.
    let round = for_all_outputs.saturating_mul(sizes.num_parallel_tree.0.max(1));
    let is_even = bounds.iter().chain([&count]).all(|bound| bound.is_multiple_of(round));
    Ok(if is_even { round } else { for_all_outputs })
}

fn trees(
    ensemble: &mut Ensemble,
    outputs: usize,
    columns: &CategoricalColumns,
) -> Result<Vec<Tree>, Refusal> {
    // XGBoost places each tree by its id.
    ensemble.trees.sort_by_key(|tree| tree.id);
    read_trees(std::mem::take(&mut ensemble.trees), |index, tree| {
        if tree.id != index {
            return Err(damaged!("no tree has the id {index}, or several do"));
        }
        let weight = ensemble.weight_drop.as_ref().map_or(1.0, |weights| weights[index].0);
        let output = ensemble.tree_info[index] as usize;
        read_tree::tree(&tree, output, outputs, weight.into(), columns)
    })
}

/// `base_score` is one number for all outputs or, in brackets, one for each.
fn start(
    base_score: &str,
    objective: &Objective,
    outputs: usize,
    version: &[u32],
) -> Result<Vec<f64>, Refusal> {
    let scores = base_score.trim_matches(['[', ']']).split(',');
    let margin = |text: &str| Some(objective.start(text.trim().parse().ok()?, version));
    match scores.map(|text| margin(text).filter(|m| m.is_finite())).collect::<Option<Vec<_>>>() {
        Some(start) if start.len() == outputs => Ok(start),
        Some(start) if start.len() == 1 => Ok(vec![start[0]; outputs]),
        _ => Err(damaged!("its base_score `{base_score:.60}` does not fit its objective")),
    }
}

fn categorical_columns(
    width: usize,
    types: &[String],
    levels: &[Levels],
) -> Result<CategoricalColumns, Refusal> {
    if [types.len(), levels.len()].iter().any(|count| ![0, width].contains(count)) {
        return Err(damaged!("its column types or categories are not for {width} columns"));
    }
    let mut columns = CategoricalColumns::default();
    for (column, levels) in levels.iter().enumerate() {
        let names = level_names(levels)
            .ok_or_else(|| damaged!("the categories of column {column} cannot be read"))?;
        if !names.is_empty() {
            columns.add_named(column, (0..).zip(names).collect())?;
        }
    }
    (0..types.len()).filter(|&at| types[at] == "c").for_each(|at| columns.add_unnamed(at));
    Ok(columns)
}

fn check_ascii(columns: &[Levels]) -> Result<(), Refusal> {
    let is_cut =
        |it: &Levels| it.r#type.is_none() && it.values.iter().any(|&byte| byte as u8 > 127);
    columns.iter().position(is_cut).map_or(Ok(()), |column| {
        Err(unsupported!(
            "column {column} has categories outside ASCII, whose names XGBoost 3.1 to 3.3 cut short"
        ))
    })
}

fn level_names(Levels { r#type, offsets, values }: &Levels) -> Option<Vec<String>> {
    // UBJSON holds the unsigned types 12 and 14 in signed ones.
    let integer = |&value: &i64| match r#type {
        Some(12) => (value as u16).to_string(),
        Some(14) => (value as u32).to_string(),
        _ => value.to_string(),
    };
    if r#type.is_some() {
        return Some(values.iter().map(integer).collect());
    }
    let text = |&[start, end]: &[usize; 2]| {
        let bytes = values.get(start..end)?.iter().map(|&byte| byte as u8);
        String::from_utf8(bytes.collect()).ok()
    };
    offsets.array_windows().map(text).collect()
}
