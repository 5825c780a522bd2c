//! Models, and their files.

use std::ffi::{CString, c_char};
use std::ptr;

use gbt::{Model, interop};

use crate::pointers::{array, c_text, create, destroy, fill, shared, text};
use crate::status::{GbtStatus, guard};

/// A trained model. It never changes, so many threads can use one at the same time.
pub struct GbtModel {
    pub(crate) model: Model,
    names: Vec<CString>,
    classes: Vec<CString>,
    notes: Vec<CString>,
}

impl GbtModel {
    pub(crate) fn new(model: Model, notes: &[String]) -> Self {
        let for_c = |texts: &[String]| texts.iter().map(|text| c_text(text)).collect();
        let header = model.header();
        let names = for_c(header.schema.names().unwrap_or_default());
        let classes = header.classes.as_ref().map(|classes| for_c(&classes.names()));
        Self { names, classes: classes.unwrap_or_default(), notes: for_c(notes), model }
    }
}

/// A model's sizes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct GbtModelInfo {
    /// The number of features.
    pub columns: usize,
    /// The number of predictions a row. Two classes have one: the probability of the second.
    pub outputs: usize,
    /// The number of classes, or 0 if it is not a classifier.
    pub classes: usize,
    /// The number of boosting rounds.
    pub rounds: usize,
    /// The number of trees.
    pub trees: usize,
}

/// Reads a gbt, XGBoost or LightGBM file, told by its content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_load(path: *const c_char, out: *mut *mut GbtModel) -> GbtStatus {
    // SAFETY: `path` is a text, and `out` has room for a handle.
    unsafe { create(out, || Ok(GbtModel::new(interop::load(text(path, "path")?)?, &[]))) }
}

/// Reads the `length` bytes of such a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_from_bytes(
    bytes: *const u8,
    length: usize,
    out: *mut *mut GbtModel,
) -> GbtStatus {
    // SAFETY: `bytes` has `length` bytes, and `out` has room for a handle.
    unsafe {
        create(out, || Ok(GbtModel::new(interop::from_bytes(array(bytes, length, "bytes")?)?, &[])))
    }
}

/// Writes a file in the format "gbt", "xgboost", "ubjson", "lightgbm" or "onnx". If that fails, a
/// file already at `path` is left as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_save(
    model: *const GbtModel,
    path: *const c_char,
    format: *const c_char,
) -> GbtStatus {
    guard(|| {
        // SAFETY: `model` is a handle, and the others are texts.
        let (handle, path, format) =
            unsafe { (shared(model, "model")?, text(path, "path")?, text(format, "format")?) };
        Ok(interop::save(&handle.model, path, format.parse()?)?)
    })
}

/// Sets `*size` to the size of such a file and, unless `out` is NULL, copies the file there.
/// `length` must then be that size, so call this twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_to_bytes(
    model: *const GbtModel,
    format: *const c_char,
    out: *mut u8,
    length: usize,
    size: *mut usize,
) -> GbtStatus {
    // SAFETY: `model` is a handle, `format` a text, and `size` and any `out` have their room.
    guard(|| unsafe {
        let (handle, format) = (shared(model, "model")?, text(format, "format")?.parse()?);
        let bytes = interop::to_bytes(&handle.model, format)?;
        fill(size, 1, &[bytes.len()])?;
        if out.is_null() { Ok(()) } else { fill(out, length, &bytes) }
    })
}

/// Sets `*out` to the model's sizes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_info(
    model: *const GbtModel,
    out: *mut GbtModelInfo,
) -> GbtStatus {
    guard(|| {
        // SAFETY: `model` is a handle.
        let GbtModel { model, classes, .. } = unsafe { shared(model, "model")? };
        let info = GbtModelInfo {
            columns: model.header().schema.width(),
            outputs: model.outputs(),
            classes: classes.len(),
            rounds: model.rounds(),
            trees: model.trees().len(),
        };
        // SAFETY: `out` has room for the sizes.
        unsafe { fill(out, 1, &[info]) }
    })
}

fn entry(texts: Option<&Vec<CString>>, index: usize) -> *const c_char {
    texts.and_then(|texts| texts.get(index)).map_or(ptr::null(), |text| text.as_ptr())
}

/// A column's name, or NULL if it has none. The model owns the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_column(model: *const GbtModel, index: usize) -> *const c_char {
    // SAFETY: `model` is a handle or null.
    entry(unsafe { model.as_ref() }.map(|model| &model.names), index)
}

/// A class's label, in the order of the probabilities, or NULL past the last. The model owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_class(model: *const GbtModel, index: usize) -> *const c_char {
    // SAFETY: `model` is a handle or null.
    entry(unsafe { model.as_ref() }.map(|model| &model.classes), index)
}

/// A warning from `gbt_train` for the user, or NULL past the last. The model owns the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_note(model: *const GbtModel, index: usize) -> *const c_char {
    // SAFETY: `model` is a handle or null.
    entry(unsafe { model.as_ref() }.map(|model| &model.notes), index)
}

/// Frees a model. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gbt_model_free(model: *mut GbtModel) {
    // SAFETY: `model` is a handle that is not used again.
    unsafe { destroy(model) }
}
