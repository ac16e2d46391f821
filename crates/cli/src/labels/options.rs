//! The options that several `labels` commands take.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use faultrank::io::suite::{Executable, RunError, SuiteFile, SuiteOptions};
use faultrank::isonoise::{Isonoise, Number, Posterior, Program};

use crate::Context;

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
}

impl SuiteArgs {
    pub(super) fn read(&self, context: &Context) -> Result<SuiteFile> {
        let options = SuiteOptions { trusted: self.trusted.clone(), inputs: self.inputs.clone() };
        let file = SuiteFile::read(&self.suite, &options)?;
        for name in file.notes() {
            context.note(format_args!("the column `{name}` has no numbers, so it is not an input"));
        }
        Ok(file)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Method {
    /// Each label's probability of being wrong, over all small failure conditions
    #[value(alias = "default")]
    Posterior,
    /// The paper's disagreement between oracles trained on mutants
    Isonoise,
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
    pub(super) fn posterior(&self) -> Posterior {
        Posterior { threshold: self.threshold, ..Posterior::default() }
    }

    pub(super) fn isonoise<'a>(&self, seed: u64, program: Option<&'a Executable>) -> Isonoise<'a> {
        let program = program.map(|program| program as &dyn Program);
        let (threshold, mutants) = (self.disagreement, self.mutants);
        Isonoise { threshold, mutants, seed, program, ..Isonoise::default() }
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
        // A path is taken whole, whatever spaces or backslashes it holds.
        let is_path = Path::new(command).is_file();
        let words = if is_path { Some(vec![command.to_owned()]) } else { shlex::split(command) };
        let Some([program, arguments @ ..]) = words.as_deref() else {
            bail!("`{command}` is not a command; give a program, and close every quote");
        };
        // This fails only if the handler is already there.
        let _ = ctrlc::set_handler(|| Executable::kill_all_and_exit(130));
        let executable = Executable::new(program, arguments).time_limit(self.timeout);
        match executable.output(inputs) {
            Ok(_) => Ok(executable),
            Err(error @ RunError::Start { .. }) => Err(error.into()),
            Err(error) => {
                Err(error).context(format!("`{command}` gave no number for the failing input"))
            }
        }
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
