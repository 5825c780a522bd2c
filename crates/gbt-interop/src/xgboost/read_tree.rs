//! One of XGBoost's trees as one of gbt's.

use std::collections::BTreeMap;

use gbt_kernel::single::last_rounding_to;
use gbt_model::{Branch, Tree};
use gbt_table::Condition;

use super::document::{self, Float};
use crate::error::{Refusal, damaged, unsupported};
use crate::import::{CategoricalColumns, Foreign, arrange};

/// `weight` is DART's, and goes into the leaves.
pub fn tree(
    tree: &document::Tree,
    output: usize,
    outputs: usize,
    weight: f64,
    columns: &CategoricalColumns,
) -> Result<Tree, Refusal> {
    let count = node_count(tree)?;
    let categories = categories(tree)?;
    let has_vectors = tree.tree_param.size_leaf_vector.0 > 1;
    let statistic = |values: &Option<Vec<Float>>, node: usize| {
        values.as_ref().map_or(0.0, |values| f64::from(values[node].0))
    };
    let (nodes, numbers) = arrange(count, |node| {
        let (cover, number) = (statistic(&tree.sum_hessian, node), tree.split_conditions[node].0);
        let (left, right) = (tree.left_children[node], tree.right_children[node] as usize);
        if left == -1 {
            let value = if has_vectors { 0.0 } else { f64::from(number) * weight };
            return Ok((Foreign::Leaf(value), cover));
        }
        let column = tree.split_indices[node] as usize;
        // gbt's conditions say who goes left, so a list of who goes right swaps the children.
        let (condition, swapped) = match tree.split_type.as_ref().map_or(0, |types| types[node]) {
            0 if number == f32::NEG_INFINITY => (Condition::AtMost(f64::INFINITY), true),
            0 => (Condition::AtMost(last_rounding_to(number.next_down())), false),
            1 => {
                let codes =
                    categories.get(&node).ok_or_else(|| damaged!("node {node} lacks its list"))?;
                (columns.one_of(column, codes), true)
            }
            other => return Err(unsupported!("node {node} has the unknown split_type {other}")),
        };
        let missing_left = (tree.default_left[node].0 != 0.0) != swapped;
        let gain = statistic(&tree.loss_changes, node);
        let children = if swapped { [right, left as usize] } else { [left as usize, right] };
        Ok((Foreign::Split(Branch::new(column, condition, missing_left, 0, gain), children), cover))
    })?;
    if !has_vectors {
        return Ok(Tree::new(output, nodes));
    }
    Ok(Tree::with_vectors(nodes, vectors(tree, &numbers, outputs, weight)?))
}

fn node_count(tree: &document::Tree) -> Result<usize, Refusal> {
    let count = tree.tree_param.num_nodes.0;
    let lengths = [
        ("left_children", Some(tree.left_children.len())),
        ("right_children", Some(tree.right_children.len())),
        ("split_indices", Some(tree.split_indices.len())),
        ("split_conditions", Some(tree.split_conditions.len())),
        ("default_left", Some(tree.default_left.len())),
        ("split_type", tree.split_type.as_ref().map(Vec::len)),
        ("loss_changes", tree.loss_changes.as_ref().map(Vec::len)),
        ("sum_hessian", tree.sum_hessian.as_ref().map(Vec::len)),
    ];
    match lengths.into_iter().find(|(_, length)| length.is_some_and(|length| length != count)) {
        Some((name, _)) => Err(damaged!("`{name}` does not have num_nodes = {count} entries")),
        None => Ok(count),
    }
}

/// The codes that each categorical node lists. The lists may not overlap.
fn categories(tree: &document::Tree) -> Result<BTreeMap<usize, &[u32]>, Refusal> {
    let (mut lists, mut used) = (BTreeMap::new(), 0);
    for (index, &node) in tree.categories_nodes.iter().enumerate() {
        let list = || {
            let start = *tree.categories_segments.get(index).filter(|&&start| start >= used)?;
            Some((start, tree.categories.get(start..)?.get(..*tree.categories_sizes.get(index)?)?))
        };
        let (start, list) =
            list().ok_or_else(|| damaged!("the categories of node {node} are out of range"))?;
        used = start + list.len();
        lists.insert(node, list);
    }
    Ok(lists)
}

/// From 3.2 a leaf's right child is its row of `leaf_weights`. Before, it used `base_weights`.
fn vectors(
    tree: &document::Tree,
    numbers: &[usize],
    outputs: usize,
    weight: f64,
) -> Result<Vec<f64>, Refusal> {
    let weights = tree.leaf_weights.as_ref().unwrap_or(&tree.base_weights);
    let leaves = numbers.len().div_ceil(2);
    if tree.tree_param.size_leaf_vector.0 != outputs || weights.len() / outputs < leaves {
        return Err(damaged!("the leaves do not have {outputs} values each"));
    }
    let mut vectors = vec![0.0; numbers.len() * outputs];
    for (vector, &node) in vectors.chunks_exact_mut(outputs).zip(numbers) {
        if tree.left_children[node] == -1 {
            let row = tree.leaf_weights.as_ref().map_or(node, |_| tree.right_children[node] as _);
            let values = (weights.chunks_exact(outputs).nth(row))
                .ok_or_else(|| damaged!("the values of leaf {node} are out of range"))?;
            vector.iter_mut().zip(values).for_each(|(to, from)| *to = f64::from(from.0) * weight);
        }
    }
    Ok(vectors)
}
