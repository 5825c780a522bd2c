//! The metrics, beside those of the best constant.

use std::sync::Arc;

use gbt_model::{Header, Offsets};
use gbt_objective::losses::{Builtin, Each};
use gbt_objective::{Link, Loss};

use crate::page::number;
use crate::subject::Predicted;
use crate::{Cell, Error, Labels, Section, Sheet, Subject};

/// What the constant with the lowest loss on these very rows predicts, with their offsets.
pub(crate) fn predict(subject: &Subject<'_>, labels: &Labels<'_>) -> Result<Predicted, Error> {
    let (header, rows, outputs) = (subject.model.header(), subject.rows(), subject.model.outputs());
    let offsets = Offsets::read(&subject.offsets, rows, outputs)?;
    let planes: Option<Vec<f64>> = (offsets.width() > 0)
        .then(|| (0..rows * outputs).map(|at| offsets.get(at % rows, at / rows)).collect());
    let (start, link) = match loss(header, labels) {
        Some(loss) => (loss.start(&labels.targets, planes.as_deref()), loss.link()),
        None => (header.start.clone(), header.link),
    };
    let margin = |at: usize| start[at % outputs] + offsets.get(at / outputs, at % outputs);
    Ok(Predicted::new((0..rows * outputs).map(margin).collect(), link, outputs))
}

/// The model's loss if it is built in, and else the usual one for such predictions.
fn loss(header: &Header, labels: &Labels<'_>) -> Option<Arc<dyn Loss>> {
    let (targets, outputs) = (&labels.targets, header.start.len());
    let usual = match (&header.classes, header.link) {
        (Some(_), _) if outputs > 1 => "multi:softprob",
        (Some(_), _) | (_, Link::Sigmoid) => "binary:logistic",
        (_, Link::Exp) => "count:poisson",
        _ => "reg:squarederror",
    };
    let fitting = |name: &str| {
        let mut loss = (Builtin::named(name)?.make)(labels.options);
        if loss.label_width() < targets.width && loss.outputs() == 1 {
            loss = Arc::new(Each { loss, width: targets.width, positive_weight: 1.0 });
        }
        let fits = (loss.outputs(), loss.label_width()) == (outputs, targets.width)
            && targets.labels.chunks(targets.width).all(|row| loss.check_labels(row).is_ok());
        fits.then_some(loss)
    };
    [&header.loss, usual, "reg:squarederror"].into_iter().find_map(fitting)
}

pub(crate) fn section(labels: &Labels<'_>, scores: &[f64], constant: &[f64]) -> Section {
    let rows = labels.metrics.iter().zip(scores.iter().zip(constant));
    let rows = rows.map(|(metric, (&ours, &theirs))| {
        let (better, sign) =
            if metric.higher_is_better() { ("higher", 1.0) } else { ("lower", -1.0) };
        let cell = |score: f64, other: f64| {
            (if sign * score > sign * other { Cell::Strong } else { Cell::Plain })(number(score))
        };
        let cells = vec![cell(ours, theirs), cell(theirs, ours), Cell::Plain(better.into())];
        (metric.name().into(), cells)
    });
    let text = "The constant ignores every column, and is the best such guess for these rows. \
                If the model was trained on these rows, it will do worse on new ones.";
    Section::new("Metrics", text).with_sheet(Sheet::new(
        "",
        ["Metric", "Model", "Constant", "Better is"],
        rows,
    ))
}
