//! Where a feature family's values are: in memory, or behind a reader.

use std::fmt::Debug;
use std::sync::Arc;

use faultrank_core::{Columns, Error, Features};

use crate::matrices::pick;

/// Embeddings that are read only when they are needed, such as an array in a large file. See
/// [`Inputs::with_embeddings_from`](crate::Inputs::with_embeddings_from).
pub trait RowReader: Debug + Send + Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The columns' names, or their count.
    fn columns(&self) -> &Columns;

    /// These rows, in this order. Each is below [`rows`](Self::rows).
    ///
    /// # Errors
    /// If they cannot be read. Wrap your own error with [`Error::custom`].
    fn read_rows(&self, rows: &[usize]) -> Result<Features<'static>, Error>;
}

#[derive(Clone, Debug)]
pub(crate) enum FeatureStore<'a> {
    InMemory(Features<'a>),
    OnDemand(Arc<dyn RowReader>),
}

impl FeatureStore<'_> {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::InMemory(features) => features.rows(),
            Self::OnDemand(reader) => reader.rows(),
        }
    }

    pub(crate) fn columns(&self) -> &Columns {
        match self {
            Self::InMemory(features) => features.columns(),
            Self::OnDemand(reader) => reader.columns(),
        }
    }

    /// The same values, borrowed.
    pub(crate) fn view(&self) -> FeatureStore<'_> {
        match self {
            Self::InMemory(features) => FeatureStore::InMemory(features.view()),
            Self::OnDemand(reader) => FeatureStore::OnDemand(Arc::clone(reader)),
        }
    }

    /// A store of just these rows. Nothing is read.
    pub(crate) fn select_rows(&self, rows: &[usize]) -> FeatureStore<'static> {
        match self {
            Self::InMemory(features) => FeatureStore::InMemory(features.select_rows(rows)),
            Self::OnDemand(reader) => {
                let selection = Selection { whole: Arc::clone(reader), rows: rows.to_vec() };
                FeatureStore::OnDemand(Arc::new(selection))
            }
        }
    }

    /// A copy of these rows, in memory.
    pub(crate) fn read_rows(&self, rows: &[usize]) -> Result<Features<'static>, Error> {
        match self {
            Self::InMemory(features) => Ok(features.select_rows(rows)),
            Self::OnDemand(reader) => {
                let features = reader.read_rows(rows)?;
                Error::check_length("rows that were read", rows.len(), features.rows())?;
                let width = features.columns().len();
                Error::check_length("columns that were read", reader.columns().len(), width)?;
                Ok(features)
            }
        }
    }
}

/// Some rows of another reader.
#[derive(Debug)]
struct Selection {
    whole: Arc<dyn RowReader>,
    rows: Vec<usize>,
}

impl RowReader for Selection {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn columns(&self) -> &Columns {
        self.whole.columns()
    }

    fn read_rows(&self, rows: &[usize]) -> Result<Features<'static>, Error> {
        self.whole.read_rows(&pick(&self.rows, rows))
    }
}
