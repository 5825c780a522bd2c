//! Finding the best split of a node. This crate knows gradients, never losses.
//!
//! A grow loop rounds one tree's derivatives into [`Gradients`], whose sums are exact, and asks a
//! [`SplitFinder`] for splits under a [`GainRule`]. The finders are [`HistFinder`],
//! [`ApproxFinder`] with global proposals, and [`SortedFinder`] for exact splits or local proposals.
//!
//! ```
//! use gbt_data::BinnedMatrix;
//! use gbt_split::{GainRule, GradPair, Gradients, HistFinder, Query, SplitFinder};
//! use gbt_table::{Condition, Schema, Table};
//!
//! let table = Table::from_rows(&[1.0, 2.0, 3.0, 4.0], 1)?;
//! let (schema, _) = Schema::learn(&table, &Default::default())?;
//! let matrix = BinnedMatrix::new(&schema, &table, 256)?;
//!
//! let (rule, mut gradients) = (GainRule::default(), Gradients::default());
//! gradients.round(&[1.0, 1.0, 1.0, -3.0].map(|g| GradPair::new(g, 1.0)), None, &rule)?;
//! let mut finder = HistFinder::new(matrix);
//! finder.start_tree(&gradients)?;
//! let splits = finder.find(&gradients, &rule, &[Query::new(0, gradients.total())])?;
//! assert_eq!(splits[0].as_ref().unwrap().condition, Condition::AtMost(3.5));
//! # Ok::<(), gbt_split::FinderError>(())
//! ```

mod approx;
mod best;
mod bounds;
mod categories;
mod classes;
mod finder;
mod gain;
mod gradients;
mod hist;
mod lanes;
mod noise;
mod scan;
mod sorted;

pub use approx::ApproxFinder;
pub use bounds::{Bounds, Trend};
pub use classes::{Criterion, RowClasses};
pub use finder::{FinderError, NodeId, Partition, Query, Split, SplitFinder};
pub use gain::{GainRule, Sums, Ties};
pub use gbt_kernel::GradPair;
pub use gradients::{BadGradient, Gradients, Packed, Sample};
pub use hist::{BinnedRows, HistFinder, Histogram, PagedRows, Route};
pub use lanes::{Narrow, PACKED_ROWS, Wide};
pub use noise::Noise;
pub use sorted::SortedFinder;
