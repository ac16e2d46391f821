//! `faultrank labels review`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use faultrank::inputs::audit::{Ending, Limits};
use faultrank::io::dialogue::ReviewDialogue;
use faultrank::io::{ReviewLedger, open};
use faultrank::report::labels::AuditPage;
use faultrank::tables::names;
use faultrank::tables::results::audit::answer_records;

use super::options::AuditArgs;
use crate::{Context, OutputPath, terminal};

#[derive(clap::Args)]
pub(crate) struct Review {
    /// A table `id,answer`, or an array of classes, to consult in place of you
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Write the labels' file here with its labels corrected; it may be that file itself
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Ask at most this many questions in all
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// Ask about this many random rows, to estimate how many labels are wrong [default: 100, as far
    /// as the budget allows]
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Ask about suspects until less than this share of the latest were wrong
    #[arg(long, value_name = "P", default_value_t = Limits::default().threshold)]
    threshold: f64,
    /// Save each answer here, and resume from it [default without --answers: LABELS.review.json]
    #[arg(long, value_name = "FILE")]
    exchange: Option<OutputPath>,
    /// Write a page with the corrections and the remaining suspects
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    audit: AuditArgs,
}

impl Review {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (rows, texts) = self.audit.read(context)?;
        let usual_log = || ReviewLedger::usual_log(&rows).filter(|_| self.answers.is_none());
        let log = self.exchange.as_deref().map(Path::to_owned).or_else(usual_log);
        ensure!(
            log.is_some() || self.answers.is_some(),
            "the labels come from a pipe, so your answers have no place to be saved; set --exchange"
        );
        let mut ledger = ReviewLedger::new(&rows, log.clone());
        if let Some(out) = &self.out {
            ledger = ledger.with_out(out)?;
        }
        let limits = Limits { budget: self.budget, threshold: self.threshold, sample: self.sample };
        let review = ledger.open(&self.audit.settings(context.seed), &context.progress())?;
        let mut review = review.with_limits(limits)?;
        context.notes(review.audit().notes());
        if let Some(path) = log.filter(|_| !review.log().answers().is_empty()) {
            context
                .note(format_args!("resuming from {}; remove it to start afresh", path.display()));
        }

        let ending = if let Some(path) = &self.answers {
            let table = open(path, names::arrays::ANSWERS)?;
            let answers = rows.answers(table, &self.audit.source.columns())?;
            review.consult(&answers, &context.progress())?
        } else {
            let console = terminal::console();
            let mut person = ReviewDialogue::new(console, &rows.ids, &rows.classes, &texts);
            ledger.converse(&mut review, &mut person)?
        };
        ledger.save(&review)?;
        context.note(ending);
        context.note(review.summary());
        if ending == Ending::Stopped {
            context.note(
                "run this again to carry on; `labels find` lists the suspects without asking",
            );
        }
        if self.out.is_none() && review.summary().corrected > 0 {
            context.note("add --out FILE to write the corrected labels");
        }
        if let Some(path) = &self.report {
            let id = |row| rows.ids.get(row).into_owned();
            self.audit.write_page(AuditPage::of_review(&review, &id), &rows, &texts, path)?;
        }
        context.print(&answer_records(&review, &rows.ids))
    }
}
