use crate::{Error, simd};

/// Runs `job` with `threads` workers for its parallel iterators. `None` means the rayon pool
/// that the caller is in or, outside one, as many workers as the process's CPU quota allows.
///
/// The workers end with the call, so a process may fork between calls.
///
/// # Errors
///
/// Fails if the threads cannot start, or if `GBT_SIMD` is misspelt.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    job: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    simd::check()?;
    if threads.is_none() && rayon::current_thread_index().is_some() {
        return Ok(job());
    }
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build()?.install(job))
}
