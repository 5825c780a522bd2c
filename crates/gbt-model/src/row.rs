use std::ops::Range;

use gbt_table::Number;

use crate::combine::weighted_median;
use crate::{Combine, Error, Model, Output, Stage};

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

    pub(crate) fn score_row(
        &self,
        trees: Range<usize>,
        output: Output,
        offsets: &[f64],
        mut read: impl FnMut(usize) -> f64,
        ranked: &mut Vec<(f64, usize)>,
        out: &mut [f64],
    ) {
        let header = self.header();
        if output == Output::Leaf {
            for (leaf, tree) in out.iter_mut().zip(&self.trees()[trees]) {
                *leaf = tree.find_leaf(&mut read) as f64;
            }
            return;
        }
        let mut sum = |trees: Range<usize>, out: &mut [f64]| {
            out.fill(0.0);
            self.trees()[trees].iter().for_each(|tree| tree.add_to(out, &mut read));
        };
        match &header.combine {
            Combine::Sum => sum(trees, out),
            Combine::WeightedMedian => {
                ranked.clear();
                for tree in trees {
                    sum(tree..tree + 1, out);
                    ranked.push((out[0], tree));
                }
                out[0] = weighted_median(ranked, &header.votes).0;
            }
            Combine::Cascade(stages) => {
                out[0] = 0.0;
                for (trees, threshold) in Stage::ranges(stages) {
                    sum(trees, out);
                    out[0] -= threshold;
                    if out[0] <= 0.0 {
                        break;
                    }
                }
            }
        }
        header.row_to_margins(out, offsets);
        if output == Output::Value {
            header.link.apply(out, out.len());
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
        self.predict_lazily(|column| row[column].to_f64(), offsets)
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
        let (header, is_leaf) = (self.model.header(), self.output == Output::Leaf);
        if !is_leaf {
            header.check_row_offsets(offsets)?;
        }
        self.out.resize(if is_leaf { self.trees.len() } else { header.start.len() }, 0.0);
        self.asked.resize(header.schema.width(), (0, 0.0));
        self.calls += 1;
        let read = |column: usize| {
            let (call, value) = &mut self.asked[column];
            if *call != self.calls {
                let marked = |value: &f64| Some(*value) != header.schema.missing();
                (*call, *value) =
                    (self.calls, Some(feature(column)).filter(marked).unwrap_or(f64::NAN));
            }
            *value
        };
        self.model.score_row(
            self.trees.clone(),
            self.output,
            offsets,
            read,
            &mut self.ranked,
            &mut self.out,
        );
        Ok(&self.out)
    }
}
