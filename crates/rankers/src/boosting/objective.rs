//! Binds an [`Objective`] to examples.

use faultrank_core::{Error, Examples};

use super::lambda_rank::LambdaRank;
use super::log_loss::LogLoss;
use super::loss::Loss;
use super::settings::Objective;
use crate::Link;

impl Objective {
    pub(super) fn loss<'a>(self, examples: &'a Examples<'_>) -> Result<Box<dyn Loss + 'a>, Error> {
        Ok(match self {
            Self::LogLoss => Box::new(LogLoss::new(examples)?),
            Self::LambdaRank { gain, truncation, ndcg_at } => {
                Box::new(LambdaRank::new(examples, gain, truncation, ndcg_at)?)
            }
        })
    }

    pub(super) fn link(self) -> Link {
        match self {
            Self::LogLoss => Link::LOG_ODDS,
            Self::LambdaRank { .. } => Link::None,
        }
    }
}
