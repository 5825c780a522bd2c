//! A trained model: its trees, its file, and its predictions. Nothing here trains.
//!
//! ```no_run
//! use gbt_model::Model;
//! use gbt_table::Table;
//!
//! let model = Model::load("model.gbt")?;
//! let predictions = model.predict(&Table::from_rows(&[5.1, 3.5, 1.4, 0.2], 4)?)?;
//! # Ok::<(), gbt_model::Error>(())
//! ```

mod atomic;
mod error;
mod file;
mod importance;
mod model;
mod scorer;
mod tree;
mod value;

pub use atomic::write_atomically;
pub use error::Error;
pub use file::FORMAT_VERSION;
pub use importance::Importance;
pub use model::{Header, Model, Output};
pub use scorer::Scorer;
pub use tree::{Branch, Node, Tree};
pub use value::Value;
