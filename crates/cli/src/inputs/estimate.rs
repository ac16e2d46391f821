//! `faultrank inputs estimate`.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::tables::results;
use faultrank::{inputs, io, report};

use super::source::Source;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Estimate {
    /// The plan with which `next` chose the labelled inputs [default: they are a random sample]
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Find the inputs that can be accepted unseen with at most this share wrong, such as 0.05
    #[arg(long, value_name = "R")]
    risk: Option<f64>,
    /// Write the ids of those inputs to this file
    #[arg(long, value_name = "FILE", requires = "risk")]
    accepted: Option<OutputPath>,
    /// Write the table to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Write an HTML page with the accuracy of each class
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    source: Source,
}

impl Estimate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let plan = self.plan.as_ref().map(io::read_plan).transpose()?;
        let data = self.source.read(&self.source.files()?, context)?.with_ids()?;
        context.note(&data.reading);
        let (inputs, labels, plan) = (&data.inputs, &data.labels, plan.as_ref());
        let estimate = inputs::estimate(inputs, labels, plan)?;
        let accept =
            |risk| inputs::accept(inputs, labels, plan, risk, context.seed, &context.progress());
        let accepted = self.risk.map(accept).transpose()?;

        estimate.notes.iter().for_each(|note| context.note(note));
        context.note(&estimate);
        if let Some(accepted) = &accepted {
            context.note(accepted);
            if let Some(path) = &self.accepted {
                io::save(path, &results::inputs::accepted(&data, accepted))?;
            }
        }
        if let Some(path) = &self.report {
            io::write_text(
                path,
                &report::inputs::estimate(inputs, &estimate, accepted.as_ref()).to_html(),
            )?;
        }
        context.print_or_save(
            &results::inputs::estimate(&data, &estimate, accepted.as_ref()),
            self.out.as_deref(),
        )
    }
}
