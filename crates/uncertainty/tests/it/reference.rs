use faultrank_uncertainty::*;
use ndarray::Array2;
use serde_json::Value;

use crate::assert_near;

const DIGITS: &str = include_str!("../reference/uncertainty.json");
const EDGES: &str = include_str!("../reference/uncertainty_edge.json");

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn matrix(value: &Value) -> Array2<f64> {
    let rows: Vec<_> = value.as_array().unwrap().iter().map(numbers).collect();
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

#[track_caller]
fn assert_matches(outputs: &Probabilities<'_>, file: &Value, tolerance: f64) {
    let keys = ["pcs", "gini", "vanilla_softmax", "least_confidence", "margin", "entropy_nats"];
    for (metric, key) in Metric::ALL.into_iter().zip(keys) {
        assert_near(outputs.scores(metric), &numbers(&file[key]), 0.0, tolerance);
    }
    let predicted: Vec<_> = outputs.predicted().iter().map(|&class| class as f64).collect();
    assert_eq!(predicted, numbers(&file["predicted"]));
    let expected = matrix(&file["probabilities"]);
    assert_near(
        outputs.to_array().as_slice().unwrap(),
        expected.as_slice().unwrap(),
        0.0,
        tolerance,
    );
}

#[test]
fn probabilities_in_both_precisions() -> Result<(), Error> {
    for text in [DIGITS, EDGES] {
        let file: Value = serde_json::from_str(text).unwrap();
        let values = matrix(&file["probabilities"]);
        assert_matches(&Probabilities::new(&values)?, &file, 1e-14);
        assert_matches(&Probabilities::new(values.mapv(|p| p as f32))?, &file, 1e-6);
    }
    Ok(())
}

#[test]
fn logits_in_both_precisions() -> Result<(), Error> {
    let file: Value = serde_json::from_str(DIGITS).unwrap();
    let logits = matrix(&file["logits"]);
    assert_matches(&Probabilities::from_logits(&logits)?, &file, 1e-14);
    assert_matches(&Probabilities::from_logits(logits.mapv(|z| z as f32))?, &file, 1e-6);
    Ok(())
}

#[test]
fn each_function_gives_its_metric() -> Result<(), Error> {
    let p = &matrix(&serde_json::from_str::<Value>(DIGITS).unwrap()["probabilities"]);
    let all = Probabilities::new(p)?;
    let singly =
        [pcs(p), deep_gini(p), vanilla_softmax(p), least_confidence(p), margin(p), entropy(p)];
    for (metric, scores) in Metric::ALL.into_iter().zip(singly) {
        assert_eq!(scores?, all.scores(metric));
    }
    Ok(())
}
