//! Predictions and explanations. Each fills an array of the caller's, row by row.

use std::ffi::c_char;

use gbt::explain::Explainer;
use gbt::{Model, Params, Predict, Table};

use crate::data::GbtData;
use crate::model::GbtModel;
use crate::pointers::{fill, shared, text};
use crate::status::{Failure, GbtStatus, guard};

/// Fills `out` with what `compute` makes of the rows. `model` and `data` must be handles or null,
/// and `out` must have room for `length` numbers.
unsafe fn answer(
    (model, data, threads): (*const GbtModel, *const GbtData, i32),
    (out, length): (*mut f64, usize),
    compute: impl FnOnce(&Model, &Table<'_>, Predict<'_>) -> Result<Vec<f64>, Failure>,
) -> GbtStatus {
    guard(|| {
        // SAFETY: the caller vouches for both.
        let (handle, data) = unsafe { (shared(model, "model")?, shared(data, "data")?) };
        let mut params = Params::new();
        params.set("n_jobs", i64::from(threads))?;
        let options = Predict::new().threads(params.threads()).offsets(data.offsets.clone());
        let values = compute(&handle.model, &data.table, options)?;
        // SAFETY: the caller vouches for the room.
        unsafe { fill(out, length, &values) }
    })
}

/// Predicts each row. `output` is "value" or "margin", for which `length` is rows * outputs, or
/// "leaf", for which it is rows * trees. `threads` is 0 for all that the process may use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_predict(
    model: *const GbtModel,
    data: *const GbtData,
    output: *const c_char,
    threads: i32,
    out: *mut f64,
    length: usize,
) -> GbtStatus {
    // SAFETY: `model` and `data` are handles, `output` is a text, and `out` has `length` numbers.
    unsafe {
        answer((model, data, threads), (out, length), |model, table, options| {
            let options = options.output(text(output, "output")?.parse()?);
            Ok(model.predict_with(table, &options)?)
        })
    }
}

/// Gives each row's SHAP values: for each output, one for each column and then the bias. They sum
/// to the margin. `length` is rows * outputs * (columns + 1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_shap(
    model: *const GbtModel,
    data: *const GbtData,
    threads: i32,
    out: *mut f64,
    length: usize,
) -> GbtStatus {
    // SAFETY: `model` and `data` are handles, and `out` has `length` numbers.
    unsafe {
        answer((model, data, threads), (out, length), |model, table, options| {
            Ok(Explainer::new(model, &options)?.shap(table)?)
        })
    }
}

/// Gives each row's SHAP interactions. `length` is rows * outputs * (columns + 1) * (columns + 1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_shap_interactions(
    model: *const GbtModel,
    data: *const GbtData,
    threads: i32,
    out: *mut f64,
    length: usize,
) -> GbtStatus {
    // SAFETY: `model` and `data` are handles, and `out` has `length` numbers.
    unsafe {
        answer((model, data, threads), (out, length), |model, table, options| {
            Ok(Explainer::new(model, &options)?.shap_interactions(table)?)
        })
    }
}

/// Gives each column's importance. `kind` is "gain", "total_gain", "count", "cover" or
/// "total_cover", and `length` is the number of columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_importance(
    model: *const GbtModel,
    kind: *const c_char,
    out: *mut f64,
    length: usize,
) -> GbtStatus {
    // SAFETY: `model` is a handle, `kind` is a text, and `out` has `length` numbers.
    guard(|| unsafe {
        let (handle, kind) = (shared(model, "model")?, text(kind, "kind")?.parse()?);
        fill(out, length, &handle.model.importance(kind))
    })
}
