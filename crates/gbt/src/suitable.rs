//! Refusing columns that are written another way than a model learnt them.

use gbt_core::table::Condition;
use gbt_core::{Error, Model, Table};

/// Fails on a column whose categories seem to be the model's under other names.
#[cfg(any(feature = "io", feature = "report"))]
pub(crate) fn check_coding(coverage: &gbt_core::model::Coverage<'_>) -> Result<(), Error> {
    let advice = "write them as in training, or pass --strict=false to take them as missing";
    let recoded = coverage.unmatched().find(|column| column.looks_recoded());
    recoded.map_or(Ok(()), |column| Err(Error::Data(format!("{column}; {advice}"))))
}

/// Checks the columns that were [percentages](crate::table::Schema::percentages) in training. A file
/// shows by its `%` which scale it has, but numbers in memory can do so only by their size.
///
/// # Errors
///
/// Fails if most numbers of such a column are above 1 and far beyond every split on it.
pub fn check_scale(model: &Model, table: &Table<'_>) -> Result<(), Error> {
    let schema = &model.header().schema;
    if schema.percentages().is_empty() {
        return Ok(());
    }
    let Some(columns) = table.columns() else { return Ok(()) };
    for (at, position) in schema.positions(table)?.into_iter().enumerate() {
        let name = schema.name(at);
        if !schema.percentages().iter().any(|known| *known == name) {
            continue;
        }
        let mut values = columns[position].to_vec();
        values.retain(|value| value.abs() > 0.0 && schema.missing() != Some(*value));
        let are_beyond = |bound: f64| {
            values.iter().filter(|value| value.abs() > bound).count() * 2 > values.len()
        };
        if are_beyond(1.0) && widest_split(model, at).is_some_and(|it| are_beyond(5.0 * it)) {
            let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
            return Err(Error::Data(format!(
                "column `{name}` has numbers up to {largest}, but in training it had percentages, \
                 which count as fractions; give 51% as 0.51"
            )));
        }
    }
    Ok(())
}

/// The size of the largest threshold on a column.
fn widest_split(model: &Model, column: usize) -> Option<f64> {
    let branches = model.trees().iter().flat_map(|tree| tree.branches());
    let on_column = branches.filter(|(_, branch)| branch.column == column);
    let sizes = on_column.filter_map(|(_, branch)| match branch.condition {
        Condition::AtMost(threshold) if threshold.abs() < f64::MAX => Some(threshold.abs()),
        _ => None,
    });
    sizes.reduce(f64::max)
}
