//! Learns from a review's answers which of the other labels are wrong.
//!
//! It is a Bayesian logistic regression, updated one answer at a time with an independent Gaussian
//! for each weight (assumed-density filtering). The log-odds of a wrong label are
//!
//! (0.6 + b) · score + a + a(label) + a(label, suggested class) + w(label) · embedding,
//!
//! where the score is measured from the last flagged row's, and every weight starts at 0. So with
//! no answers the order is the audit's.

use std::collections::HashMap;

use faultrank_numeric::sigmoid;
use ndarray::ArrayView1;

use crate::audit::result::Audit;
use crate::audit::settings::Scorer;

/// About how much the log-odds rise with the default score, on the sets of `benches/audit`.
const SLOPE: f64 = 0.6;
/// Beyond this, in log-odds, a score says nothing more about the slope.
const WIDEST: f64 = 4.0;

/// The weights' variances before any answer.
const INTERCEPT_VARIANCE: f64 = 1.0;
const SLOPE_VARIANCE: f64 = 0.05;
const LABEL_VARIANCE: f64 = 0.1;
const PAIR_VARIANCE: f64 = 0.3;
const EMBEDDING_VARIANCE: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
struct Weight {
    mean: f64,
    variance: f64,
}

/// A suspect is named by its rank in the audit, from 0.
#[derive(Clone, Debug)]
pub(super) struct AnswerModel {
    /// By rank: the log-odds before any answer.
    priors: Vec<f64>,
    /// By rank: where its pair of classes is in `weights`.
    pairs: Vec<usize>,
    /// The intercept, the slope, each label's own weight and embedding's weights, and the pairs'.
    weights: Vec<Weight>,
    /// The embeddings' width, or 0.
    width: usize,
}

impl AnswerModel {
    pub(super) fn new(audit: &Audit) -> Self {
        let width = audit.points.as_ref().map_or(0, |points| points.ncols());
        let unknown = |variance| Weight { mean: 0.0, variance };
        let mut weights = vec![unknown(INTERCEPT_VARIANCE), unknown(SLOPE_VARIANCE)];
        for _ in 0..audit.classes.len() {
            weights.push(unknown(LABEL_VARIANCE));
            weights.extend(std::iter::repeat_n(unknown(EMBEDDING_VARIANCE), width));
        }
        let mut known_pairs = HashMap::new();
        let mut pairs = Vec::with_capacity(audit.suspects.len());
        for suspect in &audit.suspects {
            let pair =
                *known_pairs.entry((suspect.given, suspect.suggested)).or_insert(weights.len());
            if pair == weights.len() {
                weights.push(unknown(PAIR_VARIANCE));
            }
            pairs.push(pair);
        }
        Self { priors: prior_log_odds(audit), pairs, weights, width }
    }

    pub(super) fn log_odds(&self, audit: &Audit, rank: usize) -> f64 {
        let terms =
            self.features(audit, rank).map(|(index, value)| self.weights[index].mean * value);
        self.priors[rank] + terms.sum::<f64>()
    }

    /// Takes one Newton step on the posterior, and keeps its mean and marginal variances.
    pub(super) fn learn(&mut self, audit: &Audit, rank: usize, was_wrong: bool) {
        let chance = sigmoid(self.log_odds(audit, rank));
        let curvature = chance * (1.0 - chance);
        let features: Vec<(usize, f64)> = self.features(audit, rank).collect();
        let variance: f64 = features
            .iter()
            .map(|&(index, value)| self.weights[index].variance * value * value)
            .sum();
        let damping = 1.0 + curvature * variance;
        for (index, value) in features {
            let weight = &mut self.weights[index];
            let gain = weight.variance * value;
            weight.mean += gain * (f64::from(was_wrong) - chance) / damping;
            weight.variance -= gain * gain * curvature / damping;
        }
    }

    /// The features that are not 0, each with the index of its weight.
    fn features<'a>(
        &self,
        audit: &'a Audit,
        rank: usize,
    ) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let label = 2 + audit.suspects[rank].given * (1 + self.width);
        let slope = self.priors[rank].clamp(-WIDEST, WIDEST);
        let point = match &audit.points {
            Some(points) => points.row(audit.positions[rank]),
            None => ArrayView1::from(&[]),
        };
        let embedding = (label + 1..).zip(point.into_iter().map(|&value| f64::from(value)));
        [(0, 1.0), (1, slope), (label, 1.0), (self.pairs[rank], 1.0)].into_iter().chain(embedding)
    }
}

/// Even odds at the last flagged row. A baseline's score is on no scale, so its rank stands in.
fn prior_log_odds(audit: &Audit) -> Vec<f64> {
    let last_flagged = audit.flagged().count().saturating_sub(1);
    let log_odds = |rank: usize| match audit.method {
        Scorer::NoiseModel => SLOPE * audit.suspects[rank].score,
        _ => -2.0 * (rank as f64).ln_1p(),
    };
    (0..audit.suspects.len()).map(|rank| log_odds(rank) - log_odds(last_flagged)).collect()
}
