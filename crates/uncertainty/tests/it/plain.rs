//! The vectorised kernels against the formulas, written plainly.

use faultrank_uncertainty::*;
use ndarray::{Array2, ArrayView1, Axis, ShapeBuilder, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_near;

pub(crate) fn softmax(logits: &Array2<f64>) -> Array2<f64> {
    let mut probabilities = logits.clone();
    for mut row in probabilities.rows_mut() {
        let top = row.fold(f64::MIN, |top, &logit| top.max(logit));
        row.mapv_inplace(|logit| (logit - top).exp());
        row /= row.sum();
    }
    probabilities
}

/// A metric of one row, with 1 − p₁ always written as the sum of the others.
pub(crate) fn plain_score(metric: Metric, row: ArrayView1<'_, f64>) -> f64 {
    let mut p = (&row / row.sum()).to_vec();
    p.sort_by(|a, b| b.total_cmp(a));
    let rest: f64 = p[1..].iter().sum();
    let over_rest = |term: fn(f64) -> f64| p[1..].iter().map(|&p| term(p)).sum::<f64>();
    match metric {
        Metric::Pcs => p[0] - p[1],
        Metric::DeepGini => p[0] * rest + over_rest(|p| p * (1.0 - p)),
        Metric::VanillaSoftmax | Metric::LeastConfidence => rest,
        Metric::Margin => rest + p[1],
        Metric::Entropy => {
            p[0] * (rest / p[0]).ln_1p() + over_rest(|p| if p > 0.0 { -p * p.ln() } else { 0.0 })
        }
    }
}

#[track_caller]
fn assert_plain(outputs: &Probabilities<'_>, probabilities: &Array2<f64>, tolerance: f64) {
    for metric in Metric::ALL {
        let expected = probabilities.map_axis(Axis(1), |row| plain_score(metric, row)).to_vec();
        let absolute = if metric == Metric::Pcs { tolerance } else { 0.0 };
        assert_near(outputs.scores(metric), &expected, tolerance, absolute);
    }
    for (row, values) in probabilities.outer_iter().enumerate() {
        let top = values.fold(0.0, |top: f64, &p| top.max(p));
        assert_eq!(Some(outputs.predicted()[row]), values.iter().position(|&p| p == top));
        assert_near(&outputs.confidence()[row..=row], &[top / values.sum()], tolerance, 0.0);
    }
}

#[track_caller]
fn assert_same(a: &Probabilities<'_>, b: &Probabilities<'_>) {
    assert_eq!(a.predicted(), b.predicted());
    assert_eq!(
        Metric::ALL.map(|metric| a.scores(metric)),
        Metric::ALL.map(|metric| b.scores(metric))
    );
    assert_eq!(a.to_log_array(), b.to_log_array());
}

fn column_major<T: Copy + Default>(values: &Array2<T>) -> Array2<T> {
    Array2::from_shape_fn(values.dim().f(), |place| values[place])
}

/// Logits that `f32` holds exactly: flat or saturated, with many ties or few.
pub(crate) fn logits() -> impl Strategy<Value = Array2<f64>> {
    let classes = prop_oneof![2..20_usize, 40..140_usize];
    let scale = prop::sample::select(vec![0.0, 0.125, 4.0, 64.0]);
    (0..40_usize, classes, scale, prop::sample::select(vec![4, 4096])).prop_flat_map(
        |(rows, classes, scale, levels)| {
            let logit =
                (0..levels).prop_map(move |level| scale * f64::from(level) / f64::from(levels));
            prop::collection::vec(logit, rows * classes)
                .prop_map(move |values| Array2::from_shape_vec((rows, classes), values).unwrap())
        },
    )
}

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn scores_keep_the_precision_of_their_input(logits in logits()) {
        let exact = softmax(&logits);
        assert_plain(&Probabilities::new(&exact)?, &exact, 1e-13);
        assert_plain(&Probabilities::from_logits(&logits)?, &exact, 1e-13);
        assert_plain(&Probabilities::from_logits(logits.mapv(|z| z as f32))?, &exact, 2e-6);
        let narrow = exact.mapv(|p| p as f32);
        assert_plain(&Probabilities::new(&narrow)?, &narrow.mapv(f64::from), 2e-6);
    }

    #[test]
    fn layout_changes_no_bit(logits in logits()) {
        let narrow = softmax(&logits).mapv(|p| p as f32);
        assert_same(&Probabilities::new(&narrow)?, &Probabilities::new(column_major(&narrow))?);
        let by_rows = Probabilities::from_logits(&logits)?;
        assert_same(&by_rows, &Probabilities::from_logits(column_major(&logits))?);
        let scattered = logits.slice(s![..;-2, ..;-1]);
        let packed = scattered.as_standard_layout();
        assert_same(&Probabilities::from_logits(scattered)?, &Probabilities::from_logits(packed)?);
    }

    #[test]
    fn matrices_are_the_softmax_and_its_logarithm(logits in logits()) {
        let exact = softmax(&logits);
        for outputs in [Probabilities::from_logits(&logits)?, Probabilities::new(&exact)?] {
            let (p, logs) = (outputs.to_array(), outputs.to_log_array());
            assert_near(p.as_slice().unwrap(), exact.as_slice().unwrap(), 1e-13, 0.0);
            assert_near(logs.as_slice().unwrap(), exact.ln().as_slice().unwrap(), 1e-13, 1e-14);
        }
    }

    #[test]
    fn chosen_rows_are_as_if_checked_afresh(logits in logits()) {
        let rows: Vec<usize> = (0..logits.nrows()).rev().step_by(3).collect();
        let chosen = Probabilities::from_logits(&logits)?.into_owned().select_rows(&rows);
        assert_same(&chosen, &Probabilities::from_logits(logits.select(Axis(0), &rows))?);
    }

    #[test]
    fn any_numbers_give_an_error_or_finite_scores(
        values in prop::collection::vec(prop_oneof![prop::num::f64::ANY, Just(f64::MIN), Just(f64::NEG_INFINITY)], 6),
    ) {
        let values = as_rows(&values, 3)?;
        let narrow = values.mapv(|value| value as f32);
        let all = [Probabilities::new(values), Probabilities::from_logits(values), Probabilities::from_logits(narrow)];
        for outputs in all.into_iter().flatten() {
            for metric in Metric::ALL {
                prop_assert!(outputs.scores(metric).iter().all(|score| (0.0..1.1).contains(score)));
                prop_assert!(outputs.priority(metric).iter().all(|priority| priority.is_finite()));
            }
            prop_assert!((outputs.to_array().sum() - 2.0).abs() < 1e-12);
            prop_assert!(outputs.to_log_array().iter().all(|&log| log <= 0.0));
        }
    }
}

#[test]
fn large_inputs_agree_on_any_thread_count_and_name_their_first_bad_row() -> Result<(), Error> {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for shape in [(70_001, 5), (2_101, 130)] {
        let logits = Array2::from_shape_fn(shape, |(row, class)| (row * 7 % (class + 11)) as f64);
        let mut exact = softmax(&logits);
        let alone = on(1).install(|| Probabilities::new(exact.clone()))?;
        assert_plain(&alone, &exact, 1e-13);
        on(3).install(|| {
            Probabilities::new(column_major(&exact)).map(|by| assert_same(&alone, &by))
        })?;

        let row = shape.0 / 2 + 1;
        exact[(row, 3)] = -0.5;
        exact[(shape.0 - 1, 0)] = f64::NAN;
        for values in [column_major(&exact), exact] {
            let error = on(3).install(|| Probabilities::new(values)).unwrap_err();
            assert!(matches!(error, Error::NotProbability { row: at, column: 3, .. } if at == row));
        }
    }
    Ok(())
}

#[test]
fn a_vocabulary_of_equal_classes_keeps_four_digits_in_single_precision() -> Result<(), Error> {
    // Equal terms are the worst case, since each addition rounds the same way.
    let mut row = Array2::from_elem((1, 50_000), 0.7_f32 / 50_000.0);
    row[(0, 12_345)] = 0.3;
    assert_plain(&Probabilities::new(&row)?, &row.mapv(f64::from), 1e-4);
    Ok(())
}
