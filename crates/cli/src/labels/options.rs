//! The options that several `labels` commands take.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::builder::Resettable;
use faultrank::inputs::audit::{self, Outputs, Scorer};
use faultrank::io::suite::{Executable, SuiteFile, SuiteOptions};
use faultrank::io::write_text;
use faultrank::isonoise::{BuiltinIsolator, IsolatorKind, Isonoise, Number, Posterior};
use faultrank::report::labels::AuditPage;
use faultrank::tables::{ColumnOptions, JoinedRows};

use crate::Context;
use crate::inputs::{Looks, Source};

/// What to audit, and how.
#[derive(clap::Args)]
pub(super) struct AuditArgs {
    #[arg(long, value_name = "M", default_value_t, help = format!("How to score: {}", Scorer::ALL.map(Scorer::name).join(", ")))]
    method: Scorer,
    /// The classifier never saw a row's label, as in cross-validation [default: tell from the data]
    #[arg(long, conflicts_with = "in_sample")]
    out_of_sample: bool,
    /// It was trained on these labels, so use only the embeddings and features
    #[arg(long)]
    in_sample: bool,
    #[command(flatten)]
    pub(super) source: Source,
    #[command(flatten)]
    looks: Looks,
}

impl AuditArgs {
    /// The rows, and their texts if there are any.
    pub(super) fn read(&self, context: &Context) -> Result<(JoinedRows<'static>, Vec<String>)> {
        let mut rows = self.source.join(context)?;
        let texts = self.looks.texts_of_rows(&self.source, &mut rows)?;
        context.note(&rows.reading);
        Ok((rows, texts))
    }

    /// Writes a page, with the rows' texts and pictures.
    pub(super) fn write_page(
        &self,
        mut page: AuditPage<'_>,
        rows: &JoinedRows<'_>,
        texts: &[String],
        path: &Path,
    ) -> Result<()> {
        self.looks.fill(&mut page.gallery, &self.source, &rows.ids, texts)?;
        let files: Vec<_> =
            rows.label_cells.iter().map(|cells| cells.path.to_string_lossy()).collect();
        Ok(write_text(path, &page.build(&files.join(", ")).to_html())?)
    }

    pub(super) fn settings(&self, seed: u64) -> audit::Settings {
        let outputs = match (self.out_of_sample, self.in_sample) {
            (true, _) => Outputs::OutOfSample,
            (_, true) => Outputs::InSample,
            _ => Outputs::Unknown,
        };
        audit::Settings { method: self.method, outputs, seed, ..audit::Settings::default() }
    }
}

/// Adapts the options of a [`Source`] to an audit, which needs labels but no outputs.
pub(super) fn with_optional_outputs(option: clap::Arg) -> clap::Arg {
    match option.get_id().as_str() {
        "labels" => option.requires(Resettable::Reset).required(true).help(
            "The labels to check: id,label[,group], or class indices in row order. May be repeated",
        ),
        "groups" | "embeddings" | "temporal" | "features" => option.requires(Resettable::Reset),
        _ => option,
    }
}

#[derive(clap::Args)]
pub(super) struct SuiteArgs {
    /// A table of numeric inputs, `output` and `label`
    pub(super) suite: PathBuf,
    /// The test that is known to fail: its id, or its row from 0 [default: the first]
    #[arg(long, value_name = "ROW")]
    trusted: Option<String>,
    /// The input columns [default: every numeric one but the id and output]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    inputs: Vec<String>,
    /// The column of the tests' ids [default: id, test or name, or else the row's number]
    #[arg(long, value_name = "NAME")]
    id_column: Vec<String>,
    /// The column of the labels [default: label]
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
}

impl SuiteArgs {
    pub(super) fn read(&self, context: &Context) -> Result<SuiteFile> {
        let options = SuiteOptions { trusted: self.trusted.clone(), inputs: self.inputs.clone() };
        let (id_columns, label_column) = (self.id_column.clone(), self.label_column.clone());
        let columns = ColumnOptions { id_columns, label_column, ..ColumnOptions::default() };
        let file = SuiteFile::read_columns(&self.suite, &options, &columns)?;
        context.note(file.reading());
        Ok(file)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method settings")]
pub(super) struct Settings {
    /// posterior: ask while a label's chance of being wrong is above this
    #[arg(long, value_name = "P", default_value_t = Posterior::default().threshold)]
    threshold: f64,
    /// isonoise: the disagreement that a suspect exceeds
    #[arg(long, value_name = "D", default_value_t = Isonoise::default().threshold)]
    disagreement: usize,
    /// isonoise: the mutants of each test
    #[arg(long, value_name = "N", default_value_t = Isonoise::default().mutants)]
    mutants: usize,
}

impl Settings {
    pub(super) fn isolator(&self, kind: IsolatorKind, seed: u64) -> BuiltinIsolator {
        let posterior = Posterior { threshold: self.threshold, ..Posterior::default() };
        let (disagreement, mutants) = (self.disagreement, self.mutants);
        BuiltinIsolator { kind, posterior, disagreement, mutants, seed, program: None }
    }
}

#[derive(clap::Args)]
pub(super) struct Running {
    /// How long one run of a program may take
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    timeout: Duration,
}

impl Running {
    /// The program that `command` names, which must give a number for `inputs`.
    pub(super) fn executable(&self, command: &str, inputs: &[Number]) -> Result<Executable> {
        let executable = Executable::parse(command)?.time_limit(self.timeout);
        // This fails only if the handler is already there.
        let _ = ctrlc::set_handler(|| {
            Executable::kill_all();
            std::process::exit(130)
        });
        let output = executable.output(inputs);
        output.with_context(|| format!("`{command}` gave no number for the failing input"))?;
        Ok(executable)
    }
}

fn seconds(text: &str) -> Result<Duration> {
    let limit = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(!limit.is_zero(), "it must be above 0");
    Ok(limit)
}

/// A test's inputs, as they are typed on the command line.
#[derive(Clone)]
pub(super) struct Inputs(pub(super) Vec<Number>);

impl std::str::FromStr for Inputs {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|w| !w.is_empty());
        let numbers: Vec<Number> = words.map(str::parse).collect::<Result<_, _>>()?;
        ensure!(!numbers.is_empty(), "give the inputs with spaces between them, such as \"3 7\"");
        Ok(Self(numbers))
    }
}
