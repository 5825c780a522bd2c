//! The one grow loop.
//!
//! A tree is defined by splitting one node at a time, in the policy's order, until it has
//! `max_leaves`. Finders work far better on many nodes at once, so the loop splits the likeliest
//! nodes ahead of their turn, and at the end drops those whose turn never came.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gbt_kernel::Key;
use gbt_model::{Branch, Node};
use gbt_split::{
    Bounds, FinderError, GainRule, Gradients, NodeId, Partition, Query, Split, SplitFinder, Sums,
};

use crate::constraints::{Constraints, Path};
use crate::params::Settings;
use crate::sampling::{ColumnSampler, Draw};
use crate::{GrowPolicy, Preset};

/// Leaf-wise growth runs ahead by at most this share of the splits that are left.
const LOOK_AHEAD: usize = 4;

struct Candidate {
    sums: Sums,
    depth: usize,
    /// From its path, since its number depends on the batches.
    key: Key,
    bounds: Bounds,
    path: Path,
    split: Option<Split>,
    /// Its left child, once the finder has divided it.
    left: Option<NodeId>,
}

/// The policy's order, as far as it is known.
struct Plan {
    /// The nodes to split, in turn.
    turns: Vec<NodeId>,
    /// Those of them that the finder has not divided yet.
    undivided: Vec<NodeId>,
    /// Whether these turns are sure to use up `max_leaves`.
    full: bool,
}

struct Growth<'a> {
    settings: &'a Settings,
    constraints: &'a Constraints,
    rule: GainRule,
    gradients: &'a Gradients,
    finder: &'a mut dyn SplitFinder,
    columns: ColumnSampler<'a>,
    nodes: Vec<Candidate>,
}

/// A tree whose rows the finder still has.
pub(crate) struct Grown {
    /// Their values are before shrinkage.
    pub nodes: Vec<Node>,
    /// Each of the finder's undivided nodes, with the leaf that holds it.
    leaves: Vec<(NodeId, usize)>,
}

impl Grown {
    /// Adds `value(its leaf)` to each row's score.
    pub fn add_to(
        &self,
        scores: &mut [f64],
        finder: &mut dyn SplitFinder,
        value: impl Fn(usize) -> f64,
    ) -> Result<(), FinderError> {
        let values: Vec<_> = self.leaves.iter().map(|&(node, leaf)| (node, value(leaf))).collect();
        finder.add_leaf_values(&values, scores)
    }
}

/// Grows a tree on `gradients`.
pub(crate) fn grow(
    settings: &Settings,
    constraints: &Constraints,
    gradients: &Gradients,
    finder: &mut dyn SplitFinder,
    key: Key,
) -> Result<Grown, FinderError> {
    let mut rule = settings.gain_rule();
    if settings.preset == Preset::Auto {
        rule.gain_floor *= gradients.typical_gain();
    }
    finder.start_tree(gradients)?;
    let root = Candidate {
        sums: gradients.total(),
        depth: 0,
        key: Draw::Nodes.of(key),
        bounds: Bounds::NONE,
        path: Path::default(),
        split: None,
        left: None,
    };
    let columns = ColumnSampler::new(settings, constraints.columns(), key);
    let mut growth =
        Growth { settings, constraints, rule, gradients, finder, columns, nodes: vec![root] };
    growth.find_splits(0)?;
    loop {
        let (plan, known) = (growth.plan(), growth.nodes.len());
        if plan.undivided.is_empty() {
            let turns = growth.prune(plan.turns);
            return Ok(growth.finish(&turns));
        }
        growth.divide(&plan.undivided)?;
        if !plan.full {
            growth.find_splits(known)?;
        }
    }
}

impl Growth<'_> {
    /// Finds the best split of each node from `first` on that may have one.
    fn find_splits(&mut self, first: NodeId) -> Result<(), FinderError> {
        let max_depth =
            if self.settings.max_depth > 0 { self.settings.max_depth } else { usize::MAX };
        let open = (first..self.nodes.len()).map(|id| (id, &self.nodes[id]));
        let open: Vec<_> = open
            .filter(|(_, node)| node.depth < max_depth && self.rule.fills(node.sums, 2))
            .map(|(id, node)| {
                (
                    id,
                    self.columns.for_node(
                        node.depth,
                        node.key.child(2),
                        self.constraints.allowed(&node.path),
                    ),
                )
            })
            .collect();
        let queries: Vec<Query<'_>> = open
            .iter()
            .map(|(id, allowed)| {
                let mut query = Query::new(*id, self.nodes[*id].sums);
                query.allowed = allowed.as_deref();
                (query.bounds, query.trends) = (self.nodes[*id].bounds, &self.constraints.trends);
                query.noise =
                    self.constraints.noise.as_ref().zip(Some(self.nodes[*id].key.child(3)));
                query.last_level = self.nodes[*id].depth + 1 == max_depth;
                query
            })
            .collect();
        for (query, split) in
            queries.iter().zip(self.finder.find(self.gradients, &self.rule, &queries)?)
        {
            self.nodes[query.node].split = split.filter(|split| {
                split.gain >= self.settings.gamma || self.settings.prunes_afterwards()
            });
        }
        Ok(())
    }

    fn plan(&self) -> Plan {
        let by_gain = self.settings.grow_policy == GrowPolicy::LossGuide;
        let budget = self.settings.max_leaves.wrapping_sub(1);
        // Positive gains order as their bits do. Ties go to the lowest number in the finished tree.
        let entry = |id: NodeId, number: usize| {
            let split = self.nodes[id].split.as_ref()?;
            Some((if by_gain { split.gain.to_bits() } else { 0 }, Reverse(number), id))
        };
        let mut queue: BinaryHeap<_> = entry(0, 0).into_iter().collect();
        let (mut turns, mut undivided, mut horizon) = (Vec::new(), Vec::new(), budget);
        while turns.len() < horizon
            && let Some((_, _, id)) = queue.pop()
        {
            turns.push(id);
            if let Some(left) = self.nodes[id].left {
                let number = 2 * turns.len() - 1;
                queue.extend(
                    [entry(left, number), entry(left + 1, number + 1)].into_iter().flatten(),
                );
                continue;
            }
            if by_gain && undivided.is_empty() {
                horizon = turns.len() + (budget - turns.len()) / LOOK_AHEAD;
            }
            undivided.push(id);
        }
        Plan { full: turns.len() == budget, turns, undivided }
    }

    fn divide(&mut self, ids: &[NodeId]) -> Result<(), FinderError> {
        let (first, mut partitions, mut children) = (self.nodes.len(), Vec::new(), Vec::new());
        for &id in ids {
            let parent = &self.nodes[id];
            let split = parent.split.as_ref().expect("only nodes with a split get a turn");
            partitions.push(Partition { node: id, split, left: first + children.len() });
            let sums = [split.left, parent.sums - split.left];
            let bounds = self.constraints.divide(
                parent.bounds,
                split,
                sums.map(|sums| self.rule.weight(sums)),
            );
            for side in 0..2 {
                let (depth, key) = (parent.depth + 1, parent.key.child(side as u64));
                let (sums, bounds, path) =
                    (sums[side], bounds[side], self.constraints.follow(&parent.path, split));
                children.push(Candidate {
                    sums,
                    depth,
                    key,
                    bounds,
                    path,
                    split: None,
                    left: None,
                });
            }
        }
        self.finder.partition(&partitions)?;
        ids.iter().enumerate().for_each(|(at, &id)| self.nodes[id].left = Some(first + 2 * at));
        self.nodes.extend(children);
        Ok(())
    }

    /// Drops, from the bottom up, each split that gains less than γ and has only leaves below it.
    fn prune(&self, mut turns: Vec<NodeId>) -> Vec<NodeId> {
        let mut stays = vec![false; self.nodes.len()];
        for &id in turns.iter().rev() {
            let node = &self.nodes[id];
            stays[id] = node.split.as_ref().is_some_and(|split| split.gain >= self.settings.gamma)
                || node.left.is_some_and(|left| stays[left] || stays[left + 1]);
        }
        turns.retain(|&id| stays[id]);
        turns
    }

    fn finish(mut self, turns: &[NodeId]) -> Grown {
        let leaf = |candidate: &Candidate| Node {
            value: candidate.bounds.hold(self.rule.weight(candidate.sums)),
            cover: candidate.sums.h,
            branch: None,
        };
        let mut tree = vec![leaf(&self.nodes[0])];
        // Each candidate's place in the tree or, below a leaf, that leaf's.
        let mut places = vec![None; self.nodes.len()];
        places[0] = Some(0);
        for &id in turns {
            let (Some(place), Some(left), Some(split)) =
                (places[id], self.nodes[id].left, self.nodes[id].split.take())
            else {
                unreachable!("a node's turn comes after its parent's, and it has been divided");
            };
            let Split { column, condition, missing_left, gain, .. } = split;
            tree[place].branch =
                Some(Branch::new(column, condition, missing_left, tree.len(), gain));
            for child in [left, left + 1] {
                places[child] = Some(tree.len());
                tree.push(leaf(&self.nodes[child]));
            }
        }
        let mut leaves = Vec::new();
        for (id, node) in self.nodes.iter().enumerate() {
            match (node.left, places[id]) {
                (Some(left), place) if places[left].is_none() => places[left..][..2].fill(place),
                (None, Some(place)) => leaves.push((id, place)),
                _ => {}
            }
        }
        Grown { nodes: tree, leaves }
    }
}
