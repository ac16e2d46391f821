//! Tables in memory: the role of each column, the ids of rows, joins, and results as tables.
//!
//! Data takes one road. A file or a data frame becomes a [`Table`], tables become a job's data,
//! and the job's result becomes [`Records`]. Every rule about columns and ids is here, so it holds
//! for every format. A role or a join is inferred only if the tables allow one reading; otherwise
//! the error names what settles it, from [`ColumnOptions`].
//!
//! | To get | From | Use |
//! | --- | --- | --- |
//! | A classifier's inputs and labels | Outputs, labels, embeddings | [`ClassifierTables`] |
//! | Examples to train on | Features and targets | [`TrainingData`] |
//! | The rows that a model needs | Any table | [`ModelRows`] |
//! | A history of CI runs | Builds, tests and verdicts | [`history::history_in`] |
//! | A suite of numeric tests | Inputs, outputs and labels | [`suite::SuiteTable`] |
//!
//! ```
//! use std::sync::Arc;
//!
//! use faultrank_tables::arrow_array::{ArrayRef, Int64Array, RecordBatch};
//! use faultrank_tables::{ClassifierTables, Data, OutputKind, Table};
//!
//! let logits = ndarray::array![[2.0, 0.1], [0.3, 0.2], [0.0, 4.0]];
//! let column = |values: &[i64]| Arc::new(Int64Array::from(values.to_vec())) as ArrayRef;
//! let batch = RecordBatch::try_from_iter([("id", column(&[2, 0])), ("label", column(&[1, 1]))])?;
//! let labels = Table::from_batches("labels", &batch.schema(), &[batch]);
//!
//! let tables = ClassifierTables {
//!     outputs: Some((Data::array("logits", &logits), OutputKind::Logits)),
//!     labels: vec![labels.into()],
//!     ..ClassifierTables::default()
//! };
//! let data = tables.join()?.into_classifier_data()?;
//! assert_eq!(data.labels.classes(), [Some(1), None, Some(1)]);
//! assert!(data.reading.to_string().ends_with("2 labels joined on `id`; 50% are misclassified"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrow;
mod categorical;
mod classifier;
mod column;
mod data;
mod error;
mod grid;
mod header;
pub mod history;
mod ids;
mod listing;
mod matrix;
pub mod models;
pub mod names;
pub mod number;
mod options;
mod origin;
mod reading;
pub mod results;
mod roles;
mod sheet;
pub mod suite;
mod table;
mod training;
mod values;

pub use classifier::{ClassifierData, ClassifierTables, FeatureTable, JoinedRows, LabelCells};
pub use column::{Column, Field, Kind};
pub use data::{Data, HEAD_ROWS, Source};
pub use error::{Error, Place, listed, quoted};
pub use grid::Grid;
pub use ids::{Ids, Join};
pub use models::ModelRows;
pub use options::ColumnOptions;
pub use origin::Origin;
pub use reading::{Reading, Step};
pub use results::{Records, Value};
pub use roles::classes::OutputKind;
pub use sheet::Sheet;
pub use table::{Header, Table};
pub use training::{Outcome, TrainingData};
pub use {arrow_array, arrow_schema};
