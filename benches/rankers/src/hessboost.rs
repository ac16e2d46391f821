//! hessboost, set as close to LightGBM's defaults as it allows.

use faultrank_core::{Error, Examples, Features, Learner, MatrixView, Progress, Ranker};
use hessboost::config::GrowPolicy;
use hessboost::prelude::*;

pub(crate) struct LeafWise;

struct Fitted(BoostedModel);

impl Learner for LeafWise {
    fn fit(
        &self,
        examples: &Examples<'_>,
        _: &dyn Progress,
    ) -> std::result::Result<Box<dyn Ranker>, Error> {
        let labels: Vec<f32> = examples.targets().iter().map(|&target| target as f32).collect();
        let fit = || {
            let settings = TrainingParams::builder()
                .objective(Objective::BinaryLogistic(RegLoss::default()))
                .tree_method(TreeMethod::Hist)
                .grow_policy(GrowPolicy::LossGuide)
                .max_leaves(31)
                .max_depth(30)
                .eta(0.1)
                .lambda(0.0)
                .build()?;
            train(&settings, &matrix(examples.features())?.with_labels(&labels)?, 100)
        };
        // Inside the pool, as our own fit runs, so that its small steps need no hand-over.
        Ok(Box::new(Fitted(rayon::scope(|_| fit()).map_err(Error::custom)?)))
    }
}

impl Ranker for Fitted {
    fn score(&self, features: &Features<'_>) -> std::result::Result<Vec<f64>, Error> {
        let scores = matrix(features).and_then(|rows| self.0.predict(&rows, Iterations::Best));
        Ok(scores.map_err(Error::custom)?.as_slice().iter().map(|&score| score.into()).collect())
    }
}

/// hessboost takes only row-major `f32`.
fn matrix(features: &Features<'_>) -> Result<DMatrix> {
    let values = match features.values() {
        MatrixView::F32(values) => values.into(),
        MatrixView::F64(values) => ndarray::CowArray::from(values.mapv(|value| value as f32)),
    };
    let by_row = values.as_standard_layout();
    DMatrix::from_dense(by_row.as_slice().unwrap_or_default(), values.nrows(), values.ncols())
}
