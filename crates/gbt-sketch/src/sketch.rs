use num_traits::Float;
use serde::{Deserialize, Serialize};

use crate::{Error, Summary, check};

/// The error is shared between this many levels, which last for 2³² buffers of values.
const LEVELS: f64 = 32.0;

/// A [`Summary`] of a stream. For `n` values and an error `ε` it holds about
/// `(32 / ε) · log₂(εn / 32)` entries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sketch<T> {
    parts: usize,
    total: f64,
    buffer: Vec<(T, f64)>,
    /// Level `i`, unless it is empty, stands for 2ⁱ buffers and has been pruned `i` times.
    levels: Vec<Summary<T>>,
}

impl<T: Float> Sketch<T> {
    /// An empty sketch whose summary's error is at most `epsilon`.
    ///
    /// # Errors
    ///
    /// Fails unless `epsilon` is from 1e-6 to 1.
    pub fn new(epsilon: f64) -> Result<Self, Error> {
        if !(1e-6..=1.0).contains(&epsilon) {
            return Err(Error::Epsilon(epsilon));
        }
        Ok(Self {
            parts: (LEVELS / epsilon).ceil() as usize,
            total: 0.0,
            buffer: Vec::new(),
            levels: Vec::new(),
        })
    }

    /// Adds a value.
    ///
    /// # Errors
    ///
    /// Fails on a NaN value, or on a weight that is negative or takes the total out of range, and
    /// adds nothing.
    pub fn push(&mut self, value: T, weight: f64) -> Result<(), Error> {
        check(value, weight)?;
        // Half the range, so that no other order of summing can overflow.
        check(value, 2.0 * (self.total + weight))?;
        self.total += weight;
        if weight > 0.0 {
            self.buffer.push((value, weight));
        }
        if self.buffer.len() < self.parts {
            return Ok(());
        }
        let mut carried = Summary::new(self.buffer.drain(..))?;
        for level in &mut self.levels {
            if level.entries().is_empty() {
                *level = carried;
                return Ok(());
            }
            carried = std::mem::take(level).merge(&carried).prune(self.parts);
        }
        self.levels.push(carried);
        Ok(())
    }

    /// The summary of all values so far. Merge it with other sketches' to combine streams.
    pub fn summary(&self) -> Summary<T> {
        let buffered = Summary::new(self.buffer.iter().copied()).unwrap_or_default();
        self.levels.iter().fold(buffered, |all, level| all.merge(level))
    }

    /// The number of entries and buffered values that it holds.
    pub fn size(&self) -> usize {
        self.buffer.len() + self.levels.iter().map(|level| level.entries().len()).sum::<usize>()
    }
}
