//! What every command shares: the global options, and where results and notes go.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::Result;
use faultrank::io::{OutputFormat, write_whole};
use faultrank::tables::Records;

use crate::progress::Bar;
use crate::terminal;

/// The options that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Context {
    /// Seeds every random choice
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub(crate) seed: u64,
    /// Threads to use; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// How to print results [default: table on a terminal, csv otherwise]
    #[arg(long, global = true, ignore_case = true)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Table,
    Csv,
    Json,
    Jsonl,
    Parquet,
}

impl Format {
    /// `None` for a table, which is only for a person to read.
    fn for_programs(self) -> Option<OutputFormat> {
        match self {
            Self::Table => None,
            Self::Csv => Some(OutputFormat::Csv),
            Self::Json => Some(OutputFormat::Json),
            Self::Jsonl => Some(OutputFormat::JsonLines),
            Self::Parquet => Some(OutputFormat::Parquet),
        }
    }
}

impl Context {
    pub(crate) fn start_threads(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        Ok(())
    }

    /// The format that was asked for, or else the one that suits standard output.
    pub(crate) fn format(&self) -> Format {
        self.format.unwrap_or(if io::stdout().is_terminal() { Format::Table } else { Format::Csv })
    }

    /// Prints a command's result.
    pub(crate) fn print(&self, records: &Records<'_>) -> Result<()> {
        self.write(|out| match self.format().for_programs() {
            Some(format) => format.write(records, out),
            None => write!(out, "{records}"),
        })
    }

    /// Saves a command's result in `out`, or prints it if there is no such file to write.
    pub(crate) fn print_or_save(&self, records: &Records<'_>, out: Option<&Path>) -> Result<()> {
        let Some(path) = out else { return self.print(records) };
        Ok(write_whole(path, |out| self.format_of(path).write(records, out))?)
    }

    /// The format that was asked for, or else the one that a file's name asks for.
    pub(crate) fn format_of(&self, path: &Path) -> OutputFormat {
        self.format.and_then(Format::for_programs).unwrap_or(OutputFormat::of(path))
    }

    /// Prints lines for a person to read, with control characters made harmless.
    pub(crate) fn print_text(&self, text: impl Display) -> Result<()> {
        let text = text.to_string();
        self.write(|out| {
            text.lines().try_for_each(|line| writeln!(out, "{}", terminal::harmless(line)))
        })
    }

    /// Writes to standard output as is. Unlike `println!`, it does not panic on a closed pipe.
    pub(crate) fn write(
        &self,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = content(&mut out).and_then(|()| out.flush());
        Ok(written
            .map_err(|cause| faultrank::io::Error::write("standard output".as_ref(), cause))?)
    }

    /// Tells the user something beside the result, on standard error.
    pub(crate) fn note(&self, message: impl Display) {
        terminal::tell("note", message);
    }

    pub(crate) fn notes(&self, notes: impl IntoIterator<Item = impl Display>) {
        notes.into_iter().for_each(|note| self.note(note));
    }

    /// A progress bar that appears on a terminal once work has taken a while. Drop it before
    /// printing.
    pub(crate) fn progress(&self) -> Bar {
        Bar::new()
    }
}
