//! Which features matter over all rows.

use std::borrow::Cow;

use faultrank_core::{Columns, Error as CoreError, Features, Ranker, seeded};
use faultrank_rankers::{Importance, Model};
use ndarray::Array2;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::explained::Explained;
use crate::families::sum_by_family;
use crate::{Error, Explanation, Measure};

/// An importance for each feature. It prints as a table of the ten highest, and `{:.5}` prints five.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Importances {
    #[serde(rename = "features", serialize_with = "names")]
    columns: Columns,
    values: Vec<f64>,
    measure: Measure,
}

fn names<S: serde::Serializer>(columns: &Columns, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(columns.names())
}

impl Importances {
    /// What a model's trees recorded in training: [`Measure::Splits`], `Gain` or `Cover`.
    ///
    /// Linear terms have none of these. For a model with terms, prefer
    /// [`mean_contribution`](Self::mean_contribution), which covers all of it.
    ///
    /// # Errors
    /// For another measure, or a model that has only linear terms.
    pub fn of_model(model: &Model, measure: Measure) -> Result<Self, Error> {
        let is_linear = model.trees().is_empty() && !model.terms().is_empty();
        let read: fn(&Importance) -> f64 = match measure {
            Measure::Splits if !is_linear => |importance| importance.splits as f64,
            Measure::Gain if !is_linear => |importance| importance.gain,
            Measure::Cover if !is_linear => |importance| importance.cover,
            _ => return Err(Error::NotRecorded { measure }),
        };
        let values = model.importances().iter().map(read).collect();
        Ok(Self { columns: model.columns().clone(), values, measure })
    }

    /// Each feature's mean |contribution| over some explanations, in the unit of the score.
    ///
    /// # Errors
    /// If there are none, or their columns or scales differ.
    pub fn mean_contribution(explanations: &[Explanation]) -> Result<Self, Error> {
        let first = explanations.first().ok_or(CoreError::Empty { what: "explanations" })?;
        let mut values = vec![0.0; first.amounts.len()];
        for explanation in explanations {
            first.check_scale(explanation)?;
            for (total, at) in values.iter_mut().zip(first.places_in(explanation)?) {
                *total += explanation.amounts[at].abs();
            }
        }
        for total in &mut values {
            *total /= explanations.len() as f64;
        }
        Ok(Self { columns: first.columns.clone(), values, measure: Measure::MeanContribution })
    }

    /// How far `quality` falls when a feature's values are shuffled among the rows, averaged over
    /// `repeats` shuffles. It is negative if the ranker does better without the feature.
    ///
    /// `quality` judges a score for each row, and higher is better: APFD against the known
    /// failures, say. Use rows that the ranker was not fitted on.
    ///
    /// # Errors
    /// If there are no rows or repeats, a column is missing, the ranker fails, or `quality` fails or
    /// is not finite.
    pub fn permutation(
        ranker: &dyn Ranker,
        features: &Features<'_>,
        quality: impl Fn(&[f64]) -> Result<f64, CoreError> + Sync,
        repeats: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        CoreError::check_setting("repeats", repeats as f64, "at least 1", repeats > 0)?;
        if features.rows() == 0 {
            return Err(CoreError::Empty { what: "rows to shuffle" }.into());
        }
        let explained = Explained::new(ranker, features.columns())?;
        let (rows, used) = (explained.values(features)?, explained.used());
        let judge = |rows: &Array2<f64>| {
            let value = quality(&explained.score(rows.view())?)?;
            CoreError::check_setting("quality", value, "finite", value.is_finite())?;
            Ok::<_, Error>(value)
        };
        let intact = judge(&rows)?;
        let loss = |trial: &mut Array2<f64>, column: usize| {
            if !used[column] {
                return Ok(0.0);
            }
            let mut random = seeded(seed, column as u64);
            let mut values = rows.column(column).to_vec();
            let mut mean_loss = Ok(0.0);
            for _ in 0..repeats {
                values.shuffle(&mut random);
                trial.column_mut(column).assign(&ndarray::aview1(&values));
                mean_loss =
                    mean_loss.and_then(|sum| Ok(sum + (intact - judge(trial)?) / repeats as f64));
            }
            // The next column starts from the intact rows, even after an error.
            trial.column_mut(column).assign(&rows.column(column));
            mean_loss
        };
        // Each task copies the rows, so there are only a few for each thread.
        let task = used.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        let losses =
            (0..used.len()).into_par_iter().with_min_len(task).map_init(|| rows.clone(), loss);
        let values = losses.collect::<Result<_, Error>>()?;
        Ok(Self { columns: explained.columns, values, measure: Measure::Permutation })
    }

    /// The importances summed by family, in order of first appearance. `family_of` gets each
    /// column's position and name.
    pub fn by_family<F: Into<String>>(&self, family_of: impl FnMut(usize, &str) -> F) -> Self {
        let (columns, values) = sum_by_family(&self.columns, &self.values, family_of);
        Self { columns, values, measure: self.measure }
    }

    /// What the values measure.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The features.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Each feature's importance, in the order of [`columns`](Self::columns).
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Up to `count` names with their importance, highest first. Ties go by column.
    pub fn highest(&self, count: usize) -> Vec<(Cow<'_, str>, f64)> {
        let mut all: Vec<_> = self.columns.names().zip(self.values.iter().copied()).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all.truncate(count);
        all
    }
}
