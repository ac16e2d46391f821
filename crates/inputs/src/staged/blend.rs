//! The logistic stage: the best single ranker, plus as much of the other evidence as
//! cross-validation supports.

use faultrank_numeric::sigmoid;
use faultrank_rankers::Term;
use faultrank_stats::roc_auc;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::conditional_logit::{ConditionalLogit, Prior};
use super::design::Design;
use super::folds::{Folds, pick};
use super::log_loss::is_improvement;
use crate::error::Error;

/// How hard to pull the other evidence's weights to 0, hardest first.
const SHRINKAGES: [f64; 3] = [Prior::FIXED, 100.0, 10.0];
/// The precision of a class's risk: about 60 labelled rows move it halfway.
const CLASS_SHRINKAGE: f64 = 10.0;

pub(super) struct Blend {
    pub(super) base: f64,
    /// Their columns count among the learned ones.
    pub(super) terms: Vec<Term>,
}

impl Blend {
    /// The first few columns, the `anchors`, are rankers in their own right.
    pub(super) fn fit(
        columns: ArrayView2<'_, f64>,
        anchors: usize,
        is_mistake: &[bool],
        folds: &Folds,
    ) -> Result<Self, Error> {
        let anchor = best_anchor(columns, anchors, is_mistake)?;
        let Design { matrix: design, columns: varying } = Design::of(columns);
        let priors = |shrinkage: f64| {
            // The anchor is believed to point the right way, whatever a few labels say.
            let prior = |column| {
                if column == anchor {
                    Prior { centre: 1.0, ..Prior::positive(0.5) }
                } else {
                    Prior::positive(shrinkage)
                }
            };
            [Prior::either_sign(0.01)]
                .into_iter()
                .chain(varying.iter().map(|varying| prior(varying.column)))
                .collect::<Vec<_>>()
        };
        let shrinkage = best_shrinkage(&design, is_mistake, folds, priors);
        let weights = ConditionalLogit::binary(design.view(), is_mistake).fit(&priors(shrinkage));

        let mut terms = Vec::new();
        for (varying, &weight) in varying.iter().zip(weights.iter().skip(1)) {
            // A sliver of the anchor keeps its order when the labels support nothing at all.
            let weight = if varying.column == anchor { weight.max(0.01) } else { weight };
            if weight > 0.0 {
                terms.push(varying.term(weight));
            }
        }
        Ok(Self { base: weights[0], terms })
    }

    pub(super) fn scores(&self, columns: ArrayView2<'_, f64>) -> Vec<f64> {
        let score = |row: ndarray::ArrayView1<'_, f64>| {
            self.base
                + self.terms.iter().map(|term| term.contribution(row[term.column])).sum::<f64>()
        };
        columns.rows().into_iter().map(score).collect()
    }
}

/// The ranker that orders the labelled rows best; the earliest on a tie.
fn best_anchor(
    columns: ArrayView2<'_, f64>,
    anchors: usize,
    is_mistake: &[bool],
) -> Result<usize, Error> {
    let aucs = (0..anchors)
        .into_par_iter()
        .map(|column| roc_auc(is_mistake, &columns.column(column).to_vec()));
    let aucs: Vec<f64> = aucs.collect::<Result<_, _>>()?;
    Ok((0..anchors).min_by(|&a, &b| aucs[b].total_cmp(&aucs[a])).unwrap_or(0))
}

/// Loosens the shrinkage only while held-out rows clearly gain.
fn best_shrinkage(
    design: &Array2<f64>,
    is_mistake: &[bool],
    folds: &Folds,
    priors: impl Fn(f64) -> Vec<Prior> + Sync,
) -> f64 {
    let out_of_fold = |shrinkage: f64| {
        let by_fold = folds.all().par_iter().map(|fold| {
            let choices = ConditionalLogit::binary(
                design.select(Axis(0), &fold.rest).view(),
                &pick(is_mistake, &fold.rest),
            );
            let weights: Array1<f64> = choices.fit(&priors(shrinkage));
            design.select(Axis(0), &fold.held_out).dot(&weights).to_vec()
        });
        (shrinkage, folds.merge(by_fold.collect()))
    };
    let better = |best: (f64, Vec<f64>), next: (f64, Vec<f64>)| {
        if is_improvement(&best.1, &next.1, is_mistake) { next } else { best }
    };
    SHRINKAGES.into_iter().map(out_of_fold).reduce(better).map_or(Prior::FIXED, |best| best.0)
}

/// How much likelier a mistake is in each predicted class than the scores say, in log-odds.
///
/// It is fitted last, and not as a leave-one-out column: within a class, such a column gives away
/// each row's own label.
pub(super) fn class_risks(
    scores: &[f64],
    predicted: &[usize],
    is_mistake: &[bool],
    classes: usize,
) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); classes];
    for ((&score, &class), &is_mistake) in scores.iter().zip(predicted).zip(is_mistake) {
        let chance = sigmoid(score);
        sums[class].0 += f64::from(is_mistake) - chance;
        sums[class].1 += chance * (1.0 - chance);
    }
    // Empirical Bayes: if classes differ by no more than chance would make them, shrink them away.
    let excess: f64 = sums.iter().map(|(residual, variance)| residual * residual - variance).sum();
    let between_classes = excess
        / sums.iter().map(|(_, variance)| variance * variance).sum::<f64>().max(f64::MIN_POSITIVE);
    let precision = between_classes.max(1e-9).recip().max(CLASS_SHRINKAGE);
    sums.iter().map(|(residual, variance)| residual / (variance + precision)).collect()
}
