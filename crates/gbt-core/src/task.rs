//! What the labels stand for, and so which loss fits them.

use gbt_kernel::Team;
use gbt_objective::losses::{BUILTIN, Builtin, Labels};
use gbt_table::{Classes, Column, ColumnType};

use crate::params::{choose, refusal};
use crate::workers::different_labels;
use crate::{Dataset, Error};

/// The most classes that a model can have.
const MAX_CLASSES: usize = 10_000;

/// The most classes that whole numbers are taken for without being asked.
pub const MAX_INFERRED_CLASSES: usize = 30;

/// What a data set's labels stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// What the objective takes, if one is given. Otherwise texts, booleans and any two values are
    /// classes, as are whole numbers that are exactly `0..k` or `1..=k` for `k` up to 30. Other
    /// numbers are quantities, as all numbers are to a custom loss. Several columns of 0 and 1 are
    /// yes-or-no labels.
    Auto,
    /// Classes or, in several columns, yes-or-no labels.
    Classification,
    /// Quantities.
    Regression,
    /// Grades of relevance within each group.
    Ranking,
}

/// What a data set's labels were taken to be.
pub(crate) struct Reading {
    /// The built-in loss that fits them, unless the loss is a custom one.
    pub builtin: Option<&'static Builtin>,
    pub classes: Option<Classes>,
}

impl Reading {
    /// `named` is the loss that `objective` names.
    pub fn new(
        data: &Dataset<'_>,
        named: Option<&'static Builtin>,
        is_custom: bool,
    ) -> Result<Self, Error> {
        let (team, mut labels) = (Team::current(), data.labels.clone());
        if team.is_shared() {
            labels =
                labels.iter().map(|own| different_labels(&team, own, MAX_CLASSES + 2)).collect();
        }
        let (first, width, rows) = (&labels[0], labels.len(), team.sum(data.table.rows()));
        let is_text = matches!(first.column_type(), ColumnType::Text(_));
        let are_classes = match (data.task, named) {
            (Task::Auto, Some(named)) => {
                matches!(named.labels, Labels::TwoClasses | Labels::Classes)
            }
            (Task::Auto, None) if width > 1 => !is_custom && labels.iter().all(are_flags),
            (Task::Auto, None) => is_text || (!is_custom && look_like_classes(first)),
            (task, _) => task == Task::Classification,
        };
        let takes_two = named.is_some_and(|named| named.labels == Labels::TwoClasses);
        let classes = match width {
            1 if are_classes && takes_two && are_soft(first) => Some(Classes::Integer(vec![0, 1])),
            1 if are_classes => Some(classes_of(first, rows)?),
            _ => None,
        };
        if is_custom {
            return Ok(Self { builtin: None, classes });
        }
        let count = classes.as_ref().map(Classes::count);
        let (usual, task) = match (data.task, are_classes, count) {
            (Task::Ranking, ..) => ("rank:ndcg", "ranking".into()),
            (_, false, _) => ("reg:squarederror", "regression".into()),
            (_, true, None) => ("binary:logistic", format!("{width} yes-or-no labels")),
            (_, true, Some(2)) => ("binary:logistic", "2 classes".into()),
            (_, true, Some(count)) => ("multi:softprob", format!("{count} classes")),
        };
        let chosen = named.map_or_else(|| builtin(usual), Ok)?;
        let suits = match chosen.labels {
            Labels::TwoClasses => count.is_none_or(|count| count == 2),
            Labels::Classes => count.is_some(),
            Labels::Numbers | Labels::Grades | Labels::Times => !are_classes,
        };
        if !suits {
            return Err(Error::Parameter(format!(
                "the objective `{}` does not suit {task}",
                chosen.name
            )));
        }
        Ok(Self { builtin: Some(chosen), classes })
    }
}

/// The loss with this name.
pub(crate) fn builtin(name: &str) -> Result<&'static Builtin, Error> {
    let names: Vec<&str> = BUILTIN.iter().map(|builtin| builtin.name).collect();
    Ok(&BUILTIN[choose(name, &names).map_err(|expected| refusal("objective", &name, &expected))?])
}

/// The numbers of a column that are not missing, unless it has texts or times.
fn numbers<'a>(labels: &'a Column<'_>) -> Option<impl Iterator<Item = f64> + Clone + 'a> {
    let values =
        (0..labels.len()).map(|row| labels.values().get(row)).filter(|label| !label.is_nan());
    (!matches!(labels.column_type(), ColumnType::Text(_) | ColumnType::Time)).then_some(values)
}

fn are_flags(labels: &Column<'_>) -> bool {
    numbers(labels).is_some_and(|mut all| all.all(|label| label == 0.0 || label == 1.0))
}

/// Whether they are probabilities, and not all certain.
pub(crate) fn are_soft(labels: &Column<'_>) -> bool {
    matches!(labels.column_type(), ColumnType::Float | ColumnType::Single)
        && !are_flags(labels)
        && numbers(labels).is_some_and(|mut all| all.all(|label| (0.0..=1.0).contains(&label)))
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

fn classes_of(labels: &Column<'_>, rows: usize) -> Result<Classes, Error> {
    let classes = Classes::of(labels)?;
    let names = classes.names();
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
