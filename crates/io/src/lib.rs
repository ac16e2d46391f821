//! Turns files into faultrank's tables, and results into files.
//!
//! | To | Use |
//! | --- | --- |
//! | Open a table or an array, in any format | [`open`], [`read_table`] |
//! | Read a matrix with row ids | [`read_sheet`], [`read_features`] |
//! | Read and join a classifier's outputs, labels and features | [`ClassifierFiles`] |
//! | Read a model, or examples to train one on | [`read_model`], [`read_training`] |
//! | Read text that may be gzipped or in UTF-16 | [`read_text`], [`open_text`] |
//! | Write CSV, JSON or Parquet | [`save`], [`OutputFormat`], [`CsvWriter`] |
//! | Change some cells of a user's file | [`Original`] |
//! | Save a review of a classifier's labels, and its corrections | [`ReviewLedger`] |
//! | Ask a person about labels | [`dialogue`] |
//! | Write any file whole or not at all | [`write_whole`], [`write_text`], [`write_npy`] |
//! | Check that no output is an input | [`Files`] |
//!
//! CSV, JSON Lines, `.npy`, `.npz` and safetensors are always read. The feature `parquet` adds
//! Parquet and Arrow IPC, and `xlsx` adds workbooks. Every reader takes the path `-` for standard
//! input. What the columns mean is decided in [`faultrank_tables`], whatever the format.

mod array;
mod classifier;
#[cfg(feature = "parquet")]
mod columnar;
mod csv;
pub mod dialogue;
mod format;
#[cfg(feature = "images")]
mod images;
mod input;
mod json;
mod models;
mod open;
mod original;
mod overwrite;
mod plan;
mod review;
mod save;
pub mod suite;
mod training;
mod write;
#[cfg(feature = "xlsx")]
mod xlsx;

pub use array::npy::write_npy;
pub use classifier::{ClassifierFiles, clip_ids};
pub use csv::CsvWriter;
pub use faultrank_tables::{Error, OutputKind, Place};
#[cfg(feature = "images")]
pub use images::read_thumbnails;
pub use input::{open_text, read_text};
pub use models::{read_applied, read_model, read_model_bytes, read_prioritiser};
pub use open::{open, read_features, read_sheet, read_table};
pub use original::Original;
pub use overwrite::Files;
pub use plan::{read_or_start_plan, read_plan};
pub use review::ReviewLedger;
pub use save::{OutputFormat, save};
pub use training::read_training;
pub use write::{write_text, write_whole};

/// What [`ClassifierFiles`] hold.
pub type ClassifierData = faultrank_tables::ClassifierData<'static>;

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
