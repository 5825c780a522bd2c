/// Why a model could not be explained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tree does not say how its training rows were shared among its nodes.
    #[error(
        "SHAP needs each node's cover, but those of tree {tree} are absent, negative or not finite"
    )]
    Covers {
        /// The tree's position.
        tree: usize,
    },

    /// The answer, or the work towards it, does not fit in memory.
    #[error("{0} would not fit in memory")]
    TooLarge(String),

    /// What was asked for has no answer.
    #[error("{0}")]
    Request(String),

    /// The rows, offsets or rounds do not fit the model.
    #[error(transparent)]
    Model(#[from] gbt_model::Error),
}

impl From<gbt_table::Error> for Error {
    fn from(error: gbt_table::Error) -> Self {
        Self::Model(error.into())
    }
}

impl From<gbt_kernel::Error> for Error {
    fn from(error: gbt_kernel::Error) -> Self {
        Self::Model(error.into())
    }
}

/// As many zeros as the product of `shape`. `what` names them if there is no room.
pub(crate) fn zeros(shape: &[usize], what: &str) -> Result<Vec<f64>, Error> {
    let len = shape.iter().try_fold(1usize, |len, &side| len.checked_mul(side));
    len.and_then(|len| bytemuck::try_zeroed_vec(len).ok()).ok_or_else(|| {
        let sides: Vec<String> = shape.iter().map(usize::to_string).collect();
        Error::TooLarge(format!("{} {what}", sides.join(" × ")))
    })
}
