use faultrank_core::{Error, Examples, Features, Scale, Silent};
use faultrank_rankers::{Forest, Logistic};
use ndarray::array;

use crate::{fit, one_column};

#[test]
fn a_forest_gives_class_shares_and_not_votes() {
    let features = one_column((0..2000).map(|row| f64::from(row / 1000)));
    let targets: Vec<f64> =
        (0..2000).map(|row| f64::from(row % 10 < if row < 1000 { 2 } else { 4 })).collect();
    let forest = fit(&Forest::default(), &features, &targets);
    let scores = forest.score(&one_column([0.0, 1.0])).unwrap();
    assert_eq!(forest.scale(), Scale::Probability);
    assert!((scores[0] - 0.2).abs() < 0.01 && (scores[1] - 0.4).abs() < 0.01, "{scores:?}");
}

#[test]
fn a_forest_follows_weights() {
    let features = one_column([5.0; 900]);
    let targets: Vec<f64> = (0..900).map(|row| f64::from(row % 3 > 0)).collect();
    let weights: Vec<f64> = (0..900).map(|row| [1.0, 3.0, 0.0][row % 3]).collect();
    let examples = Examples::new(&features, &targets).unwrap().with_weights(&weights).unwrap();
    let share = Forest::default().train(&examples, &Silent).unwrap().score_row(&[5.0]).unwrap();
    assert!((share - 0.75).abs() < 0.01, "{share}");
}

#[test]
fn logistic_scores_match_scikit_learn_whichever_class_is_commoner() {
    let features = Features::unnamed(array![
        [1.0, 300.0],
        [2.0, 100.0],
        [3.0, 500.0],
        [4.0, 200.0],
        [5.0, 900.0],
        [6.0, 400.0]
    ])
    .unwrap();
    // StandardScaler, then LogisticRegression(tol=1e-12).decision_function.
    let expected = [-1.17649, -1.99124, -0.39076, -1.60806, 1.20003, -0.82234];
    for (targets, sign) in
        [([0.0, 0.0, 1.0, 0.0, 1.0, 0.0], 1.0), ([1.0, 1.0, 0.0, 1.0, 0.0, 1.0], -1.0)]
    {
        let scores = fit(&Logistic::default(), &features, &targets).score(&features).unwrap();
        assert!(
            scores.iter().zip(expected).all(|(ours, theirs)| (ours - sign * theirs).abs() < 1e-3),
            "{scores:?}"
        );
    }
}

#[test]
fn logistic_refuses_weights_that_it_would_ignore() {
    let features = one_column([0.0, 1.0]);
    let examples =
        Examples::new(&features, &[0.0, 1.0]).unwrap().with_weights(&[1.0, 2.0]).unwrap();
    assert!(matches!(
        Logistic::default().train(&examples, &Silent),
        Err(Error::Unsupported { .. })
    ));
}
