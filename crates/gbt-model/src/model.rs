use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::OnceLock;

use gbt_objective::Link;
use gbt_table::{Classes, Schema, Table};
use serde::{Deserialize, Serialize};

use crate::error::choose;
use crate::{Error, Scorer, Tree, Value};

/// Everything about a model but its trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The columns that it reads.
    pub schema: Schema,
    /// How its scores become predictions.
    pub link: Link,
    /// The score that each output starts from.
    pub start: Vec<f64>,
    /// The name of the column that it predicts, if that had one.
    pub target: Option<String>,
    /// The labels of its classes, if it is a classifier.
    pub classes: Option<Classes>,
    /// The name of the loss that trained it.
    pub loss: String,
    /// That loss's settings.
    pub loss_settings: BTreeMap<String, f64>,
    /// The training parameters, with those that the preset chose.
    pub params: BTreeMap<String, Value>,
}

impl Header {
    /// A header with only what prediction needs.
    pub fn new(schema: Schema, link: Link, start: Vec<f64>) -> Self {
        let (loss, loss_settings, params) = Default::default();
        Self { schema, link, start, target: None, classes: None, loss, loss_settings, params }
    }

    /// Turns sums of trees, row by row, into margins. Adding the start last keeps the trees' digits
    /// when it is large.
    pub fn add_start(&self, sums: &mut [f64]) {
        for row in sums.chunks_exact_mut(self.start.len()) {
            row.iter_mut().zip(&self.start).for_each(|(sum, start)| *sum += start);
        }
    }
}

/// What to predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// For each output, the score after the link: a quantity or a probability.
    Value,
    /// For each output, the raw score.
    Margin,
    /// For each tree, the position among its nodes of the leaf that the row reaches.
    Leaf,
}

impl FromStr for Output {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose(name, &[("value", Self::Value), ("margin", Self::Margin), ("leaf", Self::Leaf)])
    }
}

/// A trained ensemble of trees. Many threads can predict with one at the same time.
#[derive(Clone, Debug)]
pub struct Model {
    header: Header,
    trees: Vec<Tree>,
    scorer: OnceLock<Scorer>,
}

impl Model {
    /// A model of these trees.
    ///
    /// # Errors
    ///
    /// Fails if a tree is malformed, or if the parts do not fit each other.
    pub fn new(header: Header, trees: Vec<Tree>) -> Result<Self, Error> {
        header.schema.validate().map_err(|error| Error::Damaged(error.to_string()))?;
        let outputs = header.start.len();
        if outputs == 0 || !header.start.iter().all(|score| score.is_finite()) {
            return Err(Error::Damaged("its starting scores are missing or not finite".into()));
        }
        if header.classes.as_ref().is_some_and(|classes| classes.count() != outputs.max(2)) {
            return Err(Error::Damaged("its classes do not match its outputs".into()));
        }
        for (index, tree) in trees.iter().enumerate() {
            tree.validate(&header.schema, outputs)
                .map_err(|problem| Error::Damaged(format!("tree {index} {problem}")))?;
        }
        Ok(Self { header, trees, scorer: OnceLock::new() })
    }

    /// Everything but the trees.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The trees, round by round.
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// The number of predictions a row: one for each class if there are more than two, else one.
    pub fn outputs(&self) -> usize {
        self.header.start.len()
    }

    /// The number of boosting rounds.
    pub fn rounds(&self) -> usize {
        self.trees.len() / self.outputs()
    }

    /// Each row's [`outputs`](Self::outputs) values, row by row. Of two classes, the value is the
    /// probability of the second.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the model's schema.
    pub fn predict(&self, table: &Table<'_>) -> Result<Vec<f64>, Error> {
        self.predict_with(table, Output::Value, None)
    }

    /// [`predict`](Self::predict), for any `output` and on a chosen number of threads.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the model's schema.
    pub fn predict_with(
        &self,
        table: &Table<'_>,
        output: Output,
        threads: Option<usize>,
    ) -> Result<Vec<f64>, Error> {
        let features = self.header.schema.bind(table)?;
        let scorer = self.scorer.get_or_init(|| Scorer::new(&self.trees));
        let width = if output == Output::Leaf { self.trees.len() } else { self.outputs() };
        let mut out = vec![0.0; table.rows() * width];
        let mut score = || match output {
            Output::Leaf => scorer.find_leaves(&features, &mut out),
            _ => scorer.add_scores(&features, &mut out, |scores| {
                self.header.add_start(scores);
                if output == Output::Value {
                    self.header.link.apply(scores, width);
                }
            }),
        };
        if scorer.is_parallel(table.rows()) {
            gbt_kernel::with_threads(threads, score)?;
        } else {
            score();
        }
        Ok(out)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (&self.header, &self.trees) == (&other.header, &other.trees)
    }
}
