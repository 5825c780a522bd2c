use gbt_table::Condition;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Branch, LeafValues, Node, Tree};

/// A tree in the file: an array for each field, which is smaller and faster than a map a node.
#[derive(Deserialize)]
pub(crate) struct Stored {
    output: usize,
    values: Vec<f64>,
    covers: Vec<f64>,
    /// 0 for a leaf.
    lefts: Vec<usize>,
    #[serde(default)]
    leaf_values: LeafValues,
    /// The nodes whose splits take zeros as missing, ascending.
    #[serde(default)]
    zero_missing: Vec<usize>,
    // The rest have an entry for each branch.
    columns: Vec<usize>,
    conditions: Vec<StoredCondition<Condition>>,
    missing_left: Vec<bool>,
    gains: Vec<f64>,
}

/// A bare threshold or list of codes.
struct StoredCondition<C>(C);

impl Serialize for StoredCondition<&Condition> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Condition::AtMost(threshold) => threshold.serialize(to),
            Condition::OneOf(codes) => codes.serialize(to),
        }
    }
}

/// The derived reader would copy each list, code by code, before it tried the variants.
impl<'de> Deserialize<'de> for StoredCondition<Condition> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Condition;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a threshold or a list of codes")
            }

            fn visit_f64<E>(self, threshold: f64) -> Result<Self::Value, E> {
                Ok(Condition::AtMost(threshold))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, codes: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(codes)).map(Condition::OneOf)
            }
        }
        from.deserialize_any(Either).map(Self)
    }
}

/// Writes [`Stored`]'s fields straight from the nodes, with no copy of them.
impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let nodes = || self.nodes.iter();
        let branches: Vec<&Branch> = self.branches().map(|(_, branch)| branch).collect();
        let branches = || branches.iter();
        let is_zero_missing =
            |at: &usize| self.nodes[*at].branch.as_ref().is_some_and(|it| it.zero_missing);
        let zero_missing: Vec<usize> = (0..self.nodes.len()).filter(is_zero_missing).collect();
        let (has_leaf_values, has_zeros) =
            (!self.leaf_values.is_scalar(), !zero_missing.is_empty());

        let mut map =
            to.serialize_struct("Tree", 8 + usize::from(has_leaf_values) + usize::from(has_zeros))?;
        map.serialize_field("output", &self.output)?;
        map.serialize_field("values", &List(nodes().map(|node| node.value)))?;
        map.serialize_field("covers", &List(nodes().map(|node| node.cover)))?;
        let left = |node: &Node| node.branch.as_ref().map_or(0, |branch| branch.left);
        map.serialize_field("lefts", &List(nodes().map(left)))?;
        if has_leaf_values {
            map.serialize_field("leaf_values", &self.leaf_values)?;
        }
        if has_zeros {
            map.serialize_field("zero_missing", &zero_missing)?;
        }
        map.serialize_field("columns", &List(branches().map(|branch| branch.column)))?;
        let conditions = branches().map(|branch| StoredCondition(&branch.condition));
        map.serialize_field("conditions", &List(conditions))?;
        map.serialize_field("missing_left", &List(branches().map(|branch| branch.missing_left)))?;
        map.serialize_field("gains", &List(branches().map(|branch| branch.gain)))?;
        map.end()
    }
}

struct List<I>(I);

impl<I: ExactSizeIterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.clone())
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
            let branch =
                (left > 0).then(|| splits.next()).flatten().map(|(at, condition)| Branch {
                    column: columns[at],
                    condition: condition.0,
                    missing_left: missing_left[at],
                    zero_missing: stored.zero_missing.binary_search(&index).is_ok(),
                    left,
                    gain: gains[at],
                });
            Node { value: values[index], cover: covers[index], branch }
        };
        let nodes = lefts.into_iter().enumerate().map(node).collect();
        Ok(Self { output, nodes, leaf_values: stored.leaf_values })
    }
}
