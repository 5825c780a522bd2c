//! Quantiles of weighted values in little memory, with a guaranteed error: the weighted quantile
//! sketch of Chen and Guestrin's XGBoost paper.
//!
//! A [`Summary`] keeps some of the values, each with bounds on its rank. Summaries of separate data
//! [`merge`](Summary::merge) without gaining error, and [`prune`](Summary::prune) trades size for
//! error. A [`Sketch`] does both as values stream in.
//!
//! ```
//! let mut sketch = gbt_sketch::Sketch::new(0.01)?;
//! for value in 0..100_000 {
//!     sketch.push(f64::from(value), 1.0)?;
//! }
//! let median = sketch.summary().quantile(0.5).unwrap();
//! assert!((median - 50_000.0).abs() <= 500.0);
//! # Ok::<(), gbt_sketch::Error>(())
//! ```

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
