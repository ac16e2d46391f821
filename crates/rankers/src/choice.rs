//! Chooses a learner by name, with the few settings that front ends offer.

use std::fmt;
use std::str::FromStr;

use faultrank_core::{Error, Examples, Learner, Progress, Ranker};
use faultrank_stats::Gain;
use serde::Serialize;

use crate::{Boosting, Forest, Logistic, Model, Objective};

/// One of this crate's learners, with the defaults of the tool that it is named after. It parses
/// from its [name](Self::name), in any case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RankerKind {
    /// [`Boosting::lightgbm`].
    #[default]
    Lightgbm,
    /// [`Boosting::xgboost`].
    Xgboost,
    /// [`Boosting::lambdamart`].
    Lambdamart,
    /// [`Forest`].
    Forest,
    /// [`Logistic`].
    Logistic,
}

/// Changes to a [`RankerKind`]'s defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrainSettings {
    /// The number of trees.
    pub trees: Option<usize>,
    /// The most splits from a tree's root to a leaf.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    pub min_rows_in_leaf: Option<usize>,
    /// The most leaves in a boosted tree.
    pub max_leaves: Option<usize>,
    /// How much of each boosted tree is added.
    pub learning_rate: Option<f64>,
    /// Whether LambdaMART values a relevance r as r, and not as 2ʳ − 1.
    pub linear_gain: bool,
    /// Seeds every random choice.
    pub seed: u64,
}

/// The learner that [`RankerKind::with`] chose.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is its type")]
pub enum Trainer {
    Boosting(Boosting),
    Forest(Forest),
    Logistic(Logistic),
}

/// Why no learner could be chosen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum SettingsError {
    #[error("`{name}` is not a ranker; choose lightgbm, xgboost, lambdamart, forest or logistic")]
    UnknownRanker { name: String },

    #[error("{option} does not apply to the {ranker} ranker; leave it out")]
    DoesNotApply { option: &'static str, ranker: RankerKind },
}

impl SettingsError {
    /// Whether the work was cancelled. Choosing a learner never is.
    pub fn is_cancelled(&self) -> bool {
        false
    }
}

faultrank_core::into_core_error!(SettingsError);

impl RankerKind {
    /// Every kind.
    pub const ALL: [Self; 5] =
        [Self::Lightgbm, Self::Xgboost, Self::Lambdamart, Self::Forest, Self::Logistic];

    /// The name on the command line, such as `lightgbm`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lightgbm => "lightgbm",
            Self::Xgboost => "xgboost",
            Self::Lambdamart => "lambdamart",
            Self::Forest => "forest",
            Self::Logistic => "logistic",
        }
    }

    /// The learner of this kind, with these changes to its defaults.
    ///
    /// # Errors
    /// If a setting is given that this kind would ignore.
    pub fn with(self, settings: &TrainSettings) -> Result<Trainer, SettingsError> {
        self.check(settings)?;
        let gain = if settings.linear_gain { Gain::Linear } else { Gain::Exponential };
        Ok(match self {
            Self::Lightgbm => Trainer::Boosting(settings.boosting(Boosting::lightgbm())),
            Self::Xgboost => Trainer::Boosting(settings.boosting(Boosting::xgboost())),
            Self::Lambdamart => Trainer::Boosting(settings.boosting(Boosting::lambdamart(gain))),
            Self::Forest => Trainer::Forest(settings.forest(Forest::default())),
            Self::Logistic => Trainer::Logistic(Logistic::default()),
        })
    }

    fn check(self, settings: &TrainSettings) -> Result<(), SettingsError> {
        let has_trees = self != Self::Logistic;
        let is_boosted = has_trees && self != Self::Forest;
        let options = [
            ("--trees", settings.trees.is_some(), has_trees),
            ("--max-depth", settings.max_depth.is_some(), has_trees),
            ("--min-rows-in-leaf", settings.min_rows_in_leaf.is_some(), has_trees),
            ("--max-leaves", settings.max_leaves.is_some(), is_boosted),
            ("--learning-rate", settings.learning_rate.is_some(), is_boosted),
            ("--linear-gain", settings.linear_gain, self == Self::Lambdamart),
        ];
        match options.into_iter().find(|&(_, is_given, applies)| is_given && !applies) {
            Some((option, ..)) => Err(SettingsError::DoesNotApply { option, ranker: self }),
            None => Ok(()),
        }
    }
}

impl fmt::Display for RankerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for RankerKind {
    type Err = SettingsError;

    fn from_str(name: &str) -> Result<Self, SettingsError> {
        let kind = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
        kind.ok_or_else(|| SettingsError::UnknownRanker { name: name.into() })
    }
}

impl TrainSettings {
    fn boosting(&self, preset: Boosting) -> Boosting {
        Boosting {
            rounds: self.trees.unwrap_or(preset.rounds),
            max_depth: self.max_depth.or(preset.max_depth),
            min_rows_in_leaf: self.min_rows_in_leaf.or(preset.min_rows_in_leaf),
            max_leaves: self.max_leaves.unwrap_or(preset.max_leaves),
            learning_rate: self.learning_rate.unwrap_or(preset.learning_rate),
            seed: self.seed,
            ..preset
        }
    }

    fn forest(&self, preset: Forest) -> Forest {
        Forest {
            trees: self.trees.unwrap_or(preset.trees),
            max_depth: self.max_depth.or(preset.max_depth),
            min_rows_in_leaf: self.min_rows_in_leaf.unwrap_or(preset.min_rows_in_leaf),
            seed: self.seed,
            ..preset
        }
    }
}

impl Trainer {
    /// Whether it ranks rows within their groups. The others learn from all rows alike.
    pub fn uses_groups(&self) -> bool {
        matches!(self, Self::Boosting(Boosting { objective: Objective::LambdaRank { .. }, .. }))
    }

    /// Fits a model.
    ///
    /// # Errors
    /// As the chosen learner's `train`.
    pub fn train(&self, examples: &Examples<'_>, progress: &dyn Progress) -> Result<Model, Error> {
        match self {
            Self::Boosting(learner) => learner.train(examples, progress),
            Self::Forest(learner) => learner.train(examples, progress),
            Self::Logistic(learner) => learner.train(examples, progress),
        }
    }
}

impl Learner for Trainer {
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        Ok(Box::new(self.train(examples, progress)?))
    }
}
