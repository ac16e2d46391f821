//! The settings of splits on categorical columns.

use faultrank_core::Error;

/// How trees split a categorical column. The defaults are LightGBM's, and its names are in brackets.
///
/// A node's categories are sorted by their smoothed mean target, and a run from either end of that
/// order goes left (Fisher, 1958). Rare, missing and unseen categories go right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CategorySplits {
    /// A column with at most this many categories splits off one at a time
    /// (`max_cat_to_onehot` − 1, as LightGBM counts the missing value). Default 3.
    pub max_for_one_hot: usize,
    /// The most categories that go left (`max_cat_threshold`). Default 32.
    pub max_in_set: usize,
    /// The weight that pulls a category's mean towards its node's (`cat_smooth`). Default 10.
    pub smoothing: f64,
    /// The rows that a category needs in a node to go left (also `cat_smooth`). `None` is 10, or
    /// an eightieth of all rows if that is less, so that small data is still learned.
    pub min_rows_in_category: Option<usize>,
    /// Boosting only: the fewest rows on each side, and between two sets that are tried
    /// (`min_data_per_group`). `None` is 100, or an eighth of all rows if that is less.
    pub min_rows_in_group: Option<usize>,
    /// Boosting only: a further L2 penalty on the leaves of a sorted split (`cat_l2`). Default 10.
    pub l2: f64,
}

impl Default for CategorySplits {
    fn default() -> Self {
        Self {
            max_for_one_hot: 3,
            max_in_set: 32,
            smoothing: 10.0,
            min_rows_in_category: None,
            min_rows_in_group: None,
            l2: 10.0,
        }
    }
}

impl CategorySplits {
    pub(crate) fn rows_for_category(&self, all_rows: usize) -> usize {
        self.min_rows_in_category.unwrap_or((all_rows / 80).min(10)).max(1)
    }

    pub(crate) fn rows_for_group(&self, all_rows: usize) -> usize {
        self.min_rows_in_group.unwrap_or((all_rows / 8).min(100)).max(1)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_setting("categories.max_in_set", 0.0, "at least 1", self.max_in_set > 0)?;
        for (name, amount) in [("categories.smoothing", self.smoothing), ("categories.l2", self.l2)]
        {
            Error::check_setting(name, amount, "0 or more", amount >= 0.0 && amount.is_finite())?;
        }
        Ok(())
    }
}
