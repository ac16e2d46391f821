//! `faultrank labels`.

use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self, _context: &Context) -> anyhow::Result<()> {
        match self {}
    }
}
