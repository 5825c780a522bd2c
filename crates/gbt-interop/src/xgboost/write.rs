//! A model as XGBoost's document, in the layout of 2.1, which releases from 1.7 on load.

use std::collections::BTreeMap;

use gbt_model::{Branch, Header, Model, Node, Tree};
use gbt_objective::Link;
use gbt_table::{Condition, Kind, Schema};

use super::encode::{Item, Width};
use super::objective::{Block, Objective, SORTS_QUANTILES};
use crate::export::{self, Dictionary, Levels};

const LAYOUT_VERSION: [u32; 3] = [2, 1, 0];

/// XGBoost's number for the type of a list of 64-bit categories.
const I64_LEVELS: i64 = 15;

pub fn document(model: &Model) -> Result<Item, String> {
    let (header, outputs) = (model.header(), model.outputs());
    let schema = &header.schema;
    let mut trees = export::plain_trees(model)?;
    export::check_single_leaves(model, &trees, model.rounds())?;
    if let Some(marker) = schema.missing() {
        return Err(format!("it has missing = {marker}, which the format does not store"));
    }
    // Releases before 3.1 take one base_score for all outputs, and misread a list of them.
    export::fold_start(&mut trees, &header.start);
    let mut link = header.link;
    if let (Link::ScaledSigmoid(slope), 0) = (link, header.offsets) {
        trees.iter_mut().flat_map(|tree| &mut tree.nodes).for_each(|node| node.value *= slope);
        link = Link::Sigmoid;
    }
    export::check_range(&trees, f32::MAX.into())?;
    let objective =
        Objective::for_export(&header.loss, link).ok_or_else(|| export::no_such_link(header))?;
    let dictionaries = export::dictionaries(schema)?;
    export::recode(&mut trees, &dictionaries, |dictionary, code| [dictionary.codes[code]]);

    let (classes, targets) = if link == Link::Softmax { (outputs, 1) } else { (0, outputs) };
    let sizes = Item::object([
        ("base_score", Item::text(objective.neutral_score())),
        ("boost_from_average", Item::text(0)),
        ("num_class", Item::text(classes)),
        ("num_feature", Item::text(schema.width())),
        ("num_target", Item::text(targets)),
    ]);
    let booster =
        [("model", ensemble(model, trees, &dictionaries)?), ("name", Item::text("gbtree"))];
    let names = schema.names().unwrap_or_default();
    let learner = Item::object([
        ("attributes", Item::object([])),
        ("feature_names", Item::List(names.iter().map(Item::text).collect())),
        ("feature_types", feature_types(schema)),
        ("gradient_booster", Item::object(booster)),
        ("learner_model_param", sizes),
        ("objective", settings(objective, header)),
    ]);
    let version = if link == Link::Sorted { SORTS_QUANTILES } else { LAYOUT_VERSION };
    let version = Item::counts(version.into_iter().map(|part| part as usize));
    Ok(Item::object([("learner", learner), ("version", version)]))
}

fn feature_types(schema: &Schema) -> Item {
    let is_category = |column| matches!(schema.kind(column), Kind::Category(_) | Kind::Code);
    let typed = if (0..schema.width()).any(is_category) { schema.width() } else { 0 };
    let name = |column| Item::text(if is_category(column) { "c" } else { "float" });
    Item::List((0..typed).map(name).collect())
}

/// The objective with the model's own settings, for those who train on from the export.
fn settings(objective: &Objective, header: &Header) -> Item {
    let outputs = header.start.len();
    let setting = |&(key, default): &(&'static str, &str)| {
        let known = (header.loss_settings.get(key).map(f64::to_string))
            .or_else(|| header.params.get(key).map(ToString::to_string));
        let text = match key {
            "num_class" => outputs.to_string(),
            // XGBoost needs one for each output, and predicts without looking at them.
            "quantile_alpha" => {
                let even = (1..=outputs).map(|k| (k as f64 / (outputs + 1) as f64).to_string());
                let known = known.filter(|list| list.split(',').count() == outputs);
                format!("[{}]", known.unwrap_or_else(|| even.collect::<Vec<_>>().join(",")))
            }
            _ => known.unwrap_or(default.into()),
        };
        (key, Item::Text(text))
    };
    let block = |&(name, keys): &Block| (name, Item::object(keys.iter().map(setting)));
    Item::object(objective.blocks.iter().map(block).chain([("name", Item::text(objective.name))]))
}

fn ensemble(
    model: &Model,
    trees: Vec<Tree>,
    dictionaries: &BTreeMap<usize, Dictionary<'_>>,
) -> Result<Item, String> {
    let (schema, count) = (&model.header().schema, trees.len());
    let sizes = [("num_parallel_tree", Item::text(1)), ("num_trees", Item::text(count))];
    let mut fields = vec![
        ("gbtree_model_param", Item::object(sizes)),
        ("iteration_indptr", Item::counts((0..=count).step_by(model.outputs()))),
        ("tree_info", Item::counts(trees.iter().map(|tree| tree.output))),
    ];
    let trees = trees.into_iter().enumerate().map(|(id, one)| tree(id, one, schema));
    fields.push(("trees", Item::List(trees.collect::<Result<_, _>>()?)));
    if !dictionaries.is_empty() {
        fields.push(("cats", category_names(schema, dictionaries)?));
    }
    Ok(Item::Object(fields))
}

/// The names by which releases from 3.1 on recode a data frame. They search each column's in
/// sorted order, which for texts is that of signed bytes.
fn category_names(
    schema: &Schema,
    dictionaries: &BTreeMap<usize, Dictionary<'_>>,
) -> Result<Item, String> {
    let (mut lists, mut segments, mut sorted) = (Vec::new(), vec![0], Vec::new());
    for column in 0..schema.width() {
        let (levels, texts) = (dictionaries.get(&column))
            .map_or((&Levels::Texts, &[][..]), |found| (&found.levels, found.texts));
        let (keys, first, width): (Vec<Vec<i64>>, _, _) = match levels {
            Levels::Texts => {
                let signed = |text: &String| text.bytes().map(|b| (b as i8).into()).collect();
                let offsets = export::bounds(texts.iter().map(String::len));
                let offsets = offsets.filter(|_| !texts.is_empty()).collect();
                let offsets = ("offsets", Item::Integers(Width::I32, offsets));
                (texts.iter().map(signed).collect(), offsets, Width::I8)
            }
            Levels::Integers(numbers) => {
                let keys = numbers.iter().map(|&number| vec![number]).collect();
                (keys, ("type", Item::Integer(I64_LEVELS)), Width::I64)
            }
            Levels::Floats(_) => {
                let name = schema.name(column);
                return Err(format!("the categories of column `{name}` are fractions"));
            }
        };
        let mut order: Vec<i64> = (0..keys.len() as i64).collect();
        order.sort_by_key(|&code| &keys[code as usize]);
        sorted.extend(order);
        segments.push(sorted.len() as i64);
        lists.push(Item::object([first, ("values", Item::Integers(width, keys.concat()))]));
    }
    Ok(Item::object([
        ("enc", Item::List(lists)),
        ("feature_segments", Item::Integers(Width::I32, segments)),
        ("sorted_idx", Item::Integers(Width::I32, sorted)),
    ]))
}

/// The `t` of XGBoost's `x < t`, once the children are swapped where they must be.
fn split_condition(branch: &Branch, schema: &Schema) -> Result<f32, String> {
    let name = schema.name(branch.column);
    match &branch.condition {
        _ if branch.zero_missing => Err(format!("zero counts as missing in column `{name}`")),
        Condition::OneOf(codes) if codes.is_empty() => {
            Err(format!("a split on column `{name}` lists no category"))
        }
        Condition::OneOf(_) => Ok(0.0),
        Condition::AtMost(f64::INFINITY) => Ok(f32::NEG_INFINITY),
        Condition::AtMost(threshold) => {
            export::single_threshold(schema, branch.column, *threshold).map(f32::next_up)
        }
    }
}

fn tree(id: usize, mut tree: Tree, schema: &Schema) -> Result<Item, String> {
    // Listed categories go right. So does every number, which no `x < t` sends left.
    export::swap_children(&mut tree, |branch| {
        matches!(branch.condition, Condition::OneOf(_) | Condition::AtMost(f64::INFINITY))
    });
    let nodes = &tree.nodes;
    let mut parents = vec![i32::MAX.into(); nodes.len()];
    let (mut categories, mut owners, mut starts, mut sizes): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        Default::default();
    for (index, branch) in (0..).zip(nodes).filter_map(|(at, n)| Some((at, n.branch.as_ref()?))) {
        parents[branch.left..][..2].fill(index);
        if let Condition::OneOf(codes) = &branch.condition {
            owners.push(index);
            starts.push(categories.len() as i64);
            sizes.push(codes.len() as i64);
            categories.extend(codes.iter().map(|&code| i64::from(code)));
        }
    }
    let condition = |node: &Node| {
        node.branch.as_ref().map_or(Ok(node.value as f32), |it| split_condition(it, schema))
    };
    let conditions = nodes.iter().map(condition).collect::<Result<_, _>>()?;
    let floats = |of: fn(&Node) -> f64| Item::Floats(nodes.iter().map(|n| of(n) as f32).collect());
    let integers = |width: Width, leaf: i64, of: fn(&Branch) -> usize| {
        let entry = |node: &Node| node.branch.as_ref().map_or(leaf, |branch| of(branch) as i64);
        Item::Integers(width, nodes.iter().map(entry).collect())
    };
    let is_categorical = |branch: &Branch| matches!(branch.condition, Condition::OneOf(_)).into();
    let tree_param = Item::object([
        ("num_deleted", Item::text(0)),
        ("num_feature", Item::text(schema.width())),
        ("num_nodes", Item::text(nodes.len())),
        ("size_leaf_vector", Item::text(1)),
    ]);
    Ok(Item::object([
        ("base_weights", floats(|node| node.value)),
        ("categories", Item::Integers(Width::I32, categories)),
        ("categories_nodes", Item::Integers(Width::I32, owners)),
        ("categories_segments", Item::Integers(Width::I64, starts)),
        ("categories_sizes", Item::Integers(Width::I64, sizes)),
        ("default_left", integers(Width::U8, 0, |branch| branch.missing_left.into())),
        ("id", Item::Integer(id as i64)),
        ("left_children", integers(Width::I32, -1, |branch| branch.left)),
        ("loss_changes", floats(|node| node.branch.as_ref().map_or(0.0, |branch| branch.gain))),
        ("parents", Item::Integers(Width::I32, parents)),
        ("right_children", integers(Width::I32, -1, |branch| branch.left + 1)),
        ("split_conditions", Item::Floats(conditions)),
        ("split_indices", integers(Width::I32, 0, |branch| branch.column)),
        ("split_type", integers(Width::U8, 0, is_categorical)),
        ("sum_hessian", floats(|node| node.cover)),
        ("tree_param", tree_param),
    ]))
}
