//! `faultrank inputs next`.

use anyhow::Result;
use faultrank::inputs::{Goal, Request};
use faultrank::io;
use faultrank::tables::results;

use super::source::Source;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Next {
    /// The number of inputs to choose
    #[arg(long, value_name = "N")]
    batch: usize,
    /// The record of how each batch was drawn. The first run makes it, and `estimate` needs it
    #[arg(long, value_name = "FILE")]
    plan: OutputPath,
    /// What the labels are for: both, mistakes (no estimate), or accuracy
    #[arg(long, value_name = "G", default_value_t)]
    goal: Goal,
    /// Write the batch to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    #[command(flatten)]
    source: Source,
}

impl Next {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut plan = io::read_or_start_plan(&self.plan)?;
        let data = self.source.read(&self.source.files()?, context)?.with_ids()?;
        context.note(&data.reading);
        let request = Request { size: self.batch, goal: self.goal, seed: context.seed };
        let batch = plan.next(&data.inputs, &data.labels, request, &context.progress())?;
        batch.notes.iter().for_each(|note| context.note(note));
        context.note(&batch);
        // The plan goes first: a batch that is lost comes again, but its labels need their plan.
        io::write_text(&self.plan, &plan.to_json())?;
        context.print_or_save(&results::inputs::batch(&data, &batch), self.out.as_deref())
    }
}
