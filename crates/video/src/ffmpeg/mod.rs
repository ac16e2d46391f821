//! Running the `ffmpeg` program.

mod command;
mod damage;
mod outcome;
mod sample;
mod stream;

pub(crate) use command::file_size;
pub(crate) use outcome::Outcome;
pub(crate) use sample::{batches, sample_batch};
pub(crate) use stream::{Writer, each_frame, probe};
