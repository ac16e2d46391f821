//! Arrow IPC: Feather files, and the streams that Hugging Face `datasets` saves.

use std::io::{self, Write};

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_ipc::{Block, Message};
use faultrank_tables::arrow_schema::SchemaRef;

use super::columns::{Columns, shared_bytes};
use crate::input::{Input, MAX_HELD, check_cells, invalid};

pub(super) fn read(input: Input) -> io::Result<Columns> {
    let bytes = Buffer::from_vec(input.into_bytes(MAX_HELD)?);
    let contents =
        if bytes.starts_with(b"ARROW1") { file_contents(&bytes) } else { stream_contents(&bytes) };
    let (schema, blocks) = contents.ok_or_else(damaged)?;

    let mut parts = Vec::new();
    let mut unpacked = 0_u64;
    for block in &blocks {
        let (message, part) = message_in(&bytes, block).ok_or_else(damaged)?;
        let body = &part[block.metaDataLength() as usize..];
        unpacked = unpacked.saturating_add(unpacked_size(&message, body).ok_or_else(damaged)?);
        parts.push((block, message, part));
    }
    check_cells(bytes.len() as u64, unpacked)?;

    let mut chunks = vec![Vec::new(); schema.fields().len()];
    let version =
        parts.first().map_or(arrow_ipc::MetadataVersion::V5, |(_, first, _)| first.version());
    let (mut decoder, mut rows) = (FileDecoder::new(schema.clone(), version), 0);
    for (block, message, part) in parts {
        if message.header_as_dictionary_batch().is_some() {
            decoder.read_dictionary(block, &part).map_err(invalid)?;
        } else if let Some(batch) = decoder.read_record_batch(block, &part).map_err(invalid)? {
            rows += batch.num_rows();
            chunks.iter_mut().zip(batch.columns()).for_each(|(all, own)| all.push(own.clone()));
        }
    }
    check_cells(
        bytes.len() as u64,
        chunks.iter().flatten().map(|chunk| shared_bytes(chunk)).sum(),
    )?;
    Columns::new(schema, rows, chunks)
}

/// The schema and the blocks that a file's footer lists.
fn file_contents(bytes: &[u8]) -> Option<(SchemaRef, Vec<Block>)> {
    let (rest, trailer) = bytes.split_last_chunk()?;
    let footer = rest.get(rest.len().checked_sub(read_footer_length(*trailer).ok()?)?..)?;
    let footer = arrow_ipc::root_as_footer(footer).ok()?;
    let blocks = [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
    Some((schema(footer.schema()?)?, blocks.copied().collect()))
}

/// The schema of a stream, which is its first message, and the blocks of the others.
fn stream_contents(bytes: &[u8]) -> Option<(SchemaRef, Vec<Block>)> {
    let (mut found, mut blocks, mut offset) = (None, Vec::new(), 0);
    while let Some((message, length)) = message_at(bytes.get(offset..)?) {
        match message.header_as_schema() {
            Some(own) => found = schema(own),
            None => blocks.push(Block::new(offset as i64, length as i32, message.bodyLength())),
        }
        offset = offset.checked_add(length)?.checked_add(message.bodyLength().try_into().ok()?)?;
    }
    // Without its end marker, a stream that was cut between two batches would lose rows unseen.
    (bytes[offset..] == [0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0]).then_some((found?, blocks))
}

fn schema(stored: arrow_ipc::Schema<'_>) -> Option<SchemaRef> {
    arrow_ipc::convert::try_fb_to_schema(stored).ok().map(Into::into)
}

/// The message that starts `bytes`, and its length with its marker but without its body.
fn message_at(bytes: &[u8]) -> Option<(Message<'_>, usize)> {
    let (length, rest) = bytes.strip_prefix(&[0xff; 4])?.split_first_chunk()?;
    let length = u32::from_le_bytes(*length) as usize;
    Some((arrow_ipc::root_as_message(rest.get(..length)?).ok()?, 8 + length))
}

/// A block's message, and all of its bytes.
fn message_in<'a>(bytes: &'a Buffer, block: &Block) -> Option<(Message<'a>, Buffer)> {
    let start = usize::try_from(block.offset()).ok()?;
    let length = usize::try_from(block.metaDataLength())
        .ok()?
        .checked_add(block.bodyLength().try_into().ok()?)?;
    let (message, _) = message_at(bytes.get(start..start.checked_add(length)?)?)?;
    Some((message, bytes.slice_with_length(start, length)))
}

/// The memory that a batch says it needs. The decoder would set that much aside unasked.
fn unpacked_size(message: &Message<'_>, body: &[u8]) -> Option<u64> {
    let batch = message
        .header_as_record_batch()
        .or_else(|| message.header_as_dictionary_batch()?.data())?;
    let values =
        batch.nodes()?.iter().map(|node| node.length() as u64).fold(0, u64::saturating_add);
    let mut bytes = 0_u64;
    for buffer in batch.buffers()?.iter().filter(|buffer| buffer.length() > 0) {
        let start = usize::try_from(buffer.offset()).ok()?;
        let content = body.get(start..start.checked_add(buffer.length() as usize)?)?;
        // A compressed buffer starts with its unpacked length, or with −1 if it is stored as it is.
        let stated = batch
            .compression()
            .and_then(|_| content.first_chunk().copied())
            .map(i64::from_le_bytes);
        bytes = bytes.saturating_add(stated.unwrap_or(0).max(buffer.length()) as u64);
    }
    Some(bytes.max(values.max(batch.length() as u64).saturating_mul(8)))
}

fn damaged() -> io::Error {
    invalid("this Arrow file is cut off or damaged; save it again")
}

/// Writes a batch as a file, or else as a stream.
pub(crate) fn write(batch: &RecordBatch, as_file: bool, out: &mut dyn Write) -> io::Result<()> {
    let written = if as_file {
        FileWriter::try_new(out, &batch.schema())
            .and_then(|mut file| file.write(batch).and_then(|()| file.finish()))
    } else {
        StreamWriter::try_new(out, &batch.schema())
            .and_then(|mut file| file.write(batch).and_then(|()| file.finish()))
    };
    written.map_err(io::Error::other)
}
