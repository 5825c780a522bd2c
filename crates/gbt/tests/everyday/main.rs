//! The facade as programs use it.

mod pitfalls;
mod streaming;
