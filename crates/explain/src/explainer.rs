//! Picks the method that suits a ranker, spreads rows over threads, and packs up the results.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use faultrank_core::{Features, Progress, Ranker, Silent};
use faultrank_rankers::{Model, Node};
use ndarray::Array2;
use rayon::prelude::*;

use crate::attribution::Attribution;
use crate::explained::{Explained, mean};
use crate::trees::{self, ByColumn};
use crate::{Error, Explanation, Method, Order, Sampling, break_down, sampled};

/// So many rows are quicker to explain one by one than to prepare the trees for.
const FEW_ROWS: usize = 6;

/// Exact Shapley values of each row, with no background: LightGBM's `pred_contrib`, XGBoost's
/// `pred_contribs`.
///
/// This is path-dependent TreeSHAP: where a tree asks about an unknown feature, it follows both
/// branches in the proportion that training did. A linear term contributes what it adds to the
/// score, which is 0 at the training mean.
///
/// # Errors
/// If `rows` lack one of the model's columns.
pub fn tree_shap(model: &Model, rows: &Features<'_>) -> Result<Vec<Explanation>, Error> {
    tree_shap_with(model, rows, &Silent)
}

pub(crate) fn tree_shap_with(
    model: &Model,
    rows: &Features<'_>,
    progress: &dyn Progress,
) -> Result<Vec<Explanation>, Error> {
    let explained = Explained::new(model, rows.columns())?;
    let job = Job {
        explained: &explained,
        method: Method::TreeShap,
        baseline: trees::mean_score(model),
        magnitude: magnitude(model),
        progress,
    };
    if rows.rows() <= FEW_ROWS {
        return job.run(rows, FEW_ROWS, |part| Ok(trees::one_row::explain(model, part)));
    }
    let method = trees::PathDependent::new(model);
    job.run(rows, trees::PathDependent::part_size(rows.rows()), |part| Ok(method.explain(part)))
}

/// Explains any ranker's scores against background rows, which stand for "a usual row".
///
/// The baseline is the background's mean score, and every background row is used. To explain a
/// position in a ranking, make the ranked rows the background.
pub struct Explainer<'a> {
    explained: Explained<'a>,
    background: Array2<f64>,
    scores: Vec<f64>,
    progress: &'a dyn Progress,
}

impl<'a> Explainer<'a> {
    /// An explainer for a ranker. Unless that is a [`Model`], the features are the background's
    /// columns.
    ///
    /// # Errors
    /// If the background is empty or lacks a column, or the ranker fails on it.
    pub fn new(ranker: &'a dyn Ranker, background: &Features<'_>) -> Result<Self, Error> {
        if background.rows() == 0 {
            return Err(Error::EmptyBackground);
        }
        let explained = Explained::new(ranker, background.columns()).map_err(Error::Background)?;
        let background = explained.values(background)?;
        let scores = explained.score(background.view())?;
        Ok(Self { explained, background, scores, progress: &Silent })
    }

    /// Reports the rows that are done, and lets `progress` cancel.
    #[must_use]
    pub fn with_progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// Interventional Shapley values of each row: a feature's mean effect over all the orders in
    /// which the row's values could replace the background's.
    ///
    /// They are exact for a [`Model`]. Any other ranker gets [`sampled_shap`](Self::sampled_shap)
    /// with the default [`Sampling`]; [`Explanation::method`] says which it was.
    ///
    /// # Errors
    /// If `rows` lack a column, progress cancels, or the ranker fails, gives an infinite score or
    /// gives one row different scores.
    pub fn shap(&self, rows: &Features<'_>) -> Result<Vec<Explanation>, Error> {
        let Some(model) = self.explained.model else {
            return self.sampled_shap(rows, Sampling::default());
        };
        let background = ByColumn::of(self.background.view());
        let method = trees::Interventional::new(model, &background, rows.rows());
        self.job(Method::Shap).run(rows, method.part_size(), |part| Ok(method.explain(part)))
    }

    /// Estimates of [`shap`](Self::shap) that need only scores, each with a standard error. They
    /// add up exactly, and a row's result does not depend on the other rows.
    ///
    /// # Errors
    /// As [`shap`](Self::shap).
    pub fn sampled_shap(
        &self,
        rows: &Features<'_>,
        sampling: Sampling,
    ) -> Result<Vec<Explanation>, Error> {
        self.job(Method::SampledShap).run(rows, 1, |part| {
            let row = part.row(0);
            Ok(vec![sampled::explain(&self.explained, self.background.view(), &row, sampling)?])
        })
    }

    /// Break Down (Staniak and Biecek, 2018) of each row: its values replace the background's one
    /// column at a time, and each contributes the change in the mean score.
    ///
    /// Where features interact, the result depends on the `order`.
    ///
    /// # Errors
    /// As [`shap`](Self::shap).
    pub fn break_down(&self, rows: &Features<'_>, order: Order) -> Result<Vec<Explanation>, Error> {
        let job = self.job(Method::BreakDown(order));
        let Some(model) = self.explained.model else {
            return job.run(rows, 1, |part| {
                let (background, row) = (self.background.view(), part.row(0));
                Ok(vec![break_down::rescoring(
                    &self.explained,
                    background,
                    &self.scores,
                    &row,
                    order,
                )?])
            });
        };
        let background = ByColumn::of(self.background.view());
        let size = rows.rows().div_ceil(rayon::current_num_threads()).min(256);
        job.run(rows, size, |part| Ok(trees::break_down(model, &background, part, order)))
    }

    fn job(&self, method: Method) -> Job<'_> {
        let largest = self.scores.iter().fold(0.0, |most, score| score.abs().max(most));
        Job {
            explained: &self.explained,
            method,
            baseline: mean(self.scores.iter().copied()),
            magnitude: largest + self.explained.model.map_or(0.0, magnitude),
            progress: self.progress,
        }
    }
}

/// What the explanations of one call have in common.
struct Job<'a> {
    explained: &'a Explained<'a>,
    method: Method,
    baseline: f64,
    /// The size of the numbers behind a score, which bounds its rounding error.
    magnitude: f64,
    progress: &'a dyn Progress,
}

impl Job<'_> {
    /// Applies `method` to the rows in parallel, in parts of `size`.
    fn run(
        &self,
        rows: &Features<'_>,
        size: usize,
        method: impl Fn(&ByColumn) -> Result<Vec<Attribution>, Error> + Sync,
    ) -> Result<Vec<Explanation>, Error> {
        let rows = rows.align(&self.explained.columns)?;
        let (total, done) = (rows.rows(), AtomicUsize::new(0));
        if total == 0 {
            return Ok(Vec::new());
        }
        let scores = self.explained.score_features(&rows)?;
        let explain = |part: Range<usize>| {
            let attributions = method(&ByColumn::of_rows(rows.values(), part.clone()))?;
            let done = done.fetch_add(part.len(), Ordering::Relaxed) + part.len();
            self.progress.report("explaining", done, total)?;
            part.zip(attributions)
                .map(|(row, own)| self.pack(rows.row(row), own, scores[row]))
                .collect()
        };
        let parts = (0..total).into_par_iter().step_by(size).map(|at| at..total.min(at + size));
        let parts: Vec<Vec<Explanation>> = parts.map(explain).collect::<Result<_, Error>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn pack(
        &self,
        values: Vec<f64>,
        attribution: Attribution,
        score: f64,
    ) -> Result<Explanation, Error> {
        let Attribution { mut amounts, standard_errors, sequence } = attribution;
        if self.explained.model.is_none() {
            self.absorb_rounding(&mut amounts, score)?;
        }
        Explanation {
            columns: self.explained.columns.clone(),
            values: Some(values),
            amounts,
            standard_errors,
            sequence,
            baseline: self.baseline,
            score,
            scale: self.explained.ranker.scale(),
            method: self.method,
        }
        .checked(self.magnitude)
    }

    /// A ranker in single precision may round a row differently in another batch. The largest
    /// contribution takes up the difference.
    fn absorb_rounding(&self, amounts: &mut [f64], score: f64) -> Result<(), Error> {
        let total = self.baseline + amounts.iter().sum::<f64>();
        if (score - total).abs() > 1e-4 * (self.magnitude + score.abs()) {
            return Err(Error::Unsteady { first: score, second: total });
        }
        if let Some(largest) = amounts.iter_mut().max_by(|a, b| a.abs().total_cmp(&b.abs())) {
            *largest += score - total;
        }
        Ok(())
    }
}

/// The most that a model's trees can add to a score.
fn magnitude(model: &Model) -> f64 {
    let size = |node: &Node| if let Node::Leaf(value) = node { value.abs() } else { 0.0 };
    model.trees().iter().map(|tree| tree.nodes().iter().map(size).fold(0.0, f64::max)).sum()
}
