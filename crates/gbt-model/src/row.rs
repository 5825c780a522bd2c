use std::ops::Range;

use gbt_table::{ColumnType, Kind, Number, Schema};

use crate::scorer::Row;
use crate::{Error, Model, Output};

/// Predicts one row at a time, with the bits that a batch gives. It keeps its buffers, so only its
/// first call allocates.
///
/// A row is the schema's columns in order: a number, a category's code, or NaN for missing.
#[derive(Clone, Debug)]
pub struct RowPredictor<'m> {
    model: &'m Model,
    output: Output,
    trees: Range<usize>,
    out: Vec<f64>,
    ranked: Vec<(f64, usize)>,
    /// For each column, the last lazy call that asked for it, and the answer.
    asked: Vec<(u64, f64)>,
    calls: u64,
}

impl Model {
    /// A predictor of single rows' values from all rounds.
    pub fn row_predictor(&self) -> RowPredictor<'_> {
        let (output, out, ranked, asked, calls) = Default::default();
        RowPredictor {
            model: self,
            trees: 0..self.trees().len(),
            output,
            out,
            ranked,
            asked,
            calls,
        }
    }
}

impl RowPredictor<'_> {
    /// Sets what to predict.
    pub fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Sets the rounds whose trees are used.
    ///
    /// # Errors
    ///
    /// Fails if they do not fit the model.
    pub fn rounds(self, rounds: impl Into<Option<Range<usize>>>) -> Result<Self, Error> {
        Ok(Self { trees: self.model.trees_of(rounds.into())?, ..self })
    }

    /// One row's prediction. `offsets` has none, one for all outputs, or one for each.
    ///
    /// # Errors
    ///
    /// Fails if the row has the wrong width, or if the offsets do not fit the model.
    pub fn predict<T: Number>(&mut self, row: &[T], offsets: &[f64]) -> Result<&[f64], Error> {
        let (found, expected) = (row.len(), self.model.header().schema.width());
        if found != expected {
            return Err(gbt_table::Error::Width { found, expected }.into());
        }
        let schema = &self.model.header().schema;
        self.begin(offsets)?;
        match schema.missing_in(&T::TYPE) {
            None => self
                .score(&Row { read: |column: usize| row[column].to_f64(), floats: T::floats(row) }),
            marker => self
                .score(&Row::new(|column| unmarked(schema, marker, column, row[column].to_f64()))),
        }
        Ok(self.finish(offsets))
    }

    /// [`predict`](Self::predict) for features that cost something to compute. `feature` is asked
    /// for a column at most once, and only when a split or a leaf on the row's way needs it. A
    /// cascade asks for nothing after the stage that rejects the row.
    ///
    /// # Errors
    ///
    /// Fails if the offsets do not fit the model.
    pub fn predict_lazily(
        &mut self,
        mut feature: impl FnMut(usize) -> f64,
        offsets: &[f64],
    ) -> Result<&[f64], Error> {
        let (model, schema) = (self.model, &self.model.header().schema);
        self.begin(offsets)?;
        self.asked.resize(schema.width(), (0, 0.0));
        self.calls += 1;
        let marker = schema.missing_in(&ColumnType::Float);
        let mut read = |column: usize| {
            let (call, value) = &mut self.asked[column];
            if *call != self.calls {
                (*call, *value) = (self.calls, unmarked(schema, marker, column, feature(column)));
            }
            *value
        };
        let trees = model.trees()[self.trees.clone()].iter();
        if self.output == Output::Leaf {
            trees
                .zip(&mut self.out)
                .for_each(|(tree, leaf)| *leaf = tree.find_leaf(&mut read) as f64);
        } else if let Some(verdict) = model.verdict(self.trees.clone(), &mut read, &mut self.ranked)
        {
            self.out[0] = verdict.score;
        } else {
            trees.for_each(|tree| tree.add_to(&mut self.out, &mut read));
        }
        Ok(self.finish(offsets))
    }

    /// The last prediction.
    pub(crate) fn into_prediction(self) -> Vec<f64> {
        self.out
    }

    fn begin(&mut self, offsets: &[f64]) -> Result<(), Error> {
        let is_leaf = self.output == Output::Leaf;
        self.out.clear();
        self.out.resize(if is_leaf { self.trees.len() } else { self.model.outputs() }, 0.0);
        if is_leaf { Ok(()) } else { self.model.header().check_row_offsets(offsets) }
    }

    fn score(&mut self, row: &Row<'_, impl Fn(usize) -> f64>) {
        let scorer = self.model.scorer_of(self.trees.clone());
        if self.output == Output::Leaf {
            let found = |tree: usize, leaf: usize| self.out[tree - self.trees.start] = leaf as f64;
            scorer.for_each_leaf(row, found);
        } else if let Some(verdict) =
            self.model.verdict(scorer.range(), &row.read, &mut self.ranked)
        {
            self.out[0] = verdict.score;
        } else {
            scorer.add_row(row, &mut self.out);
        }
    }

    fn finish(&mut self, offsets: &[f64]) -> &[f64] {
        let header = self.model.header();
        if self.output != Output::Leaf {
            header.row_to_margins(&mut self.out, offsets);
        }
        if self.output == Output::Value {
            header.link.apply(&mut self.out, header.start.len());
        }
        &self.out
    }
}

/// NaN if `value` is a number that marks a missing one.
#[inline]
fn unmarked(schema: &Schema, marker: Option<f64>, column: usize, value: f64) -> f64 {
    if Some(value) == marker && *schema.kind(column) == Kind::Number { f64::NAN } else { value }
}
