//! Logistic regression, on linfa-logistic.
//!
//! P(1) = sigmoid(w · z + b), where z holds the standardised columns. The weights minimise
//! Σ log loss + ½ l2 |w|², as those of scikit-learn's `LogisticRegression` do.

mod design;
mod start;

use faultrank_core::{Error, Examples, Learner, Progress, Ranker};
use linfa::Dataset;
use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;
use ndarray::{Array1, Array2};

use self::design::{Reading, Regressor, standardise};
use self::start::Problem;
use crate::{Link, Model, Node, NodeStats, Rule, Split, Term, Tree};

/// L2-regularised logistic regression on standardised columns. Scores are log-odds.
///
/// Targets are 0 or 1. A missing value is replaced by its column's mean, and a column that has any
/// in training also learns what being missing adds: see [`Term::if_missing`]. Each of a categorical
/// column's 255 commonest values gets a weight, which the model holds as a tree of one split. Groups
/// and validation rows are not used.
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
        let (regressors, design) = standardise(examples.features());
        let (coefficients, mut base) = self.solve(design, examples.targets())?;
        progress.report("fitting weights", 1, 1)?;

        // The model scores raw columns, so each coefficient is turned back to its column's units.
        let mut terms = Vec::<Term>::new();
        let mut stumps = Vec::new();
        for (regressor, coefficient) in regressors.iter().zip(coefficients) {
            let Regressor { column, reads, mean, spread } = *regressor;
            let weight = coefficient / spread;
            let blank = Term { column, centre: 0.0, weight: 0.0, if_missing: 0.0 };
            match reads {
                Reading::Value => terms.push(Term { centre: mean, weight, ..blank }),
                Reading::IsMissing => {
                    let term = terms.pop_if(|term| term.column == column).unwrap_or(blank);
                    terms.push(Term { if_missing: weight, ..term });
                    base -= weight * mean;
                }
                Reading::IsCategory(code) => {
                    stumps.push(stump(regressor, code, weight, examples.targets().len())?);
                }
            }
        }
        let columns = examples.features().columns().clone();
        Ok(Model::new(columns, Link::LOG_ODDS, base, terms, stumps)?)
    }

    /// A coefficient for each column, and the intercept.
    fn solve(&self, design: Array2<f64>, targets: &[f64]) -> Result<(Array1<f64>, f64), Error> {
        // linfa takes the commoner class for the positive one, and the first row's on a tie.
        let mean = targets.iter().sum::<f64>() / targets.len() as f64;
        let positive = if mean == 0.5 { targets[0] } else { mean.round() };
        let is_positive: Vec<bool> = targets.iter().map(|&target| target == positive).collect();
        // scikit-learn's tolerance is for the mean loss, and linfa's for the sum.
        let tolerance = 1e-4 * targets.len() as f64;
        let problem = Problem { design: design.view(), is_positive: &is_positive, l2: self.l2 };
        let settings = LogisticRegression::new()
            .alpha(self.l2)
            .max_iterations(self.max_iterations)
            .gradient_tolerance(tolerance)
            .initial_params(problem.start(tolerance));
        let dataset = Dataset::new(design, Array1::from(is_positive));
        let fitted = settings.fit(&dataset).map_err(Error::custom)?;
        let sign = if fitted.labels().pos.class == (positive == 1.0) { 1.0 } else { -1.0 };
        Ok((sign * fitted.params(), sign * fitted.intercept()))
    }
}

/// The tree that adds weight × (whether a row has the category − the share of rows that do).
fn stump(regressor: &Regressor, code: u32, weight: f64, rows: usize) -> Result<Tree, Error> {
    let Regressor { column, mean: share, .. } = *regressor;
    let split =
        Split { column, rule: Rule::OneOf([code].into()), missing_left: false, left: 1, right: 2 };
    let nodes =
        vec![Node::Split(split), Node::Leaf(weight * (1.0 - share)), Node::Leaf(-weight * share)];
    let stats =
        [1.0, share, 1.0 - share].map(|part| NodeStats { cover: part * rows as f64, gain: 0.0 });
    Ok(Tree::new(nodes, stats.into())?)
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
