use crate::Targets;

/// What a model says of a set of rows. Each row's `outputs` numbers are adjacent.
#[derive(Clone, Copy, Debug)]
pub struct Predictions<'a> {
    /// The raw scores.
    pub margins: &'a [f64],
    /// The scores after the link.
    pub values: &'a [f64],
    /// The numbers a row.
    pub outputs: usize,
}

impl Predictions<'_> {
    /// One row's values.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.outputs..][..self.outputs]
    }

    /// The class with the highest probability, the first of a tie. A single value is the
    /// probability of class 1.
    pub fn likeliest(&self, row: usize) -> usize {
        match self.row(row) {
            [p] => usize::from(*p > 0.5),
            all => (0..all.len()).fold(0, |best, k| if all[k] > all[best] { k } else { best }),
        }
    }
}

/// A score of predictions against their targets.
pub trait Metric: Send + Sync {
    /// The name that results are reported under.
    fn name(&self) -> &str;

    /// Whether early stopping should look for its maximum.
    fn higher_is_better(&self) -> bool {
        false
    }

    /// Whether it learns of the rows only through [`Targets::sum`] and [`Targets::mean`]. If not,
    /// workers that share the rows must send each other all their predictions.
    fn is_additive(&self) -> bool {
        false
    }

    /// Refuses rows and models on which the metric would mean nothing.
    ///
    /// # Errors
    ///
    /// The error completes "the metric needs …".
    fn check(&self, _targets: &Targets<'_>, _outputs: usize) -> Result<(), String> {
        Ok(())
    }

    /// The score of rows that passed [`check`](Self::check).
    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64;
}
