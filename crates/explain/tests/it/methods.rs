//! The additive methods against their definitions.

use faultrank_core::{Cancelled, Columns, Error as CoreError, Features, Ranker, Scale};
use faultrank_explain::{Error, Explainer, Explanation, Method, Order, Sampling, tree_shap};
use faultrank_rankers::{Link, MAX_DEPTH, Model, Node, Term, Tree};
use ndarray::{Array2, array};
use proptest::prelude::*;

use crate::random::Maker;
use crate::{ByRow, assert_close, opaque, seeded_cases, table};

/// Shapley values of a game on subsets of columns, given as bits.
fn brute_force(columns: usize, worth: impl Fn(usize) -> f64) -> Vec<f64> {
    let worths: Vec<f64> = (0..1 << columns).map(worth).collect();
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let value = |column: usize| {
        let gain = |set: usize| {
            let size = set.count_ones() as usize;
            let weight = factorial(size) * factorial(columns - size - 1) / factorial(columns);
            weight * (worths[set | 1 << column] - worths[set])
        };
        (0..1 << columns).filter(|set| set >> column & 1 == 0).map(gain).sum()
    };
    (0..columns).map(value).collect()
}

/// A subtree's mean leaf when only the columns in `known` are known.
fn expected_leaf(tree: &Tree, node: usize, row: &[f64], known: usize) -> f64 {
    let below = |child| expected_leaf(tree, child, row, known);
    match &tree.nodes()[node] {
        Node::Leaf(value) => *value,
        Node::Split(split) if known >> split.column & 1 == 1 => {
            below(split.child(row[split.column]))
        }
        Node::Split(split) => {
            let cover = |node: usize| tree.stats()[node].cover;
            let left = if cover(node) > 0.0 { cover(split.left) / cover(node) } else { 0.5 };
            left * below(split.left) + (1.0 - left) * below(split.right)
        }
    }
}

/// Every method's explanations of the rows.
fn by_every_method(
    model: &Model,
    rows: &Features<'_>,
    background: &Features<'_>,
) -> Vec<Explanation> {
    let explainer = Explainer::new(model, background).unwrap();
    let sampled = explainer.sampled_shap(&rows.select_rows(&[0]), Sampling { orders: 1, seed: 3 });
    let results = [
        tree_shap(model, rows),
        explainer.shap(rows),
        explainer.break_down(rows, Order::Magnitude),
        sampled,
    ];
    results.into_iter().flat_map(Result::unwrap).collect()
}

proptest! {
    #![proptest_config(seeded_cases(60))]

    #[test]
    fn tree_shap_equals_brute_force(seed: u64, columns in 1..7_usize, depth in 0..9_usize) {
        let mut maker = Maker::new(seed, columns);
        let (model, rows) = (maker.model(depth), maker.rows(35));
        for (at, found) in tree_shap(&model, &rows).unwrap().iter().enumerate() {
            let row = rows.row(at);
            let worth = |known: usize| {
                let terms = model.terms().iter().filter(|term| known >> term.column & 1 == 1);
                let trees = model.trees().iter().map(|tree| expected_leaf(tree, 0, &row, known));
                terms.map(|term| term.contribution(row[term.column])).chain(trees).sum()
            };
            assert_close(found.amounts(), &brute_force(columns, worth), 1e-12);
        }
    }

    #[test]
    fn tree_shap_of_a_row_alone_equals_its_part_of_a_batch(seed: u64, columns in 1..60_usize, depth in 0..40_usize) {
        let mut maker = Maker::new(seed, columns);
        let (model, rows) = (maker.model(depth), maker.rows(12));
        for (at, in_batch) in tree_shap(&model, &rows).unwrap().iter().enumerate() {
            let alone = tree_shap(&model, &rows.select_rows(&[at])).unwrap();
            assert_close(alone[0].amounts(), in_batch.amounts(), 1e-12);
        }
    }

    /// Many rows get a table of patterns for each leaf, and one row is followed by its class.
    #[test]
    fn shap_of_a_row_alone_equals_its_part_of_a_batch(seed: u64, columns in 1..14_usize, depth in 0..14_usize) {
        let mut maker = Maker::new(seed, columns);
        let (model, rows, background) = (maker.model(depth), maker.rows(900), maker.rows(30));
        let explainer = Explainer::new(&model, &background).unwrap();
        for (at, in_batch) in explainer.shap(&rows).unwrap().iter().enumerate().step_by(200) {
            let alone = explainer.shap(&rows.select_rows(&[at])).unwrap();
            assert_close(alone[0].amounts(), in_batch.amounts(), 1e-12);
        }
    }

    #[test]
    fn shap_equals_brute_force(seed: u64, columns in 1..6_usize, depth in 0..9_usize, size in 1..40_usize) {
        let mut maker = Maker::new(seed, columns);
        let (model, rows, background) = (maker.model(depth), maker.rows(35), maker.rows(size));
        let found = Explainer::new(&model, &background).unwrap().shap(&rows).unwrap();
        for (at, found) in found.iter().enumerate() {
            let worth = |known: usize| {
                let mixed = |other: usize| {
                    let value = |column: usize| match known >> column & 1 {
                        1 => rows.values().get(at, column),
                        _ => background.values().get(other, column),
                    };
                    model.score_row(&(0..columns).map(value).collect::<Vec<_>>()).unwrap()
                };
                (0..size).map(mixed).sum::<f64>() / size as f64
            };
            assert_close(found.amounts(), &brute_force(columns, worth), 1e-12);
        }
    }

    #[test]
    fn break_down_by_counting_equals_rescoring(seed: u64, columns in 1..9_usize, depth in 0..12_usize, size in 1..80_usize) {
        let mut maker = Maker::new(seed, columns);
        let (model, rows, background) = (maker.model(depth), maker.rows(70), maker.rows(size));
        for order in [Order::Magnitude, Order::SignedEffect, Order::Column] {
            let [fast, plain] = [&model as &dyn Ranker, &opaque(&model)].map(|ranker| {
                Explainer::new(ranker, &background).unwrap().break_down(&rows, order).unwrap()
            });
            for (fast, plain) in fast.iter().zip(&plain) {
                assert_close(fast.amounts(), plain.amounts(), 1e-12);
            }
        }
    }
}

#[test]
fn contributions_add_up_on_deep_trees() {
    for (depth, columns) in [(30, 5), (30, 60), (MAX_DEPTH, 700)] {
        let mut maker = Maker::new(depth as u64, columns);
        let (model, rows, background) = (maker.model(depth), maker.rows(20), maker.rows(4));
        for found in by_every_method(&model, &rows, &background) {
            let total = found.baseline() + found.amounts().iter().sum::<f64>();
            assert_close(&[total / found.score()], &[1.0], 1e-9);
        }
    }
}

#[test]
fn many_distinct_rows_give_the_mean_over_parts_of_the_background() {
    let mut maker = Maker::new(5, 40);
    let (model, rows, background) = (maker.model(40), maker.rows(1200), maker.rows(2000));
    let against = |part: std::ops::Range<usize>, rows: &Features<'_>| {
        let part = background.select_rows(&part.collect::<Vec<_>>());
        Explainer::new(&model, &part).unwrap().shap(rows).unwrap().pop().unwrap()
    };
    let last = rows.select_rows(&[1199]);
    let (first, second) = (against(0..1000, &last), against(1000..2000, &last));
    let means: Vec<f64> =
        first.amounts().iter().zip(second.amounts()).map(|(a, b)| a.midpoint(*b)).collect();
    assert_close(against(0..2000, &rows).amounts(), &means, 1e-12);
}

#[test]
fn threads_do_not_change_a_bit() {
    let mut maker = Maker::new(9, 8);
    let (model, rows, background) = (maker.model(9), maker.rows(300), maker.rows(50));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        format!("{:?}", pool.install(|| by_every_method(&model, &rows, &background)))
    });
    assert!(one == three);
}

fn logistic() -> Model {
    let term = |column, weight| Term { column, centre: 1.0, weight, if_missing: 0.25 };
    let columns = Columns::named(["a", "b"]).unwrap();
    Model::new(columns, Link::LOG_ODDS, -1.0, vec![term(0, 2.0), term(1, -3.0)], vec![]).unwrap()
}

#[test]
fn a_logistic_model_gives_its_terms_and_states_its_scale() {
    let (model, rows) = (logistic(), table(&[[2.0, 2.0], [1.0, f64::NAN]]));
    let own = tree_shap(&model, &rows).unwrap();
    assert_eq!((own[0].amounts(), own[1].amounts()), (&[2.0, -3.0][..], &[0.0, 0.25][..]));
    assert_eq!((own[0].score(), own[0].scale()), (-2.0, Scale::LogOdds));
    let expected = "Score -2 (log-odds), by exact SHAP against the training data
  baseline     -1
  b         2  -3  ░░░░░░░░░░░░░░░░░░░░
  a         2  +2  █████████████
  score        -2";
    assert_eq!(own[0].to_string(), expected);
    assert!(format!("{:.1}", own[0]).contains("\n  1 other      +2"));

    let against =
        Explainer::new(&model, &table(&[[0.0, 1.0], [4.0, 0.0]])).unwrap().shap(&rows).unwrap();
    assert_eq!((against[0].baseline(), against[0].amounts()), (2.5, &[0.0, -4.5][..]));
}

#[test]
fn all_200_background_rows_count() {
    let mut background = [[0.0]; 200];
    background[137] = [200.0];
    let ranker = ByRow(|row: &[f64]| row[0]);
    let found =
        Explainer::new(&ranker, &table(&background)).unwrap().shap(&table(&[[5.0]])).unwrap();
    assert_eq!((found[0].baseline(), found[0].amounts()), (1.0, &[4.0][..]));
    assert_eq!(found[0].method(), Method::SampledShap);
}

#[test]
fn columns_go_by_name_in_any_precision() {
    let shuffled = Features::named(array![[3.0_f32, 9.0, 2.0]], ["b", "extra", "a"]).unwrap();
    let (model, plain) = (logistic(), table(&[[2.0, 3.0]]));
    let background = Features::named(array![[1.0, 0.0]], ["b", "a"]).unwrap();
    assert_eq!(
        format!("{:?}", by_every_method(&model, &shuffled, &background)),
        format!("{:?}", by_every_method(&model, &plain, &table(&[[0.0, 1.0]])))
    );
}

#[test]
fn bad_input_gets_a_clear_error() {
    let (model, rows) = (logistic(), table(&[[2.0, 3.0]]));
    let message = |background| Explainer::new(&model, &background).err().unwrap().to_string();
    assert!(message(table::<2>(&[])).contains("background is empty"));
    assert!(
        message(table(&[[1.0]]))
            .contains("background lacks the ranker's columns: there is no column `b`")
    );
    assert!(
        message(Features::unnamed(Array2::<f64>::zeros((1, 3))).unwrap())
            .contains("expected 2 columns but found 3")
    );
    assert!(tree_shap(&model, &table(&[[1.0]])).unwrap_err().to_string().contains("no column `b`"));
    assert!(tree_shap(&model, &table::<2>(&[])).unwrap().is_empty());

    for bad in [f64::NAN, f64::INFINITY] {
        let ranker = ByRow(|row: &[f64]| if row == [2.0, 0.0] { bad } else { 1.0 });
        let explainer = Explainer::new(&ranker, &table(&[[0.0, 0.0]])).unwrap();
        assert!(matches!(explainer.shap(&rows), Err(Error::Core(CoreError::Value { .. }))));
    }
}

/// Adds to each score an amount that grows with the batch.
struct Unsteady(f64);

impl Ranker for Unsteady {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, CoreError> {
        Ok(features.column(0).iter().map(|value| value + self.0 * features.rows() as f64).collect())
    }
}

#[test]
fn rounding_that_varies_by_batch_is_absorbed_but_more_is_refused() {
    let (background, row) = (table(&[[0.0], [2.0]]), table(&[[4.0]]));
    let explain =
        |wobble| Explainer::new(&Unsteady(wobble), &background)?.break_down(&row, Order::Column);
    let found = explain(1e-7).unwrap().remove(0);
    assert_close(&[found.baseline() + found.amounts()[0], found.score()], &[4.0000001; 2], 1e-14);
    assert!(matches!(explain(0.1), Err(Error::Unsteady { .. })));
}

#[test]
fn progress_can_cancel() {
    let (model, rows) = (logistic(), table(&[[2.0, 3.0]]));
    let cancel = |_: &str, _: usize, _: usize| Err(Cancelled);
    let result = Explainer::new(&model, &rows).unwrap().with_progress(&cancel).shap(&rows);
    assert!(matches!(result, Err(Error::Core(CoreError::Cancelled(_)))));
}
