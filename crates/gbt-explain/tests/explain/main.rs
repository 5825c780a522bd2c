//! Explanations against their definitions.

mod averages;
#[allow(dead_code)]
#[path = "../../../gbt-model/tests/model/random.rs"]
mod random;
mod shapley;
