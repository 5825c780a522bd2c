#![doc = include_str!("../README.md")]

mod error;
mod export;
mod format;
mod import;
mod lightgbm;
mod onnx;
mod settings;
mod xgboost;

use std::path::Path;

pub use error::Error;
pub use export::for_float32_input;
pub use format::Format;
use gbt_model::{Model, load_file, save_file};

/// The model in the bytes of a gbt, XGBoost or LightGBM file, told by their content.
///
/// # Errors
///
/// Fails if they are none of those, are damaged, or use a feature that gbt cannot reproduce.
pub fn from_bytes(bytes: &[u8]) -> Result<Model, Error> {
    let format = Format::from_content(bytes).ok_or(Error::NotAModel)?;
    let text = format::without_preamble(bytes);
    let model = match format {
        Format::XGBoost => xgboost::read_json(text),
        Format::Ubjson => xgboost::read_ubjson(text),
        Format::LightGbm => lightgbm::read(text),
        Format::Gbt | Format::Onnx => return Ok(Model::from_bytes(bytes)?),
    };
    model.map_err(|refusal| refusal.in_format(format))
}

/// Reads a gbt, XGBoost or LightGBM file, whatever its name.
///
/// # Errors
///
/// Fails if the file cannot be read, or as [`from_bytes`] does.
pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
    Ok(load_file(path.as_ref(), |start| Format::from_content(start).is_some(), from_bytes)?)
}

/// The bytes of the model's file in `format`. Equal models give equal bytes.
///
/// # Errors
///
/// Fails if the format cannot predict as the model does.
pub fn to_bytes(model: &Model, format: Format) -> Result<Vec<u8>, Error> {
    let bytes = match format {
        Format::Gbt => Ok(model.to_bytes()),
        Format::XGBoost => xgboost::write_json(model),
        Format::Ubjson => xgboost::write_ubjson(model),
        Format::LightGbm => lightgbm::write(model),
        Format::Onnx => onnx::write(model),
    };
    bytes.map_err(|reason| Error::CannotExport { format, reason })
}

/// Writes the model's file. If that fails, a file already at `path` is left as it was. XGBoost
/// picks its parser by a file's name, so for XGBoost `.json` and `.ubj` decide the encoding.
///
/// # Errors
///
/// Fails if the operating system refuses, or as [`to_bytes`] does.
pub fn save(model: &Model, path: impl AsRef<Path>, format: Format) -> Result<(), Error> {
    let path = path.as_ref();
    let format = match (format, Format::from_extension(path)) {
        (Format::XGBoost | Format::Ubjson, Some(named @ (Format::XGBoost | Format::Ubjson))) => {
            named
        }
        _ => format,
    };
    Ok(save_file(path, &to_bytes(model, format)?)?)
}
