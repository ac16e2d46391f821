//! Stage 4: a logistic regression of mistakes on the learned columns.
//!
//! log-odds = b + Σ wⱼxⱼ + r(predicted class)
//!
//! The column that ranks the labelled inputs best on its own is the *lead*, and its weight is nearly
//! free. A Gaussian prior shrinks the other weights to 0, and is loosened only while that lowers the
//! cross-validated log loss. So with few labels the blend orders inputs as its lead does. Each class's
//! risk r is a random effect, shrunk by empirical Bayes.

use faultrank_numeric::sigmoid;
use faultrank_rankers::Term;
use faultrank_stats::roc_auc;
use ndarray::Array2;

use super::conditional_logit::{ConditionalLogit, Prior};
use super::design_matrix::{DesignMatrix, INTERCEPT_PRIOR};
use super::folds::{Fold, Folds};
use super::log_loss::is_improvement;
use crate::error::Error;
use crate::matrices::{self, pick};
use crate::{parallel, sorting};

/// The prior precisions to try for the weights other than the lead's, strongest first.
const PRECISIONS: [f64; 3] = [Prior::FIXED, 100.0, 10.0];
/// The lead is believed to point the right way, whatever a few labels say.
const LEAD_PRIOR: Prior = Prior { centre: 1.0, ..Prior::positive(0.5) };
/// This much of the lead keeps its order when the labels support nothing at all.
const LEAST_LEAD_WEIGHT: f64 = 0.01;
/// The least prior precision of a class's risk: about 60 labelled rows move it halfway.
const LEAST_CLASS_PRECISION: f64 = 10.0;

pub(super) struct Blend {
    pub(super) intercept: f64,
    /// Their columns count among the learned ones.
    pub(super) terms: Vec<Term>,
}

impl Blend {
    /// The lead is chosen among the first `lead_candidates`.
    pub(super) fn fit(
        columns: &Array2<f64>,
        lead_candidates: usize,
        is_mistake: &[bool],
        folds: &Folds,
    ) -> Result<Self, Error> {
        let lead = best_ranker(columns, lead_candidates, is_mistake)?;
        let regression = Regression { design: DesignMatrix::of(columns), lead, is_mistake };
        let all_rows = Vec::from_iter(0..is_mistake.len());
        let weights = regression.weights(&all_rows, regression.best_precision(folds));

        let mut terms = Vec::new();
        for (standardised, &weight) in regression.design.columns.iter().zip(&weights[1..]) {
            if standardised.column == lead {
                terms.push(standardised.term(weight.max(LEAST_LEAD_WEIGHT)));
            } else if weight > 0.0 {
                terms.push(standardised.term(weight));
            }
        }
        Ok(Self { intercept: weights[0], terms })
    }

    /// Each row's log-odds.
    pub(super) fn scores(&self, columns: &Array2<f64>) -> Vec<f64> {
        let mut scores = vec![self.intercept; columns.nrows()];
        for (row, score) in scores.iter_mut().enumerate() {
            for term in &self.terms {
                *score += term.contribution(columns[(row, term.column)]);
            }
        }
        scores
    }
}

/// The one of the first `count` columns with the highest AUC; the earliest on a tie.
fn best_ranker(columns: &Array2<f64>, count: usize, is_mistake: &[bool]) -> Result<usize, Error> {
    let mut aucs = Vec::with_capacity(count);
    for column in 0..count {
        aucs.push(roc_auc(is_mistake, &matrices::column(columns, column))?);
    }
    Ok(sorting::descending(&aucs)[0])
}

struct Regression<'r> {
    design: DesignMatrix,
    lead: usize,
    is_mistake: &'r [bool],
}

impl Regression<'_> {
    /// The intercept and the weights, fitted to these rows.
    fn weights(&self, rows: &[usize], precision: f64) -> Vec<f64> {
        let mut priors = vec![INTERCEPT_PRIOR];
        for standardised in &self.design.columns {
            let is_lead = standardised.column == self.lead;
            priors.push(if is_lead { LEAD_PRIOR } else { Prior::positive(precision) });
        }
        let matrix = matrices::select_rows(&self.design.matrix, rows);
        ConditionalLogit::binary(&matrix, &pick(self.is_mistake, rows)).fit(&priors).to_vec()
    }

    /// Moves to a weaker prior only if held-out rows clearly gain.
    fn best_precision(&self, folds: &Folds) -> f64 {
        let mut scores = parallel::map(PRECISIONS.len(), &|index| {
            folds.out_of_fold(&|fold| self.held_out_scores(fold, PRECISIONS[index]))
        });
        let mut best = (PRECISIONS[0], scores.remove(0));
        for (&precision, scores) in PRECISIONS[1..].iter().zip(scores) {
            if is_improvement(&best.1, &scores, self.is_mistake) {
                best = (precision, scores);
            }
        }
        best.0
    }

    fn held_out_scores(&self, fold: &Fold, precision: f64) -> Vec<f64> {
        let weights = self.weights(&fold.rest, precision);
        let score = |&row: &usize| matrices::dot(matrices::row(&self.design.matrix, row), &weights);
        fold.held_out.iter().map(score).collect()
    }
}

/// How much likelier a mistake is in each predicted class than the scores say, in log-odds.
///
/// It is fitted last, and not as a leave-one-out column: within a class, such a column gives away
/// each row's own label.
pub(super) fn class_risks(
    scores: &[f64],
    predicted: &[usize],
    is_mistake: &[bool],
    class_count: usize,
) -> Vec<f64> {
    // By class: the mistakes less those expected, and the variance that chance gives that.
    let mut residuals = vec![0.0; class_count];
    let mut variances = vec![0.0; class_count];
    for (row, &class) in predicted.iter().enumerate() {
        let probability = sigmoid(scores[row]);
        residuals[class] += f64::from(is_mistake[row]) - probability;
        variances[class] += probability * (1.0 - probability);
    }
    // The method of moments: if classes differ by no more than chance, their risks shrink to 0.
    let beyond_chance = matrices::dot(&residuals, &residuals) - variances.iter().sum::<f64>();
    let between_classes =
        beyond_chance / matrices::dot(&variances, &variances).max(f64::MIN_POSITIVE);
    let precision = between_classes.max(1e-9).recip().max(LEAST_CLASS_PRECISION);
    (0..class_count).map(|class| residuals[class] / (variances[class] + precision)).collect()
}
