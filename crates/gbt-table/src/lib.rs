#![doc = include_str!("../README.md")]

mod classes;
mod column;
mod condition;
mod error;
mod features;
mod schema;
mod sparse;
mod table;
mod vocabulary;

pub use classes::Classes;
pub use column::{Column, ColumnType, Floats, Number, Values};
pub use condition::Condition;
pub use error::{Error, suggestion};
pub use features::{DenseFeatures, Features, SparseFeatures, underscored};
pub use schema::{Kind, Schema, SchemaOptions};
pub use sparse::{Shared, SparseRows};
pub use table::{MAX_COLUMNS, Table};
pub use vocabulary::{MAX_LEVELS, Vocabulary, folded};
