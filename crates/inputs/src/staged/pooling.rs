//! Pools the classifier's probabilities with the probes' opinions, class by class.
//!
//! All classes share a few weights, so a hundred labels are enough to fit them.

use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayViewMut2, Axis};
use serde::{Deserialize, Serialize};

use super::choice::{Choices, Prior};
use super::probe::Opinion;

/// Beyond this gap in log-probability, only its logarithm counts.
const WIDE_GAP: f64 = 40.0;
/// The gap of a class with no probability at all.
const WIDEST_GAP: f64 = 1000.0;
const CLASSIFIER_TRAITS: usize = 3;
const PROBE_TRAITS: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pooling {
    weights: Array1<f64>,
}

/// Everything said about the classes of some rows.
pub(super) struct Voices<'a> {
    pub(super) log_probabilities: Array2<f64>,
    pub(super) predicted: Vec<usize>,
    pub(super) opinions: &'a [Opinion],
}

impl Voices<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.log_probabilities.ncols(), CLASSIFIER_TRAITS + PROBE_TRAITS * self.opinions.len())
    }

    /// Writes each class's traits. Each voice gets a straight and a bent one, which recalibrates it.
    fn write_traits(&self, row: usize, mut traits: ArrayViewMut2<'_, f64>) {
        let predicted = self.predicted[row];
        for (class, mut traits) in traits.rows_mut().into_iter().enumerate() {
            let gap = (self.log_probabilities[(row, predicted)]
                - self.log_probabilities[(row, class)])
                .clamp(0.0, WIDEST_GAP);
            (traits[0], traits[1], traits[2]) =
                (-gap.min(WIDE_GAP), -gap.ln_1p(), f64::from(class == predicted));
            for (opinion, first) in
                self.opinions.iter().zip((CLASSIFIER_TRAITS..).step_by(PROBE_TRAITS))
            {
                let support = opinion.classes[(row, class)];
                (traits[first], traits[first + 1]) =
                    (support.into(), (support.max(0.0) + 0.05).ln().into());
            }
        }
    }
}

impl Pooling {
    pub(super) fn fit(voices: &Voices<'_>, classes: &[usize]) -> Self {
        /// So few weights need no more rows × classes than this, or else no more than 1,000 rows.
        const ENOUGH: usize = 250_000;
        let (alternatives, width) = voices.shape();
        let count = classes.len().min((ENOUGH / alternatives).max(1000));
        let rows: Vec<usize> = (0..count).map(|index| index * classes.len() / count).collect();
        let mut traits = Array3::zeros((count, alternatives, width));
        ndarray::Zip::from(traits.axis_iter_mut(Axis(0)))
            .and(&rows)
            .par_for_each(|traits, &row| voices.write_traits(row, traits));

        // Without evidence, believe the classifier.
        let mut priors = vec![
            Prior { centre: 1.0, ..Prior::either_sign(1.0) },
            Prior::either_sign(1.0),
            Prior::either_sign(1.0),
        ];
        priors.resize(width, Prior::positive(1.0));
        Self { weights: Choices::new(traits, super::folds::pick(classes, &rows)).fit(&priors) }
    }

    pub(super) fn fits(&self, probes: usize) -> bool {
        self.weights.len() == CLASSIFIER_TRAITS + PROBE_TRAITS * probes
    }

    /// The log-odds that a row's class is not the predicted one.
    pub(super) fn odds_against(&self, voices: &Voices<'_>, row: usize) -> f64 {
        let mut traits = Array2::zeros(voices.shape());
        voices.write_traits(row, traits.view_mut());
        let utilities = traits.dot(&self.weights);
        let predicted = voices.predicted[row];
        let best_other = best_other(utilities.view(), predicted);
        let others = utilities.iter().enumerate().filter(|&(class, _)| class != predicted);
        best_other + others.map(|(_, utility)| (utility - best_other).exp()).sum::<f64>().ln()
            - utilities[predicted]
    }
}

/// The highest value but for the predicted class's.
pub(super) fn best_other<T: Copy + Into<f64>>(values: ArrayView1<'_, T>, predicted: usize) -> f64 {
    let others = values.iter().enumerate().filter(|&(class, _)| class != predicted);
    others.map(|(_, &value)| value.into()).fold(f64::MIN, f64::max)
}
