#![doc = include_str!("../README.md")]

#[cfg(feature = "io")]
mod files;
#[cfg(feature = "io")]
mod levels;
#[cfg(feature = "explain")]
mod permutation;
#[cfg(feature = "report")]
pub mod report;
mod suitable;

#[cfg(feature = "io")]
pub use files::{FileError, Files, Roles, SheetOptions};
pub use gbt_core::*;
#[cfg(feature = "explain")]
pub use gbt_explain::{self as explain, Explainer};
#[cfg(feature = "interop")]
pub use gbt_interop::{self as interop, Format, load};
#[cfg(feature = "io")]
pub use gbt_io as io;
#[cfg(feature = "io")]
pub use levels::Levels;
#[cfg(feature = "explain")]
pub use permutation::{PermutationError, permutation_importance};
pub use suitable::check_scale;
