use faultrank_stats::*;
use serde_json::Value;

use crate::{assert_close, assert_relative, order_of};

fn list(file: &str, key: &str) -> Vec<Value> {
    let path = format!("{}/tests/reference/{file}.json", env!("CARGO_MANIFEST_DIR"));
    let all: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let cases = all[key].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn cases(file: &str) -> Vec<Value> {
    list(file, "cases")
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

fn samples(case: &Value) -> (Vec<f64>, Vec<f64>) {
    (numbers(&case["a"]), numbers(&case["b"]))
}

#[track_caller]
fn assert_p(found: PValues, expected: &Value) {
    assert_relative(found.two_sided, number(&expected["p_two_sided"]), 1e-9);
    assert_relative(found.greater, number(&expected["p_greater"]), 1e-9);
    assert_relative(found.less, number(&expected["p_less"]), 1e-9);
}

#[test]
fn binary_metrics() -> Result<(), Error> {
    for case in cases("binary_metrics") {
        let faults: Vec<bool> = numbers(&case["positive"]).iter().map(|&y| y == 1.0).collect();
        let scores = numbers(&case["score"]);
        assert_close(roc_auc(&faults, &scores)?, number(&case["roc_auc"]));
        assert_close(average_precision(&faults, &scores)?, number(&case["average_precision"]));
        assert_close(apfd(&faults, &scores)?, number(&case["apfd_expected"]));
        assert_close(apfd(&faults, &order_of(&scores))?, number(&case["apfd_input_order"]));
    }
    Ok(())
}

#[test]
fn ndcg_at_each_cut_off() -> Result<(), Error> {
    for case in cases("ndcg") {
        let (relevance, scores) = (numbers(&case["relevance"]), numbers(&case["score"]));
        for at in case["at"].as_array().unwrap() {
            let k = number(&at["k"]) as usize;
            for (gain, key) in [(Gain::Linear, "linear"), (Gain::Exponential, "exponential")] {
                assert_close(ndcg(&relevance, &scores, k, gain)?, number(&at[key]));
            }
            if let Some(expected) = at["exponential_input_order"].as_f64() {
                assert_close(ndcg(&relevance, &order_of(&scores), k, Gain::Exponential)?, expected);
            }
        }
    }
    Ok(())
}

#[test]
fn paired_t() -> Result<(), Error> {
    for case in cases("paired_t") {
        let (a, b) = samples(&case);
        let test = paired_t_test(&a, &b)?;
        assert_relative(test.t, number(&case["t"]), 1e-11);
        assert_eq!(test.df as f64, number(&case["df"]));
        assert_p(test.p, &case);
        let interval = test.interval(0.95)?;
        assert_close(interval.estimate, number(&case["mean_difference"]));
        assert_close(interval.low, number(&case["ci95"][0]));
        assert_close(interval.high, number(&case["ci95"][1]));
        assert_close(cohen_d_paired(&a, &b)?, number(&case["cohen_dz"]));
        // Means near 1e9 are only good to 1e-7, here and in the reference.
        let tolerance = if a[0] > 1e8 { 1e-6 } else { 1e-10 };
        assert_relative(cohen_d_pooled(&a, &b)?, number(&case["cohen_d_pooled"]), tolerance);
    }
    Ok(())
}

/// A paired t-test of samples made to give this t and df.
pub(crate) fn test_with(t: f64, df: usize) -> Result<TTest, Error> {
    let count = (df + 1) as f64;
    let mut a = vec![t * (2.0 / (df as f64 * count)).sqrt(); df + 1];
    a[0] += 1.0;
    a[1] -= 1.0;
    paired_t_test(&a, &vec![0.0; df + 1])
}

#[test]
fn t_tails() -> Result<(), Error> {
    for case in list("paired_t", "t_tail") {
        let test = test_with(number(&case["t"]), number(&case["df"]) as usize)?;
        let expected = number(&case["p_two_sided"]).max(f64::MIN_POSITIVE);
        assert_relative(test.p.two_sided, expected, 1e-9);
    }
    Ok(())
}

#[test]
fn wilcoxon_exact_and_normal() -> Result<(), Error> {
    for case in cases("wilcoxon") {
        let (a, b) = samples(&case);
        let test = wilcoxon(&a, &b)?;
        assert_eq!(test.statistic, number(&case["w_plus"]));
        assert_eq!(test.opposite, number(&case["w_minus"]));
        let normal = &case["approximate"][0];
        assert!(normal["zero_method"] == "wilcox" && normal["continuity"] == false);
        assert_p(test.normal_p, normal);
        assert_eq!(test.exact, number(&case["n_nonzero"]) <= 128.0);
        assert_p(test.p, if test.exact { &case["exact"] } else { normal });
    }
    Ok(())
}

#[test]
fn mann_whitney_and_its_effects() -> Result<(), Error> {
    for case in cases("mann_whitney") {
        let (a, b) = samples(&case);
        let test = mann_whitney(&a, &b)?;
        assert_eq!(test.statistic, number(&case["u_a"]));
        let normal = &case["approximate"][1];
        assert_eq!(normal["continuity"], true);
        assert_p(test.normal_p, normal);
        assert_eq!(test.exact, !case["exact"].is_null());
        assert_p(test.p, if test.exact { &case["exact"] } else { normal });
        assert_close(a12(&a, &b)?, number(&case["a12"]));
        assert_close(cohen_d_pooled(&a, &b)?, number(&case["cohen_d_pooled"]));
        assert_close(hedges_g(&a, &b)?, number(&case["hedges_g"]));
    }
    Ok(())
}

#[test]
fn friedman_with_ties() -> Result<(), Error> {
    for case in cases("friedman") {
        let table: Vec<_> = case["table"].as_array().unwrap().iter().map(numbers).collect();
        let test = friedman(&table)?;
        assert_close(test.chi_square, number(&case["chi_square"]));
        assert_eq!(test.df as f64, number(&case["df"]));
        assert_relative(test.p, number(&case["p"]), 1e-9);
        assert_eq!(test.mean_ranks, numbers(&case["mean_ranks"]));
    }
    Ok(())
}

#[test]
fn holm_in_input_order() -> Result<(), Error> {
    for case in cases("holm") {
        for (found, expected) in holm(&numbers(&case["p"]))?.into_iter().zip(numbers(&case["holm"]))
        {
            assert_relative(found, expected, 1e-12);
        }
    }
    Ok(())
}
