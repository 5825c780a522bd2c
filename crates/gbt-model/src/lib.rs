#![doc = include_str!("../README.md")]

mod atomic;
mod combine;
mod describe;
mod disk;
mod error;
mod file;
mod header;
mod importance;
mod model;
mod offsets;
mod predict;
mod row;
mod scorer;
mod stored;
mod tree;
mod unseen;
mod value;

pub use atomic::write_atomically;
pub use combine::{Combine, Stage, Verdict};
pub use describe::figure;
pub use disk::{FileError, load_file, save_file};
pub use error::Error;
pub use file::FORMAT_VERSION;
pub use gbt_table::{self as table, Column, SparseRows, Table};
pub use header::Header;
pub use importance::Importance;
pub use model::Model;
pub use offsets::Offsets;
pub use predict::{Output, Predict};
pub use row::RowPredictor;
pub use scorer::{RowSet, Scorer, TILE_ROWS, Tile};
pub use tree::{Branch, LeafValues, Linear, NEAR_ZERO, Node, Tree};
pub use unseen::{Coverage, Unmatched};
pub use value::Value;
