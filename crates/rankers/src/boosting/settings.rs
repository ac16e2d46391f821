use faultrank_core::Error;
use faultrank_stats::Gain;

use crate::CategorySplits;

/// Histogram gradient boosting. Start from a preset and change what you need:
///
/// ```
/// # use faultrank_rankers::Boosting;
/// let settings = Boosting { rounds: 500, learning_rate: 0.05, ..Boosting::lightgbm() };
/// ```
///
/// Each setting means what LightGBM's does; its name there is in brackets. NaN is a missing value,
/// and each split learns where those go. A column that had none in training reads one as 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Boosting {
    /// The loss to minimise.
    pub objective: Objective,
    /// The most trees (`num_iterations`).
    pub rounds: usize,
    /// What each tree's values are multiplied by.
    pub learning_rate: f64,
    /// The most leaves in a tree (`num_leaves`).
    pub max_leaves: usize,
    /// The most splits from root to leaf.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf (`min_data_in_leaf`), judged by its share of the parent's Hessian.
    /// `None` is 20, or an eighth of the rows if that is less, so that small data is still learned.
    pub min_rows_in_leaf: Option<usize>,
    /// The least sum of Hessians in a leaf (`min_sum_hessian_in_leaf`).
    pub min_hessian_in_leaf: f64,
    /// The gain that a split must exceed (`min_gain_to_split`).
    pub min_gain: f64,
    /// The L1 penalty on leaf values (`lambda_l1`).
    pub l1: f64,
    /// The L2 penalty on leaf values (`lambda_l2`).
    pub l2: f64,
    /// The chance that a tree sees a given row (`bagging_fraction`, drawn every round).
    pub row_share: f64,
    /// The share of columns that each tree may use (`feature_fraction`).
    pub column_share: f64,
    /// How categorical columns are split.
    pub categories: CategorySplits,
    /// Stop after this many rounds without improvement on the validation rows, and keep the trees
    /// up to the best round (`early_stopping_round`).
    pub early_stopping: Option<usize>,
    /// Seeds the sampling of rows and columns.
    pub seed: u64,
}

/// The loss that [`Boosting`] minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// Log loss on targets of 0 and 1. Scores are log-odds.
    LogLoss,
    /// LambdaRank: targets are relevance levels of 0 or more, compared within each group. Scores
    /// only order rows.
    LambdaRank {
        /// What a level is worth.
        gain: Gain,
        /// A pair counts only if one of its rows is placed this high (`lambdarank_truncation_level`).
        truncation: usize,
        /// The cut-off of the mean NDCG that early stopping watches (`eval_at`).
        ndcg_at: usize,
    },
}

impl Default for Boosting {
    fn default() -> Self {
        Self::lightgbm()
    }
}

impl Boosting {
    /// LightGBM's binary classifier: 100 trees of 31 leaves, at a rate of 0.1.
    pub fn lightgbm() -> Self {
        Self {
            objective: Objective::LogLoss,
            rounds: 100,
            learning_rate: 0.1,
            max_leaves: 31,
            max_depth: None,
            min_rows_in_leaf: None,
            min_hessian_in_leaf: 1e-3,
            min_gain: 0.0,
            l1: 0.0,
            l2: 0.0,
            row_share: 1.0,
            column_share: 1.0,
            categories: CategorySplits::default(),
            early_stopping: None,
            seed: 0,
        }
    }

    /// XGBoost's binary classifier: 100 trees of depth 6, at a rate of 0.3, with an L2 penalty of 1
    /// and a Hessian of at least 1 in each leaf.
    ///
    /// With no limit on leaves, growing the best leaf first ends in the depth-wise tree.
    pub fn xgboost() -> Self {
        Self {
            learning_rate: 0.3,
            max_leaves: usize::MAX,
            max_depth: Some(6),
            min_rows_in_leaf: Some(1),
            min_hessian_in_leaf: 1.0,
            min_gain: 1e-6,
            l2: 1.0,
            ..Self::lightgbm()
        }
    }

    /// LightGBM's LambdaMART, with pairs from the first 30 places and early stopping, if you turn
    /// it on, by NDCG@10.
    pub fn lambdamart(gain: Gain) -> Self {
        let objective = Objective::LambdaRank { gain, truncation: 30, ndcg_at: 10 };
        Self { objective, ..Self::lightgbm() }
    }

    pub(super) fn min_rows(&self, rows: usize) -> usize {
        self.min_rows_in_leaf.unwrap_or((rows / 8).clamp(1, 20))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let (truncation, ndcg_at) = match self.objective {
            Objective::LambdaRank { truncation, ndcg_at, .. } => (Some(truncation), Some(ndcg_at)),
            Objective::LogLoss => (None, None),
        };
        let counts = [
            ("rounds", Some(self.rounds)),
            ("max_depth", self.max_depth),
            ("min_rows_in_leaf", self.min_rows_in_leaf),
            ("early_stopping", self.early_stopping),
            ("truncation", truncation),
            ("ndcg_at", ndcg_at),
        ];
        for (name, count) in counts {
            Error::check_setting(name, 0.0, "at least 1", count != Some(0))?;
        }
        Error::check_setting(
            "max_leaves",
            self.max_leaves as f64,
            "at least 2",
            self.max_leaves >= 2,
        )?;
        let shares = [
            ("learning_rate", self.learning_rate),
            ("row_share", self.row_share),
            ("column_share", self.column_share),
        ];
        for (name, share) in shares {
            Error::check_setting(
                name,
                share,
                "above 0 and at most 1",
                share > 0.0 && share <= 1.0,
            )?;
        }
        let amounts = [
            ("min_hessian_in_leaf", self.min_hessian_in_leaf),
            ("min_gain", self.min_gain),
            ("l1", self.l1),
            ("l2", self.l2),
        ];
        for (name, amount) in amounts {
            Error::check_setting(name, amount, "0 or more", amount >= 0.0 && amount.is_finite())?;
        }
        self.categories.check()
    }
}
