//! Other libraries' model files. An import predicts as its own library does, and an export as the
//! model does; whatever would not is refused with the reason. `docs/interop.md` has the rules.
//!
//! ```no_run
//! let model = gbt_interop::load("xgboost.json")?;
//! gbt_interop::save(&model, "model.onnx", gbt_interop::Format::Onnx)?;
//! # Ok::<(), gbt_interop::Error>(())
//! ```

mod error;
mod export;
mod format;
mod import;
mod lightgbm;
mod onnx;
mod xgboost;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use error::Error;
pub use export::for_float32_input;
pub use format::Format;
use gbt_model::{Model, write_atomically};

/// Enough of a file to tell its format.
const START_BYTES: u64 = 1024;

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
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    // The start is read first, so that a large file of another kind is refused at once.
    let read = File::open(path).and_then(|mut file| {
        (&mut file).take(START_BYTES).read_to_end(&mut bytes)?;
        Format::from_content(&bytes).map_or(Ok(0), |_| file.read_to_end(&mut bytes))
    });
    read.map_err(|source| Error::Io { path: path.into(), source })?;
    from_bytes(&bytes)
        .map_err(|problem| Error::InFile { path: path.into(), problem: problem.into() })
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
    let bytes = to_bytes(model, format)?;
    write_atomically(path, |out| out.write_all(&bytes))
        .map_err(|source| Error::Io { path: path.into(), source })
}
