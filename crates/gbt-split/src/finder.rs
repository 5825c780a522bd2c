use std::collections::BTreeMap;

use gbt_kernel::Key;
use gbt_table::Condition;

use crate::{Bounds, GainRule, Gradients, Noise, Sums, Trend};

/// A node of the tree being grown. The root is 0, and the rest are numbered as they appear.
pub type NodeId = usize;

/// Why a finder could not go on, such as a lost device or an unreadable page.
pub type FinderError = Box<dyn std::error::Error + Send + Sync>;

/// A way to divide a node's rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// The column's position in the schema.
    pub column: usize,
    /// Which present values go left.
    pub condition: Condition,
    /// Whether missing values go left.
    pub missing_left: bool,
    /// The children's scores, less the node's.
    pub gain: f64,
    /// The sums of the rows that go left.
    pub left: Sums,
}

/// A node that needs its best split.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Query<'a> {
    /// The node.
    pub node: NodeId,
    /// The sums of its rows.
    pub sums: Sums,
    /// For each of [`SplitFinder::columns`], whether it may be used. `None` allows all.
    pub allowed: Option<&'a [bool]>,
    /// The range of its children's values.
    pub bounds: Bounds,
    /// The trends of the schema's columns that have one.
    pub trends: &'a BTreeMap<usize, Trend>,
    /// Whether its children are sure to be leaves, so that nothing need be kept for them.
    pub last_level: bool,
    /// Noise for the choice of its split, with the node's key. Only the histogram finder adds it.
    pub noise: Option<(&'a Noise, Key)>,
}

impl Query<'_> {
    /// A query that allows every column, and has no constraints.
    pub fn new(node: NodeId, sums: Sums) -> Self {
        static NO_TRENDS: BTreeMap<usize, Trend> = BTreeMap::new();
        Self {
            node,
            sums,
            allowed: None,
            bounds: Bounds::NONE,
            trends: &NO_TRENDS,
            last_level: false,
            noise: None,
        }
    }

    /// The gain of a split at a threshold of the schema's `column` with these sums on the left, if
    /// the rule and the constraints permit it.
    pub fn gain(&self, rule: &GainRule, column: usize, left: Sums) -> Option<f64> {
        let (right, score) = (self.sums - left, |sums| rule.score_within(sums, self.bounds));
        let rise = self.bounds.hold(rule.weight(right)) - self.bounds.hold(rule.weight(left));
        let in_order = self.trends.get(&column).is_none_or(|trend| trend.sign() * rise >= 0.0);
        let gain = score(left) + score(right) - score(self.sums);
        (in_order && rule.fills(left, 1) && rule.fills(right, 1) && gain > rule.gain_floor)
            .then_some(gain)
    }

    /// Whether it may use the column at this position among [`SplitFinder::columns`].
    pub fn allows(&self, position: usize) -> bool {
        self.allowed.is_none_or(|allowed| allowed[position])
    }
}

/// A split to carry out.
#[derive(Clone, Copy, Debug)]
pub struct Partition<'a> {
    /// The node, which has not been divided yet.
    pub node: NodeId,
    /// The split that this finder found for it.
    pub split: &'a Split,
    /// Its left child, which takes the next unused number. The right child is `left + 1`.
    pub left: NodeId,
}

/// Finds splits, and keeps track of which rows are in which node.
///
/// For each tree the grow loop calls [`start_tree`](Self::start_tree), then [`find`](Self::find)
/// and [`partition`](Self::partition) in turn on batches of nodes, and lastly
/// [`add_leaf_values`](Self::add_leaf_values). The loop owns the order of growth, sampling and leaf
/// values, which it holds to the constraints whatever the splits. A node is asked about at most
/// once, in the call after the one that made it. A finder's results must not depend on how nodes
/// are batched, or on threads.
///
/// # Errors
///
/// Any method may fail if the finder's data is out of reach, which ends training.
pub trait SplitFinder: Send {
    /// The schema's columns that can be split at all, ascending.
    fn columns(&self) -> Vec<usize>;

    /// Those of them that have a missing value, if it knows.
    fn missing_columns(&self) -> Option<Vec<usize>> {
        None
    }

    /// The bins of all its columns together, or 0 if it has none.
    fn bins(&self) -> usize {
        0
    }

    /// Whether gradients must always keep their full precision. See [`Gradients`].
    fn wide_gradients(&self) -> bool {
        false
    }

    /// Puts every row in node 0. Rows outside the gradients' sample add to no sums, but still
    /// follow the splits.
    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError>;

    /// Each node's split with the highest gain, if `rule` permits any. Ties go to the lowest column.
    /// For AdaBoost, [`Gradients::classes`] may give another criterion in place of the rule's gain.
    fn find(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError>;

    /// Moves each node's rows to its children.
    fn partition(&mut self, partitions: &[Partition<'_>]) -> Result<(), FinderError>;

    /// Adds each value to the scores of the rows in its node, which has not been divided.
    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError>;
}
