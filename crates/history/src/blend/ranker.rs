//! The default method's ranker for one build.

use std::any::Any;

use faultrank_core::{Features, Ranker, Scale};
use faultrank_explain::{Explanation, Method};
use ndarray::ArrayView1;

use super::terms::{Terms, weighted_sums};
use crate::Error;

/// A weighted sum of terms.
pub(crate) struct Blend {
    pub(super) terms: Terms,
    pub(super) weights: Vec<f64>,
}

impl Blend {
    /// The ranker itself, if it is a blend.
    pub(crate) fn of(ranker: &dyn Ranker) -> Option<&Self> {
        ranker.as_any()?.downcast_ref()
    }

    /// A function from a value in a column to what it adds to a score.
    pub(crate) fn contribution(&self, column: usize) -> impl Fn(f64) -> f64 {
        let terms = self.terms.of_column(column);
        move |value| {
            terms.iter().map(|&(term, shape)| self.weights[term] * shape.apply(value)).sum()
        }
    }

    /// Explains some rows, with all rows as background, in one pass.
    ///
    /// No two columns interact, so each contributes its terms' distance from their mean. That is
    /// both its Shapley value and its part in any Break Down, and `method` only names the result.
    pub(crate) fn explain(
        &self,
        features: &Features<'_>,
        rows: &[usize],
        method: Method,
    ) -> Result<Vec<Explanation>, Error> {
        if features.rows() == 0 {
            return Err(faultrank_explain::Error::EmptyBackground.into());
        }
        let terms = self.terms.values(features);
        let scores = weighted_sums(&terms, &self.weights);
        let means: Vec<f64> = terms.columns().into_iter().map(exact_mean).collect();
        let baseline = means.iter().zip(&self.weights).map(|(mean, weight)| weight * mean).sum();
        let explain = |&row: &usize| {
            let mut amounts = vec![0.0; features.columns().len()];
            for (term, column) in self.terms.sources().enumerate() {
                if let Some(column) = column {
                    amounts[column] += self.weights[term] * (terms[(row, term)] - means[term]);
                }
            }
            let score = scores[row];
            let (columns, values) = (features.columns().clone(), features.row(row));
            Ok(Explanation::new(columns, values, baseline, amounts, score, Scale::Raw, method)?)
        };
        rows.iter().map(explain).collect()
    }
}

/// The mean, measured from the first value, so that a constant term contributes exactly 0.
fn exact_mean(term: ArrayView1<'_, f64>) -> f64 {
    let first = term[0];
    first + term.iter().map(|value| value - first).sum::<f64>() / term.len() as f64
}

impl Ranker for Blend {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        Ok(weighted_sums(&self.terms.values(&features.align(&self.terms.columns)?), &self.weights))
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
