//! Training and scoring with categorical columns.

use faultrank_core::{Categories, Columns, Examples, Features, Learner, Ranker, Silent, seeded};
use faultrank_rankers::exact::ExactTree;
use faultrank_rankers::{
    Boosting, Forest, Link, Logistic, Model, Node, NodeStats, Rule, Split, Tree,
};
use ndarray::Array2;
use rand::Rng;
use serde_json::Value;

use crate::{auc, fit};

fn named(count: usize) -> Categories {
    Categories::texts((0..count).map(|code| format!("k{code}"))).unwrap()
}

/// A numeric column, and categorical ones of these sizes. In the first of those, every third
/// category tends to fail, which no threshold on the codes can express.
fn table(rows: usize, sizes: &[usize], seed: u64) -> (Features<'static>, Vec<f64>) {
    let mut rng = seeded(seed, 0);
    let values = Array2::from_shape_fn((rows, 1 + sizes.len()), |(_, column)| match column {
        _ if rng.random_bool(0.02) => f64::NAN,
        0 => rng.random(),
        _ => rng.random_range(0..sizes[column - 1]) as f64,
    });
    let chances = values.column(1).mapv(|code| if code % 3.0 == 0.0 { 0.95 } else { 0.05 });
    let targets = chances.iter().map(|&chance| f64::from(rng.random_bool(chance))).collect();
    let categories = (1..).zip(sizes.iter().map(|&size| named(size)));
    let columns = Columns::unnamed(1 + sizes.len()).with_categories(categories).unwrap();
    (Features::new(values, columns).unwrap(), targets)
}

fn learners() -> [Box<dyn Learner>; 5] {
    let short = Boosting { rounds: 20, ..Boosting::lightgbm() };
    [
        Box::new(Boosting { row_share: 0.7, column_share: 0.7, ..short.clone() }),
        Box::new(short),
        Box::new(Boosting { rounds: 20, ..Boosting::xgboost() }),
        Box::new(Forest { trees: 20, ..Forest::default() }),
        Box::new(Logistic::default()),
    ]
}

#[test]
fn every_learner_finds_a_set_of_categories_in_small_and_large_data() {
    for (rows, sizes) in [(80, &[6][..]), (400, &[3, 2]), (3000, &[60, 5, 300, 4, 9])] {
        let ((train, targets), (test, truth)) = (table(rows, sizes, 1), table(500, sizes, 2));
        for (number, learner) in learners().iter().enumerate() {
            let quality = auc(&*fit(&**learner, &train, &targets), &test, &truth);
            assert!(quality > 0.88, "learner {number} on {rows} rows: {quality}");
        }
    }
}

#[test]
fn the_number_of_threads_does_not_change_the_model() {
    let (features, targets) = table(20_000, &[900, 5, 40, 3, 7], 3);
    for learner in &learners()[..4] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            Model::of(&*pool.install(|| fit(&**learner, &features, &targets))).unwrap().to_json()
        });
        assert!(one == three);
    }
}

#[test]
fn a_table_with_other_codes_gets_the_same_scores() {
    let (features, targets) = table(600, &[12], 4);
    let cells = (0..600).map(|row| Some(features.category(row, 1).unwrap_or("unseen")));
    let (sorted, codes) = Categories::encode(cells);
    let mut values = features.values().to_f64();
    values.column_mut(1).assign(&ndarray::aview1(&codes));
    let recoded =
        Features::new(values, Columns::unnamed(2).with_categories([(1, sorted)]).unwrap());
    let recoded = recoded.unwrap();
    for learner in learners() {
        let ranker = fit(&*learner, &features, &targets);
        assert_eq!(ranker.score(&recoded).unwrap(), ranker.score(&features).unwrap());
    }
}

#[test]
fn a_learner_that_would_read_codes_as_amounts_refuses() {
    let (features, targets) = table(50, &[4], 5);
    let error = ExactTree::default().train(&Examples::new(&features, &targets).unwrap(), &Silent);
    assert!(error.unwrap_err().to_string().contains("categories in column `x1`"));
}

/// Enough sets for several tables, with codes that are close together and far apart.
#[test]
fn the_fast_scorer_routes_sets_as_the_trees_do() {
    let mut rng = seeded(6, 0);
    for spacing in [1, 40_000_000] {
        let stump = |_| {
            let codes = (0..100).filter(|_| rng.random_bool(0.2)).map(|code| code * spacing);
            let rule = Rule::OneOf(codes.collect());
            let split = Split { column: 0, rule, missing_left: rng.random(), left: 1, right: 2 };
            let nodes = vec![Node::Split(split), Node::Leaf(rng.random()), Node::Leaf(0.0)];
            Tree::new(nodes, vec![NodeStats { cover: 1.0, gain: 0.0 }; 3]).unwrap()
        };
        let trees = (0..600).map(stump).collect();
        let model = Model::new(Columns::unnamed(1), Link::None, 0.0, Vec::new(), trees).unwrap();
        let mut values: Vec<f64> =
            (0..300).map(|code| f64::from(code) * f64::from(spacing)).collect();
        values.extend([f64::NAN, -1.0, -0.5, 2.5, 1e300]);
        let plain: Vec<f64> =
            values.iter().map(|&value| model.score_row(&[value]).unwrap()).collect();
        assert_eq!(model.score(&crate::one_column(values)).unwrap(), plain);
    }
}

/// With few enough values for both to bin alike, LightGBM grows the same trees.
#[test]
fn boosting_makes_lightgbms_categorical_splits() {
    let saved: Value =
        serde_json::from_str(include_str!("fixtures/lightgbm_categories.json")).unwrap();
    let numbers = |key: &str| serde_json::from_value::<Vec<f64>>(saved[key].clone()).unwrap();
    let (values, targets) = (numbers("values"), numbers("targets"));
    let columns = Columns::unnamed(3).with_categories([(1, named(3)), (2, named(25))]).unwrap();
    let features = Features::from_slice(&values, columns).unwrap();
    let ranker =
        fit(&Boosting { rounds: 5, max_leaves: 8, ..Boosting::lightgbm() }, &features, &targets);
    for (ours, theirs) in ranker.score(&features).unwrap().into_iter().zip(numbers("raw")) {
        assert!((ours - theirs).abs() < 1e-5, "{ours} against {theirs}");
    }
}
