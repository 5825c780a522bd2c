#![doc = include_str!("../README.md")]

mod in_process;
#[cfg(feature = "tcp")]
mod tcp;

pub use in_process::InProcess;
#[cfg(feature = "tcp")]
pub use tcp::{Listener, Tcp};

/// How the workers' words at one position become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Their sum, wrapping around.
    Add,
    /// The sum of the `f64`s whose bits they are. The caller sees to it that any sum of them is exact.
    AddFloats,
    /// The largest.
    Max,
}

impl Op {
    /// Folds `theirs` into `ours`.
    pub fn apply(self, ours: &mut [u64], theirs: &[u64]) {
        let pairs = ours.iter_mut().zip(theirs);
        match self {
            Self::Add => pairs.for_each(|(a, b)| *a = a.wrapping_add(*b)),
            Self::AddFloats => {
                pairs.for_each(|(a, b)| *a = (f64::from_bits(*a) + f64::from_bits(*b)).to_bits())
            }
            Self::Max => pairs.for_each(|(a, b)| *a = (*a).max(*b)),
        }
    }
}

/// One worker's link to the others. All of them make the same calls in the same order, and a call
/// returns the same on each.
///
/// # Errors
///
/// A call fails if another worker has aborted, is lost or has made another call. It never waits for ever.
pub trait Collective: Send + Sync + std::fmt::Debug {
    /// This worker's number, from 0.
    fn rank(&self) -> usize;

    /// The number of workers.
    fn size(&self) -> usize;

    /// Replaces each word with what `op` makes of all the workers' words at its position.
    fn reduce(&self, words: &mut [u64], op: Op) -> Result<(), Error>;

    /// Every worker's bytes, by rank. They may have any lengths.
    fn gather(&self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Error>;

    /// Tells the others that this worker has met a fault that a retry would meet again, such as a
    /// bad label. Their calls then fail with [`Error::Aborted`].
    fn abort(&self);
}

/// Why workers could not go on together.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another worker has a fault of its own to report.
    #[error("another worker has met a fault")]
    Aborted,

    /// A worker has died, stalled or become unreachable. A retry may succeed.
    #[error("a worker is lost: {0}")]
    Lost(String),

    /// The workers did not make the same call.
    #[error(
        "the workers are out of step: they must have the same parameters, columns and version of gbt"
    )]
    OutOfStep,

    /// A worker had more bytes to gather than the network takes.
    #[error("a worker has {0} bytes for the others, which is past the limit of 2 GiB")]
    TooLarge(u64),
}
