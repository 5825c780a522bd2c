//! `class_weight` and `scale_pos_weight`, as factors on the training rows' weights.

use gbt_kernel::{Buffer, paced};
use gbt_table::{Classes, Column};

use crate::Error;
use crate::params::{Settings, refusal};
use crate::rows::Rows;

pub(crate) fn apply(
    settings: &Settings,
    classes: Option<&Classes>,
    rows: &mut Rows<'_>,
) -> Result<(), Error> {
    let (entries, positive) = (&settings.class_weight.0, settings.scale_pos_weight);
    // Several yes-or-no labels have their factor in the loss, since it differs within a row.
    let scales_positives = positive != 1.0 && rows.data.labels.len() == 1;
    if entries.is_empty() && !scales_positives {
        return Ok(());
    }
    let mut factors = match (classes, entries.as_slice()) {
        (None, []) => vec![1.0; 2],
        (None, _) => {
            return Err(Error::Parameter("`class_weight` needs one target of classes".into()));
        }
        (Some(classes), [word]) if word.eq_ignore_ascii_case("balanced") => {
            balanced(classes.count(), rows)
        }
        (Some(classes), _) => listed(entries, classes)?,
    };
    factors[1] *= positive;
    let targets = rows.targets();
    // A soft label is partly each class.
    let factor = |label: f64| factors[label as usize] + label.fract() * (factors[1] - factors[0]);
    rows.weights = Some(Buffer::from_fn(rows.count(), |row| {
        targets.weight(row) * factor(targets.labels[row])
    }));
    Ok(())
}

/// The factors that give each class the same total weight.
pub(crate) fn balanced(classes: usize, rows: &Rows<'_>) -> Vec<f64> {
    let (targets, mut totals) = (rows.targets(), vec![gbt_kernel::ExactSum::default(); classes]);
    for (row, &label) in paced(targets.labels).enumerate() {
        totals[label as usize].add(targets.weight(row) * (1.0 - label.fract()));
        totals[1].add(targets.weight(row) * label.fract());
    }
    targets.team().merge(&mut totals);
    let each = targets.total_weight() / classes as f64;
    totals
        .iter()
        .map(|total| if total.value() > 0.0 { each / total.value() } else { 1.0 })
        .collect()
}

fn listed(entries: &[String], classes: &Classes) -> Result<Vec<f64>, Error> {
    let mut factors = vec![1.0; classes.count()];
    for entry in entries {
        let wrong = |expected: &str| refusal("class_weight", entry, expected);
        let (name, factor) =
            entry.rsplit_once('=').ok_or_else(|| wrong("balanced, or class=factor"))?;
        let class = classes
            .encode(&Column::from_texts([Some(name)]))
            .map_err(|_| wrong("for a class that the target has"))?;
        let factor =
            factor.trim().parse().ok().filter(|&factor: &f64| factor > 0.0 && factor.is_finite());
        factors[class[0] as usize] = factor.ok_or_else(|| wrong("a finite factor above 0"))?;
    }
    Ok(factors)
}
