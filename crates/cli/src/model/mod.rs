//! `faultrank model`.

mod explain;
mod train;

use std::path::PathBuf;

use anyhow::Result;
use faultrank::io::{self, Ids, Records, Sheet};
use faultrank::rankers::Model;
use faultrank::{Features, Ranker};

use crate::Context;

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
    /// A table, .npy or .npz with the model's columns
    features: PathBuf,
    /// Write the result to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Applied {
    fn read(&self, context: &Context) -> Result<(Model, Ids, Features<'static>)> {
        let model = io::read_model(&self.model)?;
        if model.is_constant() {
            context.note("this model has no split, so every row gets the same score");
        }
        let (ids, features) = Sheet::read_features(&self.features, model.columns())?;
        Ok((model, ids, features))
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
        let (model, ids, features) = self.applied.read(context)?;
        anyhow::ensure!(
            !self.probability || model.link().probability(0.0).is_some(),
            "this model's scores only order rows; leave out --probability"
        );
        let extra = self.probability.then_some("probability");
        let mut records = Records::new(["id", "score"].into_iter().chain(extra));
        for (row, score) in model.checked_score(&features)?.into_iter().enumerate() {
            let probability = extra.map(|_| model.link().probability(score).into());
            records.push([ids.get(row).into(), score.into()].into_iter().chain(probability));
        }
        context.print_or_save(&records, self.applied.out.as_deref())
    }
}
