//! What the writers share. Their errors are the reason for a refusal.

mod levels;
mod trees;

use gbt_kernel::single;
use gbt_model::{Header, Model, Tree};
use gbt_objective::Link;
use gbt_table::{Condition, Schema};
pub use levels::{Dictionary, Levels, dictionaries, numbers, recode, spelt_numbers};
pub use trees::{check_range, fold_start, plain_trees, swap_children};

use crate::Error;

/// The share of the trees' range that `f32` may lose beside the starting score.
const MAX_ROUNDING: f64 = 1e-3;

/// The model with its thresholds moved down to `f32`s, which XGBoost's and ONNX's files can hold.
/// It predicts as before on `f32` inputs, but no longer parts `f64` ones that round alike. Most
/// models from LightGBM need this to be written in those formats.
///
/// # Errors
///
/// Fails as [`Model::new`] does.
pub fn for_float32_input(model: &Model) -> Result<Model, Error> {
    let mut trees = model.trees().to_vec();
    let nodes = trees.iter_mut().flat_map(|tree| &mut tree.nodes);
    for branch in nodes.filter_map(|node| node.branch.as_mut()) {
        if let Condition::AtMost(threshold) = &mut branch.condition {
            *threshold = single::floor(*threshold).into();
        }
    }
    Ok(Model::new(model.header().clone(), trees)?)
}

/// The model's link, where sorting a single output is no link at all.
pub fn link(header: &Header) -> Link {
    if header.link == Link::Sorted && header.start.len() == 1 {
        Link::Identity
    } else {
        header.link
    }
}

pub fn no_such_link(header: &Header) -> String {
    let what = match header.link {
        Link::Sorted => "sorts several quantiles so that they cannot cross".into(),
        Link::ExpMinusOne => "predicts through eᶠ − 1".into(),
        Link::Step => "predicts 0 or 1".into(),
        link => format!("applies the link {link:?} to {} outputs", header.start.len()),
    };
    format!("its loss `{}` {what}, which the format cannot", header.loss)
}

/// The `f32` that an input must be at most, in place of `threshold`.
pub fn single_threshold(schema: &Schema, column: usize, threshold: f64) -> Result<f32, String> {
    single::equivalent(threshold).ok_or_else(|| {
        format!(
            "column `{}` is split at {threshold:?}, among values that float32 cannot tell apart; \
             use the format lightgbm or, if its inputs will be float32 anyway, the option \
             float32_input",
            schema.name(column)
        )
    })
}

/// Checks that a format of constant `f32` leaves can hold the model's scores, if it rounds each
/// at its full size this many times.
pub fn check_single_leaves(model: &Model, trees: &[Tree], roundings: usize) -> Result<(), String> {
    if trees.iter().any(|tree| !tree.leaf_values.is_scalar()) {
        return Err("it has linear leaves, which only gbt and LightGBM have".into());
    }
    let mut ranges = vec![(0.0, 0.0); model.outputs()];
    for tree in trees {
        let leaves = || tree.nodes.iter().filter(|node| node.branch.is_none()).map(|n| n.value);
        ranges[tree.output].0 += leaves().fold(f64::INFINITY, f64::min);
        ranges[tree.output].1 += leaves().fold(f64::NEG_INFINITY, f64::max);
    }
    for ((low, high), start) in ranges.into_iter().zip(&model.header().start) {
        let (size, range) = (start.abs() + low.abs().max(high.abs()), high - low);
        let step = (size * f64::from(f32::EPSILON) * (roundings.max(1) as f64).sqrt())
            .max(f32::MIN_POSITIVE.into());
        if size > f32::MAX.into() || (range > 0.0 && step > MAX_ROUNDING * range) {
            return Err(format!(
                "its scores vary by {range:.3e} around {start:.3e}, which float32 cannot hold; \
                 shift or scale the labels, or use the format lightgbm"
            ));
        }
    }
    Ok(())
}

/// Where each of several runs of these lengths starts, and then where the last ends.
pub fn bounds(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = i64> {
    [0].into_iter().chain(lengths).scan(0, |end, length| {
        *end += length as i64;
        Some(*end)
    })
}
