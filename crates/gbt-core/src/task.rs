//! What the labels stand for, and so which loss fits them.

use std::sync::Arc;

use gbt_objective::Loss;
use gbt_objective::losses::{BUILTIN, Builtin, Labels};
use gbt_table::{Classes, Column, ColumnType};

use crate::Error;
use crate::params::{choose, refusal};

/// The most classes that a model can have.
const MAX_CLASSES: usize = 10_000;

/// The most classes that whole numbers are taken for without being asked.
const MAX_INFERRED_CLASSES: usize = 30;

/// What a data set's labels stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// What the objective takes, if one is given. Otherwise texts, booleans and any two values are
    /// classes, as are whole numbers that are exactly `0..k` or `1..=k` for `k` up to 30. Other
    /// numbers are quantities, as all numbers are to a custom loss.
    Auto,
    /// Classes.
    Classification,
    /// Quantities.
    Regression,
}

pub(crate) struct Objective {
    /// The value of the `objective` parameter that gives this loss, or a custom loss's name.
    pub name: String,
    pub loss: Arc<dyn Loss>,
    pub classes: Option<Classes>,
}

impl Objective {
    pub fn choose(
        task: Task,
        labels: &Column<'_>,
        name: Option<&str>,
        custom: Option<Arc<dyn Loss>>,
    ) -> Result<Self, Error> {
        let named = name.filter(|&name| name != "auto").map(builtin).transpose()?;
        let is_text = matches!(labels.column_type(), ColumnType::Text(_));
        let are_classes = match (task, named) {
            (Task::Auto, Some(named)) => named.labels != Labels::Numbers,
            (Task::Auto, None) => is_text || (custom.is_none() && look_like_classes(labels)),
            (task, _) => task == Task::Classification,
        };
        let classes = are_classes.then(|| classes_of(labels)).transpose()?;
        let count = classes.as_ref().map(Classes::count);
        let unsuited = |name: &str| {
            let task = count.map_or("regression".into(), |count| format!("{count} classes"));
            Error::Parameter(format!("the objective `{name}` does not suit {task}"))
        };
        if let Some(loss) = custom {
            if named.is_some() {
                return Err(Error::Parameter("give `objective` or a custom loss, not both".into()));
            }
            if loss.outputs() == 0 || count.is_some_and(|count| count != loss.outputs().max(2)) {
                return Err(unsuited(loss.name()));
            }
            return Ok(Self { name: loss.name().into(), loss, classes });
        }
        let chosen = match (named, count) {
            (Some(named), _) => named,
            (None, None) => builtin("reg:squarederror")?,
            (None, Some(2)) => builtin("binary:logistic")?,
            (None, Some(_)) => builtin("multi:softprob")?,
        };
        match (chosen.labels, count) {
            (Labels::Numbers, None)
            | (Labels::TwoClasses, Some(2))
            | (Labels::Classes, Some(_)) => Ok(Self {
                name: chosen.name.into(),
                loss: (chosen.make)(count.unwrap_or(0)),
                classes,
            }),
            _ => Err(unsuited(chosen.name)),
        }
    }
}

fn builtin(name: &str) -> Result<&'static Builtin, Error> {
    let names: Vec<&str> = BUILTIN.iter().map(|builtin| builtin.name).collect();
    Ok(&BUILTIN[choose(name, &names).map_err(|expected| refusal("objective", &name, &expected))?])
}

fn look_like_classes(labels: &Column<'_>) -> bool {
    let mut seen = Vec::new();
    for label in (0..labels.len()).map(|row| labels.values().get(row)).filter(|l| l.is_finite()) {
        if !seen.contains(&label) {
            seen.push(label);
        }
        if seen.len() > MAX_INFERRED_CLASSES {
            return false;
        }
    }
    seen.sort_by(f64::total_cmp);
    let counts_from =
        |first: u32| seen.iter().zip(first..).all(|(&label, n)| label == f64::from(n));
    *labels.column_type() == ColumnType::Boolean
        || seen.len() == 2
        || (seen.len() > 2 && (counts_from(0) || counts_from(1)))
}

fn classes_of(labels: &Column<'_>) -> Result<Classes, Error> {
    let classes = Classes::of(labels)?;
    let (names, rows) = (classes.names(), labels.len());
    let fractional =
        matches!(&classes, Classes::Float(all) if all.iter().any(|x| x.fract() != 0.0));
    let problem = match names.as_slice() {
        [] => "has no values".into(),
        [only] => format!("has only one class, `{only}`"),
        [_, _, _, ..] if fractional => {
            format!(
                "is continuous, with {} values: that is regression, not classification",
                names.len()
            )
        }
        _ if names.len() > MAX_CLASSES || names.len() > 100.max(rows / 2) => format!(
            "has {} different values in {rows} rows, which is too many classes (the limit is \
             {MAX_CLASSES}, or half the rows)",
            names.len()
        ),
        _ => return Ok(classes),
    };
    Err(Error::Data(format!("the target {problem}")))
}
