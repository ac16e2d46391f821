//! linfa's classifiers as faultrank learners.

use std::marker::PhantomData;
use std::sync::Arc;

use faultrank_core::{Error, Examples, Learner, Progress, Ranker, Scale};
use linfa::Dataset;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2};

use super::foreign::{ForeignRanker, training_matrix};

type Scorer<M> = dyn Fn(&M, &Array2<f64>) -> Array1<f64> + Send + Sync;

/// A linfa binary classifier as a [`Learner`], for any pipeline, evaluation or oracle.
///
/// Targets are 0 or 1. The rankers match columns by name. Missing values are refused, since linfa
/// does not expect them. Weights go into the `Dataset`, and count if the classifier reads them:
/// linfa-trees does and linfa-logistic does not.
///
/// ```
/// use faultrank_core::{Examples, Features, Learner, Silent};
/// use faultrank_rankers::adapters::FromLinfa;
///
/// let features = Features::unnamed(ndarray::array![[1.0], [2.0], [8.0], [9.0]])?;
/// let learner = FromLinfa::new(linfa_trees::DecisionTree::params());
/// let ranker = learner.fit(&Examples::new(&features, &[0.0, 0.0, 1.0, 1.0])?, &Silent)?;
/// assert_eq!(ranker.rank(&features)?.order(), [2, 3, 0, 1]);
/// # Ok::<(), faultrank_core::Error>(())
/// ```
pub struct FromLinfa<P, M, E> {
    params: P,
    scale: Scale,
    score: Arc<Scorer<M>>,
    error: PhantomData<fn() -> E>,
}

impl<P, M, E> FromLinfa<P, M, E>
where
    P: Fit<Array2<f64>, Array1<bool>, E, Object = M>,
    E: std::error::Error + From<linfa::Error>,
{
    /// Scores 1 where the fitted model predicts `true`, and otherwise 0. That is enough for an
    /// oracle; to rank well, use [`scored_by`](Self::scored_by).
    pub fn new(params: P) -> Self
    where
        M: PredictInplace<Array2<f64>, Array1<bool>>,
    {
        Self::scored_by(params, Scale::Raw, |model, records| {
            let mut labels = model.default_target(records);
            model.predict_inplace(records, &mut labels);
            labels.mapv(f64::from)
        })
    }

    /// Scores with a function of the fitted model and the records, since linfa has no common trait
    /// for probabilities. Higher must mean that `true` is likelier.
    ///
    /// linfa-logistic gives the probability of whichever class was *commoner*, so turn it round
    /// unless `model.labels().pos.class` is `true`, as the `linfa` example does.
    pub fn scored_by(
        params: P,
        scale: Scale,
        score: impl Fn(&M, &Array2<f64>) -> Array1<f64> + Send + Sync + 'static,
    ) -> Self {
        Self { params, scale, score: Arc::new(score), error: PhantomData }
    }
}

impl<P, M, E> Learner for FromLinfa<P, M, E>
where
    P: Fit<Array2<f64>, Array1<bool>, E, Object = M> + Send + Sync,
    M: Send + Sync + 'static,
    E: std::error::Error + From<linfa::Error> + Send + Sync + 'static,
{
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        let records = training_matrix("a linfa classifier", examples)?;
        let labels: Array1<bool> = examples.targets().iter().map(|&target| target == 1.0).collect();
        let weights = examples.weights().unwrap_or_default().iter().map(|&weight| weight as f32);
        let columns = examples.features().columns().clone();
        let dataset = Dataset::new(records, labels)
            .with_weights(weights.collect())
            .with_feature_names(columns.names().collect());

        progress.report("fitting", 0, 1)?;
        let model = self.params.fit(&dataset).map_err(Error::custom)?;
        progress.report("fitting", 1, 1)?;

        let scorer = Arc::clone(&self.score);
        let score = move |records| Ok(scorer(&model, &records).to_vec());
        Ok(Box::new(ForeignRanker { columns, scale: self.scale, score }))
    }
}
