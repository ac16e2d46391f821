//! The options that let a report show the inputs themselves.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::inputs::Explained;
use faultrank::io::{self, ClassifierData};
use faultrank::report::inputs::{Gallery, TopInput};
use faultrank::tables::{Ids, JoinedRows, names};

use super::source::Source;

#[derive(clap::Args)]
#[command(next_help_heading = "Showing the inputs")]
pub(crate) struct Looks {
    /// PNG or JPEG images for the report: a folder below which the ids are paths, or one array
    #[arg(long, value_name = "DIR|FILE", requires = "report")]
    images: Option<PathBuf>,
    /// A table with each input's text, such as data.csv:review
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
}

impl Looks {
    /// Every input's text, if there are any.
    pub(super) fn texts(&self, source: &Source, data: &mut ClassifierData) -> Result<Vec<String>> {
        let Some(path) = &self.text else { return Ok(Vec::new()) };
        Ok(data.texts(io::open(path, names::arrays::TEXTS)?, &source.columns())?)
    }

    /// The same for rows that may have no outputs.
    pub(crate) fn texts_of_rows(
        &self,
        source: &Source,
        rows: &mut JoinedRows<'_>,
    ) -> Result<Vec<String>> {
        let Some(path) = &self.text else { return Ok(Vec::new()) };
        Ok(rows.texts(io::open(path, names::arrays::TEXTS)?, &source.columns())?)
    }

    /// Adds the texts, and the images or the clips' frames.
    pub(crate) fn fill(
        &self,
        gallery: &mut Gallery,
        source: &Source,
        ids: &Ids,
        texts: &[String],
    ) -> Result<()> {
        gallery.add_texts(texts);
        gallery.add_pictures(match &self.images {
            Some(path) => io::read_thumbnails(path, ids, &gallery.rows())?,
            None => source.strips(&gallery.ids())?,
        });
        Ok(())
    }

    /// The first inputs of an order, as a report shows them.
    pub(super) fn top(
        &self,
        explained: &[Explained],
        source: &Source,
        data: &ClassifierData,
        texts: &[String],
    ) -> Result<Vec<TopInput>> {
        let mut gallery = Gallery::of_top(&data.inputs, explained);
        self.fill(&mut gallery, source, &data.ids, texts)?;
        Ok(TopInput::list(explained, &data.inputs, &data.labels, &gallery))
    }
}
