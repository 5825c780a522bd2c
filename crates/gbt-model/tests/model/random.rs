//! Seeded models of every kind, rows for them, and a plain walk.

use gbt_kernel::Key;
use gbt_model::{Branch, Combine, Header, Linear, Model, Node, Stage, Tree};
use gbt_objective::Link;
use gbt_table::{Condition, Kind, Schema, SparseRows, Table};

/// Column 0 has category codes, column 1 few values, and zeros can be missing in column 2.
pub const WIDTH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaves {
    Scalar,
    /// Scalar, vector and linear trees in turn.
    Mixed,
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub seed: u64,
    pub trees: usize,
    /// The most in a tree.
    pub splits: usize,
    pub outputs: usize,
    pub leaves: Leaves,
    /// The chance that a split goes under the one before.
    pub chain: f64,
    /// Whether values and thresholds can be huge, tiny or infinite.
    pub extremes: bool,
    /// Whether any split is on column 0.
    pub categories: bool,
}

impl Recipe {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            trees: 12,
            splits: 40,
            outputs: 1,
            leaves: Leaves::Scalar,
            chain: 0.0,
            extremes: false,
            categories: true,
        }
    }

    /// Rows and thresholds draw from the same few thousand values, so they are often equal.
    fn value(&self, column: usize, key: Key) -> f64 {
        const EXTREMES: [f64; 9] = [
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::MAX,
            f64::MIN,
            1e39,
            -0.0,
            1e-36,
            -1e-300,
            5e-324,
        ];
        let step = key.below(4000) as f64;
        match column {
            _ if self.extremes && key.child(0).unit() < 0.05 => EXTREMES[key.child(1).below(9)],
            0 => (step / 100.0).floor() - 2.0,
            1 => step % 3.0,
            2 => step / 1024.0 - 2.0,
            3 => (step / 300.0).exp(),
            _ => step / 1000.0 - 1.0,
        }
    }

    pub fn rows(&self, count: usize) -> Vec<f64> {
        let cell = |at: usize| {
            let key = Key::new(self.seed).child(u64::MAX).child(at as u64);
            [0.0, f64::NAN, self.value(at % WIDTH, key.child(0))][key.below(8).min(2)]
        };
        (0..count * WIDTH).map(cell).collect()
    }

    fn tree(&self, index: usize) -> Tree {
        let key = Key::new(self.seed).child(index as u64);
        let leaf = |at: usize, cover| Node {
            value: key.child(1).child(at as u64).unit() - 0.5,
            cover,
            branch: None,
        };
        let (mut nodes, mut open) = (vec![leaf(0, 100.0)], vec![0]);
        for split in 0..if index == 0 { self.splits } else { key.below(self.splits + 1) } {
            let key = key.child(2).child(split as u64);
            let at = if key.unit() < self.chain {
                open.len() - 1 - key.child(0).below(open.len().min(2))
            } else {
                key.child(0).below(open.len())
            };
            let (parent, column, left) = (
                open.remove(at),
                key.child(1).below(WIDTH).max(usize::from(!self.categories)),
                nodes.len(),
            );
            let condition = match column {
                0 => Condition::OneOf(
                    (0..30).filter(|&code| key.child(9 + u64::from(code)).unit() < 0.4).collect(),
                ),
                _ => Condition::AtMost(self.value(column, key.child(2))),
            };
            let branch = Branch::new(column, condition, key.child(3).unit() < 0.5, left, 3.0);
            let zero_missing = column == 2 && key.child(4).unit() < 0.5;
            nodes[parent].branch = Some(Branch { zero_missing, ..branch });
            let share = nodes[parent].cover * key.child(5).unit();
            nodes.extend([leaf(left, share), leaf(left + 1, nodes[parent].cover - share)]);
            open.extend([left, left + 1]);
        }
        let number = |at: usize| key.child(3).child(at as u64).unit() - 0.5;
        let formula = |node: usize| Linear {
            constant: number(node),
            terms: (0..node % 3)
                .map(|term| (4 + (node + term) % 2, number(node + term + 1)))
                .collect(),
        };
        let (count, output) = (nodes.len(), index % self.outputs);
        match (self.leaves, index % 3) {
            (Leaves::Mixed, 1) => {
                Tree::with_vectors(nodes, (0..count * self.outputs).map(number).collect())
            }
            (Leaves::Mixed, 2) => {
                Tree::with_formulas(output, nodes, (0..count).map(formula).collect())
            }
            _ => Tree::new(output, nodes),
        }
    }

    pub fn model(&self) -> Model {
        self.model_with(|_| ())
    }

    pub fn model_with(&self, change: impl FnOnce(&mut Header)) -> Model {
        let schema = Schema::new(WIDTH, None, [(0, Kind::Code)].into()).unwrap();
        let link = if self.outputs == 1 { Link::Sigmoid } else { Link::Softmax };
        let mut header =
            Header::new(schema, link, (0..self.outputs).map(|at| 0.3 - at as f64).collect());
        change(&mut header);
        Model::new(header, (0..self.trees).map(|index| self.tree(index)).collect()).unwrap()
    }

    pub fn median(&self) -> Model {
        self.model_with(|header| {
            header.combine = Combine::WeightedMedian;
            header.votes = (0..self.trees).map(|tree| (1 + tree % 4) as f64).collect();
        })
    }

    /// Stages of [`STAGE_TREES`] trees, each with the threshold [`STAGE_THRESHOLD`].
    pub fn cascade(&self) -> Model {
        let stage = Stage { trees: STAGE_TREES, threshold: STAGE_THRESHOLD };
        self.model_with(|header| {
            header.combine = Combine::Cascade(vec![stage; self.trees / STAGE_TREES])
        })
    }
}

pub const STAGE_TREES: usize = 3;
pub const STAGE_THRESHOLD: f64 = -0.2;

pub fn goes_left(branch: &Branch, row: &[f64]) -> bool {
    let value = row[branch.column];
    match &branch.condition {
        _ if value.is_nan() || (branch.zero_missing && value.abs() < 1.1e-35) => {
            branch.missing_left
        }
        Condition::AtMost(threshold) => value <= *threshold,
        Condition::OneOf(codes) => codes.iter().any(|&code| f64::from(code) == value.floor()),
    }
}

pub fn leaf(tree: &Tree, row: &[f64]) -> usize {
    let mut node = 0;
    while let Some(branch) = &tree.nodes[node].branch {
        node = branch.left + usize::from(!goes_left(branch, row));
    }
    node
}

/// What one leaf adds to an output.
pub fn leaf_value(tree: &Tree, leaf: usize, output: usize, row: &[f64]) -> f64 {
    let Some(&value) = tree.values(leaf).get(output.wrapping_sub(tree.output)) else { return 0.0 };
    match tree.formulas().get(leaf) {
        Some(formula) if formula.terms.iter().all(|&(column, _)| !row[column].is_nan()) => formula
            .terms
            .iter()
            .fold(formula.constant, |sum, &(column, slope)| sum + slope * row[column]),
        _ => value,
    }
}

pub fn sum(trees: &[Tree], output: usize, row: &[f64]) -> f64 {
    trees.iter().fold(0.0, |sum, tree| sum + leaf_value(tree, leaf(tree, row), output, row))
}

pub fn sparse(cells: &[f64]) -> Table<'static> {
    let stored: Vec<usize> = (0..cells.len()).filter(|&at| cells[at] != 0.0).collect();
    let offsets =
        (0..=cells.len() / WIDTH).map(|row| stored.partition_point(|&at| at < row * WIDTH));
    let (columns, values): (Vec<u32>, Vec<f64>) =
        stored.iter().map(|&at| ((at % WIDTH) as u32, cells[at])).unzip();
    Table::from_sparse(SparseRows::new(WIDTH, offsets.collect(), columns, values).unwrap()).unwrap()
}
