use gbt_table::{Condition, Kind, Schema};
use serde::{Deserialize, Serialize};

use crate::stored::Stored;

/// A value no larger than this is a zero to a split with [`Branch::zero_missing`]. It is LightGBM's
/// bound.
pub const NEAR_ZERO: f64 = 1e-35f32 as f64;

/// Codes without names stay below this, the range in which an `f32` holds every integer.
const CODES: usize = 1 << 24;

/// One tree of a model.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Tree {
    /// The output that it adds to: 0 if its leaves are vectors.
    pub output: usize,
    /// The root, then the other nodes, each after its parent.
    pub nodes: Vec<Node>,
    /// What its leaves add to a row's scores.
    pub leaf_values: LeafValues,
}

/// What a tree's leaves add to a row's scores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeafValues {
    /// [`Node::value`], to the tree's output.
    #[default]
    Scalar,
    /// A number to every output. This has all outputs of each node in turn.
    Vector(Vec<f64>),
    /// A function of the row, to the tree's output. This has one for each node.
    Linear(Vec<Linear>),
}

impl LeafValues {
    /// Whether each leaf is just its [`Node::value`].
    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Scalar)
    }
}

/// A leaf's linear function. If one of its columns is missing, the leaf adds [`Node::value`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    /// The intercept.
    pub constant: f64,
    /// Columns of the schema, each with its coefficient.
    pub terms: Vec<(usize, f64)>,
}

impl Linear {
    /// The function's value, unless `read` gives NaN for one of its columns.
    pub fn at(&self, mut read: impl FnMut(usize) -> f64) -> Option<f64> {
        self.terms.iter().try_fold(self.constant, |sum, &(column, coefficient)| {
            let value = read(column);
            (!value.is_nan()).then_some(sum + coefficient * value)
        })
    }
}

/// A leaf or a branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// What it adds to a row's score, shrinkage included; for a branch, what it would as a leaf.
    pub value: f64,
    /// The sum of the Hessians of the training rows that reached it.
    pub cover: f64,
    /// Its split, unless it is a leaf.
    pub branch: Option<Branch>,
}

/// A node's split.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// The column's position in the schema.
    pub column: usize,
    /// Which present values go left.
    pub condition: Condition,
    /// Whether missing values and unknown levels go left.
    pub missing_left: bool,
    /// Whether numbers within [`NEAR_ZERO`] of 0 count as missing, as they can in LightGBM.
    pub zero_missing: bool,
    /// The left child. The right one is `left + 1`.
    pub left: usize,
    /// The split's gain in training.
    pub gain: f64,
}

impl Branch {
    /// A split to which zero is an ordinary number.
    pub fn new(
        column: usize,
        condition: Condition,
        missing_left: bool,
        left: usize,
        gain: f64,
    ) -> Self {
        Self { column, condition, missing_left, zero_missing: false, left, gain }
    }

    /// Whether a row with this value in the column goes left.
    #[inline]
    pub fn goes_left(&self, value: f64) -> bool {
        let missing = value.is_nan() || (self.zero_missing && value.abs() <= NEAR_ZERO);
        if missing { self.missing_left } else { self.condition.holds(value) }
    }
}

impl Tree {
    /// A tree whose leaves add their [`Node::value`] to `output`.
    pub fn new(output: usize, nodes: Vec<Node>) -> Self {
        Self { output, nodes, leaf_values: LeafValues::Scalar }
    }

    /// A tree whose leaves add to every output. `vectors` has all outputs of each node in turn, and
    /// [`Node::value`] is not used.
    pub fn with_vectors(nodes: Vec<Node>, vectors: Vec<f64>) -> Self {
        Self { output: 0, nodes, leaf_values: LeafValues::Vector(vectors) }
    }

    /// A tree whose leaves add a linear function to `output`. There is a formula for each node.
    pub fn with_formulas(output: usize, nodes: Vec<Node>, formulas: Vec<Linear>) -> Self {
        Self { output, nodes, leaf_values: LeafValues::Linear(formulas) }
    }

    /// The position of the leaf that a row reaches. `read` gives the row's value in a column.
    pub fn find_leaf(&self, mut read: impl FnMut(usize) -> f64) -> usize {
        let mut node = 0;
        while let Some(branch) = &self.nodes[node].branch {
            node = branch.left + usize::from(!branch.goes_left(read(branch.column)));
        }
        node
    }

    /// What a node holds for each output from [`output`](Self::output) on, apart from any formula.
    pub fn values(&self, node: usize) -> &[f64] {
        match &self.leaf_values {
            LeafValues::Vector(vectors) => {
                let outputs = vectors.len() / self.nodes.len();
                &vectors[node * outputs..][..outputs]
            }
            _ => std::slice::from_ref(&self.nodes[node].value),
        }
    }

    /// Each node's formula, or none if the leaves are constants.
    pub fn formulas(&self) -> &[Linear] {
        if let LeafValues::Linear(formulas) = &self.leaf_values { formulas } else { &[] }
    }

    /// Adds what a row gets from this tree to its `scores`, of which there is one for each output.
    pub fn add_to(&self, scores: &mut [f64], mut read: impl FnMut(usize) -> f64) {
        let leaf = self.find_leaf(&mut read);
        self.add_leaf(leaf, &mut scores[self.output..], read);
    }

    /// Adds a leaf's values to `scores`, which start at the tree's output.
    #[inline]
    pub(crate) fn add_leaf(&self, leaf: usize, scores: &mut [f64], read: impl FnMut(usize) -> f64) {
        match self.formulas().get(leaf).and_then(|formula| formula.at(read)) {
            Some(value) => scores[0] += value,
            None => scores.iter_mut().zip(self.values(leaf)).for_each(|(sum, value)| *sum += value),
        }
    }

    /// The columns that the splits and formulas read, with repeats.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let terms = self.formulas().iter().flat_map(|formula| &formula.terms);
        self.branches().map(|(_, branch)| branch.column).chain(terms.map(|&(column, _)| column))
    }

    /// The splits, each with its node.
    pub fn branches(&self) -> impl Iterator<Item = (&Node, &Branch)> {
        self.nodes.iter().filter_map(|node| Some((node, node.branch.as_ref()?)))
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.nodes.len() - self.branches().count()
    }

    /// The number of splits on the longest path.
    pub fn depth(&self) -> usize {
        let mut depths = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(branch) = &node.branch {
                let below = depths[index] + 1;
                depths[branch.left..][..2].fill(below);
            }
        }
        depths.into_iter().max().unwrap_or(0)
    }

    pub(crate) fn validate(&self, schema: &Schema, outputs: usize) -> Result<(), &'static str> {
        if self.output >= outputs {
            return Err("adds to an output that the model does not have");
        }
        let leaves_fit = match &self.leaf_values {
            LeafValues::Scalar => true,
            LeafValues::Vector(vectors) => {
                self.output == 0
                    && Some(vectors.len()) == self.nodes.len().checked_mul(outputs)
                    && vectors.iter().all(|value| value.is_finite())
            }
            LeafValues::Linear(formulas) => {
                let fits =
                    |&(column, slope): &(usize, f64)| column < schema.width() && slope.is_finite();
                formulas.len() == self.nodes.len()
                    && formulas.iter().all(|f| f.constant.is_finite() && f.terms.iter().all(fits))
            }
        };
        if !leaves_fit {
            return Err("has leaves that are not finite or do not fit the model");
        }
        let mut parents = vec![0usize; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if !node.value.is_finite() {
                return Err("has a value that is not finite");
            }
            let Some(branch) = &node.branch else { continue };
            if branch.left <= index || branch.left >= self.nodes.len() - 1 {
                return Err("has a child out of place");
            }
            parents[branch.left..][..2].iter_mut().for_each(|count| *count += 1);
            let known = |codes: &[u32], levels: usize| {
                !branch.zero_missing
                    && codes.is_sorted()
                    && codes.last().is_none_or(|&code| (code as usize) < levels)
            };
            let fits = match (&branch.condition, schema.kind(branch.column)) {
                (Condition::OneOf(codes), Kind::Category(names)) => {
                    known(codes, names.levels().len())
                }
                (Condition::OneOf(codes), Kind::Code) => known(codes, CODES),
                (Condition::AtMost(threshold), Kind::Number | Kind::Time) => !threshold.is_nan(),
                _ => false,
            };
            if !fits || branch.column >= schema.width() {
                return Err("has a split that does not fit its column");
            }
        }
        match parents.split_first() {
            Some((_, others)) if others.iter().all(|&count| count == 1) => Ok(()),
            _ => Err("is not a tree"),
        }
    }
}
