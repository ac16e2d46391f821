//! Opens a Parquet file's footer, and decoders for parts of it.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use faultrank_tables::arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::errors::Result;
use parquet::file::metadata::{PageIndexPolicy, ParquetStatisticsPolicy};
use parquet::file::reader::ChunkReader;

/// Where each thread finds the content.
pub(super) enum Source<'a> {
    File(&'a Path),
    Memory(Bytes),
}

/// A stretch of rows. The default is all of them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Rows {
    pub(super) first: usize,
    /// The last row, unless the stretch runs to the end.
    pub(super) last: Option<usize>,
}

/// What one decoder reads.
pub(super) struct Selection<'a> {
    pub(super) row_groups: Vec<usize>,
    pub(super) rows: Rows,
    pub(super) leaves: &'a [usize],
    pub(super) batch_rows: usize,
}

impl Source<'_> {
    /// The footer, with the positions of pages if `page_index` asks for them.
    ///
    /// Unless the file `is_whole` and so to be written again, texts are read as views, which share a
    /// dictionary's values instead of copying one for each row.
    pub(super) fn metadata(
        &self,
        is_whole: bool,
        page_index: PageIndexPolicy,
    ) -> Result<ArrowReaderMetadata> {
        let options = ArrowReaderOptions::new()
            .with_offset_index_policy(page_index)
            .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let stored = match self {
            Self::File(path) => ArrowReaderMetadata::load(&File::open(path)?, options)?,
            Self::Memory(bytes) => ArrowReaderMetadata::load(bytes, options)?,
        };
        let to_read = |field| as_decoded(field, !is_whole);
        let fields: Vec<_> = stored.schema().fields().iter().map(to_read).collect();
        let schema = Schema::new_with_metadata(fields, stored.schema().metadata().clone());
        let options = ArrowReaderOptions::new().with_schema(schema.into());
        ArrowReaderMetadata::try_new(stored.metadata().clone(), options)
    }

    pub(super) fn reader(
        &self,
        metadata: &ArrowReaderMetadata,
        selection: Selection<'_>,
    ) -> Result<ParquetRecordBatchReader> {
        match self {
            // A file is opened again for each reader, as its clones would share one position.
            Self::File(path) => selection.reader(File::open(path)?, metadata),
            Self::Memory(bytes) => selection.reader(bytes.clone(), metadata),
        }
    }
}

impl Selection<'_> {
    fn reader(
        self,
        content: impl ChunkReader + 'static,
        metadata: &ArrowReaderMetadata,
    ) -> Result<ParquetRecordBatchReader> {
        let mask = ProjectionMask::leaves(metadata.parquet_schema(), self.leaves.iter().copied());
        let mut builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(content, metadata.clone())
                .with_row_groups(self.row_groups)
                .with_projection(mask)
                .with_batch_size(self.batch_rows);
        if self.rows.first > 0 {
            builder = builder.with_offset(self.rows.first);
        }
        if let Some(last) = self.rows.last {
            builder = builder.with_limit(last + 1 - self.rows.first);
        }
        builder.build()
    }
}

/// A field with the types that the decoder is to give it.
fn as_decoded(field: &FieldRef, with_views: bool) -> FieldRef {
    let nested = |field| as_decoded(field, with_views);
    let kind = match field.data_type() {
        DataType::Utf8 | DataType::LargeUtf8 if with_views => DataType::Utf8View,
        DataType::Binary | DataType::LargeBinary if with_views => DataType::BinaryView,
        // pandas saves a category of truth values so, and the decoder cannot rebuild one.
        DataType::Dictionary(_, values) if **values == DataType::Boolean => DataType::Boolean,
        DataType::Struct(children) => DataType::Struct(children.iter().map(nested).collect()),
        DataType::List(item) => DataType::List(nested(item)),
        DataType::LargeList(item) => DataType::LargeList(nested(item)),
        _ => return field.clone(),
    };
    Arc::new(Field::clone(field).with_data_type(kind))
}
