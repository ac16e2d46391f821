//! Explanations against other tools, against their definitions, and on bad input.

mod categories;
mod comparing;
mod global;
mod methods;
mod random;
mod tools;
mod what_if;

use faultrank_core::{Error, Features, Ranker};
use ndarray::Array2;

/// A ranker from outside the workspace: a function of one row.
struct ByRow<F>(F);

impl<F: Fn(&[f64]) -> f64 + Send + Sync> Ranker for ByRow<F> {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        Ok((0..features.rows()).map(|row| self.0(&features.row(row))).collect())
    }
}

/// A model with its structure hidden, so that it gets the plain methods.
fn opaque(model: &faultrank_rankers::Model) -> impl Ranker {
    ByRow(|row: &[f64]| model.score_row(row).unwrap())
}

/// Features whose columns are called `a`, `b`, ….
fn table<const N: usize>(rows: &[[f64; N]]) -> Features<'static> {
    Features::named(Array2::from(rows.to_vec()), ('a'..).take(N)).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance;
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "{found:?}\nagainst\n{expected:?}"
    );
}

fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(4);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
