//! Measures of an order, and statistics. `stats.py` has made every argument an array.

use faultrank::stats::{self, Gain, Interval, PValues};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::data::slice;
use crate::failure::{Result, bad_setting};
use crate::work;

type Numbers<'py> = PyReadonlyArray1<'py, f64>;
type Faults<'py> = PyReadonlyArray1<'py, bool>;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(order_measure, module)?)?;
    module.add_function(wrap_pyfunction!(cost_measure, module)?)?;
    module.add_function(wrap_pyfunction!(detection_curve, module)?)?;
    module.add_function(wrap_pyfunction!(ndcg, module)?)?;
    module.add_function(wrap_pyfunction!(effect_size, module)?)?;
    module.add_function(wrap_pyfunction!(two_sample_test, module)?)?;
    module.add_function(wrap_pyfunction!(friedman, module)?)?;
    module.add_function(wrap_pyfunction!(holm, module)?)?;
    module.add_function(wrap_pyfunction!(mean_interval, module)?)?;
    module.add_function(wrap_pyfunction!(proportion_interval, module)?)
}

fn unknown<T>(name: &str) -> Result<T> {
    Err(bad_setting(format!("there is no statistic `{name}`")))
}

/// Only the measures that are taken `_at` a budget use it.
#[pyfunction]
fn order_measure(
    name: &str,
    faults: Faults<'_>,
    scores: Numbers<'_>,
    budget: usize,
) -> Result<f64> {
    let (py, faults, scores) = (scores.py(), slice(faults.as_array()), slice(scores.as_array()));
    work::brief(py, || {
        Ok(match name {
            "apfd" => stats::apfd(&faults, &scores),
            "normalized_apfd" => stats::normalized_apfd(&faults, &scores),
            "roc_auc" => stats::roc_auc(&faults, &scores),
            "average_precision" => stats::average_precision(&faults, &scores),
            "aurc" => stats::aurc(&faults, &scores),
            "recall_at" => stats::recall_at(&faults, &scores, budget),
            "precision_at" => stats::precision_at(&faults, &scores, budget),
            _ => return unknown(name),
        }?)
    })
}

#[pyfunction]
fn cost_measure(
    name: &str,
    faults: Faults<'_>,
    costs: Numbers<'_>,
    scores: Numbers<'_>,
) -> Result<f64> {
    let py = scores.py();
    let (faults, costs, scores) =
        (slice(faults.as_array()), slice(costs.as_array()), slice(scores.as_array()));
    work::brief(py, || {
        Ok(match name {
            "apfdc" => stats::apfdc(&faults, &costs, &scores),
            "time_to_first_failure" => stats::time_to_first_failure(&faults, &costs, &scores),
            _ => return unknown(name),
        }?)
    })
}

#[pyfunction]
fn detection_curve<'py>(
    faults: Faults<'py>,
    scores: Numbers<'py>,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let (py, faults, scores) = (scores.py(), slice(faults.as_array()), slice(scores.as_array()));
    Ok(work::brief(py, || Ok(stats::detection_curve(&faults, &scores)?))?.into_pyarray(py))
}

#[pyfunction]
fn ndcg(relevance: Numbers<'_>, scores: Numbers<'_>, k: usize, is_linear: bool) -> Result<f64> {
    let (py, relevance, scores) =
        (scores.py(), slice(relevance.as_array()), slice(scores.as_array()));
    let gain = if is_linear { Gain::Linear } else { Gain::Exponential };
    work::brief(py, || Ok(stats::ndcg(&relevance, &scores, k, gain)?))
}

#[pyfunction]
fn effect_size(name: &str, a: Numbers<'_>, b: Numbers<'_>) -> Result<f64> {
    let (py, a, b) = (a.py(), slice(a.as_array()), slice(b.as_array()));
    work::brief(py, || {
        Ok(match name {
            "cohen_d_pooled" => stats::cohen_d_pooled(&a, &b),
            "cohen_d_paired" => stats::cohen_d_paired(&a, &b),
            "hedges_g" => stats::hedges_g(&a, &b),
            "a12" => stats::a12(&a, &b),
            _ => return unknown(name),
        }?)
    })
}

/// The statistic, and the p-values: two-sided, greater and less.
#[pyfunction]
fn two_sample_test(name: &str, a: Numbers<'_>, b: Numbers<'_>) -> Result<(f64, f64, f64, f64)> {
    let (py, a, b) = (a.py(), slice(a.as_array()), slice(b.as_array()));
    let (statistic, PValues { two_sided, greater, less, .. }) = work::brief(py, || {
        Ok(match name {
            "paired_t_test" => stats::paired_t_test(&a, &b).map(|test| (test.t, test.p)),
            "wilcoxon" => stats::wilcoxon(&a, &b).map(|test| (test.statistic, test.p)),
            "mann_whitney" => stats::mann_whitney(&a, &b).map(|test| (test.statistic, test.p)),
            _ => return unknown(name),
        }?)
    })?;
    Ok((statistic, two_sided, greater, less))
}

#[pyfunction]
fn friedman(table: Vec<Vec<f64>>) -> Result<(f64, f64, Vec<f64>)> {
    let test = stats::friedman(&table)?;
    Ok((test.chi_square, test.p, test.mean_ranks))
}

#[pyfunction]
fn holm(p_values: Numbers<'_>) -> Result<Bound<'_, PyArray1<f64>>> {
    Ok(stats::holm(&slice(p_values.as_array()))?.into_pyarray(p_values.py()))
}

fn bounds(interval: Interval) -> (f64, f64, f64) {
    (interval.estimate, interval.low, interval.high)
}

#[pyfunction]
fn mean_interval(values: Numbers<'_>, confidence: f64) -> Result<(f64, f64, f64)> {
    Ok(bounds(stats::mean_interval(&slice(values.as_array()), confidence)?))
}

#[pyfunction]
fn proportion_interval(successes: f64, trials: f64, confidence: f64) -> Result<(f64, f64, f64)> {
    Ok(bounds(stats::proportion_interval(successes, trials, confidence)?))
}
