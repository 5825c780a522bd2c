use gbt_model::FileError;

use crate::Format;

/// Why a model file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be loaded or saved.
    #[error(transparent)]
    File(#[from] FileError<Error>),

    /// The bytes do not start as any model does.
    #[error("this is not a gbt model, nor an XGBoost (JSON or UBJSON) or LightGBM (text) one")]
    NotAModel,

    /// The file was cut short, or its parts disagree.
    #[error("the {format} model is damaged: {problem}")]
    Damaged {
        /// The file's format.
        format: Format,
        /// What is wrong.
        problem: String,
    },

    /// The file is sound, but gbt would not predict as its own library does.
    #[error("gbt cannot read this {format} model: {reason}")]
    CannotImport {
        /// The file's format.
        format: Format,
        /// The feature that is in the way.
        reason: String,
    },

    /// The export would not predict as the model does.
    #[error("the model cannot be written for {format}: {reason}")]
    CannotExport {
        /// The format that was asked for.
        format: Format,
        /// What the format lacks.
        reason: String,
    },

    /// A name is not that of a format.
    #[error("`{0}` is not one of the formats {names}", names = Format::NAMES.join(", "))]
    UnknownFormat(String),

    /// A file in gbt's own format could not be read, or threads could not start.
    #[error(transparent)]
    Model(#[from] gbt_model::Error),
}

/// Why a reader stopped. The caller knows the format.
#[derive(Debug)]
pub(crate) enum Refusal {
    Damaged(String),
    Unsupported(String),
    Kernel(gbt_kernel::Error),
}

impl Refusal {
    pub fn in_format(self, format: Format) -> Error {
        match self {
            Self::Damaged(problem) => Error::Damaged { format, problem },
            Self::Unsupported(reason) => Error::CannotImport { format, reason },
            Self::Kernel(error) => Error::Model(error.into()),
        }
    }

    pub fn in_tree(self, index: usize) -> Self {
        let place = |text| format!("in tree {index}, {text}");
        match self {
            Self::Damaged(problem) => Self::Damaged(place(problem)),
            Self::Unsupported(reason) => Self::Unsupported(place(reason)),
            Self::Kernel(_) => self,
        }
    }
}

impl From<gbt_model::Error> for Refusal {
    fn from(error: gbt_model::Error) -> Self {
        match error {
            gbt_model::Error::Damaged(problem) => Self::Damaged(problem),
            other => Self::Damaged(other.to_string()),
        }
    }
}

impl From<gbt_table::Error> for Refusal {
    fn from(error: gbt_table::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// A [`Refusal::Damaged`] with this message.
macro_rules! damaged {
    ($($message:tt)*) => { $crate::error::Refusal::Damaged(format!($($message)*)) };
}

/// A [`Refusal::Unsupported`] with this message.
macro_rules! unsupported {
    ($($message:tt)*) => { $crate::error::Refusal::Unsupported(format!($($message)*)) };
}

pub(crate) use {damaged, unsupported};
