//! A tree as the steps of a depth-first walk, with every factor that does not depend on the row.
//!
//! For one leaf and one column on its path, let `z` be the share of the cover that follows the
//! path's splits on that column, and `o` be 1 if the row follows them all, else 0. With
//! `f(t) = z + t (o - z)` and `g = (o - z) / f`, the leaf gives the column the Shapley value
//!
//! ```text
//! value · ∫₀¹ g(t) · Π f(t) dt
//! ```
//!
//! where the product is over all the path's columns. Two columns' interaction has both their `g`.
//! An edge changes one `f` and one `g`, so the walk multiplies by the change in `f` on its way down,
//! sums the leaves on its way up, and credits the column with that sum times the change in `g`.

use std::collections::BTreeMap;

use gbt_model::{RowSet, Tree};

use super::quadrature::{Point, points_for, rule};

/// The most products of an edge and a point that one tree may need.
const MOST_FACTORS: usize = 1 << 25;

/// The edge that stands for no split on a column yet.
pub(super) const NO_EDGE: usize = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    /// The column's position among those that the trees read.
    pub column: usize,
    /// The number of edges above it.
    pub depth: usize,
    /// The nearest of those on the same column.
    pub earlier: usize,
    /// The share of its parent's cover that follows it.
    pub share: f64,
    /// `z`, once it is taken.
    path_share: f64,
}

/// One edge at one point. In each pair, the first is for a row that follows the edge and the
/// earlier ones on its column, and the second for a row that follows only those. For any other row
/// `f` changes by [`Edge::share`], and `g` not at all.
#[derive(Clone, Copy, Debug)]
pub(super) struct Factors {
    /// The new `f` over the old.
    pub growth: [f64; 2],
    /// The new `g` less the old, times the point's weight.
    pub credit: [f64; 2],
    /// The new `g`.
    pub slope: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// Down an edge.
    Enter(usize),
    /// Back up it.
    Leave(usize),
    /// Down an edge to this node's constant, and back.
    Leaf(usize, usize),
    /// The same, to what this node's formula adds to its constant.
    Formula(usize, usize),
}

/// What is left of the walk that makes a plan.
enum Task {
    /// A node, the rows that its parent sends to it, and its share of that one's cover.
    Visit {
        node: usize,
        column: usize,
        rows: RowSet,
        share: f64,
        reach: f64,
    },
    Leave(usize),
}

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub edges: Vec<Edge>,
    /// For each edge, the rows that follow it and the earlier ones on its column.
    pub followers: Vec<RowSet>,
    /// For each edge, those at each point.
    pub factors: Vec<Factors>,
    pub points: usize,
    /// The most edges on a path.
    pub depth: usize,
    /// For each output that the tree adds to, its mean by cover.
    pub means: Vec<f64>,
    /// For each column, its last edge on the path.
    latest: Vec<usize>,
    /// The edges on the path, the columns among them, and the most columns on any path.
    path: (usize, usize, usize),
    rules: BTreeMap<usize, Vec<Point>>,
}

/// Why a tree has no plan.
pub(super) enum Problem {
    Covers,
    Size,
}

/// What a leaf adds to an output when no column is known.
pub(super) fn constant(tree: &Tree, node: usize, output: usize) -> f64 {
    let bare = tree.formulas().get(node).filter(|formula| formula.terms.is_empty());
    bare.map_or(tree.values(node)[output], |formula| formula.constant)
}

impl Plan {
    /// Plans `tree`, whose nodes send `rights` right. `columns` ascends and has all that it reads.
    pub fn make(
        &mut self,
        tree: &Tree,
        rights: &[RowSet],
        columns: &[usize],
    ) -> Result<(), Problem> {
        let weighs = |cover: f64| cover >= 0.0 && cover.is_finite();
        let has_covers = tree.nodes.iter().any(|node| node.cover > 0.0)
            && tree.nodes.iter().all(|node| weighs(node.cover));
        if !has_covers && tree.nodes.len() > 1 {
            return Err(Problem::Covers);
        }
        self.steps.clear();
        self.edges.splice(.., [Edge { path_share: 1.0, ..Edge::default() }]);
        self.followers.splice(.., [RowSet::ALL]);
        self.means.splice(.., tree.values(0).iter().map(|_| 0.0));
        self.latest.resize(columns.len(), NO_EDGE);
        (self.path, self.depth) = ((0, 0, 0), 0);

        let mut tasks = Vec::new();
        self.expand(tree, 0, 1.0, rights, columns, &mut tasks);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Leave(edge) => self.leave(edge, Step::Leave(edge)),
                Task::Visit { node, column, rows, share, reach } => {
                    let edge = self.enter(column, rows, share);
                    let is_leaf = tree.nodes[node].branch.is_none();
                    self.steps.extend(is_leaf.then_some(Step::Leaf(edge, node)));
                    if is_leaf
                        && tree.formulas().get(node).is_none_or(|formula| formula.terms.is_empty())
                    {
                        self.retreat(edge);
                    } else {
                        self.steps.push(Step::Enter(edge));
                        tasks.push(Task::Leave(edge));
                    }
                    self.expand(tree, node, reach, rights, columns, &mut tasks);
                }
            }
        }
        self.find_factors()
    }

    /// Queues a node's children, or adds up a leaf. `reach` is its share of the root's cover.
    fn expand(
        &mut self,
        tree: &Tree,
        node: usize,
        reach: f64,
        rights: &[RowSet],
        columns: &[usize],
        tasks: &mut Vec<Task>,
    ) {
        let position = |column: usize| columns.partition_point(|&at| at < column);
        if let Some(branch) = &tree.nodes[node].branch {
            let covers = [0, 1].map(|side| tree.nodes[branch.left + side].cover);
            let (total, column) = (covers[0] + covers[1], position(branch.column));
            for (side, rows) in [(1, rights[node]), (0, !rights[node])] {
                let share = if total > 0.0 { covers[side] / total } else { 0.5 };
                tasks.push(Task::Visit {
                    node: branch.left + side,
                    column,
                    rows,
                    share,
                    reach: reach * share,
                });
            }
            return;
        }
        for (output, mean) in self.means.iter_mut().enumerate() {
            *mean += reach * constant(tree, node, output);
        }
        // A formula counts only when all its columns are known, as if below edges that every row
        // and none of the cover follows.
        let terms = tree.formulas().get(node).map_or(&[][..], |formula| &formula.terms);
        for (at, &(column, _)) in terms.iter().enumerate() {
            let edge = self.enter(position(column), RowSet::ALL, 0.0);
            if at + 1 < terms.len() {
                self.steps.push(Step::Enter(edge));
                tasks.push(Task::Leave(edge));
            } else {
                self.leave(edge, Step::Formula(edge, node));
            }
        }
    }

    fn enter(&mut self, column: usize, rows: RowSet, share: f64) -> usize {
        let earlier = std::mem::replace(&mut self.latest[column], self.edges.len());
        let (depth, columns, most_columns) = &mut self.path;
        let path_share = self.edges[earlier].path_share * share;
        self.edges.push(Edge { column, depth: *depth, earlier, share, path_share });
        self.followers.push(self.followers[earlier] & rows);
        (*depth, *columns) = (*depth + 1, *columns + usize::from(earlier == NO_EDGE));
        (self.depth, *most_columns) = (self.depth.max(*depth), (*most_columns).max(*columns));
        self.edges.len() - 1
    }

    fn leave(&mut self, edge: usize, step: Step) {
        self.steps.push(step);
        self.retreat(edge);
    }

    fn retreat(&mut self, edge: usize) {
        let Edge { column, earlier, .. } = self.edges[edge];
        self.latest[column] = earlier;
        self.path.0 -= 1;
        self.path.1 -= usize::from(earlier == NO_EDGE);
    }

    fn find_factors(&mut self) -> Result<(), Problem> {
        self.points = points_for(self.path.2);
        if self.edges.len() * self.points > MOST_FACTORS {
            return Err(Problem::Size);
        }
        let rule = self.rules.entry(self.points).or_insert_with(|| rule(self.points));
        self.factors.clear();
        for edge in &self.edges {
            let (old, new) = (self.edges[edge.earlier].path_share, edge.path_share);
            self.factors.extend(rule.iter().map(|&Point { at, weight }| {
                let (over_old, followed) = (1.0 / (old + at * (1.0 - old)), new + at * (1.0 - new));
                let slope = [(1.0 - new) / followed, -1.0 / (1.0 - at)];
                Factors {
                    growth: [followed * over_old, new * (1.0 - at) * over_old],
                    credit: slope.map(|slope| weight * (slope - (1.0 - old) * over_old)),
                    slope,
                }
            }));
        }
        Ok(())
    }
}
