//! One of LightGBM's trees as one of gbt's.

use gbt_model::{Branch, Linear, NEAR_ZERO, Tree};
use gbt_table::Condition;

use super::block::Block;
use super::decision::{CATEGORICAL, DEFAULT_LEFT, NAN_IS_MISSING, ZERO_IS_MISSING};
use crate::error::{Refusal, damaged, unsupported};
use crate::import::{CategoricalColumns, Foreign, arrange};

/// Each split on an ordered category lists its levels, so their number bounds a model's growth.
const MAX_ORDERED_LEVELS: usize = 500;

/// `divisor` is a forest's number of rounds, and goes into the leaves.
pub fn tree(
    block: &Block<'_>,
    output: usize,
    divisor: f64,
    columns: &CategoricalColumns,
) -> Result<Tree, Refusal> {
    let leaves = block.count("num_leaves")?;
    let splits = leaves.checked_sub(1).ok_or_else(|| damaged!("there are no leaves"))?;
    let values: Vec<f64> = block.list("leaf_value", leaves)?;
    let features: Vec<usize> = block.list("split_feature", splits)?;
    let thresholds: Vec<f64> = block.list("threshold", splits)?;
    let decisions: Vec<u8> = block.list("decision_type", splits)?;
    let sides: [Vec<i32>; 2] =
        [block.list("left_child", splits)?, block.list("right_child", splits)?];
    let gains = block.statistics("split_gain", splits)?;
    let covers =
        [block.statistics("internal_count", splits)?, block.statistics("leaf_count", leaves)?]
            .concat();
    let mut bitsets = bitsets(block)?;

    // Leaves are numbered after the splits here. In the file, leaf `i` is the child `−i − 1`.
    let number = |child: i32| match usize::try_from(child) {
        Ok(split) if split >= splits => usize::MAX,
        Ok(split) => split,
        Err(_) => splits + !child as usize,
    };
    let (nodes, numbers) = arrange(splits + leaves, |node| {
        if node >= splits {
            return Ok((Foreign::Leaf(values[node - splits] / divisor), covers[node]));
        }
        let (column, threshold, decision) = (features[node], thresholds[node], decisions[node]);
        let branch = if decision >= ZERO_IS_MISSING | NAN_IS_MISSING {
            return Err(unsupported!("node {node} has the unknown decision_type {decision}"));
        } else if decision & CATEGORICAL == 0 {
            numeric(column, threshold, decision, columns)?
        } else {
            let bitset = (bitsets.get_mut(threshold as usize).filter(|_| threshold >= 0.0))
                .and_then(Option::take)
                .ok_or_else(|| damaged!("node {node} has no set of categories of its own"))?;
            Branch::new(column, columns.one_of(column, &codes(&bitset)), false, 0, 0.0)
        };
        let children = sides.each_ref().map(|side| number(side[node]));
        Ok((Foreign::Split(Branch { gain: gains[node], ..branch }, children), covers[node]))
    })?;
    if nodes.len() < splits + leaves {
        return Err(damaged!("some nodes cannot be reached"));
    }
    if block.get("is_linear").is_none() || block.count("is_linear")? == 0 {
        return Ok(Tree::new(output, nodes));
    }
    let mut formulas = formulas(block, leaves, divisor, columns)?;
    let take = |node: &usize| {
        node.checked_sub(splits).map(|leaf| std::mem::take(&mut formulas[leaf])).unwrap_or_default()
    };
    Ok(Tree::with_formulas(output, nodes, numbers.iter().map(take).collect()))
}

fn numeric(
    column: usize,
    threshold: f64,
    decision: u8,
    columns: &CategoricalColumns,
) -> Result<Branch, Refusal> {
    // LightGBM reads any number within `NEAR_ZERO` of 0 as 0, so no threshold can part them.
    let threshold = match threshold {
        _ if (0.0..NEAR_ZERO).contains(&threshold) => NEAR_ZERO,
        _ if (-NEAR_ZERO..0.0).contains(&threshold) => (-NEAR_ZERO).next_down(),
        _ => threshold,
    };
    let has_default = decision & (ZERO_IS_MISSING | NAN_IS_MISSING) != 0;
    let missing_left = if has_default { decision & DEFAULT_LEFT != 0 } else { 0.0 <= threshold };
    let mut branch = Branch::new(column, Condition::AtMost(threshold), missing_left, 0, 0.0);
    branch.zero_missing = decision & ZERO_IS_MISSING != 0 && missing_left != (0.0 <= threshold);
    // An ordered category was split by its codes, which gbt's sorted vocabulary does not keep.
    let left: Vec<u32> = match columns.named_codes(column) {
        None => return Ok(branch),
        Some(codes) if codes.len() > MAX_ORDERED_LEVELS => {
            let limit = MAX_ORDERED_LEVELS;
            return Err(unsupported!(
                "column {column} is an ordered category of over {limit} levels"
            ));
        }
        Some(codes) => codes.filter(|&code| branch.goes_left(code.into())).collect(),
    };
    Ok(Branch::new(column, columns.one_of(column, &left), missing_left, 0, 0.0))
}

fn bitsets(block: &Block<'_>) -> Result<Vec<Option<Vec<u32>>>, Refusal> {
    let count = block.count("num_cat")?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let bounds: Vec<usize> = block.list("cat_boundaries", count + 1)?;
    if !bounds.is_sorted() {
        return Err(damaged!("`cat_boundaries` does not ascend"));
    }
    let words: Vec<u32> = block.list("cat_threshold", bounds[count])?;
    Ok(bounds.array_windows().map(|&[start, end]| Some(words[start..end].to_vec())).collect())
}

fn codes(bitset: &[u32]) -> Vec<u32> {
    let mut codes = Vec::with_capacity(bitset.iter().map(|word| word.count_ones() as usize).sum());
    for (mut word, first) in bitset.iter().copied().zip((0..u32::MAX).step_by(32)) {
        while word != 0 {
            codes.push(first + word.trailing_zeros());
            word &= word - 1;
        }
    }
    codes
}

fn formulas(
    block: &Block<'_>,
    leaves: usize,
    divisor: f64,
    columns: &CategoricalColumns,
) -> Result<Vec<Linear>, Refusal> {
    let constants: Vec<f64> = block.list("leaf_const", leaves)?;
    let sizes: Vec<u32> = block.list("num_features", leaves)?;
    let total = sizes.iter().fold(0usize, |total, &size| total.saturating_add(size as usize));
    let features: Vec<usize> = block.list("leaf_features", total)?;
    if let Some(column) = features.iter().find(|&&column| columns.named_codes(column).is_some()) {
        return Err(unsupported!("a linear leaf uses the codes of column {column}'s categories"));
    }
    let slopes: Vec<f64> = block.list("leaf_coeff", total)?;
    let mut terms = features.into_iter().zip(slopes.iter().map(|slope| slope / divisor));
    let formula = |(constant, size): (f64, u32)| Linear {
        constant: constant / divisor,
        terms: terms.by_ref().take(size as usize).collect(),
    };
    Ok(constants.into_iter().zip(sizes).map(formula).collect())
}
