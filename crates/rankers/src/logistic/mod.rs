//! Logistic regression, on linfa-logistic.

use faultrank_core::{Error, Examples, Learner, Progress, Ranker};
use linfa::Dataset;
use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;
use ndarray::{Array1, Array2, ShapeBuilder};

use crate::{Link, Model, Term};
use faultrank_core::numeric::mean_and_spread;

/// L2-regularised logistic regression on standardised columns. Scores are log-odds.
///
/// Targets are 0 or 1. A missing value is replaced by its column's mean, and a column that has any
/// in training also learns what being missing adds: see [`Term::if_missing`]. Groups and validation
/// rows are not used.
#[derive(Clone, Debug, PartialEq)]
pub struct Logistic {
    /// The penalty on half the squared weights, against the summed log loss; scikit-learn's 1 / C.
    /// Default 1.
    pub l2: f64,
    /// The most L-BFGS steps. Fitting stops there even if it has not converged. Default 100.
    pub max_iterations: u64,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { l2: 1.0, max_iterations: 100 }
    }
}

/// An input of the regression, standardised.
struct Regressor {
    column: usize,
    /// Whether it stands for the column's being missing and not for its value.
    is_indicator: bool,
    mean: f64,
    spread: f64,
}

impl Logistic {
    /// Fits the regression.
    ///
    /// # Errors
    /// If the targets are not a mix of 0 and 1, or the examples have weights or initial scores,
    /// which linfa-logistic would ignore.
    pub fn train(&self, examples: &Examples<'_>, progress: &dyn Progress) -> Result<Model, Error> {
        Error::check_setting("l2", self.l2, "0 or more", self.l2 >= 0.0 && self.l2.is_finite())?;
        examples.check_binary()?;
        if examples.weights().is_some() || examples.initial_scores().is_some() {
            let reason = "takes no weights or initial scores; leave them out, or use boosting";
            return Err(Error::Unsupported { learner: "the logistic ranker", reason });
        }
        progress.report("fitting weights", 0, 1)?;
        let (regressors, design) = standardise(examples)?;
        let labels: Array1<bool> = examples.targets().iter().map(|&target| target == 1.0).collect();
        // scikit-learn's tolerance is for the mean loss, and linfa's for the sum.
        let tolerance = 1e-4 * labels.len() as f64;
        let settings = LogisticRegression::new()
            .alpha(self.l2)
            .max_iterations(self.max_iterations)
            .gradient_tolerance(tolerance);
        let fitted = settings.fit(&Dataset::new(design, labels)).map_err(Error::custom)?;
        progress.report("fitting weights", 1, 1)?;

        // linfa calls whichever class is commoner the positive one.
        let sign = if fitted.labels().pos.class { 1.0 } else { -1.0 };
        let mut base = sign * fitted.intercept();
        let mut terms: Vec<Term> = Vec::new();
        for (regressor, coefficient) in regressors.iter().zip(fitted.params()) {
            let Regressor { column, is_indicator, mean, spread } = *regressor;
            let weight = sign * coefficient / spread;
            let mut term = terms.pop_if(|term| term.column == column).unwrap_or(Term {
                column,
                centre: 0.0,
                weight: 0.0,
                if_missing: 0.0,
            });
            if is_indicator {
                term.if_missing = weight;
                base -= weight * mean;
            } else {
                (term.centre, term.weight) = (mean, weight);
            }
            terms.push(term);
        }
        Ok(Model::new(
            examples.features().columns().clone(),
            Link::LOG_ODDS,
            base,
            terms,
            Vec::new(),
        )?)
    }
}

impl Learner for Logistic {
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        Ok(Box::new(self.train(examples, progress)?))
    }
}

/// The regressors that vary, and their standardised values.
fn standardise(examples: &Examples<'_>) -> Result<(Vec<Regressor>, Array2<f64>), Error> {
    let features = examples.features();
    let (mut regressors, mut design) = (Vec::new(), Vec::new());
    for column in 0..features.columns().len() {
        let values = features.column(column);
        let is_missing = values.iter().map(|value| f64::from(value.is_nan())).collect();
        for (is_indicator, values) in [(false, values), (true, is_missing)] {
            let Some((mean, spread)) = mean_and_spread(&values) else { continue };
            design
                .extend(values.iter().map(|x| if x.is_nan() { 0.0 } else { (x - mean) / spread }));
            regressors.push(Regressor { column, is_indicator, mean, spread });
        }
    }
    let shape = (features.rows(), regressors.len()).f();
    Ok((regressors, Array2::from_shape_vec(shape, design).map_err(Error::custom)?))
}
