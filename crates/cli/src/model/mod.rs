//! `faultrank model`.

mod explain;
mod files;
mod train;

use anyhow::Result;

use self::files::Files;
use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Fit a ranker to features and targets, and save it
    Train(train::Train),
    /// Print each row's raw score, or one for each class; higher means "check sooner"
    Score(Score),
    /// Share out each row's score among its features
    Explain(explain::Explain),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Train(command) => command.run(context),
            Self::Score(command) => command.run(context),
            Self::Explain(command) => command.run(context),
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Score {
    /// Add the probability that the target is 1; for several classes, give each one's in place of
    /// its score
    #[arg(long)]
    probability: bool,
    #[command(flatten)]
    files: Files,
}

impl Score {
    fn run(self, context: &Context) -> Result<()> {
        let applied = self.files.read()?;
        let (records, notes) = applied.scores(self.probability)?;
        context.notes(&notes);
        context.print_or_save(&records, self.files.out.as_deref())?;
        // Afterwards, so that a closed pipe ends the command in silence.
        context.note(&applied.rows.reading);
        Ok(())
    }
}
