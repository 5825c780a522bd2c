//! Borrowed views of the caller's data, and the schema that says how a model reads them.
//!
//! A [`Table`] is data as it came: dense, sparse or column by column, in any number type. A
//! [`Schema`] is what training took its columns to be. Binding one to the other gives
//! [`Features`], in which every cell is an `f64`: a number, a category's code, or NaN for missing.
//!
//! ```
//! use gbt_table::{Column, Schema, SchemaOptions, Table};
//!
//! let table = Table::from_named_columns([
//!     ("rooms", Column::new(vec![3, 5])),
//!     ("town", Column::from_texts([Some("York"), Some("Bath")])),
//! ])?;
//! let (schema, _notes) = Schema::learn(&table, &SchemaOptions::default())?;
//! let gbt_table::Features::Dense(features) = schema.bind(&table)? else { unreachable!() };
//! let mut towns = [0.0; 2];
//! features.read(1, 0, &mut towns);
//! assert_eq!(towns, [1.0, 0.0]);
//! # Ok::<(), gbt_table::Error>(())
//! ```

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
