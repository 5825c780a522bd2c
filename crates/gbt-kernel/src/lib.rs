#![doc = include_str!("../README.md")]

mod buffer;
mod job;
pub mod math;
pub mod order;
pub mod paging;
mod pair;
mod random;
pub mod simd;
pub mod single;
mod sum;
mod team;
mod threads;
mod thresholds;

pub use buffer::{Buffer, BufferWriter};
pub use gbt_collective::{self as collective, Op};
pub use job::{Limits, abandon, catch, jump, pace, paced, thread_count, within};
pub use pair::GradPair;
pub use random::Key;
pub use sum::ExactSum;
pub use team::Team;
pub use threads::with_threads;
pub use thresholds::{Scale, Thresholds};

/// Why a computation could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// `GBT_SIMD` names no level.
    #[error("GBT_SIMD is `{0}`, but must be `scalar`, `avx2` or `avx512`")]
    UnknownSimdLevel(String),

    /// The operating system refused a thread.
    #[error("could not start the worker threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),

    /// The job was told to stop.
    #[error("interrupted")]
    Stopped,

    /// The workers could not go on together.
    #[error(transparent)]
    Collective(#[from] gbt_collective::Error),

    /// The memory limit is too small. The text names one that is not.
    #[error("{0}")]
    Memory(String),

    /// A cache file could not be made, written or read.
    #[error("the cache in {} failed: {source}; `cache_dir` names another folder", folder.display())]
    Cache {
        /// The file's folder.
        folder: std::path::PathBuf,
        /// What went wrong, such as a full disk or a damaged page.
        source: std::io::Error,
    },
}
