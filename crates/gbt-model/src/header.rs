use std::collections::BTreeMap;

use gbt_objective::Link;
use gbt_table::{Classes, Schema};
use serde::{Deserialize, Serialize};

use crate::{Combine, Value};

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
    /// How its trees' values become a score.
    pub combine: Combine,
    /// The number of trees in a round.
    pub trees_per_round: usize,
    /// AdaBoost's vote for each round. Other models have none.
    pub votes: Vec<f64>,
    /// The names of the label columns, if they had any.
    pub targets: Vec<String>,
    /// The name of the column of queries or groups, if there was one.
    pub group: Option<String>,
    /// That of the column of row weights.
    pub weight: Option<String>,
    /// That of the column of times by which rows were split.
    pub time: Option<String>,
    /// The number of offset columns in training: 0, 1, or one for each output.
    pub offsets: usize,
    /// Their names, if they had any.
    pub offset_names: Vec<String>,
    /// The columns that could be split and had a missing value in training, ascending, if that is known.
    #[serde(default)]
    pub missing_columns: Option<Vec<usize>>,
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
    /// A header with only what prediction needs, for a sum of one tree an output in each round.
    pub fn new(schema: Schema, link: Link, start: Vec<f64>) -> Self {
        let (votes, targets, group, offsets, offset_names) = Default::default();
        let (classes, loss, loss_settings, params) = Default::default();
        let (combine, trees_per_round) = (Combine::Sum, start.len());
        Self {
            schema,
            link,
            start,
            combine,
            trees_per_round,
            votes,
            targets,
            group,
            weight: None,
            time: None,
            missing_columns: None,
            offsets,
            offset_names,
            classes,
            loss,
            loss_settings,
            params,
        }
    }

    pub(crate) fn validate(&self, trees: usize) -> Result<(), &'static str> {
        let outputs = self.start.len();
        if outputs == 0 || !self.start.iter().all(|score| score.is_finite()) {
            return Err("its starting scores are missing or not finite");
        }
        if matches!(self.link, Link::ScaledSigmoid(slope) if !slope.is_finite()) {
            return Err("its link's slope is not finite");
        }
        if self.classes.as_ref().is_some_and(|classes| classes.count() != outputs.max(2)) {
            return Err("its classes do not match its outputs");
        }
        if ![0, 1, outputs].contains(&self.offsets)
            || ![0, self.offsets].contains(&self.offset_names.len())
        {
            return Err("its offsets do not match its outputs");
        }
        if self.trees_per_round == 0 || !trees.is_multiple_of(self.trees_per_round) {
            return Err("its trees do not make whole rounds");
        }
        if ![0, trees / self.trees_per_round].contains(&self.votes.len())
            || !self.votes.iter().all(|vote| vote.is_finite())
        {
            return Err("its votes are not finite or do not match its rounds");
        }
        let fits = match &self.combine {
            Combine::Sum => return Ok(()),
            Combine::WeightedMedian => {
                self.votes.len() == trees && self.votes.iter().all(|&vote| vote >= 0.0)
            }
            Combine::Cascade(stages) => {
                stages.iter().try_fold(0usize, |sum, stage| sum.checked_add(stage.trees))
                    == Some(trees)
                    && stages.iter().all(|stage| stage.threshold.is_finite())
            }
        };
        if fits && outputs == 1 {
            Ok(())
        } else {
            Err("its votes or stages do not match its trees")
        }
    }
}
