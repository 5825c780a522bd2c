//! Other libraries' model files. An import predicts as its own library does, and an export as the
//! model does; whatever would not is refused with the reason. `docs/interop.md` has the rules.
//!
//! ```no_run
//! let model = gbt_interop::load("xgboost.json")?;
//! # Ok::<(), gbt_interop::Error>(())
//! ```

mod error;
mod format;
mod import;
mod lightgbm;
mod single;
mod xgboost;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use error::Error;
pub use format::Format;
use gbt_model::Model;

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
