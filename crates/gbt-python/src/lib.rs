//! `gbt._native`: converts, forwards with the GIL released, and converts back. The Python package
//! around it turns frames into the plain arrays that it takes.

mod custom;
mod data;
mod diagnostics;
mod error;
mod explain;
mod model;
mod train;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::explain::{grid, partial_dependence, permutation_importance, shap};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::train::{check_names, evaluate, train, train_files};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const version: &str = env!("CARGO_PKG_VERSION");
}
