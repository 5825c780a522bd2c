//! gbt's C API. `include/gbt.h` is made from this crate, and `docs/c-api.md` is its guide.
//!
//! # Safety
//!
//! Every function has the contract at the top of the header: a pointer is null, or points to as
//! much as its description says. Each `unsafe` block here relies on that.

#![allow(unsafe_code, reason = "C passes raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "all functions share the contract above")]

mod data;
mod model;
mod pointers;
mod predict;
mod status;
#[cfg(test)]
mod tests;
mod train;

use std::ffi::c_char;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn gbt_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
