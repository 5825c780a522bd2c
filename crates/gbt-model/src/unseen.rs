//! Finding the values that training never saw. Only the columns that the trees read matter.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};

use gbt_table::{DenseFeatures, Features, Kind, Table};

use crate::{Error, Model};

/// Fewer rows than this can well have nothing but new levels.
const TELLING_ROWS: usize = 10;

/// Calls `visit` with each row of a column and whether it is missing, until that breaks.
fn scan<T>(
    features: &DenseFeatures<'_>,
    (rows, column): (usize, usize),
    mut visit: impl FnMut(usize, bool) -> ControlFlow<T>,
) -> Option<T> {
    let mut values = [0.0; 256];
    let block = |start: usize| {
        let values = &mut values[..(rows - start).min(256)];
        features.read(column, start, values);
        values.iter().zip(start..).try_for_each(|(value, row)| visit(row, value.is_nan()))
    };
    (0..rows).step_by(256).try_for_each(block).break_value()
}

impl Model {
    /// What [`Predict::strict`](crate::Predict::strict) asks for.
    ///
    /// # Errors
    ///
    /// Fails on the first row with a level that the model does not know, or with a missing value in
    /// a column that had none in training. Fails too if the table does not fit the model.
    pub fn check_seen(&self, table: &Table<'_>) -> Result<(), Error> {
        let (header, scorer, rows) = (self.header(), self.scorer(None)?, table.rows());
        let (schema, used) = (&header.schema, scorer.columns());
        let had_missing = |column: usize| {
            header.missing_columns.as_ref().is_some_and(|had| had.binary_search(&column).is_ok())
        };
        let first = match &schema.bind(table)? {
            Features::Dense(dense) => {
                let first_of = |&column: &usize| {
                    let is_fine = had_missing(column);
                    scan(dense, (rows, column), |row, is_missing| {
                        match is_missing.then(|| dense.unknown_level(row, column)) {
                            Some(level) if level.is_some() || !is_fine => {
                                Break((row, column, level))
                            }
                            _ => Continue(()),
                        }
                    })
                };
                used.iter().filter_map(first_of).min()
            }
            Features::Sparse(sparse) => {
                let mut first = None;
                sparse.for_each(0..rows, |row, column, value| {
                    if value.is_nan() && used.binary_search(&column).is_ok() && !had_missing(column)
                    {
                        first.get_or_insert((row, column, None));
                    }
                });
                // Where absent entries are missing, every row must have these.
                let needed =
                    used.iter().filter(|&&at| sparse.absent().is_nan() && !had_missing(at));
                let needed: Vec<_> = needed.copied().collect();
                let absent = (0..rows).find_map(|row| {
                    let stored = sparse.columns(row..row + 1);
                    let lacking =
                        needed.iter().find(|&&at| stored.binary_search(&(at as u32)).is_err());
                    Some((row, *lacking?, None))
                });
                first.into_iter().chain(absent).min()
            }
        };
        let Some((row, column, level)) = first else { return Ok(()) };
        let problem = match (level, &header.missing_columns) {
            (Some(level), _) => format!("`{level}` is not one of the model's categories"),
            (None, Some(_)) => "the value is missing, and none was in training".into(),
            (None, None) => {
                "the value is missing, and the model does not say if any was in training".into()
            }
        };
        Err(Error::Unseen { row, column: schema.name(column).into(), problem })
    }
}

/// Finds, over one table or many, the categorical columns in which no value is one of the model's.
pub struct Coverage<'m> {
    model: &'m Model,
    /// The columns that have had no match so far.
    open: Vec<Unmatched<'m>>,
}

/// A categorical column whose every value counts as missing.
pub struct Unmatched<'m> {
    column: usize,
    name: String,
    levels: &'m [String],
    rows: usize,
    /// Its distinct values, until they are over twice as many as the levels.
    values: BTreeSet<String>,
}

impl<'m> Coverage<'m> {
    /// Before any rows.
    pub fn new(model: &'m Model) -> Self {
        let (schema, scorer) = (&model.header().schema, model.scorer_of(0..model.trees().len()));
        let open = scorer.columns().iter().filter_map(|&column| {
            let Kind::Category(known) = schema.kind(column) else { return None };
            let (name, levels) = (schema.name(column).into(), known.levels());
            Some(Unmatched { column, name, levels, rows: 0, values: BTreeSet::new() })
        });
        Self { model, open: open.filter(|column| !column.levels.is_empty()).collect() }
    }

    /// Takes in more rows.
    ///
    /// # Errors
    ///
    /// Fails if the table does not fit the model.
    pub fn add(&mut self, table: &Table<'_>) -> Result<(), Error> {
        if !self.open.is_empty()
            && let Features::Dense(dense) = self.model.header().schema.bind(table)?
        {
            self.open.retain_mut(|open| {
                let matched = scan(&dense, (table.rows(), open.column), |row, is_missing| {
                    if !is_missing {
                        return Break(());
                    }
                    if open.values.len() <= 2 * open.levels.len()
                        && let Some(level) = dense.unknown_level(row, open.column)
                    {
                        open.values.insert(level);
                        open.rows += 1;
                    }
                    Continue(())
                });
                matched.is_none()
            });
        }
        Ok(())
    }

    /// The columns that had values, of which none matched.
    pub fn unmatched(&self) -> impl Iterator<Item = &Unmatched<'m>> {
        self.open.iter().filter(|column| column.rows > 0)
    }
}

impl Unmatched<'_> {
    /// Whether it has about as many levels as the model, as when they were renamed or coded.
    pub fn looks_recoded(&self) -> bool {
        let (found, known) = (self.values.len(), self.levels.len());
        self.rows >= TELLING_ROWS && (known.div_ceil(2).max(2)..=2 * known).contains(&found)
    }
}

impl std::fmt::Display for Unmatched<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (name, found) = (&self.name, self.values.first().map_or("", |value| value));
        write!(
            f,
            "no value of column `{name}`, such as `{found}`, is one of the model's categories, such \
             as `{}`",
            self.levels[0]
        )
    }
}
