//! `faultrank labels find`.

use anyhow::Result;
use faultrank::inputs::audit::find;
use faultrank::report::labels::AuditPage;
use faultrank::tables::results::audit::suspect_records;

use super::options::AuditArgs;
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
        let (rows, texts) = self.audit.read(context)?;
        let settings = self.audit.settings(context.seed);
        let audit = find(&rows.sources()?, &rows.labels, &settings, &context.progress())?;
        context.notes(audit.notes());
        context.note(&audit);
        if let Some(path) = &self.report {
            let id = |row| rows.ids.get(row).into_owned();
            self.audit.write_page(AuditPage::of_audit(&audit, &id), &rows, &texts, path)?;
        }
        let is_for_a_person = context.format() == Format::Table;
        let count = self.top.unwrap_or(if is_for_a_person { SHOWN } else { usize::MAX });
        context.print(&suspect_records(&audit, &rows.ids, count))
    }
}
