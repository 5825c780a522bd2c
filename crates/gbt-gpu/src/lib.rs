#![doc = include_str!("../README.md")]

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
