//! faultrank's learners as linfa estimators.

use faultrank_core::{Columns, Error, Examples, Features, Learner, Matrix, Ranker, Scale, Silent};
use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, ArrayView2, Data, Ix2};

/// Any [`Learner`] as linfa parameters: it implements `Fit`, and so works in `cross_validate`.
///
/// Records are `f32` or `f64` and are not copied. Targets are `bool`, or numbers that convert to
/// `f64`; for class numbers use `map_targets(|&class| class == 1)`. The dataset's weights and
/// feature names are passed on.
///
/// ```
/// use faultrank_rankers::{Forest, adapters::ToLinfa};
/// use linfa::prelude::*;
/// use ndarray::{Array1, array};
///
/// let dataset = Dataset::new(array![[1.0], [2.0], [8.0], [9.0]], array![false, false, true, true]);
/// let model = ToLinfa(Forest::default()).fit(&dataset)?;
/// let labels: Array1<bool> = model.predict(&array![[0.0], [10.0]]);
/// assert_eq!(labels, array![false, true]);
/// # Ok::<(), faultrank_rankers::adapters::LinfaError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToLinfa<L>(pub L);

/// Why fitting through linfa failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LinfaError {
    /// The data or the settings did not suit the learner.
    #[error(transparent)]
    Learner(#[from] Error),
    /// linfa's own code failed, in a cross-validation's metric for instance.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

impl LinfaError {
    /// Whether the learner was cancelled.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Learner(error) if error.is_cancelled())
    }
}

faultrank_core::into_core_error!(LinfaError);

impl<L, D, T> Fit<ArrayBase<D, Ix2>, T, LinfaError> for ToLinfa<L>
where
    L: Learner,
    D: Data,
    for<'a> ArrayView2<'a, D::Elem>: Into<Matrix<'a>>,
    T: AsSingleTargets<Elem: Copy + Into<f64>>,
{
    type Object = LinfaModel;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<LinfaModel, LinfaError> {
        let features = match dataset.feature_names() {
            [] => Features::unnamed(dataset.records.view()),
            names => Features::named(dataset.records.view(), names),
        }?;
        let targets = dataset.targets.as_single_targets();
        let targets: Vec<f64> = targets.iter().map(|&target| target.into()).collect();
        let weights: Vec<f64> = dataset.weights.iter().map(|&weight| weight.into()).collect();
        let mut examples = Examples::new(&features, &targets)?;
        if !weights.is_empty() {
            examples = examples.with_weights(&weights)?;
        }
        let ranker = self.0.fit(&examples, &Silent)?;
        Ok(LinfaModel { ranker, columns: features.columns().clone() })
    }
}

/// What [`ToLinfa`] fits. Records go by position, as everywhere in linfa.
///
/// linfa's `predict` gives an `Array1<f64>` of scores, or an `Array1<bool>` that is true where the
/// score is above 0 in log-odds, or above 0.5 on another scale.
///
/// # Panics
/// `predict` has no way to return an error, so like linfa's own models it panics on records that
/// it cannot score. [`scores`](Self::scores) returns the error.
pub struct LinfaModel {
    ranker: Box<dyn Ranker>,
    columns: Columns,
}

impl LinfaModel {
    /// A score for each record; higher means "check sooner".
    ///
    /// # Errors
    /// If a value is infinite, the number of columns differs from training, or the ranker fails.
    pub fn scores<'a>(&self, records: impl Into<Matrix<'a>>) -> Result<Array1<f64>, Error> {
        Ok(self.ranker.checked_score(&Features::new(records, self.columns.clone())?)?.into())
    }

    /// The fitted ranker, to rank with, explain or save.
    pub fn ranker(&self) -> &dyn Ranker {
        &*self.ranker
    }
}

impl<D: Data> PredictInplace<ArrayBase<D, Ix2>, Array1<f64>> for LinfaModel
where
    for<'a> ArrayView2<'a, D::Elem>: Into<Matrix<'a>>,
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, scores: &mut Array1<f64>) {
        *scores = self.scores(records.view()).unwrap_or_else(|error| panic!("{error}"));
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<f64> {
        Array1::default(records.nrows())
    }
}

impl<D: Data> PredictInplace<ArrayBase<D, Ix2>, Array1<bool>> for LinfaModel
where
    for<'a> ArrayView2<'a, D::Elem>: Into<Matrix<'a>>,
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, labels: &mut Array1<bool>) {
        let mut scores = Array1::<f64>::default(0);
        self.predict_inplace(records, &mut scores);
        let even = if self.ranker.scale() == Scale::LogOdds { 0.0 } else { 0.5 };
        *labels = scores.mapv(|score| score > even);
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<bool> {
        Array1::default(records.nrows())
    }
}
