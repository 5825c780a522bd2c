#![doc = include_str!("../README.md")]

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
