//! Tables of text, read as people save them.
//!
//! Commas, semicolons, tabs or bars may separate cells. The file may be gzipped, in UTF-16, have
//! any line ends, blank rows, and a title above the header. Cells lose the spaces around them.
//!
//! `layout` works out how a file is written from its first rows (`sample`, `header`). `blocks` then
//! cuts the rest into pieces that threads parse, as text (`cells`) or straight into numbers
//! (`numeric`). `source` ties these together.

mod blocks;
mod cells;
mod edit;
mod formula;
mod header;
mod layout;
mod numeric;
mod sample;
mod source;
mod write;

pub(crate) use blocks::Blocks;
pub(crate) use edit::{check_same_layout, edit};
pub(crate) use sample::MAX_COLUMNS;
pub(crate) use source::{CsvSource, MAX_BYTES};
pub use write::CsvWriter;
