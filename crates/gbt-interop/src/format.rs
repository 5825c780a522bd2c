use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::Error;

/// A kind of model file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `gbt`: gbt's own, which holds any model.
    #[default]
    Gbt,
    /// `xgboost`: XGBoost's JSON.
    XGBoost,
    /// `ubjson`: the same document in XGBoost's binary encoding.
    Ubjson,
    /// `lightgbm`: LightGBM's text.
    LightGbm,
    /// `onnx`: an ONNX graph, which gbt writes but does not read.
    Onnx,
}

impl Format {
    const ALL: [Self; 5] = [Self::Gbt, Self::XGBoost, Self::Ubjson, Self::LightGbm, Self::Onnx];

    /// The names that [`FromStr`] takes.
    pub const NAMES: [&str; 5] = ["gbt", "xgboost", "ubjson", "lightgbm", "onnx"];

    const EXTENSIONS: [&str; 5] = ["gbt", "json", "ubj", "txt", "onnx"];

    fn among(words: [&str; 5], word: &str) -> Option<Self> {
        words.iter().position(|known| known.eq_ignore_ascii_case(word)).map(|at| Self::ALL[at])
    }

    /// The format that a file's name suggests: `.gbt`, `.json`, `.ubj`, `.txt` or `.onnx`.
    pub fn from_extension(path: impl AsRef<Path>) -> Option<Self> {
        Self::among(Self::EXTENSIONS, path.as_ref().extension()?.to_str()?)
    }

    /// The format of a file that starts with these bytes, if gbt reads it.
    pub fn from_content(start: &[u8]) -> Option<Self> {
        let text = without_preamble(start);
        match text {
            [0x89, b'G', b'B', b'T', ..] => Some(Self::Gbt),
            [b't', b'r', b'e', b'e', b'\n' | b'\r', ..] => Some(Self::LightGbm),
            // The type of the first key's length.
            [b'{', b'i' | b'U' | b'I' | b'l' | b'L', ..] => Some(Self::Ubjson),
            [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"") => Some(Self::XGBoost),
            _ => None,
        }
    }
}

/// `bytes` without the byte-order mark or blank lines that an editor may have put first.
pub(crate) fn without_preamble(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start()
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::among(Self::NAMES, name).ok_or_else(|| Error::UnknownFormat(name.into()))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gbt => "gbt",
            Self::XGBoost | Self::Ubjson => "XGBoost",
            Self::LightGbm => "LightGBM",
            Self::Onnx => "ONNX",
        })
    }
}
