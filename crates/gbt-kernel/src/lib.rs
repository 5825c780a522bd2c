//! What gbt's kernels stand on: the choice of instruction set, threads, large buffers, and
//! arithmetic that gives the same bits on every machine and in any order.

mod buffer;
pub mod math;
mod pair;
mod random;
pub mod simd;
pub mod single;
mod sum;
mod threads;

pub use buffer::Buffer;
pub use pair::GradPair;
pub use random::Key;
pub use sum::ExactSum;
pub use threads::with_threads;

/// Why a computation could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// `GBT_SIMD` names no level.
    #[error("GBT_SIMD is `{0}`, but must be `scalar`, `avx2` or `avx512`")]
    UnknownSimdLevel(String),

    /// The operating system refused a thread.
    #[error("could not start the worker threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}
