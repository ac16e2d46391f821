//! Random forests (Breiman, 2001).
//!
//! Each tree grows on a bootstrap sample, and each split is the one of least Gini impurity among a
//! few random columns. The score is the mean over the trees of the share of 1s in the row's leaf.

mod grower;
mod sample;
mod search;

use std::sync::atomic::{AtomicUsize, Ordering};

use faultrank_core::{Error, Examples, Learner, Progress, Ranker, seeded};
use rayon::prelude::*;

use self::grower::{Column, Grower};
use self::sample::bootstrap;
use self::search::Search;
use crate::{CategorySplits, Link, MAX_DEPTH, Model, binning, category_bins};

/// A random forest of Gini trees, with scikit-learn's defaults.
///
/// Targets are 0 or 1. The score is the mean over trees of the leaf's share of 1s, so it is a
/// probability and not a count of votes. Thresholds come from 255 bins a column, and each split
/// learns where missing values go. Groups, initial scores and validation rows are not used.
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    /// The number of trees. Default 100.
    pub trees: usize,
    /// The columns tried at each split. `None`, the default, is the square root of their number.
    pub columns_per_split: Option<usize>,
    /// The most splits from root to leaf. `None`, the default, grows until leaves are pure.
    pub max_depth: Option<usize>,
    /// The fewest distinct rows in a leaf. Default 1.
    pub min_rows_in_leaf: usize,
    /// How categorical columns are split.
    pub categories: CategorySplits,
    /// Seeds the bootstrap samples and the choice of columns. Default 0.
    pub seed: u64,
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            trees: 100,
            columns_per_split: None,
            max_depth: None,
            min_rows_in_leaf: 1,
            categories: CategorySplits::default(),
            seed: 0,
        }
    }
}

impl Forest {
    /// Fits a forest.
    ///
    /// # Errors
    /// If a setting is 0, the targets are not a mix of 0 and 1, or `progress` cancels.
    pub fn train(&self, examples: &Examples<'_>, progress: &dyn Progress) -> Result<Model, Error> {
        let features = examples.features();
        let tries = self.columns_per_split.unwrap_or(features.columns().len().isqrt().max(1));
        for (name, value) in [
            ("trees", self.trees),
            ("columns_per_split", tries),
            ("min_rows_in_leaf", self.min_rows_in_leaf),
        ] {
            Error::check_setting(name, value as f64, "at least 1", value >= 1)?;
        }
        examples.check_binary()?;
        self.categories.check()?;
        let numeric = binning::bin(features, 1)?;
        let categorical = category_bins::bin(features, 1);
        let mut columns: Vec<Column<'_>> = numeric.iter().map(Column::Numeric).collect();
        columns.extend(categorical.iter().map(Column::Categorical));
        let done = AtomicUsize::new(0);
        let trees = (0..self.trees).into_par_iter().with_max_len(1).map(|number| {
            let mut rng = seeded(self.seed, number as u64);
            let mut sample = bootstrap(examples, &mut rng);
            let grower = Grower {
                trees: self.trees,
                max_depth: self.max_depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH),
                tries,
                columns: columns.clone(),
                rng,
                search: Search::new(self.min_rows_in_leaf, self.categories, features.rows()),
                spare: Vec::new(),
            };
            let tree = grower.grow(&mut sample)?;
            let grown = done.fetch_add(1, Ordering::Relaxed) + 1;
            progress.report("growing trees", grown, self.trees)?;
            Ok(tree)
        });
        let trees = trees.collect::<Result<_, Error>>()?;
        Ok(Model::new(features.columns().clone(), Link::Identity, 0.0, Vec::new(), trees)?)
    }
}

impl Learner for Forest {
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        Ok(Box::new(self.train(examples, progress)?))
    }
}
