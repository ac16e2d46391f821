//! Uncertainty metrics.

use faultrank::MatrixView;
use faultrank::uncertainty::{self, Metric, Probabilities};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::data::{Given, View};
use crate::failure::{Result, setting};
use crate::work;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(uncertainty_scores, module)?)?;
    module.add_function(wrap_pyfunction!(disagreement, module)?)
}

fn matrix<'a>(given: &'a Given<'_>) -> Result<MatrixView<'a>> {
    match given.view() {
        View::Array(values) => Ok(values),
        _ => Err(PyTypeError::new_err("expected an array with a row for each input").into()),
    }
}

fn checked(values: MatrixView<'_>, are_logits: bool) -> Result<Probabilities<'_>> {
    Ok(match (values, are_logits) {
        (MatrixView::F32(values), false) => Probabilities::new(values),
        (MatrixView::F64(values), false) => Probabilities::new(values),
        (MatrixView::F32(values), true) => Probabilities::from_logits(values),
        (MatrixView::F64(values), true) => Probabilities::from_logits(values),
    }?)
}

/// An array for each of the `metrics`, all from one pass over the outputs.
#[pyfunction]
fn uncertainty_scores<'py>(
    outputs: &Bound<'py, PyAny>,
    are_logits: bool,
    metrics: Vec<String>,
) -> Result<Vec<Bound<'py, PyArray1<f64>>>> {
    let metrics: Vec<Metric> = metrics.iter().map(|name| setting(name)).collect::<Result<_>>()?;
    let given = Given::new("outputs", outputs)?;
    let values = matrix(&given)?;
    if let (&[metric], false) = (&metrics[..], are_logits) {
        let scores = work::brief(outputs.py(), || match values {
            MatrixView::F32(values) => Ok(metric.of(values)?),
            MatrixView::F64(values) => Ok(metric.of(values)?),
        })?;
        return Ok(vec![scores.into_pyarray(outputs.py())]);
    }
    let probabilities = work::brief(outputs.py(), || checked(values, are_logits))?;
    Ok(metrics
        .into_iter()
        .map(|metric| PyArray1::from_slice(outputs.py(), probabilities.scores(metric)))
        .collect())
}

#[pyfunction]
fn disagreement<'py>(
    py: Python<'py>,
    passes: Vec<Bound<'py, PyAny>>,
    are_logits: bool,
    measure: &str,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let given: Vec<_> =
        passes.iter().map(|pass| Given::new("passes", pass)).collect::<Result<_>>()?;
    let passes: Vec<_> = given.iter().map(matrix).collect::<Result<_>>()?;
    let scores = work::brief(py, || {
        let members: Vec<_> =
            passes.into_iter().map(|pass| checked(pass, are_logits)).collect::<Result<_>>()?;
        Ok(match measure {
            "variation_ratio" => uncertainty::variation_ratio(&members),
            "predictive_entropy" => uncertainty::predictive_entropy(&members),
            _ => uncertainty::mutual_information(&members),
        }?)
    })?;
    Ok(scores.into_pyarray(py))
}
