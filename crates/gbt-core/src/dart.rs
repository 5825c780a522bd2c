//! DART: a round's trees are fitted without some earlier ones, which then share their place.

use gbt_kernel::Key;
use gbt_model::{LeafValues, Tree};

use crate::params::{Booster, NormalizeType, Settings};

/// The earlier trees that one round leaves out.
pub(crate) struct Dropout {
    pub trees: Vec<usize>,
    /// The factor on them afterwards.
    pub kept: f64,
    /// The factor on the new trees.
    pub new: f64,
}

impl Dropout {
    /// `None` if the round drops none of the `count` trees so far.
    pub fn draw(
        settings: &Settings,
        round: Key,
        count: usize,
        trees_per_round: usize,
    ) -> Option<Self> {
        let key = round.child(u64::MAX - 1);
        if settings.booster != Booster::Dart || count == 0 || key.unit() < settings.skip_drop {
            return None;
        }
        let mut trees: Vec<usize> =
            (0..count).filter(|&tree| key.child(tree as u64).unit() < settings.rate_drop).collect();
        if trees.is_empty() {
            trees.push(settings.one_drop.then(|| key.child(count as u64).below(count))?);
        }
        let weight =
            if settings.normalize_type == NormalizeType::Tree { trees.len() as f64 } else { 1.0 };
        let total = weight + settings.learning_rate / trees_per_round as f64;
        Some(Self { trees, kept: weight / total, new: total.recip() })
    }
}

pub(crate) fn scale_tree(tree: &mut Tree, factor: f64) {
    tree.nodes.iter_mut().for_each(|node| node.value *= factor);
    match &mut tree.leaf_values {
        LeafValues::Scalar => {}
        LeafValues::Vector(values) => values.iter_mut().for_each(|value| *value *= factor),
        LeafValues::Linear(formulas) => {
            for formula in formulas {
                formula.constant *= factor;
                formula.terms.iter_mut().for_each(|(_, coefficient)| *coefficient *= factor);
            }
        }
    }
}
