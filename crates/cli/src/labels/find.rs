//! `faultrank labels find`.

use anyhow::Result;
use faultrank::inputs::audit::find;
use faultrank::io::write_text;
use faultrank::report::labels::audit_page;
use faultrank::tables::results::audit::suspect_records;

use super::options::{AuditArgs, labels_name};
use crate::context::Format;
use crate::{Context, OutputPath};

/// The rows that a terminal shows unless told otherwise.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Find {
    /// List only the first N rows [default: all, or 20 on a terminal]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Write a page with the suspects, their neighbours and the classes that get mixed up
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    audit: AuditArgs,
}

impl Find {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let rows = self.audit.source.join(context)?;
        let settings = self.audit.settings(context.seed);
        let audit = find(&rows.sources()?, &rows.labels, &settings, &context.progress())?;
        audit.notes().iter().for_each(|note| context.note(note));
        context.note(&audit);
        if let Some(path) = &self.report {
            let id = |row| rows.ids.get(row).into_owned();
            write_text(path, &audit_page(&labels_name(&rows), &audit, &id).to_html())?;
        }
        let is_for_a_person = context.format() == Format::Table;
        let count = self.top.unwrap_or(if is_for_a_person { SHOWN } else { usize::MAX });
        context.print(&suspect_records(&audit, &rows.ids, count))
    }
}
