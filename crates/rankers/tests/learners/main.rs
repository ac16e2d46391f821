//! The learners, scoring and saving, through the public API.

mod boosting;
mod categories;
mod choice;
mod every_learner;
mod forest_and_logistic;
mod like_lightgbm;
mod saving;
mod scoring;

use faultrank_core::{Examples, Features, Learner, Ranker, Silent, seeded};
use ndarray::Array2;
use rand::Rng;

/// Uniform columns with a few missing values, and targets that depend noisily on the first three.
fn noisy(rows: usize, columns: usize, seed: u64) -> (Features<'static>, Vec<f64>) {
    let mut rng = seeded(seed, 0);
    let mut values =
        Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0_f32));
    let targets = values
        .rows()
        .into_iter()
        .map(|x| f64::from(2.0 * x[0] + x[1] * x[2] + rng.random_range(-1.0..1.0) > 0.3))
        .collect();
    values.map_inplace(|value| *value = if rng.random_bool(0.03) { f32::NAN } else { *value });
    (Features::unnamed(values).unwrap(), targets)
}

fn one_column(values: impl IntoIterator<Item = f64>) -> Features<'static> {
    Features::unnamed(ndarray::Array1::from_iter(values).insert_axis(ndarray::Axis(1))).unwrap()
}

fn fit(learner: &dyn Learner, features: &Features<'_>, targets: &[f64]) -> Box<dyn Ranker> {
    learner.fit(&Examples::new(features, targets).unwrap(), &Silent).unwrap()
}

fn auc(ranker: &dyn Ranker, features: &Features<'_>, targets: &[f64]) -> f64 {
    let faults: Vec<bool> = targets.iter().map(|&target| target > 0.0).collect();
    faultrank_stats::roc_auc(&faults, &ranker.score(features).unwrap()).unwrap()
}
