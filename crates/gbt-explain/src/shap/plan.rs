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
//!
//! A split shares its column's `f` between its children, so at each `t` a tree is a weighted mean
//! of its leaves. The walk takes each node's weight down, and brings its mean up. A split credits
//! its column with its weight, times the gap between its children's means, times a change in `g`.

use std::collections::BTreeMap;
use std::ops::Range;

use gbt_model::{RowSet, Tree};

use super::quadrature::{Point, points_for, rule};

/// The most products of a split and a point that one tree may need.
const MOST_FACTORS: usize = 1 << 24;

/// A split, with its children in the order that puts leaves last.
#[derive(Clone, Debug)]
pub(super) struct Split {
    /// The column's position among those that the trees read.
    pub column: usize,
    /// Where it keeps its weight and then its mean.
    pub slot: usize,
    /// The same for its first child. The second's is the next.
    pub child_slot: usize,
    /// How many of its children are not constants.
    pub branches: usize,
    /// Whether a split above it is on the same column.
    pub repeat: bool,
    /// The first child's share of its cover.
    pub share: f64,
    /// The constants of those children that are.
    pub values: [f64; 2],
    /// Its part of [`Plan::partners`].
    pub partners: Range<usize>,
    nodes: [usize; 2],
    /// `z`, above it.
    path_share: f64,
}

/// One split at one point, for a row that follows the splits above on its column and goes first,
/// and for one that goes second. Any other row has the weight [`Split::share`] and no credit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Factors {
    /// The first child's share of the weight.
    pub weight: [f64; 2],
    /// That times the change in `g`, times the point's weight.
    pub credit: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// Give this split's children their weights.
    Down(usize),
    /// Credit its column, and find its mean.
    Up(usize),
    /// Make a node's formula the mean of a slot.
    Formula { node: usize, slot: usize },
}

/// What a path has done with one column.
#[derive(Clone, Copy)]
struct History {
    /// The rows that follow its splits.
    rows: RowSet,
    /// `z`.
    share: f64,
    /// The slot below the last of them: the root's if there is none.
    slot: usize,
}

const UNSEEN: History = History { rows: RowSet::ALL, share: 1.0, slot: 0 };

/// A node, and how many of its formula's columns are known.
type Place = (usize, usize);

/// What is left of the walk that makes a plan.
enum Task {
    /// One child of a split, and its share of the root's cover.
    Child { split: usize, side: usize, place: Place, reach: f64 },
    /// Finish a split, whose column was last split above this slot.
    Up { split: usize, slot: usize },
}

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub splits: Vec<Split>,
    /// For each split, the rows that follow the splits above on its column, and those of them that
    /// go first.
    pub rows: Vec<[RowSet; 2]>,
    /// For each split, those at each point.
    pub factors: Vec<Factors>,
    pub points: usize,
    pub slots: usize,
    /// For each output that the tree adds to, its mean by cover.
    pub means: Vec<f64>,
    /// For interactions: for each split and point, the `g` of a row that is on the path to its first
    /// child, to its second, and of one that is not.
    pub slopes: Vec<[f64; 3]>,
    /// For interactions: the other columns above each split, each with its [`History::slot`].
    pub partners: Vec<(usize, usize)>,
    histories: Vec<History>,
    /// The columns on the path.
    path: Vec<usize>,
    tasks: Vec<Task>,
    rules: BTreeMap<usize, Vec<Point>>,
}

/// A tree, the rows that its nodes send right, and the ascending columns that the trees read.
pub(super) struct Subject<'a> {
    pub tree: &'a Tree,
    pub rights: &'a [RowSet],
    pub columns: &'a [usize],
    pub pairs: bool,
}

/// What a leaf adds to an output unless all its formula's columns are known.
fn constant(tree: &Tree, node: usize, output: usize) -> f64 {
    let bare = tree.formulas().get(node).filter(|formula| formula.terms.is_empty());
    bare.map_or(tree.values(node)[output], |formula| formula.constant)
}

fn terms(tree: &Tree, node: usize) -> &[(usize, f64)] {
    tree.formulas().get(node).map_or(&[], |formula| &formula.terms)
}

fn is_constant(tree: &Tree, node: usize) -> bool {
    tree.nodes[node].branch.is_none() && terms(tree, node).is_empty()
}

impl Plan {
    /// Plans a tree, unless that takes too much memory.
    pub fn make(&mut self, subject: &Subject<'_>) -> Option<()> {
        self.steps.clear();
        self.splits.clear();
        self.rows.clear();
        self.partners.clear();
        self.means.splice(.., subject.tree.values(0).iter().map(|_| 0.0));
        self.histories.resize(subject.columns.len(), UNSEEN);
        (self.points, self.slots) = (1, 1);
        if is_constant(subject.tree, 0) {
            self.add_to_means(subject.tree, 0, 1.0);
        } else {
            self.visit(subject, (0, 0), 0, 1.0);
        }
        let mut most_columns = 0;
        while let Some(task) = self.tasks.pop() {
            most_columns = most_columns.max(self.path.len());
            match task {
                Task::Child { split, side, place, reach } => {
                    let (Split { column, child_slot, share, path_share, .. }, [before, first]) =
                        (&self.splits[split], self.rows[split]);
                    let (rows, share) = [(first, *share), (before ^ first, 1.0 - share)][side];
                    self.histories[*column] =
                        History { rows, share: path_share * share, slot: child_slot + side };
                    self.visit(subject, place, child_slot + side, reach);
                }
                Task::Up { split, slot } => {
                    let Split { column, repeat, path_share, .. } = self.splits[split];
                    self.histories[column] =
                        History { rows: self.rows[split][0], share: path_share, slot };
                    self.path.truncate(self.path.len() - usize::from(!repeat));
                    self.steps.push(Step::Up(split));
                }
            }
            (self.partners.len() <= MOST_FACTORS).then_some(())?;
        }
        self.points = points_for(most_columns);
        (self.splits.len() * self.points <= MOST_FACTORS).then(|| self.find_factors(subject.pairs))
    }

    fn add_to_means(&mut self, tree: &Tree, leaf: usize, reach: f64) {
        for (output, mean) in self.means.iter_mut().enumerate() {
            *mean += reach * constant(tree, leaf, output);
        }
    }

    /// Plans a node that is not a constant.
    fn visit(&mut self, subject: &Subject<'_>, (node, known): Place, slot: usize, reach: f64) {
        let tree = subject.tree;
        let (column, first, share, places, branches) =
            if let Some(branch) = &tree.nodes[node].branch {
                let swap = is_constant(tree, branch.left);
                let children = [swap, !swap].map(|right| branch.left + usize::from(right));
                let [cover, other] = children.map(|child| tree.nodes[child].cover);
                let share = if cover + other > 0.0 { cover / (cover + other) } else { 0.5 };
                let first = if swap { subject.rights[node] } else { !subject.rights[node] };
                let branches = children.iter().filter(|&&child| !is_constant(tree, child)).count();
                (branch.column, first, share, children.map(|child| (child, 0)), branches)
            } else if let Some(&(column, _)) = terms(tree, node).get(known) {
                // Each of a formula's columns is a split that sends every row on towards the formula,
                // and all the cover to the constant.
                (column, RowSet::ALL, 0.0, [(node, known + 1); 2], 1)
            } else {
                return self.steps.push(Step::Formula { node, slot });
            };

        let column = subject.columns.partition_point(|&at| at < column);
        let (history, split, start) =
            (self.histories[column], self.splits.len(), self.partners.len());
        if subject.pairs {
            let others = self.path.iter().filter(|&&other| other != column);
            self.partners.extend(others.map(|&other| (other, self.histories[other].slot)));
        }
        let (repeat, child_slot) = (history.slot != UNSEEN.slot, slot.next_multiple_of(2) + 1);
        self.path.extend((!repeat).then_some(column));
        self.slots = self.slots.max(child_slot + 2);
        self.rows.push([history.rows, history.rows & first]);
        self.splits.push(Split {
            column,
            slot,
            child_slot,
            branches,
            repeat,
            share,
            values: [0.0; 2],
            partners: start..self.partners.len(),
            nodes: places.map(|(node, _)| node),
            path_share: history.share,
        });
        self.steps.extend((branches > 0).then_some(Step::Down(split)));
        self.tasks.push(Task::Up { split, slot: history.slot });
        for (side, reach) in [(1, reach * (1.0 - share)), (0, reach * share)] {
            if side < branches {
                self.tasks.push(Task::Child { split, side, place: places[side], reach });
            } else {
                self.add_to_means(tree, places[side].0, reach);
            }
        }
    }

    fn find_factors(&mut self, pairs: bool) {
        let rule = self.rules.entry(self.points).or_insert_with(|| rule(self.points));
        self.factors.clear();
        self.slopes.clear();
        for split in &self.splits {
            let (old, new) = (split.path_share, split.path_share * split.share);
            self.factors.extend(rule.iter().map(|&Point { at, weight }| {
                let over_old = 1.0 / (old + at * (1.0 - old));
                let shares = [(new + at * (1.0 - new)) * over_old, new * (1.0 - at) * over_old];
                let credit = |gap: f64, share: f64| weight * (gap - (1.0 - old) * share) * over_old;
                Factors {
                    weight: shares,
                    credit: [credit(1.0 - new, shares[0]), credit(-new, shares[1])],
                }
            }));
            if pairs {
                self.slopes.extend(rule.iter().map(|&Point { at, .. }| {
                    let on_path = |z: f64| (1.0 - z) / (z + at * (1.0 - z));
                    [on_path(new), on_path(old * (1.0 - split.share)), -1.0 / (1.0 - at)]
                }));
            }
        }
    }

    /// Gives the splits their leaves' constants for one of the tree's outputs.
    pub fn choose_output(&mut self, tree: &Tree, output: usize) {
        for split in &mut self.splits {
            split.values = split.nodes.map(|node| constant(tree, node, output));
        }
    }
}
