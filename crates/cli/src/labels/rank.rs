//! `faultrank labels rank`.

use anyhow::Result;
use faultrank::isonoise::IsolatorKind;
use faultrank::tables::suite::ranking_records;

use super::options::{Settings, SuiteArgs};
use crate::Context;

#[derive(clap::Args)]
pub(crate) struct Rank {
    #[command(flatten)]
    suite: SuiteArgs,
    /// What the score is: posterior, the probability of a wrong label; or isonoise, the disagreement
    #[arg(long, default_value_t)]
    method: IsolatorKind,
    #[command(flatten)]
    settings: Settings,
}

impl Rank {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let file = self.suite.read(context)?;
        let ranking = self.settings.isolator(self.method, context.seed).rank(file.suite())?;
        context.print(&ranking_records(&file, &ranking, self.method))
    }
}
