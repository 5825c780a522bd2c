//! Training.

use std::ffi::c_char;

use gbt::{Params, Trainer};

use crate::data::GbtData;
use crate::model::GbtModel;
use crate::pointers::{create, shared, texts};
use crate::status::GbtStatus;

/// Trains a model on data that has labels. `names` and `values` have `count` parameters, written
/// as on the command line, such as "max_depth" and "6". `validation` is for early stopping, and may
/// be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_train(
    data: *const GbtData,
    validation: *const GbtData,
    names: *const *const c_char,
    values: *const *const c_char,
    count: usize,
    out: *mut *mut GbtModel,
) -> GbtStatus {
    let train = || {
        // SAFETY: `data` and any `validation` are handles, and each array has `count` texts.
        let (data, validation, names, values) = unsafe {
            let (names, values) = (texts(names, count, "names")?, texts(values, count, "values")?);
            (shared(data, "data")?, validation.as_ref(), names, values)
        };
        let mut params = Params::new();
        let pairs = names.iter().zip(&values);
        params.set_all(pairs.map(|(name, value)| (name.as_str(), value.as_str().into())))?;
        let mut trainer = Trainer::new(&params);
        if let Some(validation) = validation {
            trainer = trainer.validate("validation", validation.dataset());
        }
        let training = trainer.train(&data.dataset())?;
        Ok(GbtModel::new(training.model, &training.notes))
    };
    // SAFETY: `out` has room for a handle.
    unsafe { create(out, train) }
}
