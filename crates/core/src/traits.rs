//! The two traits that every method implements.

use std::any::Any;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Examples, Features, Progress, Ranking};

/// Settings that can be fitted to examples.
///
/// Settings and the fitted [`Ranker`] are separate types, so that an unfitted model cannot score
/// and one learner can serve every fold of an evaluation at once. Return your own error through
/// [`Error::custom`].
pub trait Learner: Send + Sync {
    /// Fits a ranker that scores rows with higher targets higher.
    ///
    /// # Errors
    /// If the examples do not suit this learner, or `progress` cancels.
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error>;
}

/// A fitted model. Only [`score`](Self::score) needs writing.
pub trait Ranker: Send + Sync {
    /// A score for each row; higher means "check sooner". A row's score must not depend on the
    /// other rows, since explanations score made-up ones.
    ///
    /// # Errors
    /// If a column that it needs is missing.
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error>;

    /// What the scores mean.
    fn scale(&self) -> Scale {
        Scale::Raw
    }

    /// Return `Some(self)` to let callers recover the concrete type. Saving and the exact
    /// explanations recognise faultrank's own models this way.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// [`score`](Self::score), checked to give one number for each row.
    ///
    /// # Errors
    /// If scoring fails, or gives NaN or the wrong number of scores.
    fn checked_score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        let scores = self.score(features)?;
        Error::check_length("scores from the ranker", features.rows(), scores.len())?;
        Error::check_values("score", &scores, "a number", |score| !score.is_nan())?;
        Ok(scores)
    }

    /// The rows by descending score. Tied rows keep their order.
    ///
    /// # Errors
    /// As [`checked_score`](Self::checked_score).
    fn rank(&self, features: &Features<'_>) -> Result<Ranking, Error> {
        Ranking::new(self.checked_score(features)?)
    }
}

/// What a ranker's scores mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scale {
    /// Only their order means anything.
    Raw,
    /// ln(p / (1 − p)), where p is the probability that the target is 1.
    LogOdds,
    /// The probability that the target is 1.
    Probability,
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Raw => "raw score",
            Self::LogOdds => "log-odds",
            Self::Probability => "probability",
        })
    }
}
