//! `faultrank inputs rank`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use faultrank::explain::{Explanation, Figure};
use faultrank::inputs::{self, Method, Prioritiser, Ranked};
use faultrank::io::{self, ClassifierData};
use faultrank::report;
use faultrank::tables::Records;

use super::source::Source;
use crate::context::Format;
use crate::{Context, OutputPath};

/// The inputs that a report lists, and that a terminal shows unless told otherwise.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Rank {
    #[arg(long, value_name = "M", default_value_t, conflicts_with = "model", help = super::method_help("How to rank"))]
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
}

impl Rank {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let saved = self.model.as_ref().map(io::read_prioritiser).transpose()?;
        let data = self.source.read(&self.source.files()?, context)?;
        ensure!(
            self.save_model.is_some() || data.labels.classes().contains(&None),
            "every input has a label, so none is left to rank; leave some out, keep what is learned \
             with --save-model, or compare methods with `faultrank inputs evaluate`"
        );
        let ranked = self.rank(&data, saved, context)?;
        ranked.prioritiser.note().into_iter().for_each(|note| context.note(note));

        if let Some(path) = &self.save_model {
            io::write_text(path, &ranked.prioritiser.to_json()?)?;
        }
        if let Some(path) = &self.report {
            let mut top = Source::top(&data, &ranked, SHOWN)?;
            self.source.illustrate(&mut top)?;
            let page = report::inputs::ranking(&data.inputs, &data.labels, &ranked, &top)?;
            io::write_text(path, &page.to_html())?;
        }
        self.print(&data, &ranked, context)
    }

    fn rank(
        &self,
        data: &ClassifierData,
        saved: Option<Prioritiser>,
        context: &Context,
    ) -> Result<Ranked> {
        let (ClassifierData { inputs, labels, .. }, progress) = (data, &context.progress());
        Ok(match saved {
            Some(prioritiser) => Ranked {
                order: prioritiser.rank_unlabelled(inputs, labels, progress)?,
                prioritiser,
            },
            None => inputs::rank(inputs, labels, &self.method, context.seed, progress)?,
        })
    }

    fn print(&self, data: &ClassifierData, ranked: &Ranked, context: &Context) -> Result<()> {
        let glance = (self.out.is_none() && context.format() == Format::Table).then_some(SHOWN);
        let listed = self.top.or(glance).unwrap_or(usize::MAX);
        let top = Source::top(data, ranked, self.reasons.or(glance).unwrap_or(0).min(listed))?;
        let has_reasons =
            self.reasons.is_some() || top.iter().any(|input| input.explanation.is_some());
        if self.reasons.is_some() && ranked.prioritiser.ranker().is_none() {
            context.note("this method learns nothing, so there are no reasons beyond its score");
        }
        let header = ["rank", "id", "score", "predicted"].into_iter();
        let mut records = Records::new(header.chain(has_reasons.then_some("reasons")));
        for (at, entry) in ranked.order.iter().take(listed).enumerate() {
            let classes = data.inputs.classes();
            let predicted = if classes.is_named() {
                classes.name(entry.predicted).into()
            } else {
                entry.predicted.into()
            };
            let why = top.get(at).and_then(|input| input.explanation.as_ref());
            let row =
                [(at + 1).into(), data.ids.get(entry.row).into(), entry.score.into(), predicted];
            records.push(row.into_iter().chain(has_reasons.then(|| why.map(main_reasons).into())));
        }
        context.print_or_save(&records, self.out.as_deref())?;
        if self.top.is_none() && listed < ranked.order.len() {
            let total = ranked.order.len();
            context.note(format!(
                "these are the first {listed} of {total}; get more with --top or --out"
            ));
        }
        Ok(())
    }
}

fn main_reasons(explanation: &Explanation) -> String {
    let parts = explanation.largest(2).into_iter();
    parts
        .map(|part| format!("{} {:+}", part.name, Figure(part.amount)))
        .collect::<Vec<_>>()
        .join(" | ")
}
