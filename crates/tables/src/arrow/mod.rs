//! Columns that came as Arrow arrays: from Parquet, Arrow IPC, NumPy or a data frame.

pub(crate) mod metadata;
pub(crate) mod typed;
pub(crate) mod values;
