//! Scoring against a plain walk, and the model file.

mod combine;
mod file;
mod kept;
mod options;
mod random;
mod scoring;
