//! Training on a GPU, through Vulkan, Metal or DirectX 12, with the very model that the CPU gives.
//!
//! The device keeps the bins, moves rows between nodes and sums histograms, all in integers. The
//! host computes gradients, subtracts siblings and scans for splits, with the CPU's own code.
//! `device="gpu"` does this for you; here is the same by hand:
//!
//! ```
//! use gbt_data::BinnedMatrix;
//! use gbt_gpu::{Device, GpuMatrix, Options};
//! use gbt_split::{GainRule, GradPair, Gradients, Query, SplitFinder};
//! use gbt_table::{Condition, Schema, Table};
//!
//! let table = Table::from_rows(&[1.0, 2.0, 3.0, 4.0], 1)?;
//! let (schema, _) = Schema::learn(&table, &Default::default())?;
//! let device = Device::open_with(&Options { software: true, ..Options::default() })?;
//! let mut finder = GpuMatrix::new(&device, &BinnedMatrix::new(&schema, &table, 256)?)?.finder()?;
//!
//! let (rule, mut gradients) = (GainRule::default(), Gradients::default());
//! gradients.round(&[1.0, 1.0, 1.0, -3.0].map(|g| GradPair::new(g, 1.0)), None, &rule)?;
//! finder.start_tree(&gradients)?;
//! let splits = finder.find(&gradients, &rule, &[Query::new(0, gradients.total())])?;
//! assert_eq!(splits[0].as_ref().unwrap().condition, Condition::AtMost(3.5));
//! # Ok::<(), gbt_split::FinderError>(())
//! ```

mod adapter;
mod batch;
mod device;
mod error;
mod kernels;
mod leaves;
mod matrix;
mod nodes;
mod rows;
mod tiles;
mod transfer;
mod tree;

pub use adapter::Options;
pub use device::Device;
pub use error::Error;
pub use matrix::GpuMatrix;

#[cfg(test)]
mod tests;
