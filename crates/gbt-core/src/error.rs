/// Why training or evaluation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is unknown, out of range, or does not suit the data.
    #[error("{0}")]
    Parameter(String),

    /// The data as a whole cannot be used.
    #[error("{0}")]
    Data(String),

    /// One row cannot be used.
    #[error("row {row}: {problem}")]
    Row {
        /// The row, from 0.
        row: usize,
        /// The part of it that is at fault.
        part: Part,
        /// What is wrong.
        problem: String,
    },

    /// What is wrong with a validation set.
    #[error("validation set `{name}`: {problem}")]
    Validation {
        /// Its name.
        name: String,
        /// The problem.
        problem: Box<Error>,
    },

    /// The columns do not fit together, or do not fit the model.
    #[error(transparent)]
    Table(#[from] gbt_table::Error),

    /// The model could not be made or applied.
    #[error(transparent)]
    Model(#[from] gbt_model::Error),

    /// The computation could not start.
    #[error(transparent)]
    Kernel(#[from] gbt_kernel::Error),

    /// The split finder could not go on.
    #[error(transparent)]
    Finder(#[from] gbt_split::FinderError),
}

/// A part of a row, apart from its features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// No one part: its labels together, or the derivatives that came of them.
    Row,
    /// Its label in this column of labels.
    Label(usize),
    /// Its weight.
    Weight,
    /// Its offset in this column of offsets.
    Offset(usize),
    /// Its group.
    Group,
    /// Its time.
    Time,
}

impl Part {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Row => "row",
            Self::Label(_) => "label",
            Self::Weight => "weight",
            Self::Offset(_) => "offset",
            Self::Group => "group",
            Self::Time => "time",
        }
    }
}

impl Error {
    /// What went wrong between the workers, if the fault is not this one's own.
    pub fn collective(&self) -> Option<&gbt_kernel::collective::Error> {
        match self {
            Self::Kernel(gbt_kernel::Error::Collective(error)) => Some(error),
            _ => None,
        }
    }

    pub(crate) fn in_validation(self, name: &str) -> Self {
        Self::Validation { name: name.into(), problem: self.into() }
    }
}
