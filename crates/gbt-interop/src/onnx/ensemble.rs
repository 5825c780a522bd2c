//! Trees as the attributes of ONNX's `TreeEnsembleRegressor`.

use std::collections::BTreeMap;

use gbt_model::{Header, Node, Tree};
use gbt_table::Condition;

use super::proto::Attribute;
use crate::export;

/// One entry of the `nodes_` attributes.
#[derive(Clone, Copy, Default)]
struct Test {
    tree: i64,
    id: i64,
    mode: &'static str,
    feature: i64,
    value: f32,
    if_true: i64,
    if_false: i64,
    missing_is_true: bool,
}

/// The operator has no test for a set, so a set is a chain of tests for each of its members.
fn tests_in(node: &Node) -> usize {
    match node.branch.as_ref().map(|branch| &branch.condition) {
        Some(Condition::OneOf(codes)) => codes.len().max(1),
        _ => 1,
    }
}

/// `levels` has the number that stands for each code, in the columns where that is not the code.
/// A split to which zero is missing reads the feature `width + column`.
pub fn attributes(
    header: &Header,
    trees: &[Tree],
    levels: &BTreeMap<usize, Vec<f32>>,
) -> Result<Vec<Attribute>, String> {
    let (mut tests, mut leaves) = (Vec::new(), Vec::new());
    for (index, tree) in (0..).zip(trees) {
        let ids: Vec<i64> = export::bounds(tree.nodes.iter().map(tests_in)).collect();
        for (node, &id) in tree.nodes.iter().zip(&ids) {
            let Some(branch) = &node.branch else {
                tests.push(Test { tree: index, id, mode: "LEAF", ..Test::default() });
                leaves.push(([index, id, tree.output as i64], node.value as f32));
                continue;
            };
            let (schema, column) = (&header.schema, branch.column);
            let (mode, values) = match &branch.condition {
                &Condition::AtMost(threshold) => {
                    ("BRANCH_LEQ", vec![export::single_threshold(schema, column, threshold)?])
                }
                // Nothing equals NaN.
                Condition::OneOf(codes) if codes.is_empty() => ("BRANCH_EQ", vec![f32::NAN]),
                Condition::OneOf(codes) => {
                    let level = |&code: &u32| {
                        levels.get(&column).map_or(code as f32, |levels| levels[code as usize])
                    };
                    ("BRANCH_EQ", codes.iter().map(level).collect())
                }
            };
            let last = id + values.len() as i64 - 1;
            tests.extend((id..).zip(values).map(|(id, value)| Test {
                tree: index,
                id,
                mode,
                feature: (column + usize::from(branch.zero_missing) * schema.width()) as i64,
                value,
                if_true: ids[branch.left],
                if_false: if id < last { id + 1 } else { ids[branch.left + 1] },
                missing_is_true: branch.missing_left,
            }));
        }
    }
    let of_tests =
        |name, of: fn(&Test) -> i64| Attribute::ints(name, tests.iter().map(of).collect());
    let of_leaves =
        |name, at: usize| Attribute::ints(name, leaves.iter().map(|leaf| leaf.0[at]).collect());
    Ok(vec![
        Attribute::floats("base_values", header.start.iter().map(|&start| start as f32).collect()),
        Attribute::int("n_targets", header.start.len() as i64),
        of_tests("nodes_treeids", |test| test.tree),
        of_tests("nodes_nodeids", |test| test.id),
        Attribute::strings("nodes_modes", tests.iter().map(|test| test.mode.into()).collect()),
        of_tests("nodes_featureids", |test| test.feature),
        Attribute::floats("nodes_values", tests.iter().map(|test| test.value).collect()),
        of_tests("nodes_truenodeids", |test| test.if_true),
        of_tests("nodes_falsenodeids", |test| test.if_false),
        of_tests("nodes_missing_value_tracks_true", |test| test.missing_is_true.into()),
        of_leaves("target_treeids", 0),
        of_leaves("target_nodeids", 1),
        of_leaves("target_ids", 2),
        Attribute::floats("target_weights", leaves.iter().map(|leaf| leaf.1).collect()),
    ])
}
