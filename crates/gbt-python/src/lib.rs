//! `gbt._native`: converts, forwards with the GIL released, and converts back. The Python package
//! around it turns frames into the arrays that it takes.

mod arrow;
mod caller;
mod custom;
mod data;
mod diagnostics;
mod error;
mod explain;
mod files;
mod job;
mod lent;
mod model;
mod objects;
mod options;
mod report;
mod train;
mod trained;
mod workers;

use pyo3::prelude::*;

/// Runs the `gbt` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| gbt_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::arrow::{ArrowColumn, arrow_columns};
    #[pymodule_export]
    use crate::command;
    #[pymodule_export]
    use crate::explain::{grid, partial_dependence, permutation_importance, shap};
    #[pymodule_export]
    use crate::files::require_columns;
    #[pymodule_export]
    use crate::job::check_names;
    #[pymodule_export]
    use crate::model::{Model, evaluate};
    #[pymodule_export]
    use crate::objects::factorize;
    #[pymodule_export]
    use crate::report::{
        dependence_chart, importance_chart, learning_curves, recorded_curves, report, shap_chart,
        write_text,
    };
    #[pymodule_export]
    use crate::train::{train, train_batches, train_files};
    #[pymodule_export]
    use crate::workers::{PeerError, Worker};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const version: &str = env!("CARGO_PKG_VERSION");
}
