//! What the fuzz targets check. Each check takes any bytes, and panics only on a fault in gbt.

mod choices;
#[cfg(unix)]
pub mod frames;
pub mod models;
#[cfg(unix)]
pub mod pages;
mod scoring;
pub mod text;
pub mod training;

/// Runs parallel loops on the fuzzer's own thread, which is quicker and makes coverage repeatable.
pub fn init() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}
