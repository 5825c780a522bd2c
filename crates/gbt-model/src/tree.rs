use gbt_table::{Condition, Kind, Schema};
use serde::{Deserialize, Serialize};

/// One tree of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Tree {
    /// The output that it adds to.
    pub output: usize,
    /// The root, then the other nodes, each after its parent.
    pub nodes: Vec<Node>,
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
    /// The left child. The right one is `left + 1`.
    pub left: usize,
    /// The split's gain in training.
    pub gain: f64,
}

impl Tree {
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
            let fits = match (&branch.condition, schema.kind(branch.column)) {
                (Condition::OneOf(codes), Kind::Category(known)) => {
                    codes.is_sorted()
                        && codes.iter().all(|&code| (code as usize) < known.levels().len())
                }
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

/// A tree in the file: an array for each field, which is smaller and faster than a map a node.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    output: usize,
    values: Vec<f64>,
    covers: Vec<f64>,
    /// 0 for a leaf.
    lefts: Vec<usize>,
    // The rest have an entry for each branch.
    columns: Vec<usize>,
    conditions: Vec<StoredCondition>,
    missing_left: Vec<bool>,
    gains: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredCondition {
    AtMost(f64),
    OneOf(Vec<u32>),
}

impl From<Tree> for Stored {
    fn from(tree: Tree) -> Self {
        let mut stored = Self { output: tree.output, ..Self::default() };
        for node in tree.nodes {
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
            stored.gains.push(branch.gain);
        }
        stored
    }
}

impl TryFrom<Stored> for Tree {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let Stored { output, values, covers, lefts, columns, conditions, missing_left, gains } =
            stored;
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
                    left,
                    gain: gains[at],
                }
            });
            Node { value: values[index], cover: covers[index], branch }
        };
        Ok(Self { output, nodes: lefts.into_iter().enumerate().map(node).collect() })
    }
}
