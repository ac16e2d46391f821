//! The native module of faultrank's Python package.
//!
//! It converts Python objects to the facade's types and back, and holds no logic. The package in
//! `python/` gives it keyword arguments, docstrings and result classes.

mod audit;
mod classifier;
mod data;
mod explain;
mod failure;
mod history;
mod inputs;
mod learner;
mod rankers;
mod records;
mod stats;
mod suite;
mod uncertainty;
mod video;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `faultrank` command with these arguments, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| faultrank_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    work::note_process();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_class::<records::Table>()?;
    audit::register(module)?;
    explain::register(module)?;
    history::register(module)?;
    inputs::register(module)?;
    rankers::register(module)?;
    stats::register(module)?;
    suite::register(module)?;
    uncertainty::register(module)?;
    video::register(module)
}
