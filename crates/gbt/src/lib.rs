//! Gradient-boosted trees. This crate is all of `gbt-core`, and a feature for each of these:
//!
//! - `io`: training and prediction from files.
//! - `interop`: loading and saving other libraries' models.
//! - `explain`: SHAP values, permutation importance and partial dependence.
//! - `report`: an HTML page on a model.
//!
//! ```no_run
//! use gbt::{Files, Params, Trainer};
//!
//! let files = Files::new().target("price");
//! let training = files.train(Trainer::new(&Params::new()), "train.csv", &[])?;
//! training.model.save("model.gbt")?;
//! let prices = files.predict(&gbt::load("model.gbt")?, "new.csv")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
