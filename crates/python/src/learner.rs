//! A Python object as a learner or a ranker. `_learner.py` gives every such object one shape.

use faultrank::{Columns, Error, Examples, Features, Learner, Progress, Ranker};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

/// An object whose `fit(features, targets)` gives a function from features to scores.
pub(crate) struct PythonLearner(pub(crate) Py<PyAny>);

/// A function from a matrix to a score for each row. Python's rankers go by position, so it is
/// always given these `columns` in this order.
pub(crate) struct PythonRanker {
    pub(crate) score: Py<PyAny>,
    pub(crate) columns: Columns,
}

impl Learner for PythonLearner {
    fn fit(&self, examples: &Examples<'_>, _: &dyn Progress) -> Result<Box<dyn Ranker>, Error> {
        let values = examples.features().values().to_f64();
        let score = Python::attach(|py| {
            let targets = PyArray1::from_slice(py, examples.targets());
            self.0.call_method1(py, "fit", (values.into_pyarray(py), targets))
        });
        let columns = examples.features().columns().clone();
        Ok(Box::new(PythonRanker { score: score.map_err(Error::custom)?, columns }))
    }
}

impl Ranker for PythonRanker {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        let values = features.align(&self.columns)?.values().to_f64();
        let scores = Python::attach(|py| -> PyResult<_> {
            let scores = self.score.bind(py).call1((values.into_pyarray(py),))?;
            Ok(scores.extract::<PyReadonlyArray1<'_, f64>>()?.as_array().to_vec())
        });
        scores.map_err(Error::custom)
    }
}
