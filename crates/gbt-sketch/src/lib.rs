#![doc = include_str!("../README.md")]

mod ruler;
mod sketch;
mod summary;

pub use ruler::Ruler;
pub use sketch::Sketch;
pub use summary::{Entry, Summary};

/// Why a value or a setting was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value has no place in the order.
    #[error("a value is NaN")]
    NanValue,

    /// A weight is negative or not finite.
    #[error("a weight is {0}, but must be finite and not negative")]
    Weight(f64),

    /// Values that had to ascend do not.
    #[error("the values are not in ascending order")]
    Unsorted,

    /// The values and the weights differ in number.
    #[error("there are {0} values, but {1} weights")]
    Lengths(usize, usize),

    /// The error that was asked for is out of range.
    #[error("the error is {0}, but must be from 1e-6 to 1")]
    Epsilon(f64),
}

fn check<T: num_traits::Float>(value: T, weight: f64) -> Result<(), Error> {
    if value.is_nan() {
        return Err(Error::NanValue);
    }
    (0.0..f64::INFINITY).contains(&weight).then_some(()).ok_or(Error::Weight(weight))
}
