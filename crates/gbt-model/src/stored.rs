use gbt_table::Condition;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Branch, LeafValues, Node, Tree};

/// A tree in the file: an array for each field, which is smaller and faster than a map a node.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Stored {
    output: usize,
    values: Vec<f64>,
    covers: Vec<f64>,
    /// 0 for a leaf.
    lefts: Vec<usize>,
    #[serde(default, skip_serializing_if = "LeafValues::is_scalar")]
    leaf_values: LeafValues,
    /// The nodes whose splits take zeros as missing, ascending.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    zero_missing: Vec<usize>,
    // The rest have an entry for each branch.
    columns: Vec<usize>,
    conditions: Vec<StoredCondition>,
    missing_left: Vec<bool>,
    gains: Vec<f64>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum StoredCondition {
    AtMost(f64),
    OneOf(Vec<u32>),
}

/// The derived reader would copy each list, code by code, before it tried the variants.
impl<'de> Deserialize<'de> for StoredCondition {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = StoredCondition;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a threshold or a list of codes")
            }

            fn visit_f64<E>(self, threshold: f64) -> Result<Self::Value, E> {
                Ok(StoredCondition::AtMost(threshold))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, codes: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(codes)).map(StoredCondition::OneOf)
            }
        }
        from.deserialize_any(Either)
    }
}

impl From<Tree> for Stored {
    fn from(tree: Tree) -> Self {
        let mut stored =
            Self { output: tree.output, leaf_values: tree.leaf_values, ..Self::default() };
        for (index, node) in tree.nodes.into_iter().enumerate() {
            stored.values.push(node.value);
            stored.covers.push(node.cover);
            stored.lefts.push(node.branch.as_ref().map_or(0, |branch| branch.left));
            let Some(branch) = node.branch else { continue };
            stored.columns.push(branch.column);
            stored.conditions.push(match branch.condition {
                Condition::AtMost(threshold) => StoredCondition::AtMost(threshold),
                Condition::OneOf(codes) => StoredCondition::OneOf(codes),
            });
            stored.missing_left.push(branch.missing_left);
            stored.zero_missing.extend(branch.zero_missing.then_some(index));
            stored.gains.push(branch.gain);
        }
        stored
    }
}

impl TryFrom<Stored> for Tree {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let Stored {
            output, values, covers, lefts, columns, conditions, missing_left, gains, ..
        } = stored;
        let branches = lefts.iter().filter(|&&left| left > 0).count();
        if [values.len(), covers.len()] != [lefts.len(); 2]
            || [columns.len(), conditions.len(), missing_left.len(), gains.len()] != [branches; 4]
        {
            return Err("a tree's arrays differ in length");
        }
        let mut splits = conditions.into_iter().enumerate();
        let node = |(index, left): (usize, usize)| {
            let branch = (left > 0).then(|| splits.next()).flatten().map(|(at, condition)| {
                let condition = match condition {
                    StoredCondition::AtMost(threshold) => Condition::AtMost(threshold),
                    StoredCondition::OneOf(codes) => Condition::OneOf(codes),
                };
                Branch {
                    column: columns[at],
                    condition,
                    missing_left: missing_left[at],
                    zero_missing: stored.zero_missing.binary_search(&index).is_ok(),
                    left,
                    gain: gains[at],
                }
            });
            Node { value: values[index], cover: covers[index], branch }
        };
        let nodes = lefts.into_iter().enumerate().map(node).collect();
        Ok(Self { output, nodes, leaf_values: stored.leaf_values })
    }
}
