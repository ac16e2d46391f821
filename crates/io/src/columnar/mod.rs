//! Parquet and Arrow IPC.

mod columns;
mod ipc;
mod parquet;
mod parquet_source;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub(crate) use columns::Columns;
pub(crate) use ipc::write as write_arrow;
pub(crate) use parquet::write as write_parquet;

use crate::format::Format;
use crate::input::{Input, invalid};

/// The columns that a table needs. Bytes within structs, such as images, are left in the file.
pub(crate) fn read(path: &Path, input: Input, format: Format) -> io::Result<Columns> {
    decode(path, input, format, false)
}

/// Every column, to be written again.
pub(crate) fn read_whole(path: &Path, input: Input, format: Format) -> io::Result<Columns> {
    decode(path, input, format, true)
}

fn decode(path: &Path, input: Input, format: Format, is_whole: bool) -> io::Result<Columns> {
    let decode = || match format {
        Format::Parquet => parquet::read(path, input, is_whole),
        _ => ipc::read(input),
    };
    // Both decoders index by what a file says, and panic at some kinds of damage.
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(invalid("it is damaged; save it again")))
}
