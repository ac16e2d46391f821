//! Tables in memory: the role of each column, the ids of rows, joins, and results as tables.
//!
//! A file or a data frame becomes [`Data`], some of those become a job's data, and the job's result
//! becomes [`Records`]. Every rule about columns and ids is here, so it holds for every format. A
//! role or a join is inferred only if the tables allow one reading; otherwise the error names the
//! option that settles it, from [`ColumnOptions`].
//!
//! | To get | From | Use |
//! | --- | --- | --- |
//! | A classifier's inputs and labels | Outputs, labels, embeddings | [`ClassifierTables`] |
//! | Examples to train on | Features and targets | [`TrainingData`] |
//! | The rows that a model needs | Any table | [`ModelRows`] |
//! | A history of CI runs | Builds, tests and verdicts | [`history::history_in`] |
//! | A suite of numeric tests | Inputs, outputs and labels | [`suite::SuiteTable`] |
//!
//! # From a table to a job's data
//!
//! Outputs, embeddings and features are *matrices*, with many numbers for each item. Labels, targets
//! and groups are *listings*, with one value for each. A job has one matrix that decides which items
//! there are, and every other table is joined to it. In order, with the module that does each step:
//!
//! 1. **Look at the head** (`data`). A [`Source`] shows its first [`HEAD_ROWS`] rows before the rest
//!    is read. An array has no names or ids, and goes straight to step 5.
//! 2. **Decide the header** (`header`). A first row such as `0,1,2` may be names or data. If its
//!    content does not say which, it is read as data and stays in doubt until step 5.
//! 3. **Give each column a role** (`roles`), from its name (`names`) and its [`Kind`]: a value of the
//!    matrix, the id, or left out.
//! 4. **Read those columns** (`values`). Numbers go straight into one matrix (`matrix`), and text
//!    becomes the codes of categories (`categorical`).
//! 5. **Settle the rows** (`sheet`). Another table's number of rows decides a doubtful header and
//!    blank lines. The deciding matrix has no other to ask, so its content settles them or it is
//!    refused. The result is a [`Sheet`]: a matrix with [`Ids`].
//! 6. **Join** a further matrix by id, or by position if either side has no ids (`ids`). A listing
//!    may have several columns that look like ids, so each is tried against the items (`listing`).
//!    If the items have no ids, a listing's may be their row numbers.
//! 7. **Record** each choice in a [`Reading`], which front ends show as one line.
//!
//! A listing skips steps 3 to 5. Labels, for one, go through `listing::columns`, which finds their
//! column, `listing::join`, `classifier::labels`, which turns cells into classes, and
//! `classifier::misfit`, which refuses labels that fit the outputs far better when shifted.
//!
//! [`TrainingData::new`] is the shortest path through all seven, and [`ClassifierTables::join`] the
//! fullest. A history and a suite are each one table with nothing to join: their modules find
//! columns by name, and read them cell by cell.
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
#[doc(hidden)]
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
