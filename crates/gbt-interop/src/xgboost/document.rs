//! The parts of XGBoost's model document that predictions depend on, under XGBoost's names.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use memchr::memmem;
use serde::{Deserialize, Deserializer, de};

#[derive(Deserialize)]
pub struct Document {
    pub learner: Learner,
    pub version: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Learner {
    #[serde(default)]
    pub attributes: BTreeMap<String, String>,
    #[serde(default)]
    pub feature_names: Vec<String>,
    #[serde(default)]
    pub feature_types: Vec<String>,
    pub gradient_booster: Booster,
    pub learner_model_param: ModelParam,
    pub objective: Objective,
}

#[derive(Deserialize)]
pub struct ModelParam {
    pub base_score: String,
    pub num_class: Count,
    pub num_feature: Count,
    #[serde(default)]
    pub num_target: Count,
}

#[derive(Deserialize)]
pub struct Objective {
    pub name: String,
    /// The one block of settings that a metric may read.
    #[serde(default, alias = "quantile_loss_param", alias = "tweedie_regression_param")]
    #[serde(alias = "pseudo_huber_param", alias = "aft_loss_param")]
    pub settings: BTreeMap<String, String>,
}

/// An unknown field here or in the ensemble could change predictions, as DART's weights do.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Booster {
    pub name: String,
    pub model: Option<Ensemble>,
    /// Up to 3.2, a DART booster wraps a plain one.
    pub gbtree: Option<Box<Booster>>,
    /// DART's weights, which 3.4 moves into the ensemble.
    pub weight_drop: Option<Vec<Float>>,
}

/// A linear booster's fields fit too, so that it is refused by its name.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ensemble {
    pub gbtree_model_param: Option<EnsembleParam>,
    pub trees: Vec<Tree>,
    pub tree_info: Vec<u32>,
    pub iteration_indptr: Vec<usize>,
    pub weight_drop: Option<Vec<Float>>,
    pub cats: Categories,
    pub weights: de::IgnoredAny,
    pub boosted_rounds: de::IgnoredAny,
}

#[derive(Deserialize)]
pub struct EnsembleParam {
    pub num_trees: Count,
    #[serde(default)]
    pub num_parallel_tree: Count,
}

#[derive(Default, Deserialize)]
pub struct Categories {
    pub enc: Vec<Levels>,
}

/// Integers if there is a `type`, and otherwise texts as signed bytes.
#[derive(Deserialize)]
pub struct Levels {
    pub r#type: Option<u8>,
    #[serde(default)]
    pub offsets: Vec<usize>,
    pub values: Vec<i64>,
}

#[derive(Deserialize)]
pub struct Tree {
    pub id: usize,
    pub tree_param: TreeParam,
    pub left_children: Vec<i32>,
    pub right_children: Vec<i32>,
    pub split_indices: Vec<i64>,
    pub split_conditions: Vec<Float>,
    pub default_left: Vec<Float>,
    pub base_weights: Vec<Float>,
    pub leaf_weights: Option<Vec<Float>>,
    pub loss_changes: Option<Vec<Float>>,
    pub sum_hessian: Option<Vec<Float>>,
    pub split_type: Option<Vec<u8>>,
    #[serde(default)]
    pub categories: Vec<u32>,
    #[serde(default)]
    pub categories_nodes: Vec<usize>,
    #[serde(default)]
    pub categories_segments: Vec<usize>,
    #[serde(default)]
    pub categories_sizes: Vec<usize>,
}

#[derive(Deserialize)]
pub struct TreeParam {
    pub num_nodes: Count,
    #[serde(default)]
    pub size_leaf_vector: Count,
}

/// A whole number in a string, as XGBoost writes its parameters.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Count(pub usize);

impl TryFrom<String> for Count {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|_| format!("`{text:.40}` is not a count"))
    }
}

/// Any number or boolean as an `f32`, and `null` as NaN.
#[derive(Clone, Copy)]
pub struct Float(pub f32);

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FloatVisitor).map(Self)
    }
}

struct FloatVisitor;

impl de::Visitor<'_> for FloatVisitor {
    type Value = f32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E>(self, number: f64) -> Result<f32, E> {
        Ok(number as f32)
    }

    fn visit_i64<E>(self, number: i64) -> Result<f32, E> {
        Ok(number as f32)
    }

    fn visit_u64<E>(self, number: u64) -> Result<f32, E> {
        Ok(number as f32)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<f32, E> {
        Ok(truth.into())
    }

    fn visit_unit<E>(self) -> Result<f32, E> {
        Ok(f32::NAN)
    }
}

/// XGBoost's bare words, which are not JSON, and JSON that gives the same [`Float`].
const BARE_WORDS: [(&[u8], &[u8]); 2] = [(b"NaN", b"null"), (b"Infinity", b"1.000e99")];

/// `bytes` as standard JSON.
pub fn standard_json(bytes: &[u8]) -> Cow<'_, [u8]> {
    if BARE_WORDS.iter().all(|(word, _)| memmem::find(bytes, word).is_none()) {
        return bytes.into();
    }
    let (mut json, mut rest, mut in_string) = (Vec::with_capacity(bytes.len()), bytes, false);
    let next = |rest: &[u8], in_string: bool| match in_string {
        true => memchr::memchr2(b'"', b'\\', rest),
        false => memchr::memchr3(b'"', b'N', b'I', rest),
    };
    while let Some(at) = next(rest, in_string) {
        json.extend(&rest[..at]);
        rest = &rest[at..];
        in_string ^= rest[0] == b'"';
        let kept = &rest[..rest.len().min(if rest[0] == b'\\' { 2 } else { 1 })];
        let (old, new) =
            BARE_WORDS.into_iter().find(|(word, _)| rest.starts_with(word)).unwrap_or((kept, kept));
        json.extend(new);
        rest = &rest[old.len()..];
    }
    json.extend(rest);
    json.into()
}
