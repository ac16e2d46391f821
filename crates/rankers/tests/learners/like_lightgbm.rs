//! Boosting against LightGBM's own fits. `fixtures/lightgbm_fits.py` says why they should agree.

use std::collections::HashMap;

use faultrank_core::{Examples, Features, Groups, Ranker, Silent};
use faultrank_rankers::{Boosting, Gain};
use ndarray::Array2;

#[derive(serde::Deserialize)]
struct Fixture {
    rows: Vec<[Option<f64>; 5]>,
    binary: Vec<f64>,
    levels: Vec<f64>,
    weights: Vec<f64>,
    initial: Vec<f64>,
    fits: HashMap<String, Vec<f64>>,
}

#[test]
fn boosting_grows_the_trees_that_lightgbm_does() {
    let data: Fixture = serde_json::from_str(include_str!("fixtures/lightgbm_fits.json")).unwrap();
    let values =
        Array2::from_shape_fn((400, 5), |(row, column)| data.rows[row][column].unwrap_or(f64::NAN));
    let features = Features::unnamed(values).unwrap();
    let groups = Groups::from_ids((0..400).map(|row| row / 40));
    let binary = || Examples::new(&features, &data.binary).unwrap();
    let levels = || Examples::new(&features, &data.levels).unwrap().with_groups(&groups).unwrap();

    let plain = Boosting {
        rounds: 6,
        max_leaves: 8,
        min_rows_in_leaf: Some(1),
        min_hessian_in_leaf: 1.01,
        ..Boosting::lightgbm()
    };
    let penalised = Boosting { l1: 0.7, l2: 3.0, max_depth: Some(3), ..plain.clone() };
    let ranking = |gain| Boosting {
        objective: Boosting::lambdamart(gain).objective,
        min_hessian_in_leaf: 0.3,
        ..plain.clone()
    };
    // LightGBM takes LambdaRank's sigmoid from a table, so there it is the less exact.
    let cases = [
        ("plain", plain.clone(), binary(), 1e-5),
        ("penalised", penalised, binary(), 1e-5),
        ("weighted", plain.clone(), binary().with_weights(&data.weights).unwrap(), 1e-5),
        ("initial", plain.clone(), binary().with_initial_scores(&data.initial).unwrap(), 1e-5),
        ("exponential", ranking(Gain::Exponential), levels(), 1e-4),
        ("linear", ranking(Gain::Linear), levels(), 1e-4),
    ];
    for (name, settings, examples, tolerance) in cases {
        let scores = settings.train(&examples, &Silent).unwrap().score(&features).unwrap();
        let gaps = scores.iter().zip(&data.fits[name]).map(|(ours, theirs)| (ours - theirs).abs());
        let worst = gaps.fold(0.0, f64::max);
        assert!(worst < tolerance, "{name} is off by {worst}");
    }
}
