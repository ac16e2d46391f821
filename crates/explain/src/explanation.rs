//! The one form that every additive method gives, and every renderer takes.

use std::borrow::Cow;
use std::fmt;

use faultrank_core::{Columns, Error as CoreError, Scale};
use serde::{Serialize, Serializer};

use crate::families::sum_by_family;
use crate::figure::value_text;
use crate::{Error, Order};

/// How far the parts may be from the score, relative to their total size.
const TOLERANCE: f64 = 1e-9;

/// One row's score, taken apart: score = baseline + Σ contributions.
///
/// A positive contribution moves the row towards "check sooner". It prints as a table of the ten
/// largest, and `{:.5}` prints five.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub(crate) columns: Columns,
    /// Absent once columns are merged into families.
    pub(crate) values: Option<Vec<f64>>,
    pub(crate) amounts: Vec<f64>,
    pub(crate) standard_errors: Option<Vec<f64>>,
    /// The order in which Break Down fixed the columns.
    pub(crate) sequence: Option<Vec<usize>>,
    pub(crate) baseline: f64,
    pub(crate) score: f64,
    pub(crate) scale: Scale,
    pub(crate) method: Method,
}

/// One feature's part in an [`Explanation`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contribution<'a> {
    /// The feature's position among the explanation's columns.
    pub column: usize,
    /// The feature's name.
    pub name: Cow<'a, str>,
    /// The row's value, or its category's code: NaN if it is missing, and `None` for a family of
    /// features.
    pub value: Option<f64>,
    /// The name of the row's category, if the feature is categorical and the model knows it.
    pub category: Option<&'a str>,
    /// What the feature adds to the score.
    pub amount: f64,
    /// The standard error of the amount, if it is sampled.
    pub standard_error: Option<f64>,
}

impl Contribution<'_> {
    /// The value to show: a category's name, a number to four digits, or `missing`. `None` for a
    /// family of features.
    pub fn value_text(&self) -> Option<String> {
        Some(value_text(self.value?, self.category))
    }
}

/// How an [`Explanation`] shares out a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// Exact Shapley values against the training data, as the model's node counts describe it.
    TreeShap,
    /// Exact Shapley values against background rows.
    Shap,
    /// Shapley values against background rows, estimated from random orders of the features.
    SampledShap,
    /// Break Down, with its rule for ordering the features.
    BreakDown(Order),
    /// A method from outside this crate, by name.
    Other(&'static str),
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TreeShap => f.write_str("exact SHAP against the training data"),
            Self::Shap => f.write_str("exact SHAP against a background"),
            Self::SampledShap => f.write_str("sampled SHAP against a background"),
            Self::BreakDown(order) => write!(f, "Break Down, {order}"),
            Self::Other(name) => f.write_str(name),
        }
    }
}

impl Explanation {
    /// An explanation from contributions of your own: a value and an amount for each column.
    ///
    /// # Errors
    /// If a length differs from the number of columns, an amount is not finite, or the baseline and
    /// amounts miss the score by more than 10⁻⁹ of their total size.
    pub fn new(
        columns: Columns,
        values: Vec<f64>,
        baseline: f64,
        amounts: Vec<f64>,
        score: f64,
        scale: Scale,
        method: Method,
    ) -> Result<Self, Error> {
        CoreError::check_length("feature values", columns.len(), values.len())?;
        CoreError::check_length("contributions", columns.len(), amounts.len())?;
        let (values, standard_errors, sequence) = (Some(values), None, None);
        Self { columns, values, amounts, standard_errors, sequence, baseline, score, scale, method }
            .checked(0.0)
    }

    /// Checks the sum. `magnitude` is the size of any numbers that cancelled on the way to it.
    pub(crate) fn checked(self, magnitude: f64) -> Result<Self, Error> {
        let start = (self.baseline, self.baseline.abs() + magnitude);
        let (total, size) = self
            .amounts
            .iter()
            .fold(start, |(total, size), part| (total + part, size + part.abs()));
        if total.is_finite() && (total - self.score).abs() <= TOLERANCE * size {
            Ok(self)
        } else {
            Err(Error::NotAdditive { total, score: self.score })
        }
    }

    /// The score when nothing is known about the row: the mean over the background or training data.
    pub fn baseline(&self) -> f64 {
        self.baseline
    }

    /// The ranker's score for the row.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// The unit of the baseline, contributions and score.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The method that gave the contributions.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The features.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// What each feature adds to the score, in the order of [`columns`](Self::columns).
    pub fn amounts(&self) -> &[f64] {
        &self.amounts
    }

    /// For Break Down, the columns in the order in which they were fixed.
    pub fn sequence(&self) -> Option<&[usize]> {
        self.sequence.as_deref()
    }

    /// Every feature's contribution, in the order of [`columns`](Self::columns).
    pub fn contributions(&self) -> impl ExactSizeIterator<Item = Contribution<'_>> {
        (0..self.amounts.len()).map(|column| self.contribution(column))
    }

    /// Up to `count` contributions, largest in magnitude first and none of them 0. Ties go by column.
    pub fn largest(&self, count: usize) -> Vec<Contribution<'_>> {
        largest(&self.amounts, count).into_iter().map(|column| self.contribution(column)).collect()
    }

    /// The number and the sum of the contributions that [`largest`](Self::largest) leaves out,
    /// not counting those that are 0.
    pub fn rest(&self, count: usize) -> (usize, f64) {
        rest(&self.amounts, count)
    }

    /// One feature's contribution.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn contribution(&self, column: usize) -> Contribution<'_> {
        let value = self.values.as_ref().map(|values| values[column]);
        Contribution {
            column,
            name: self.columns.name(column),
            value,
            category: value.and_then(|code| self.columns.categories(column)?.name(code)),
            amount: self.amounts[column],
            standard_error: self.standard_errors.as_ref().map(|errors| errors[column]),
        }
    }

    /// The contributions summed by family, in order of first appearance. `family_of` gets each
    /// column's position and name.
    pub fn by_family<F: Into<String>>(&self, family_of: impl FnMut(usize, &str) -> F) -> Self {
        let (columns, amounts) = sum_by_family(&self.columns, &self.amounts, family_of);
        Self { columns, amounts, values: None, standard_errors: None, sequence: None, ..*self }
    }

    /// Each contribution as a signed share of them all: cᵢ / Σ|cⱼ|. `None` if they are all 0.
    ///
    /// This is the scaling of *Towards Explainable Test Case Prioritisation with Learning-to-Rank
    /// Models*, which keeps signs; dividing by the signed sum would flip them below the baseline.
    pub fn scaled(&self) -> Option<Vec<f64>> {
        let total: f64 = self.amounts.iter().map(|amount| amount.abs()).sum();
        (total > 0.0).then(|| self.amounts.iter().map(|amount| amount / total).collect())
    }

    pub(crate) fn check_scale(&self, other: &Self) -> Result<(), Error> {
        let (first, second) = (self.scale, other.scale);
        if first == second { Ok(()) } else { Err(Error::Scales { first, second }) }
    }

    /// Where each of this explanation's columns is in another that has the same ones.
    pub(crate) fn places_in(&self, other: &Self) -> Result<Vec<usize>, Error> {
        other.columns.locate_in(&self.columns)?;
        Ok(self.columns.locate_in(&other.columns)?)
    }
}

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Explanation<'a> {
            score: f64,
            baseline: f64,
            scale: Scale,
            method: Method,
            contributions: Vec<Contribution<'a>>,
            sequence: Option<&'a [usize]>,
        }
        let Self { score, baseline, scale, method, .. } = *self;
        let (contributions, sequence) = (self.contributions().collect(), self.sequence());
        Explanation { score, baseline, scale, method, contributions, sequence }
            .serialize(serializer)
    }
}

/// The positions of up to `count` amounts that are not 0, by descending magnitude.
pub(crate) fn largest(amounts: &[f64], count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..amounts.len()).filter(|&at| amounts[at] != 0.0).collect();
    order.sort_by(|&a, &b| amounts[b].abs().total_cmp(&amounts[a].abs()));
    order.truncate(count);
    order
}

/// The number and sum of the amounts after the `count` largest.
pub(crate) fn rest(amounts: &[f64], count: usize) -> (usize, f64) {
    let others = largest(amounts, usize::MAX).into_iter().skip(count);
    others.fold((0, 0.0), |(number, sum), at| (number + 1, sum + amounts[at]))
}
