//! `faultrank labels check`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use faultrank::io::suite::{Answers, SuiteFile, resume_exchange, save_exchange};
use faultrank::io::{Records, write_text};
use faultrank::isonoise::{Ending, Error, Exchange, FailureCondition, Isolator, Transcript};
use faultrank::report::labels::check_page;

use super::options::{Method, Running, Settings, SuiteArgs};
use super::person::Person;
use crate::Context;

#[derive(clap::Args)]
pub(crate) struct Check {
    #[command(flatten)]
    suite: SuiteArgs,
    /// A table `row,label` to consult in place of you, for just the rows asked about
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// How to choose the questions
    #[arg(long, default_value = "posterior", ignore_case = true)]
    method: Method,
    /// Write the corrected suite here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Ask at most this many questions in all
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// Save each answer here, and resume from it [default without --answers: SUITE.exchange.json]
    #[arg(long, value_name = "FILE")]
    exchange: Option<PathBuf>,
    /// Write a page with the questions, the failure condition and the remaining doubts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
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
        let uses_program = self.method == Method::Isonoise;
        ensure!(uses_program || self.program.is_none(), "only --method isonoise runs --program");
        let file = self.suite.read(context)?;
        let trusted = file.suite().tests()[file.suite().trusted()].inputs();
        let program =
            self.program.as_ref().map(|command| self.running.executable(command, trusted));
        let program = program.transpose()?;
        let posterior = self.settings.posterior();
        let isonoise = self.settings.isonoise(context.seed, program.as_ref());
        let isolator: &dyn Isolator = if uses_program { &isonoise } else { &posterior };

        let transcript = self.ask(context, &file, isolator)?;
        self.write_suite(&file, &transcript)?;
        if let Some(path) = &self.report {
            let (name, doubts) = (self.suite.suite.display(), posterior.rank_after(&transcript)?);
            let id = |row| file.ids().get(row).into_owned();
            write_text(path, &check_page(&name.to_string(), &transcript, &doubts, &id).to_html())?;
        }
        let condition = FailureCondition::learn(&transcript.corrected());
        context
            .note(format_args!("the oracle of the corrected suite says that a test\n{condition}"));
        context.print(&questions(&file, &transcript))
    }

    fn exchange_path(&self) -> Option<PathBuf> {
        let beside_suite = || self.suite.suite.with_added_extension("exchange.json");
        self.exchange.clone().or_else(|| self.answers.is_none().then(beside_suite))
    }

    fn ask(
        &self,
        context: &Context,
        file: &SuiteFile,
        isolator: &dyn Isolator,
    ) -> Result<Transcript> {
        let saved = self.exchange_path();
        let resumed = saved.as_ref().map(|path| resume_exchange(path, file.suite())).transpose()?;
        let start = resumed.unwrap_or_else(|| file.suite().clone().into());
        if let Some(path) = saved.as_ref().filter(|_| !start.answers().is_empty()) {
            context
                .note(format_args!("resuming from {}; remove it to start afresh", path.display()));
        }
        let mut exchange =
            Exchange::new(start, isolator).with_budget(self.budget.unwrap_or(usize::MAX));
        let save = |transcript: &Transcript| {
            saved.as_ref().map_or(Ok(()), |path| save_exchange(path, transcript))
        };

        let ending = if let Some(answers) = &self.answers {
            exchange.run(&mut Answers::read(answers, file)?, |t| save(t).map_err(Error::custom))?
        } else {
            // Before the first question, so that no answer is given that cannot be kept.
            if exchange.next_question()?.is_some() {
                save(exchange.transcript()).context("answers cannot be saved; set --exchange")?;
            }
            let heading = |row| format!("Row {}", file.ids().get(row));
            exchange.run(
                &mut Person::new(file.suite().inputs().clone(), &heading),
                |transcript| {
                    save(transcript)
                        .and_then(|()| self.write_suite(file, transcript))
                        .map_err(Error::custom)
                },
            )?
        };

        let transcript = exchange.transcript();
        let (asked, corrected) = (transcript.answers().len(), transcript.corrections().count());
        context.note(format_args!("{asked} asked, {corrected} corrected; {ending}"));
        if ending == Ending::Stopped {
            context
                .note("run this again to carry on; `labels rank` lists the doubts without asking");
        }
        if corrected > 0 && self.out.is_none() {
            context.note("add --out FILE to write the corrected suite");
        }
        Ok(transcript.clone())
    }

    fn write_suite(
        &self,
        file: &SuiteFile,
        transcript: &Transcript,
    ) -> Result<(), faultrank::io::Error> {
        self.out
            .as_ref()
            .map_or(Ok(()), |path| file.relabelled(&transcript.corrected())?.save(path))
    }
}

fn questions<'a>(file: &'a SuiteFile, transcript: &Transcript) -> Records<'a> {
    let mut records = Records::new(["row", "given", "answer"]);
    for answer in transcript.answers() {
        let given = transcript.given().labels()[answer.row].to_string();
        let reply = answer.label.map(|label| label.to_string());
        records.push([file.id(answer.row), given.into(), reply.into()]);
    }
    records
}
