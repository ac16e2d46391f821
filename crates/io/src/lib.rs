//! Reads and writes faultrank's files: tables, NumPy arrays, JUnit XML and the history store.

pub mod history;
pub mod suite;
