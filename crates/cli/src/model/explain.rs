//! `faultrank model explain`.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::explain::{MethodKind, Request};
use faultrank::{io, report};

use super::files::Files;
use crate::context::Format;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Explain {
    /// shap for exact Shapley values, or break-down to fix one feature at a time, the largest first
    #[arg(long, default_value_t, value_name = "NAME")]
    method: MethodKind,
    /// The rows to compare with [default: the training data for shap, FEATURES for break-down]
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,
    /// Explain only the row with this id; may be repeated
    #[arg(long = "id", value_name = "ID", allow_negative_numbers = true)]
    ids: Vec<String>,
    /// Explain only this class of a multiclass model, counted from 0
    #[arg(long, value_name = "K")]
    class: Option<usize>,
    /// Write an HTML page with importances, a beeswarm, dependence plots and waterfalls
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    files: Files,
}

impl Explain {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let applied = self.files.read()?;
        context.note(&applied.rows.reading);
        context.notes(applied.notes());
        let (columns, options) = (applied.model.columns(), self.files.rows.options());
        let background = self.background.map(|path| io::read_features(path, columns, &options));
        let background = background.transpose()?.map(|rows| rows.features);
        let request = Request { method: self.method, background, class: self.class, rows: None };
        let explained = applied.explain(&request, &self.ids, &context.progress())?;

        if let Some(path) = &self.report {
            let page = report::explain::page_of_classes(
                "Why these scores",
                &explained.ids,
                &explained.classes,
            )?;
            io::write_text(path, &page.to_html())?;
        }
        if context.format() == Format::Table && self.files.out.is_none() {
            return context.print_text(explained);
        }
        context.print_or_save(&explained.records(), self.files.out.as_deref())
    }
}
