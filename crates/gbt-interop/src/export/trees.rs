//! A model's trees in the plain shape that every format takes.

use gbt_model::{Branch, Combine, LeafValues, Model, Node, Tree};
use gbt_table::{Condition, Kind, Schema};

/// Trees with the model's sums, in which tree `i` adds to output `i % outputs` alone, and in which
/// a split on named categories sends missing and unknown ones right. There is at least one round.
pub fn plain_trees(model: &Model) -> Result<Vec<Tree>, String> {
    let how = match model.header().combine {
        Combine::Sum => None,
        Combine::WeightedMedian => Some("takes the weighted median of its trees (AdaBoost.R2)"),
        Combine::Cascade(_) => Some("is a cascade of stages"),
    };
    if let Some(how) = how {
        return Err(format!("it {how}, but the format adds all trees up"));
    }
    let mut by_output = vec![Vec::new(); model.outputs()];
    for tree in model.trees() {
        let mut tree = tree.clone();
        send_missing_right(&mut tree, &model.header().schema);
        match tree.leaf_values {
            LeafValues::Vector(_) => (by_output.iter_mut().enumerate())
                .for_each(|(output, trees)| trees.push(component(&tree, output))),
            _ => by_output[tree.output].push(tree),
        }
    }
    let rounds = by_output.iter().map(Vec::len).max().unwrap_or(0).max(1);
    let mut by_output: Vec<_> = by_output.into_iter().map(Vec::into_iter).collect();
    let nothing = |output| Tree::new(output, vec![Node { value: 0.0, cover: 1.0, branch: None }]);
    let outputs = (0..rounds).flat_map(|_| 0..model.outputs());
    Ok(outputs.map(|output| by_output[output].next().unwrap_or_else(|| nothing(output))).collect())
}

fn component(tree: &Tree, output: usize) -> Tree {
    let node = |(at, node): (usize, &Node)| Node { value: tree.values(at)[output], ..node.clone() };
    Tree::new(output, tree.nodes.iter().enumerate().map(node).collect())
}

/// Other libraries send a level that a split does not list away from those that it does. So that
/// such a level still counts as missing, the listed ones must be those that go the other way.
fn send_missing_right(tree: &mut Tree, schema: &Schema) {
    swap_children(tree, |branch| match (&mut branch.condition, schema.kind(branch.column)) {
        (Condition::OneOf(codes), Kind::Category(vocabulary)) if branch.missing_left => {
            let all = 0..vocabulary.levels().len() as u32;
            *codes = all.filter(|code| codes.binary_search(code).is_err()).collect();
            true
        }
        _ => false,
    });
}

/// Exchanges the children of each split that `choose` accepts. Missing values follow their child.
pub fn swap_children(tree: &mut Tree, mut choose: impl FnMut(&mut Branch) -> bool) {
    let count = tree.nodes.len();
    for index in 0..count {
        let Some(branch) = &mut tree.nodes[index].branch else { continue };
        if !choose(branch) {
            continue;
        }
        branch.missing_left ^= true;
        let left = branch.left;
        tree.nodes.swap(left, left + 1);
        match &mut tree.leaf_values {
            LeafValues::Scalar => {}
            LeafValues::Linear(formulas) => formulas.swap(left, left + 1),
            LeafValues::Vector(vectors) => {
                let outputs = vectors.len() / count;
                vectors[left * outputs..][..2 * outputs].rotate_left(outputs);
            }
        }
    }
}

/// Checks that the trees' values and covers fit a format whose `largest` number is this.
pub fn check_range(trees: &[Tree], largest: f64) -> Result<(), String> {
    for tree in trees {
        let constants = tree.formulas().iter().map(|formula| formula.constant);
        let mut values = tree.nodes.iter().map(|node| node.value).chain(constants);
        if let Some(value) = values.find(|value| value.abs() > largest) {
            return Err(format!("it has a score of {value:.3e}, which the format cannot hold"));
        }
        let mut covers = tree.nodes.iter().map(|node| node.cover);
        if let Some(cover) = covers.find(|cover| !(0.0..=largest).contains(cover)) {
            return Err(format!("it has a cover of {cover:.3e}, which the format cannot hold"));
        }
    }
    Ok(())
}

/// Adds each output's starting score to its first tree, for a format that has no place for it.
pub fn fold_start(trees: &mut [Tree], start: &[f64]) {
    for (tree, start) in trees.iter_mut().zip(start) {
        tree.nodes.iter_mut().for_each(|node| node.value += start);
        if let LeafValues::Linear(formulas) = &mut tree.leaf_values {
            formulas.iter_mut().for_each(|formula| formula.constant += start);
        }
    }
}
