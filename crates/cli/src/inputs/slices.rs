//! `faultrank inputs slices`.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::inputs::{self, Attribute};
use faultrank::report::inputs::Gallery;
use faultrank::tables::{names, results};
use faultrank::{io, report};

use super::looks::Looks;
use super::source::Source;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Slices {
    /// The plan with which `next` chose the labelled inputs [default: they are a random sample]
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// A table of numbers, categories or text about each input, to slice by. May be repeated
    #[arg(long, value_name = "FILE")]
    metadata: Vec<PathBuf>,
    /// Write the table to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Write an HTML page with each slice and some of its mistakes
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    looks: Looks,
}

impl Slices {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let plan = self.plan.as_ref().map(io::read_plan).transpose()?;
        let mut data = self.source.read(&self.source.files()?, context)?.with_ids()?;
        let mut attributes = Vec::new();
        for path in &self.metadata {
            attributes.extend(
                data.attributes(io::open(path, names::arrays::METADATA)?, &self.source.columns())?,
            );
        }
        let texts = self.looks.texts(&self.source, &mut data)?;
        attributes.extend((!texts.is_empty()).then(|| Attribute::texts("text", &texts)));
        context.note(&data.reading);

        let (inputs, labels) = (&data.inputs, &data.labels);
        let slices = inputs::slices(
            inputs,
            labels,
            plan.as_ref(),
            &attributes,
            context.seed,
            &context.progress(),
        )?;
        slices.notes.iter().for_each(|note| context.note(note));
        context.note(slices.summary());
        if let Some(path) = &self.report {
            let mut gallery = Gallery::of_slices(inputs, &slices);
            self.looks.fill(&mut gallery, &self.source, &data.ids, &texts)?;
            io::write_text(
                path,
                &report::inputs::slices(inputs, labels, &slices, &gallery).to_html(),
            )?;
        }
        context.print_or_save(&results::inputs::slices(&data, &slices), self.out.as_deref())
    }
}
