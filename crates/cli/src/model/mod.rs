//! `faultrank model`.

mod explain;
mod train;

use std::path::PathBuf;

use anyhow::Result;
use faultrank::Ranker;
use faultrank::io::{self};
use faultrank::rankers::Model;
use faultrank::tables::{ModelRows, results};

use crate::columns::Rows;
use crate::{Context, OutputPath};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Fit a ranker to features and targets, and save it
    Train(train::Train),
    /// Print each row's raw score; higher means "check sooner"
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

/// A model, and the rows to apply it to.
#[derive(clap::Args)]
struct Applied {
    /// A model from `model train`, LightGBM (text) or XGBoost (JSON)
    model: PathBuf,
    /// A table or an array with the model's columns
    features: PathBuf,
    /// Write the result to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    #[command(flatten)]
    rows: Rows,
}

impl Applied {
    fn read(&self, context: &Context) -> Result<(Model, ModelRows<'static>)> {
        let model = io::read_model(&self.model)?;
        if model.is_constant() {
            context.note("this model has no split, so every row gets the same score");
        }
        let rows = io::read_features(&self.features, model.columns(), &self.rows.options())?;
        Ok((model, rows))
    }
}

#[derive(clap::Args)]
pub(crate) struct Score {
    #[command(flatten)]
    applied: Applied,
    /// Add a column with the probability that the target is 1
    #[arg(long)]
    probability: bool,
}

impl Score {
    fn run(self, context: &Context) -> Result<()> {
        let (model, rows) = self.applied.read(context)?;
        anyhow::ensure!(
            !self.probability || model.link().probability(0.0).is_some(),
            "this model's scores only order rows; leave out --probability"
        );
        let of_score = |score| model.link().probability(score);
        let probability = self.probability.then_some(&of_score as _);
        let records =
            results::model::scores(&rows.ids, &model.checked_score(&rows.features)?, probability);
        context.print_or_save(&records, self.applied.out.as_deref())?;
        // Afterwards, so that a closed pipe ends the command in silence.
        context.note(&rows.reading);
        Ok(())
    }
}
