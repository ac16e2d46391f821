//! Making, scaling, comparing and printing explanations.

use faultrank_core::{Columns, Scale};
use faultrank_explain::{Comparison, Error, Explanation, Figure, Method, Similarities, why_above};

use crate::{ByRow, assert_close, table};

fn explanation(baseline: f64, parts: &[(&str, f64)]) -> Explanation {
    let (names, amounts): (Vec<&str>, Vec<f64>) = parts.iter().copied().unzip();
    let (columns, score) = (Columns::named(names).unwrap(), baseline + amounts.iter().sum::<f64>());
    let values = amounts.iter().map(|amount| amount * 10.0).collect();
    Explanation::new(columns, values, baseline, amounts, score, Scale::Raw, Method::Other("hand"))
        .unwrap()
}

#[test]
fn contributions_of_ones_own_must_add_up() {
    let make = |amount, score| {
        Explanation::new(
            Columns::unnamed(1),
            vec![0.0],
            1.0,
            vec![amount],
            score,
            Scale::Raw,
            Method::Shap,
        )
    };
    assert_eq!(make(2.0, 3.0 + 1e-12).unwrap().amounts(), [2.0]);
    for (amount, score) in [(2.0, 3.00001), (f64::NAN, 3.0), (f64::INFINITY, 3.0), (2.0, f64::NAN)]
    {
        assert!(matches!(make(amount, score), Err(Error::NotAdditive { .. })), "{amount} {score}");
    }
}

#[test]
fn scaling_keeps_signs_below_the_baseline() {
    assert_eq!(explanation(0.0, &[("a", 1.0), ("b", -3.0)]).scaled().unwrap(), [0.25, -0.75]);
    assert_eq!(explanation(5.0, &[("a", 0.0)]).scaled(), None);
}

#[test]
fn similarity_is_the_cosine_by_name_and_undefined_for_zeros() {
    let all = [
        explanation(0.0, &[("a", 3.0), ("b", 4.0)]),
        explanation(1.0, &[("b", 3e200), ("a", 4e200)]),
        explanation(0.0, &[("a", -6e-200), ("b", -8e-200)]),
        explanation(2.0, &[("a", 0.0), ("b", 0.0)]),
    ];
    let matrix = Similarities::of(&all).unwrap();
    assert_close(&[0, 1, 2].map(|other| matrix.get(0, other).unwrap()), &[1.0, 0.96, -1.0], 1e-15);
    assert_eq!([matrix.get(0, 3), matrix.get(3, 3), matrix.get(0, 4)], [None; 3]);
    assert_eq!(matrix.to_matrix()[(1, 0)], matrix.get(0, 1));
    assert_eq!(all[0].similarity(&all[3]).unwrap(), None);
    assert_close(&[all[1].similarity(&all[2]).unwrap().unwrap()], &[-0.96], 1e-15);
    assert!(
        all[0]
            .similarity(&explanation(0.0, &[("a", 1.0)]))
            .unwrap_err()
            .to_string()
            .contains("`b`")
    );
}

#[test]
fn why_above_shares_out_the_gap_among_the_features_that_differ() {
    let ranker = ByRow(|row: &[f64]| row[0] * row[1] + row[0] * row[2]);
    let rows = table(&[[1.0, 1.0, 5.0], [3.0, 2.0, 5.0]]);
    let why = why_above(&ranker, &rows, 1, 0).unwrap();
    assert_eq!((why.gap(), why.baseline_shift()), (15.0, 0.0));
    assert_eq!(why.differences().map(|part| part.amount).collect::<Vec<_>>(), [13.0, 2.0, 0.0]);
    assert_eq!(why.largest(9)[1].values, Some((2.0, 1.0)));
    assert!(matches!(why_above(&ranker, &rows, 0, 2), Err(Error::Row { row: 2, rows: 2 })));
}

#[test]
fn explanations_from_two_models_differ_by_their_baselines_too() {
    let first = explanation(1.0, &[("a", 3.0), ("b", 1.0)]);
    let why = Comparison::between(&first, &explanation(0.5, &[("b", 2.0), ("a", 1.0)])).unwrap();
    let expected = "Score 5 against 3.5 (raw score)
  a         30 against 10    +2  ████████████████████
  b         10 against 20    -1  ░░░░░░░░░░
  baseline                 +0.5  █████
  gap                       1.5";
    assert_eq!(why.to_string(), expected);

    let other = Explanation::new(
        first.columns().clone(),
        vec![0.0; 2],
        0.0,
        vec![0.0; 2],
        0.0,
        Scale::LogOdds,
        Method::Shap,
    );
    assert!(matches!(Comparison::between(&first, &other.unwrap()), Err(Error::Scales { .. })));
}

#[test]
fn families_sum_their_members() {
    let whole = explanation(1.0, &[("t_1", 3.0), ("e_1", 1.0), ("t_2", -0.5)]);
    let families = whole.by_family(|_, name| name[..1].to_owned());
    let parts: Vec<_> =
        families.contributions().map(|part| (part.name, part.value, part.amount)).collect();
    assert_eq!(parts, [("t".into(), None, 2.5), ("e".into(), None, 1.0)]);
    assert_eq!(families.score(), whole.score());
}

#[test]
fn text_is_short_and_cannot_steer_a_terminal() {
    let figures = [1234567.8, 0.012345678, -2.5, 9.99996, 1e-7, -0.0, f64::NAN]
        .map(|v| Figure(v).to_string());
    assert_eq!(figures, ["1234568", "0.01235", "-2.5", "10", "1.00e-7", "0", "missing"]);
    assert!(explanation(0.0, &[("a\n\x1b[2J", 1.0)]).to_string().contains(r"a\n\u{1b}[2J"));
}

#[test]
fn a_wide_row_is_sampled_in_small_batches() {
    use faultrank_core::{Features, Ranker};
    use faultrank_explain::{Explainer, Sampling};

    struct Sum;

    impl Ranker for Sum {
        fn score(&self, rows: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
            assert!(rows.rows() < 500);
            Ok((0..rows.rows()).map(|row| rows.row(row).iter().sum()).collect())
        }
    }

    let values = ndarray::Array2::from_shape_fn((2, 500), |(row, column)| (row * column) as f64);
    let rows = Features::unnamed(values).unwrap();
    let explainer = Explainer::new(&Sum, &rows.select_rows(&[0])).unwrap();
    let why = explainer.sampled_shap(&rows.select_rows(&[1]), Sampling { orders: 2, seed: 0 });
    assert_eq!(why.unwrap()[0].amounts(), rows.row(1));
}
