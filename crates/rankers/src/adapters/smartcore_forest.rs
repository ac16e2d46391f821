//! smartcore's random forest as a faultrank learner.

use faultrank_core::{Error, Examples, Learner, Progress, Ranker, Scale};
use ndarray::Array2;
use smartcore::ensemble::random_forest_regressor::{
    RandomForestRegressor, RandomForestRegressorParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::foreign::{ForeignRanker, training_matrix};
use crate::Forest;

/// smartcore's random forest, grown with the settings of a [`Forest`]. Scores are probabilities.
///
/// smartcore's classifier gives only votes, so this is its regressor on targets of 0 and 1, whose
/// squared error chooses the same splits as Gini impurity. Unlike [`Forest`] it tries every
/// threshold, runs on one thread, refuses missing values, and cannot be saved or cancelled midway.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SmartcoreForest(pub Forest);

impl SmartcoreForest {
    fn parameters(&self) -> Result<RandomForestRegressorParameters, Error> {
        let Forest { trees, columns_per_split, max_depth, min_rows_in_leaf, seed, .. } = self.0;
        let counts = [
            ("trees", Some(trees)),
            ("columns_per_split", columns_per_split),
            ("max_depth", max_depth),
            ("min_rows_in_leaf", Some(min_rows_in_leaf)),
        ];
        for (name, count) in counts {
            Error::check_setting(name, 0.0, "at least 1", count != Some(0))?;
        }
        Ok(RandomForestRegressorParameters {
            n_trees: trees,
            m: columns_per_split,
            // smartcore counts levels of nodes, so its depth 1 makes no split.
            max_depth: max_depth.and_then(|splits| u16::try_from(splits).ok()?.checked_add(1)),
            min_samples_leaf: min_rows_in_leaf,
            seed,
            ..Default::default()
        })
    }
}

impl Learner for SmartcoreForest {
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        let parameters = self.parameters()?;
        let records = dense(training_matrix("smartcore's forest", examples)?)?;
        let targets = examples.targets().to_vec();

        progress.report("growing trees", 0, self.0.trees)?;
        let forest = match examples.weights() {
            Some(weights) => {
                RandomForestRegressor::fit_with_weights(&records, &targets, weights, parameters)
            }
            None => RandomForestRegressor::fit(&records, &targets, parameters),
        };
        let forest = forest.map_err(Error::custom)?;
        progress.report("growing trees", self.0.trees, self.0.trees)?;

        let score = move |records| forest.predict(&dense(records)?).map_err(Error::custom);
        let columns = examples.features().columns().clone();
        Ok(Box::new(ForeignRanker { columns, scale: Scale::Probability, score }))
    }
}

/// smartcore's bindings want another ndarray release, so the row-major values move across.
fn dense(records: Array2<f64>) -> Result<DenseMatrix<f64>, Error> {
    let (rows, columns) = records.dim();
    DenseMatrix::new(rows, columns, records.into_raw_vec_and_offset().0, false)
        .map_err(Error::custom)
}
