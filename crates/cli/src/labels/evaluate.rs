//! `faultrank labels evaluate`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use faultrank::Progress;
use faultrank::io::suite::read_trials;
use faultrank::io::write_text;
use faultrank::isonoise::{Experiment, Isolator, IsolatorKind, Learn2Fix, Trial, evaluate};
use faultrank::report::labels::evaluation_page;
use faultrank::tables::suite::evaluation_records;

use super::options::{Inputs, Running, Settings};
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Evaluate {
    /// A table `subject,noise,run,inputs,output,given_label,true_label`
    #[arg(required_unless_present = "program", conflicts_with = "program")]
    trials: Option<PathBuf>,
    /// In place of a table: a buggy program, from which Learn2Fix makes the suites
    #[arg(long, value_name = "CMD", requires_all = ["reference", "failing"])]
    program: Option<String>,
    /// Its correct version
    #[arg(long, value_name = "CMD", requires = "program")]
    reference: Option<String>,
    /// Inputs on which the two differ, such as "3 7"
    #[arg(long, value_name = "INPUT", allow_hyphen_values = true, requires = "program")]
    failing: Option<Inputs>,
    /// The shares of labels to invert
    #[arg(long, value_name = "SHARES", value_delimiter = ',', requires = "program",
          default_values_t = Experiment::default().noise_levels)]
    noise: Vec<f64>,
    /// The suites to make at each noise level
    #[arg(long, value_name = "N", default_value_t = Experiment::default().runs, requires = "program")]
    runs: usize,
    /// Write a page with box plots
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    settings: Settings,
}

impl Evaluate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let progress = context.progress();
        let (name, trials) = self.trials(context.seed, &progress)?;
        let isolators = IsolatorKind::ALL.map(|kind| self.settings.isolator(kind, context.seed));
        let methods =
            isolators.each_ref().map(|method| (method.kind.name(), method as &dyn Isolator));
        let evaluation = evaluate(&trials, &methods, &progress)?;
        drop(progress);
        context.note(format_args!("checked {} suites from {name}", trials.len()));
        if let Some(path) = &self.report {
            write_text(path, &evaluation_page(&name, &evaluation).to_html())?;
        }
        context.print(&evaluation_records(&evaluation))
    }

    fn trials(&self, seed: u64, progress: &dyn Progress) -> Result<(String, Vec<Trial>)> {
        match (&self.trials, &self.program, &self.reference, &self.failing) {
            (Some(path), ..) => Ok((path.display().to_string(), read_trials(path)?)),
            (None, Some(name), Some(reference), Some(Inputs(failing))) => {
                let program = self.running.executable(name, failing)?;
                let reference = self.running.executable(reference, failing)?;
                let learning = Learn2Fix { seed, ..Learn2Fix::default() };
                let experiment =
                    Experiment { noise_levels: self.noise.clone(), runs: self.runs, learning };
                let trials = experiment.trials(name, &program, &reference, failing, progress)?;
                Ok((name.clone(), trials))
            }
            _ => bail!("give a table of suites, or --program, --reference and --failing"),
        }
    }
}
