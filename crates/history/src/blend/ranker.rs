//! The default method's ranker for one build.

use std::any::Any;

use faultrank_core::{Features, Ranker, Scale};
use faultrank_explain::{Explanation, Method};
use ndarray::{Axis, aview1};

use super::terms::{Terms, weigh};
use crate::Error;

/// A weighted sum of terms.
pub(crate) struct Blend {
    pub(super) terms: Terms,
    pub(super) weights: Vec<f64>,
}

impl Blend {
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

    /// Break Down of some rows, with all rows as background, in one pass. No two columns interact,
    /// so each contributes its terms' distance from their mean, in whatever order they are fixed.
    pub(crate) fn break_down(
        &self,
        features: &Features<'_>,
        rows: &[usize],
    ) -> Result<Vec<Explanation>, Error> {
        if features.rows() == 0 {
            return Err(faultrank_explain::Error::EmptyBackground.into());
        }
        let terms = self.terms.values(features);
        // Measured from the first row, so that a constant term has exactly itself as its mean.
        let offsets = (&terms - &terms.row(0)).sum_axis(Axis(0)) / terms.nrows() as f64;
        let means = offsets + terms.row(0);
        let baseline = means.dot(&aview1(&self.weights));
        let explain = |&row: &usize| {
            let mut amounts = vec![0.0; features.columns().len()];
            for (term, column) in self.terms.sources().enumerate() {
                if let Some(column) = column {
                    amounts[column] += self.weights[term] * (terms[(row, term)] - means[term]);
                }
            }
            let score = terms.row(row).dot(&aview1(&self.weights));
            let (columns, values) = (features.columns().clone(), features.row(row));
            let method = Method::BreakDown(Default::default());
            Ok(Explanation::new(columns, values, baseline, amounts, score, Scale::Raw, method)?)
        };
        rows.iter().map(explain).collect()
    }
}

impl Ranker for Blend {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        Ok(weigh(&self.terms.values(&features.align(&self.terms.columns)?), &self.weights))
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
