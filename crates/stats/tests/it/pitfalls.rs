use faultrank_stats::*;

use crate::reference::test_with;
use crate::{assert_close, assert_relative};

#[track_caller]
fn assert_undefined<T: std::fmt::Debug>(result: Result<T, Error>, reason: Undefined) {
    assert_eq!(result.unwrap_err(), Error::Undefined(reason));
}

#[test]
fn equal_scores_are_a_random_order_wherever_the_fault_is() -> Result<(), Error> {
    let scores = [0.0, -0.0, 0.0, -0.0];
    for place in 0..4 {
        let faults = [0, 1, 2, 3].map(|row| row == place);
        assert_eq!(apfd(&faults, &scores)?, 0.5);
        assert_relative(ndcg(&faults.map(f64::from), &scores, 4, Gain::Linear)?, 0.6404, 1e-4);
    }
    Ok(())
}

#[test]
fn nothing_to_find_is_undefined_then_skipped_and_counted() -> Result<(), Error> {
    assert_undefined(apfd(&[false; 2], &[0, 1]), Undefined::NoFaults);
    assert_undefined(ideal_apfd(&[]), Undefined::NoFaults);
    assert_undefined(roc_auc(&[true; 2], &[0, 1]), Undefined::OnlyFaults);
    assert_undefined(apfdc(&[true, false], &[0.0; 2], &[0, 1]), Undefined::NoCost);
    assert_undefined(ndcg(&[0.0; 2], &[0, 1], 2, Gain::Linear), Undefined::NothingRelevant);

    let builds = [[true, false], [false, false], [true, true]];
    let values = builds.iter().map(|faults| defined(apfd(faults, &[0, 1])));
    let summary = mean_defined(values.collect::<Result<Vec<_>, _>>()?);
    assert_eq!(summary, DefinedMean { mean: Some(0.625), counted: 2, skipped: 1 });
    assert_eq!(mean_defined([None]), DefinedMean { mean: None, counted: 0, skipped: 1 });
    Ok(())
}

#[test]
fn a_bad_ranking_is_an_error_even_with_nothing_to_find() {
    for faults in [[true, false, false], [false; 3]] {
        let refusal = |result| defined::<f64>(result).unwrap_err();
        assert!(matches!(
            refusal(apfd(&faults, &[0, 1])),
            Error::Length { expected: 3, found: 2, .. }
        ));
        assert_eq!(refusal(apfd(&faults, &[0, 1, 1])), Error::RepeatedRow { row: 1 });
        assert_eq!(refusal(apfd(&faults, &[1, 2, 3])), Error::UnknownRow { row: 3, rows: 3 });
        assert_eq!(refusal(napfd(&faults, &[2, 2])), Error::RepeatedRow { row: 2 });
        let with_nan = recall_at(&faults, &[0.1, 0.2, f64::NAN], 1);
        assert!(matches!(refusal(with_nan), Error::Value { what: "score", row: 2, .. }));
        let negative = apfdc(&faults, &[1.0, -1.0, 1.0], &[0, 1, 2]);
        assert!(matches!(refusal(negative), Error::Value { what: "cost", row: 1, .. }));
    }
}

#[test]
fn infinite_scores_and_empty_budgets_are_fine() -> Result<(), Error> {
    let (faults, scores) = ([false, true, false], [f64::NEG_INFINITY, f64::INFINITY, f64::MAX]);
    assert_eq!(roc_auc(&faults, &scores)?, 1.0);
    assert_eq!(recall_at(&faults, &scores, 0)?.to_bits(), 0);
    assert_eq!(napfd(&faults, &[])?.to_bits(), 0);
    assert_eq!(defined(precision_at(&faults, &scores, 0))?, None);
    Ok(())
}

#[test]
fn exponential_gain_stays_finite() -> Result<(), Error> {
    for highest in [59, 2000] {
        let relevance: Vec<f64> = (0..=highest).map(f64::from).collect();
        let worst_first: Vec<usize> = (0..relevance.len()).collect();
        let worst = ndcg(&relevance, &worst_first, usize::MAX, Gain::Exponential)?;
        assert!(worst > 0.05 && worst < 0.3, "{worst}");
        assert_eq!(ndcg(&relevance, &relevance, 10, Gain::Exponential)?, 1.0);
    }
    assert_close(Gain::Exponential.scaled(1999.0, 2000.0), 0.5);
    assert_close(Gain::Exponential.scaled(2.0, 3.0), 3.0 / 7.0);
    assert_eq!(Gain::Linear.scaled(0.0, 0.0), 0.0);
    Ok(())
}

#[test]
fn rounding_is_not_variance() {
    let (a, b) = ([0.7, 0.8, 0.9], [0.6, 0.7, 0.8]);
    assert_undefined(paired_t_test(&a, &a), Undefined::NoVariance);
    assert_undefined(paired_t_test(&a, &b), Undefined::NoVariance);
    assert_undefined(cohen_d_paired(&a, &b), Undefined::NoVariance);
    assert_undefined(cohen_d_pooled(&[0.3, 0.1 + 0.2], &[0.1; 3]), Undefined::NoVariance);
    assert_undefined(wilcoxon(&[0.3], &[0.1 + 0.2]), Undefined::NoVariance);
    assert_undefined(mann_whitney(&[0.3], &[0.1 + 0.2]), Undefined::NoVariance);
    assert_undefined(friedman(&[[0.3, 0.1 + 0.2], [1.0, 1.0]]), Undefined::NoVariance);
    assert!(paired_t_test(&a, &[0.6, 0.7, 0.8 + 1e-13]).is_ok());
}

#[test]
fn tiny_p_values_keep_their_digits_and_are_never_zero() -> Result<(), Error> {
    assert_relative(test_with(12.0, 119)?.p.two_sided, 3.2e-22, 0.02);
    let differences: Vec<f64> = (1..=60).map(f64::from).collect();
    assert_relative(wilcoxon(&differences, &[0.0; 60])?.p.two_sided, 1.7347e-18, 1e-4);
    assert_eq!(test_with(1e6, 999)?.p.two_sided, f64::MIN_POSITIVE);
    Ok(())
}

#[test]
fn differences_equal_but_for_rounding_tie() -> Result<(), Error> {
    let test = wilcoxon(&[0.825, 0.325], &[0.775, 0.375])?;
    assert_eq!((test.statistic, test.opposite), (1.5, 1.5));
    Ok(())
}

#[test]
fn too_little_data_is_undefined_and_bad_settings_are_errors() -> Result<(), Error> {
    assert_eq!(defined(mean(&[]))?, None);
    assert_eq!(defined(mean_interval(&[0.5], 0.95))?, None);
    assert_eq!(defined(paired_t_test(&[0.5], &[0.4]))?, None);
    assert_eq!(defined(friedman(&[[0.5, 0.4]]))?, None);
    let is_setting = |error| matches!(error, Error::Setting { .. });
    assert!(mean_interval(&[0.1, 0.2], 95.0).is_err_and(is_setting));
    assert!(quantiles(&[0.1], [50.0]).is_err_and(is_setting));
    assert!(ndcg(&[1.0], &[0], 0, Gain::Linear).is_err_and(is_setting));
    assert!(matches!(holm(&[0.1, 1.5]), Err(Error::Value { row: 1, .. })));
    assert!(matches!(friedman(&[[1.0, 2.0], [f64::NAN, 1.0]]), Err(Error::Value { row: 1, .. })));
    Ok(())
}

#[test]
fn magnitudes_change_at_the_papers_bounds() {
    let words = [0.19, -0.2, 0.49, 0.5, 0.7, -0.8].map(|d| Magnitude::of(d).to_string());
    assert_eq!(words, ["negligible", "small", "small", "medium", "medium", "large"]);
}

#[test]
fn the_bootstrap_is_seeded_and_nears_the_t_interval() -> Result<(), Error> {
    let values: Vec<f64> = (0..200).map(|i| f64::from(i * 37 % 101)).collect();
    let with_seed = |seed| bootstrap(&values, mean, Bootstrap { seed, ..Default::default() });
    let (found, expected) = (with_seed(1)?, mean_interval(&values, 0.95)?);
    assert_close(found.estimate, expected.estimate);
    assert_relative(found.high - found.estimate, expected.high - expected.estimate, 0.05);
    assert_relative(found.low - found.estimate, expected.low - expected.estimate, 0.05);
    assert_eq!(with_seed(1)?, found);
    assert_ne!(with_seed(2)?, found);
    Ok(())
}
