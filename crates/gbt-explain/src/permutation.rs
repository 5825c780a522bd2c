use gbt_kernel::Key;
use gbt_model::Model;
use gbt_table::Table;

use crate::Error;
use crate::edit::{column_of, replace};

/// Permutation importance: how much worse a model gets when one column's values are shuffled among
/// the rows.
#[derive(Clone, Copy, Debug)]
pub struct Permutation {
    /// The number of shuffles of each column.
    pub repeats: usize,
    /// The seed of the shuffles.
    pub seed: u64,
}

/// How much a loss rose over one column's shuffles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shuffled {
    /// The mean rise.
    pub mean: f64,
    /// The standard deviation of the rises.
    pub deviation: f64,
}

impl Default for Permutation {
    fn default() -> Self {
        Self { repeats: 5, seed: 0 }
    }
}

impl Permutation {
    /// The importance of each of the schema's columns. `loss` measures the model on a version of
    /// `table`, and lower is better. A column that no tree reads gets 0.
    ///
    /// # Errors
    ///
    /// Fails if there are no repeats, if the table does not fit the model, or if `loss` does.
    pub fn importance<'a, E: From<Error>>(
        &self,
        model: &Model,
        table: &Table<'a>,
        mut loss: impl FnMut(&Table<'a>) -> Result<f64, E>,
    ) -> Result<Vec<Shuffled>, E> {
        if self.repeats == 0 {
            return Err(Error::Request("the number of repeats must be at least 1".into()).into());
        }
        let schema = &model.header().schema;
        schema.bind(table).map_err(Error::from)?;
        let (base, mut importance) = (loss(table)?, vec![Shuffled::default(); schema.width()]);
        for &column in model.scorer(None).map_err(Error::from)?.columns() {
            let values = column_of(schema, table, column)?;
            let rise = |repeat: usize| {
                let key = Key::new(self.seed).child(column as u64).child(repeat as u64);
                Ok(loss(&replace(schema, table, column, (&values, shuffle(key, table.rows())))?)?
                    - base)
            };
            let rises = (0..self.repeats).map(rise).collect::<Result<Vec<f64>, E>>()?;
            let mean = rises.iter().sum::<f64>() / self.repeats as f64;
            let squares: f64 = rises.iter().map(|rise| (rise - mean) * (rise - mean)).sum();
            importance[column] =
                Shuffled { mean, deviation: (squares / self.repeats as f64).sqrt() };
        }
        Ok(importance)
    }
}

fn shuffle(key: Key, rows: usize) -> impl Iterator<Item = usize> {
    let mut order: Vec<usize> = (0..rows).collect();
    (1..rows).for_each(|row| order.swap(row, key.child(row as u64).below(row + 1)));
    order.into_iter()
}
