//! Why one row scores above another.

use std::borrow::Cow;
use std::collections::BTreeMap;

use faultrank_core::{Columns, Features, Ranker, Scale};
use serde::{Serialize, Serializer};

use crate::explained::Explained;
use crate::explanation::{largest, rest};
use crate::figure::value_text;
use crate::{Error, Explainer, Explanation, Method};

/// The gap between two scores, taken apart: first − second = baseline shift + Σ differences.
///
/// It prints as a table of the ten largest differences, and `{:.5}` prints five.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The first row, with the differences in place of its contributions.
    first: Explanation,
    second_values: Option<Vec<f64>>,
    /// By the first row's columns. Another model may have other codes, so these are names.
    second_categories: BTreeMap<usize, String>,
    second_score: f64,
    baseline_shift: f64,
}

/// One feature's part in a [`Comparison`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// The feature's name.
    pub name: Cow<'a, str>,
    /// Its value in the first row and in the second: NaN if missing, and `None` for a family.
    pub values: Option<(f64, f64)>,
    /// The names of those two values, where they are categories.
    pub categories: [Option<&'a str>; 2],
    /// Its part of the gap. A positive one favours the first row.
    pub amount: f64,
}

impl Difference<'_> {
    /// The two values, as [`Contribution::value_text`](crate::Contribution::value_text) shows one.
    pub fn value_texts(&self) -> Option<[String; 2]> {
        let (first, second) = self.values?;
        Some([value_text(first, self.categories[0]), value_text(second, self.categories[1])])
    }
}

/// Why row `first` scores above row `second`: its Shapley values with the other as the background.
///
/// A feature in which the two agree gets exactly 0. The values are exact for a
/// [`Model`](faultrank_rankers::Model), and sampled otherwise. If `first` is in fact below, the gap
/// is negative.
///
/// # Errors
/// If there is no such row, a column is missing, or the ranker fails.
pub fn why_above(
    ranker: &dyn Ranker,
    features: &Features<'_>,
    first: usize,
    second: usize,
) -> Result<Comparison, Error> {
    let explained = Explained::new(ranker, features.columns())?;
    explained.row(features, first)?;
    let second_values = explained.row(features, second)?;
    let second_categories =
        category_names(&explained.columns, &second_values, 0..second_values.len());
    let explainer = Explainer::new(ranker, &features.select_rows(&[second]))?;
    let first = explainer.shap(&features.select_rows(&[first]))?.remove(0);
    Ok(Comparison {
        second_score: first.baseline,
        first,
        second_values: Some(second_values),
        second_categories,
        baseline_shift: 0.0,
    })
}

/// The names of a row's categories in the columns at `places`, by position among those.
fn category_names(
    columns: &Columns,
    row: &[f64],
    places: impl Iterator<Item = usize>,
) -> BTreeMap<usize, String> {
    let names = places.enumerate().filter_map(|(position, place)| {
        Some((position, columns.categories(place)?.name(*row.get(place)?)?.to_owned()))
    });
    names.collect()
}

impl Comparison {
    /// The differences between two explanations' contributions, with columns matched by name.
    ///
    /// They may come from different models or backgrounds, such as those of two builds.
    ///
    /// # Errors
    /// If their columns or scales differ.
    pub fn between(first: &Explanation, second: &Explanation) -> Result<Self, Error> {
        first.check_scale(second)?;
        let places = first.places_in(second)?;
        let amounts = first.amounts.iter().zip(&places).map(|(own, &at)| own - second.amounts[at]);
        let aligned = |values: &Vec<f64>| places.iter().map(|&at| values[at]).collect();
        Ok(Self {
            first: Explanation { amounts: amounts.collect(), ..first.clone() },
            second_values: second.values.as_ref().map(aligned),
            second_categories: category_names(
                &second.columns,
                second.values.as_deref().unwrap_or_default(),
                places.iter().copied(),
            ),
            second_score: second.score,
            baseline_shift: first.baseline - second.baseline,
        })
    }

    /// The first row's score and the second's.
    pub fn scores(&self) -> (f64, f64) {
        (self.first.score, self.second_score)
    }

    /// The first score minus the second.
    pub fn gap(&self) -> f64 {
        self.first.score - self.second_score
    }

    /// The part of the gap that is no feature's: the first baseline minus the second. It is 0 when
    /// both rows have the same model and background.
    pub fn baseline_shift(&self) -> f64 {
        self.baseline_shift
    }

    /// The unit of the scores and differences.
    pub fn scale(&self) -> Scale {
        self.first.scale
    }

    /// The method behind the first row's contributions.
    pub fn method(&self) -> Method {
        self.first.method
    }

    /// Every feature's difference, in the order of the first row's columns.
    pub fn differences(&self) -> impl ExactSizeIterator<Item = Difference<'_>> {
        (0..self.first.amounts.len()).map(|column| self.difference(column))
    }

    /// Up to `count` differences, largest in magnitude first and none of them 0. Ties go by column.
    pub fn largest(&self, count: usize) -> Vec<Difference<'_>> {
        largest(&self.first.amounts, count).into_iter().map(|at| self.difference(at)).collect()
    }

    /// The number and the sum of the differences that [`largest`](Self::largest) leaves out, not
    /// counting those that are 0.
    pub fn rest(&self, count: usize) -> (usize, f64) {
        rest(&self.first.amounts, count)
    }

    fn difference(&self, column: usize) -> Difference<'_> {
        let first = self.first.contribution(column);
        let second = self.second_values.as_ref().map(|values| values[column]);
        let categories = [first.category, self.second_categories.get(&column).map(String::as_str)];
        Difference {
            name: first.name,
            values: first.value.zip(second),
            categories,
            amount: first.amount,
        }
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Comparison<'a> {
            scores: (f64, f64),
            baseline_shift: f64,
            scale: Scale,
            method: Method,
            differences: Vec<Difference<'a>>,
        }
        let comparison = Comparison {
            scores: self.scores(),
            baseline_shift: self.baseline_shift,
            scale: self.scale(),
            method: self.method(),
            differences: self.differences().collect(),
        };
        comparison.serialize(serializer)
    }
}
