//! The settings of a learned method.

use std::fmt;
use std::sync::Arc;

use faultrank_core::{Columns, Learner};
use faultrank_rankers::Boosting;
use faultrank_stats::Gain;

use crate::{Error, Feature};

/// How to fit a [`Learner`] to a history. Only builds with a failure are learned from, each as a
/// group. Until there is one, the default method gives the order.
#[derive(Clone)]
pub struct Recipe {
    /// The method's name in reports.
    pub name: String,
    /// What is fitted.
    pub learner: Arc<dyn Learner>,
    /// What it is asked to predict.
    pub target: Target,
    /// Which columns it sees.
    pub inputs: Inputs,
    /// Whether to divide by each test's duration. The ranker must then give probabilities or
    /// log-odds.
    pub per_cost: bool,
    /// The share of the builds, the latest ones, that is held out for validation: from 0 to below 1.
    pub validation_share: f64,
    /// The oldest builds are dropped once the others have this many rows.
    pub max_rows: usize,
    /// The model is fitted again once the failing builds have grown by this share. At 0, as in the
    /// paper, every order has a model of all the builds before it.
    pub refit_growth: f64,
}

/// What a [`Recipe`]'s learner predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// 1 for a failure and 0 for a pass.
    Failed,
    /// n, n − 1, …, 1 over a build's n tests: failures first, and then the shortest.
    Relevance,
}

/// Which columns a [`Recipe`]'s learner sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// The user's own columns alone if they include TCP-CI's execution records (`REC_…`), which
    /// are the same features from a fuller history. Otherwise all.
    Auto,
    /// Every [`Feature`], and the user's own columns.
    All,
    /// Every [`Feature`].
    History,
    /// The user's own columns.
    Own,
}

impl Recipe {
    /// Fits your learner to tell failures from passes, on all columns and without validation.
    pub fn new(name: impl Into<String>, learner: impl Learner + 'static) -> Self {
        Self {
            name: name.into(),
            learner: Arc::new(learner),
            target: Target::Failed,
            inputs: Inputs::All,
            per_cost: false,
            validation_share: 0.0,
            max_rows: 500_000,
            refit_growth: 0.0,
        }
    }

    /// The recipe of "Towards Explainable Test Case Prioritisation with Learning-to-Rank Models":
    /// LambdaMART with LightGBM's defaults and linear gain, on [`Target::Relevance`], with the last
    /// 20% of builds for validation.
    pub fn paper() -> Self {
        Self {
            target: Target::Relevance,
            inputs: Inputs::Auto,
            validation_share: 0.2,
            ..Self::new("paper_lambdarank", Boosting::lambdamart(Gain::Linear))
        }
    }

    /// The probability of failure from boosted trees of four leaves, per unit of time.
    pub fn small_classifier() -> Self {
        let learner = Boosting { max_leaves: 4, learning_rate: 0.05, ..Boosting::lightgbm() };
        Self { per_cost: true, ..Self::new("small_classifier_p_per_cost", learner) }
    }

    /// Those of `all` the columns that the learner sees.
    pub(crate) fn columns(&self, all: &Columns) -> Result<Columns, Error> {
        let history = Feature::ALL.len();
        let wanted = match self.inputs {
            Inputs::Auto if all.names().any(|name| name.starts_with("REC_")) => history..all.len(),
            Inputs::Auto | Inputs::All => 0..all.len(),
            Inputs::History => 0..history,
            Inputs::Own => history..all.len(),
        };
        Ok(Columns::named(wanted.map(|column| all.name(column)))?)
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recipe").field("name", &self.name).finish_non_exhaustive()
    }
}

/// How a [`Recipe`]'s model was fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The failing builds that it learned from.
    pub training_builds: usize,
    /// The later failing builds that were held out.
    pub validation_builds: usize,
    /// The mean NDCG at 10 over those, with linear gain; `None` if there were none.
    pub validation_ndcg: Option<f64>,
}
