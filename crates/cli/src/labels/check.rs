//! `faultrank labels check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use faultrank::io::dialogue::SuiteDialogue;
use faultrank::io::suite::{Answers, Ledger, SuiteFile};
use faultrank::io::write_text;
use faultrank::isonoise::{
    Ending, Error, Exchange, FailureCondition, Isolator, IsolatorKind, Transcript,
};
use faultrank::report::labels::check_page;
use faultrank::tables::suite::question_records;

use super::options::{Running, Settings, SuiteArgs};
use crate::{Context, OutputPath, terminal};

#[derive(clap::Args)]
pub(crate) struct Check {
    #[command(flatten)]
    suite: SuiteArgs,
    /// A table `row,label` to consult in place of you, for just the rows asked about
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// How to choose the questions: posterior, or the paper's isonoise
    #[arg(long, default_value_t)]
    method: IsolatorKind,
    /// Write the suite here with its labels corrected; it may be the suite itself
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Ask at most this many questions in all
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// Save each answer here, and resume from it [default without --answers: SUITE.exchange.json]
    #[arg(long, value_name = "FILE")]
    exchange: Option<OutputPath>,
    /// Write a page with the questions, the failure condition and the remaining doubts
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    /// isonoise: the program under test, to give mutants their real outputs
    #[arg(long, value_name = "CMD")]
    program: Option<String>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    settings: Settings,
}

impl Check {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        ensure!(
            self.answers.is_some() || self.suite.suite != Path::new("-"),
            "standard input cannot hold both the suite and your replies; give a file, or --answers"
        );
        let file = self.suite.read(context)?;
        let mut isolator = self.settings.isolator(self.method, context.seed);
        if let Some(command) = &self.program {
            ensure!(self.method == IsolatorKind::Isonoise, Error::UnusedProgram);
            let trusted = file.suite().tests()[file.suite().trusted()].inputs();
            isolator.program = Some(Arc::new(self.running.executable(command, trusted)?));
        }
        let transcript = self.ask(context, &file, &isolator)?;
        if let Some(path) = &self.report {
            let name = self.suite.suite.to_string_lossy();
            let doubts = isolator.posterior.rank_after(&transcript)?;
            let id = |row| file.ids().get(row).into_owned();
            write_text(path, &check_page(&name, &transcript, &doubts, &id).to_html())?;
        }
        let condition = FailureCondition::learn(&transcript.corrected());
        context
            .note(format_args!("the oracle of the corrected suite says that a test\n{condition}"));
        context.print(&question_records(&file, &transcript))
    }

    fn exchange_path(&self) -> Option<PathBuf> {
        match (&self.exchange, &self.answers) {
            (Some(path), _) => Some(path.to_path_buf()),
            (None, None) => Some(self.suite.suite.with_added_extension("exchange.json")),
            (None, Some(_)) => None,
        }
    }

    fn ask(
        &self,
        context: &Context,
        file: &SuiteFile,
        isolator: &dyn Isolator,
    ) -> Result<Transcript> {
        let saved = self.exchange_path();
        let mut ledger = Ledger::new(file, saved.clone(), self.out.as_deref().map(Path::to_owned))?;
        let start = ledger.resume()?;
        if let Some(path) = saved.as_ref().filter(|_| !start.answers().is_empty()) {
            context
                .note(format_args!("resuming from {}; remove it to start afresh", path.display()));
        }
        let mut exchange =
            Exchange::new(start, isolator).with_budget(self.budget.unwrap_or(usize::MAX));

        let ending = if let Some(path) = &self.answers {
            ledger.consult(&mut exchange, &mut Answers::read(path, file)?)?
        } else {
            let heading = |row| format!("Row {}", file.ids().get(row));
            let inputs = file.suite().inputs().clone();
            let mut person = SuiteDialogue::new(terminal::console(), inputs, &heading);
            ledger.converse(&mut exchange, &mut person)?
        };
        let transcript = exchange.transcript();
        context.note(format_args!("{transcript}; {ending}"));
        if ending == Ending::Stopped {
            context
                .note("run this again to carry on; `labels rank` lists the doubts without asking");
        }
        if transcript.corrections().next().is_some() && self.out.is_none() {
            context.note("add --out FILE to write the corrected suite");
        }
        Ok(transcript.clone())
    }
}
