//! Parquet files, read a few columns of a row group to a thread.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchReader};
use bytes::Bytes;
use faultrank_tables::arrow_schema::Schema;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::{Compression, ConvertedType, Type};
use parquet::errors::Result;
use parquet::file::metadata::{PageIndexPolicy, ParquetMetaData, RowGroupMetaData};
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;

use super::columns::{Columns, shared_bytes};
use super::parquet_source::{Rows, Selection, Source};
use crate::csv::MAX_COLUMNS;
use crate::input::{Input, MAX_HELD, check_cells, invalid};

/// The values that are decoded at a time.
const BATCH: usize = 1 << 17;
/// The most parts that a row group's columns, and a column's rows, are cut into.
const PARTS: usize = 64;
/// A column is shared among threads once it has this many bytes for each of two parts.
const BYTES_PER_PART: i64 = 8 << 20;

/// Some leaves, which make up whole fields, of one row group or of some of its rows.
struct Part {
    row_group: usize,
    leaves: Range<usize>,
    rows: Rows,
}

/// What a part gave, and the [`shared_bytes`] of that.
struct Decoded {
    batches: Vec<RecordBatch>,
    shared_bytes: u64,
}

pub(super) fn read(path: &Path, input: Input, is_whole: bool) -> io::Result<Columns> {
    let (source, packed) = match input.length {
        Some(length) => (Source::File(path), length),
        None => {
            let bytes = Bytes::from(input.into_bytes(MAX_HELD)?);
            (Source::Memory(bytes.clone()), bytes.len() as u64)
        }
    };
    let mut metadata = source.metadata(is_whole, PageIndexPolicy::Skip).map_err(damaged)?;
    let leaves = wanted_leaves(metadata.metadata(), is_whole);
    if leaves.len() > MAX_COLUMNS {
        return Err(invalid("it is over the limit of 262,144 columns"));
    }
    check_cells(packed, unpacked_size(metadata.metadata(), &leaves))?;
    let parts = parts(metadata.metadata(), &leaves);
    if parts.iter().any(|part| part.rows != Rows::default()) {
        metadata = source.metadata(is_whole, PageIndexPolicy::Optional).map_err(damaged)?;
    }
    decode(&source, &metadata, &leaves, &parts, packed)
}

/// The parts, in the order of row groups, then of columns, then of rows.
fn parts(metadata: &ParquetMetaData, leaves: &[usize]) -> Vec<Part> {
    let spans = whole_fields(metadata, leaves);
    let mut parts = Vec::new();
    for (row_group, group) in metadata.row_groups().iter().enumerate() {
        for span in &spans {
            for rows in row_ranges(group, &leaves[span.clone()]) {
                parts.push(Part { row_group, leaves: span.clone(), rows });
            }
        }
    }
    parts
}

/// Cuts up a large column, such as one of embeddings, if the file has an index of its pages.
///
/// A damaged index could shift a part's rows unseen. So each part ends on the row that the next one
/// starts with, and the two must agree.
fn row_ranges(group: &RowGroupMetaData, leaves: &[usize]) -> Vec<Rows> {
    let columns = || leaves.iter().map(|&leaf| group.column(leaf));
    let largest = columns().map(|column| column.compressed_size()).max().unwrap_or(0);
    let count = (largest / BYTES_PER_PART).min(group.num_rows()).clamp(1, PARTS as i64) as usize;
    if count == 1 || columns().any(|column| column.offset_index_offset().is_none()) {
        return vec![Rows::default()];
    }
    let start = |part: usize| part * (group.num_rows() as usize / count);
    let end = |part: usize| (part + 1 < count).then(|| start(part + 1));
    (0..count).map(|part| Rows { first: start(part), last: end(part) }).collect()
}

fn decode(
    source: &Source<'_>,
    metadata: &ArrowReaderMetadata,
    leaves: &[usize],
    parts: &[Part],
    packed: u64,
) -> io::Result<Columns> {
    let no_rows =
        Selection { row_groups: Vec::new(), rows: Rows::default(), leaves, batch_rows: 1 };
    let decode_part = |part: &Part| part.decode(source, metadata, &leaves[part.leaves.clone()]);
    let (schema, decoded) = rayon::join(
        || source.reader(metadata, no_rows).map(|reader| reader.schema()),
        || parts.par_iter().with_max_len(1).map(decode_part).collect::<Vec<_>>(),
    );
    let fields = schema.map_err(damaged)?.fields().clone();
    let schema = Schema::new_with_metadata(fields, metadata.schema().metadata().clone());

    let mut roots: Vec<usize> =
        leaves.iter().map(|&leaf| metadata.parquet_schema().get_column_root_idx(leaf)).collect();
    roots.dedup();
    let mut chunks: Vec<Vec<ArrayRef>> = vec![Vec::new(); schema.fields().len()];
    let mut shared_bytes = 0_u64;
    let mut overlap = None;
    for (part, decoded) in parts.iter().zip(decoded) {
        let mut decoded = decoded.map_err(damaged)?;
        if part.rows.first > 0 && decoded.first_row() != overlap {
            return Err(invalid("its index of pages is damaged; save it again"));
        }
        overlap = part.rows.last.and_then(|_| decoded.pop_row());
        let root = metadata.parquet_schema().get_column_root_idx(leaves[part.leaves.start]);
        let first_field = roots.partition_point(|&earlier| earlier < root);
        for batch in &decoded.batches {
            for (chunks, array) in chunks[first_field..].iter_mut().zip(batch.columns()) {
                chunks.push(array.clone());
            }
        }
        shared_bytes = shared_bytes.saturating_add(decoded.shared_bytes);
    }
    check_cells(packed, shared_bytes)?;
    let row_counts = metadata.metadata().row_groups().iter().map(|group| group.num_rows() as usize);
    Columns::new(schema.into(), row_counts.fold(0, usize::saturating_add), chunks)
}

impl Decoded {
    fn first_row(&self) -> Option<RecordBatch> {
        Some(self.batches.first()?.slice(0, 1))
    }

    fn pop_row(&mut self) -> Option<RecordBatch> {
        let batch = self.batches.last_mut()?;
        let others = batch.num_rows().checked_sub(1)?;
        let row = batch.slice(others, 1);
        *batch = batch.slice(0, others);
        Some(row)
    }
}

impl Part {
    fn decode(
        &self,
        source: &Source<'_>,
        metadata: &ArrowReaderMetadata,
        leaves: &[usize],
    ) -> Result<Decoded> {
        let group = metadata.metadata().row_group(self.row_group);
        let values = leaves.iter().map(|&leaf| group.column(leaf).num_values()).max().unwrap_or(0);
        let values_per_row = (values / group.num_rows().max(1)).max(1) as usize;
        let batch_rows = (BATCH / values_per_row).max(1);
        let selection =
            Selection { row_groups: vec![self.row_group], rows: self.rows, leaves, batch_rows };
        // The footer was checked against the limit, so the pages must not hold more than it says.
        let most_batches = group.num_rows().max(0) as usize / batch_rows + 2;
        let mut decoded = Decoded { batches: Vec::new(), shared_bytes: 0 };
        for batch in source.reader(metadata, selection)?.take(most_batches) {
            let batch = batch?;
            decoded.shared_bytes +=
                batch.columns().iter().map(|array| shared_bytes(array)).sum::<u64>();
            decoded.batches.push(batch);
        }
        Ok(decoded)
    }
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
