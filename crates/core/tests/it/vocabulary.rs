//! The shared types, through the public API.

use faultrank_core::{Columns, Error, Examples, Features, Groups, Ranker, Ranking};
use ndarray::{Array2, array};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn an_infinite_feature_is_refused_by_row_and_column() {
    let error =
        Features::named(array![[1.0, f32::NAN], [2.0, f32::INFINITY]], ["a", "b"]).unwrap_err();
    assert!(matches!(error, Error::Infinite { row: 1, column } if column == "b"));

    let mut large = Array2::<f64>::zeros((300, 1000));
    large[(299, 998)] = f64::NEG_INFINITY;
    for view in [large.view(), large.slice(ndarray::s![.., ..;2])] {
        assert!(matches!(Features::unnamed(view), Err(Error::Infinite { row: 299, .. })));
    }
}

#[test]
fn columns_match_by_name_if_both_sides_have_names() {
    let named = |names: &[&str]| Columns::named(names.iter().copied()).unwrap();
    assert_eq!(named(&["a", "b"]).locate_in(&named(&["B", "x", "a"])).unwrap(), [2, 0]);
    assert_eq!(named(&["a", "b"]).locate_in(&Columns::unnamed(2)).unwrap(), [0, 1]);
    assert!(matches!(
        named(&["ab"]).locate_in(&named(&["Ab", "aB"])),
        Err(Error::MissingColumn { .. })
    ));
    assert!(matches!(
        named(&["a"]).locate_in(&Columns::unnamed(2)),
        Err(Error::ColumnCount { expected: 1, found: 2 })
    ));
    assert!(matches!(Columns::named(["a", "a"]), Err(Error::DuplicateColumn { .. })));
}

#[test]
fn a_slice_must_fill_whole_rows() {
    let values = [1.0_f32, 2.0, 3.0, 4.0];
    assert_eq!(Features::from_slice(&values, Columns::unnamed(2)).unwrap().row(1), [3.0, 4.0]);
    assert!(matches!(
        Features::from_slice(&values, Columns::unnamed(3)),
        Err(Error::Length { .. })
    ));
}

#[test]
fn a_nan_target_or_a_negative_weight_is_refused_by_row() {
    let features = Features::unnamed(array![[1.0], [2.0]]).unwrap();
    assert!(matches!(Examples::new(&features, &[0.0, f64::NAN]), Err(Error::Value { row: 1, .. })));
    let weighted = Examples::new(&features, &[0.0, 1.0]).unwrap().with_weights(&[-1.0, 1.0]);
    assert!(matches!(weighted, Err(Error::Value { row: 0, .. })));
}

#[test]
fn a_groups_rows_need_not_be_adjacent() {
    assert_eq!(Groups::from_ids(["b7", "b2", "b7", "b2"]).members(), [[0, 2], [1, 3]]);
}

#[test]
fn an_outside_ranker_must_give_one_number_for_each_row() {
    struct Fixed(Vec<f64>);
    impl Ranker for Fixed {
        fn score(&self, _: &Features<'_>) -> Result<Vec<f64>, Error> {
            Ok(self.0.clone())
        }
    }
    let features = Features::unnamed(array![[1.0], [2.0]]).unwrap();
    assert!(matches!(Fixed(vec![0.0, f64::NAN]).rank(&features), Err(Error::Value { row: 1, .. })));
    assert!(matches!(Fixed(vec![0.0]).rank(&features), Err(Error::Length { .. })));
}

#[test]
fn ties_go_to_the_cheaper_row() {
    let ranking = Ranking::cheapest_on_ties(vec![1.0, 1.0, 2.0], &[5.0, 3.0, 9.0]).unwrap();
    assert_eq!(ranking.order(), [2, 1, 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_rows_position_counts_the_higher_and_the_earlier_equal_rows(
        scores in prop::collection::vec(prop::sample::select(vec![-0.0, 0.0, 1.5, f64::INFINITY, -2.0]), 0..30),
    ) {
        for (row, position) in Ranking::new(scores.clone()).unwrap().positions().into_iter().enumerate() {
            let is_ahead = |&other: &usize| scores[other] > scores[row] || (scores[other] == scores[row] && other < row);
            prop_assert_eq!(position, (0..scores.len()).filter(is_ahead).count());
        }
    }
}
