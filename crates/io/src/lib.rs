//! Reads and writes faultrank's files: tables, arrays and saved models.
//!
//! | To | Use |
//! | --- | --- |
//! | Read a table of text and numbers | [`Table`] |
//! | Read a matrix with row ids from a table, `.npy` or `.npz` | [`Sheet`] |
//! | Read and join a classifier's outputs, labels and features | [`ClassifierFiles`] |
//! | Read a model, or examples to train one on | [`read_model`], [`TrainingData`] |
//! | Read text that may be gzipped or in UTF-16 | [`read_text`], [`open_text`] |
//! | Write CSV or JSON | [`Records`], [`CsvWriter`] |
//! | Write any file whole or not at all | [`write_whole`], [`write_text`], [`write_npy`] |
//!
//! Every reader takes the path `-` for standard input.

mod classifier;
mod error;
mod formula;
mod ids;
mod listing;
mod models;
mod npy;
mod records;
mod sheet;
mod source;
pub mod suite;
mod table;
mod write;

pub use classifier::{ClassifierData, ClassifierFiles, OutputKind};
pub use error::{Error, Place};
pub use ids::Ids;
pub use models::{TrainingData, read_model, read_prioritiser};
pub use npy::write_npy;
pub use records::{CsvWriter, Records, Value};
pub use sheet::Sheet;
pub use source::{open_text, read_text};
pub use table::{Column, Table, are_alike, are_totals, number};
pub use write::{write_text, write_whole};
