//! `faultrank inputs rank`.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::inputs::{self, Method, Ranked};
use faultrank::io::{self, ClassifierData};
use faultrank::report;
use faultrank::tables::results;

use super::looks::Looks;
use super::source::{Source, method_help};
use crate::context::Format;
use crate::{Context, OutputPath};

/// The inputs that a report lists, and that a terminal shows unless told otherwise.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Rank {
    #[arg(long, value_name = "M", default_value_t, conflicts_with = "model", help = method_help("How to rank"))]
    method: Method,
    /// Save what was learned, to rank later inputs with --model
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    save_model: Option<OutputPath>,
    /// Rank with what an earlier run saved, instead of learning
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// List only the first N inputs [default: all, or 20 on a terminal]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Add a column with the main reasons for the first N inputs [default: 20 on a terminal]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "20")]
    reasons: Option<usize>,
    /// Write the ranking to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Write an HTML page with the top inputs and their reasons
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    looks: Looks,
}

impl Rank {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let saved = self.model.as_ref().map(io::read_prioritiser).transpose()?;
        let files = self.source.files()?;
        let data = if saved.is_some() { files.read_on_demand()? } else { files.read()? };
        let mut data = self.source.with_clips(data, context)?;
        let texts = self.looks.texts(&self.source, &mut data)?;
        context.note(&data.reading);
        if self.save_model.is_none() {
            data.labels.check_some_unlabelled()?;
        }
        let ranked = match saved {
            Some(saved) => saved.rank(&data.inputs, &data.labels, &context.progress())?,
            None => inputs::rank(
                &data.inputs,
                &data.labels,
                &self.method,
                context.seed,
                &context.progress(),
            )?,
        };
        ranked.notes.iter().for_each(|note| context.note(note));

        if let Some(path) = &self.report {
            data = data.with_ids()?;
            let explained =
                ranked.explain(&data.inputs, &data.labels, SHOWN, &context.progress())?;
            let top = self.looks.top(&explained, &self.source, &data, &texts)?;
            let page = report::inputs::ranking(&data.inputs, &data.labels, &ranked, &top)?;
            io::write_text(path, &page.to_html())?;
        }
        if let Some(path) = &self.save_model {
            io::write_text(path, &ranked.prioritiser.to_json()?)?;
        }
        self.print(&data, &ranked, context)
    }

    fn print(&self, data: &ClassifierData, ranked: &Ranked, context: &Context) -> Result<()> {
        let glance = (self.out.is_none() && context.format() == Format::Table).then_some(SHOWN);
        let listed = self.top.or(glance).unwrap_or(usize::MAX);
        let explain = |count: usize| {
            ranked.explain(&data.inputs, &data.labels, count.min(listed), &context.progress())
        };
        let reasons = self.reasons.or(glance).map(explain).transpose()?;
        let records = results::inputs::ranking(data, ranked, listed, reasons.as_deref());
        context.print_or_save(&records, self.out.as_deref())?;
        let total = ranked.order.len();
        if self.top.is_none() && listed < total {
            context.note(format!(
                "these are the first {listed} of {total}; get more with --top or --out"
            ));
        }
        Ok(())
    }
}
