//! What must hold of any model, wherever it came from.

use gbt_core::table::Kind;
use gbt_core::{Model, Output, Predict, Table};
use gbt_explain::Explainer;
use gbt_interop::{Error, Format, from_bytes, to_bytes};

/// The vector scorers give the bits of a plain walk down each tree.
pub fn check_row_by_row(model: &Model, table: &Table<'_>, options: &Predict<'_>) {
    let schema = &model.header().schema;
    let Ok(features) = schema.bind(table) else { return };
    for output in [Output::Value, Output::Leaf] {
        let Ok(batch) = model.predict_with(table, &options.clone().output(output)) else { return };
        let (mut predictor, mut walked) = (model.row_predictor().output(output), Vec::new());
        let mut singly = Vec::new();
        for row in 0..table.rows() {
            let offsets: Vec<_> = options.offsets.iter().map(|it| it.values().get(row)).collect();
            let cells: Vec<_> = (0..schema.width()).map(|at| features.get(row, at)).collect();
            walked.extend(predictor.predict_lazily(|at| cells[at], &offsets).unwrap());
            singly.extend(predictor.predict(&cells, &offsets).unwrap());
        }
        for found in [batch, singly] {
            let is_same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
            let are_same = found.len() == walked.len() && found.iter().zip(&walked).all(is_same);
            assert!(are_same, "{output:?}: {found:?} is not {walked:?}");
        }
    }
}

/// Explains the model in each way, and gives the sum of each margin's SHAP values.
pub fn explain(model: &Model, table: &Table<'_>, options: &Predict<'_>) -> Option<Vec<f64>> {
    let explainer = Explainer::new(model, options).unwrap();
    let side = model.header().schema.width() + 1;
    if side * table.rows() < 100 {
        _ = explainer.shap_interactions(table);
    }
    if let Ok(grid) = explainer.grid(table, 0, 2) {
        _ = explainer.partial_dependence(table, &[(0, grid)]);
    }
    Some(explainer.shap(table).ok()?.chunks(side).map(|values| values.iter().sum()).collect())
}

/// The model after a trip through the format at this position among their names. A file that gbt
/// agrees to write is one that it reads.
pub fn exported(model: &Model, format: usize) -> Option<Model> {
    let format = Format::NAMES[format].parse().unwrap();
    let bytes = to_bytes(model, format).ok().filter(|_| format != Format::Onnx)?;
    let schema = &model.header().schema;
    let has_bare_codes = (0..schema.width()).any(|column| *schema.kind(column) == Kind::Code);
    let again = match from_bytes(&bytes) {
        // LightGBM's format cannot say which of its categorical columns have names.
        Err(Error::CannotImport { format: Format::LightGbm, .. }) if has_bare_codes => return None,
        again => again.unwrap(),
    };
    assert_eq!(again.outputs(), model.outputs());
    assert!(format != Format::Gbt || again.to_bytes() == bytes);
    Some(again)
}
