//! Parquet files, read a few columns of a row group to a thread.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchReader};
use bytes::Bytes;
use faultrank_tables::arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::{Compression, ConvertedType, Type};
use parquet::errors::Result;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::ChunkReader;
use rayon::prelude::*;

use super::columns::Columns;
use crate::csv::MAX_COLUMNS;
use crate::input::{Input, MAX_HELD, check_cells, invalid};

/// The values that are decoded at a time, and the parts that a row group is cut into.
const BATCH: usize = 1 << 17;
const PARTS: usize = 64;

/// Where each thread finds the content.
enum Content<'a> {
    File(&'a Path),
    Memory(Bytes),
}

/// Some leaves, which make up whole fields, of one row group.
struct Part {
    row_group: usize,
    leaves: Range<usize>,
}

pub(super) fn read(path: &Path, input: Input, is_whole: bool) -> io::Result<Columns> {
    let (content, packed) = match input.length {
        Some(length) => (Content::File(path), length),
        None => {
            let bytes = Bytes::from(input.into_bytes(MAX_HELD)?);
            (Content::Memory(bytes.clone()), bytes.len() as u64)
        }
    };
    let metadata = content.metadata(is_whole).map_err(damaged)?;
    let leaves = wanted_leaves(metadata.metadata(), is_whole);
    if leaves.len() > MAX_COLUMNS {
        return Err(invalid("it is over the limit of 262,144 columns"));
    }
    check_cells(packed, unpacked_size(metadata.metadata(), &leaves))?;
    decode(&content, &metadata, &leaves, packed)
}

fn decode(
    content: &Content<'_>,
    metadata: &ArrowReaderMetadata,
    leaves: &[usize],
    packed: u64,
) -> io::Result<Columns> {
    let schema = content.reader(metadata, Vec::new(), leaves, 1).map_err(damaged)?.schema();
    let schema =
        Schema::new_with_metadata(schema.fields().clone(), metadata.schema().metadata().clone());
    let row_groups = metadata.metadata().row_groups();
    let spans = whole_fields(metadata.metadata(), leaves);
    let parts: Vec<Part> = (0..row_groups.len())
        .flat_map(|row_group| {
            spans.iter().map(move |leaves| Part { row_group, leaves: leaves.clone() })
        })
        .collect();
    let read_part = |part: &Part| -> Result<Vec<RecordBatch>> {
        let (group, leaves) = (&row_groups[part.row_group], &leaves[part.leaves.clone()]);
        let values = leaves.iter().map(|&leaf| group.column(leaf).num_values()).max().unwrap_or(0);
        let rows = BATCH / (values / group.num_rows().max(1)).max(1) as usize;
        let reader = content.reader(metadata, vec![part.row_group], leaves, rows.max(1))?;
        // The footer was checked against the limit, so the pages must not hold more than it says.
        let most = group.num_rows().max(0) as usize / rows.max(1) + 2;
        Ok(reader.take(most).collect::<Result<_, _>>()?)
    };
    let decoded: Vec<_> = parts.par_iter().with_max_len(1).map(read_part).collect();

    let mut chunks: Vec<Vec<ArrayRef>> = vec![Vec::new(); schema.fields().len()];
    let mut first_field = 0;
    for (part, batches) in parts.iter().zip(decoded) {
        let batches = batches.map_err(damaged)?;
        if part.leaves.start == 0 {
            first_field = 0;
        }
        for batch in &batches {
            chunks[first_field..]
                .iter_mut()
                .zip(batch.columns())
                .for_each(|(all, own)| all.push(own.clone()));
        }
        first_field += batches.first().map_or(0, RecordBatch::num_columns);
    }
    let rows =
        row_groups.iter().map(|group| group.num_rows() as usize).fold(0, usize::saturating_add);
    Columns::new(schema.into(), rows, chunks, packed)
}

impl Content<'_> {
    /// The footer. Unless the file `is_whole` and so to be written again, texts are read as views,
    /// which share a dictionary's values instead of copying one for each row.
    fn metadata(&self, is_whole: bool) -> Result<ArrowReaderMetadata> {
        let stored = match self {
            Self::File(path) => {
                ArrowReaderMetadata::load(&File::open(path)?, ArrowReaderOptions::new())?
            }
            Self::Memory(bytes) => ArrowReaderMetadata::load(bytes, ArrowReaderOptions::new())?,
        };
        let to_read = |field| as_decoded(field, !is_whole);
        let fields: Vec<_> = stored.schema().fields().iter().map(to_read).collect();
        let schema = Schema::new_with_metadata(fields, stored.schema().metadata().clone());
        let options = ArrowReaderOptions::new().with_schema(schema.into());
        ArrowReaderMetadata::try_new(stored.metadata().clone(), options)
    }

    fn reader(
        &self,
        metadata: &ArrowReaderMetadata,
        row_groups: Vec<usize>,
        leaves: &[usize],
        batch_rows: usize,
    ) -> Result<ParquetRecordBatchReader> {
        fn build<T: ChunkReader + 'static>(
            builder: ParquetRecordBatchReaderBuilder<T>,
            row_groups: Vec<usize>,
            leaves: &[usize],
            batch_rows: usize,
        ) -> Result<ParquetRecordBatchReader> {
            let mask = ProjectionMask::leaves(builder.parquet_schema(), leaves.iter().copied());
            builder
                .with_row_groups(row_groups)
                .with_projection(mask)
                .with_batch_size(batch_rows)
                .build()
        }
        // A file is opened again for each reader, as its clones would share one position.
        let metadata = metadata.clone();
        match self {
            Self::File(path) => {
                let builder =
                    ParquetRecordBatchReaderBuilder::new_with_metadata(File::open(path)?, metadata);
                build(builder, row_groups, leaves, batch_rows)
            }
            Self::Memory(bytes) => {
                let builder =
                    ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), metadata);
                build(builder, row_groups, leaves, batch_rows)
            }
        }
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

/// Every leaf, but for the raw bytes that `datasets` keeps beside an image's or a sound's path.
fn wanted_leaves(metadata: &ParquetMetaData, is_whole: bool) -> Vec<usize> {
    let schema = metadata.file_metadata().schema_descr();
    let is_media = |leaf: usize| {
        let column = schema.column(leaf);
        column.physical_type() == Type::BYTE_ARRAY
            && column.converted_type() == ConvertedType::NONE
            && matches!(column.path().parts(), [_, last] if last == "bytes")
    };
    (0..schema.num_columns()).filter(|&leaf| is_whole || !is_media(leaf)).collect()
}

/// Up to [`PARTS`] spans of `leaves`, none of which cuts a field in two.
fn whole_fields(metadata: &ParquetMetaData, leaves: &[usize]) -> Vec<Range<usize>> {
    let field = |at: usize| metadata.file_metadata().schema_descr().get_column_root_idx(leaves[at]);
    let (mut spans, mut start) = (Vec::new(), 0);
    for end in 1..=leaves.len() {
        let is_full = end - start >= leaves.len().div_ceil(PARTS);
        if end == leaves.len() || is_full && field(end) != field(end - 1) {
            spans.push(start..end);
            start = end;
        }
    }
    spans
}

/// The memory that the footer says these leaves need.
fn unpacked_size(metadata: &ParquetMetaData, leaves: &[usize]) -> u64 {
    let mut total = 0_u64;
    for group in metadata.row_groups() {
        for column in leaves.iter().map(|&leaf| group.column(leaf)) {
            let width = match column.column_type() {
                Type::BYTE_ARRAY => 16,
                _ => column.column_descr().type_length().max(8) as u64,
            };
            let values = (column.num_values() as u64).max(group.num_rows() as u64);
            total = total.saturating_add(
                values.saturating_mul(width).max(column.uncompressed_size() as u64),
            );
        }
    }
    total
}

fn damaged(cause: parquet::errors::ParquetError) -> io::Error {
    invalid(format!("it is cut off, damaged or of a kind that is not read ({cause})"))
}

/// Writes a batch with Snappy, which every reader knows.
pub(crate) fn write(batch: &RecordBatch, out: &mut dyn Write) -> io::Result<()> {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties))?;
    writer.write(batch)?;
    out.write_all(&writer.into_inner()?)
}
