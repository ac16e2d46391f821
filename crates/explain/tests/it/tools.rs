//! Equal to LightGBM, XGBoost and dalex.

use faultrank_core::{Features, Ranker};
use faultrank_explain::{Explainer, Method, Order, Sampling, tree_shap};
use faultrank_rankers::{Model, import};
use ndarray::Array2;
use serde_json::{Value, json};

use crate::{assert_close, opaque};

const MODELS: &str = "../rankers/tests/import/reference";

fn text(path: String) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn model(name: &str) -> Model {
    let extension = if name.starts_with("xgboost") { "json" } else { "txt" };
    import::any(&text(format!("{MODELS}/{name}.model.{extension}"))).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    list(value).iter().map(|number| number.as_f64().unwrap_or(f64::NAN)).collect()
}

fn features(model: &Model, rows: &[Value]) -> Features<'static> {
    let shape = (rows.len(), model.columns().len());
    let values = Array2::from_shape_vec(shape, rows.iter().flat_map(numbers).collect()).unwrap();
    Features::new(values, model.columns().clone()).unwrap()
}

/// A model, its background, and dalex's results.
fn dalex_cases() -> [(Model, Features<'static>, Value); 2] {
    ["binary", "lambdarank"].map(|name| {
        let model = model(&format!("lightgbm_{name}"));
        let file = text(format!("tests/it/reference/break_down_{name}.json"));
        let expected: Value = serde_json::from_str(&file).unwrap();
        let background = features(&model, list(&expected["background"]));
        (model, background, expected)
    })
}

#[test]
fn tree_shap_equals_lightgbm_and_xgboost() {
    let lightgbm = ["binary", "zero_missing", "single_leaf", "lambdarank"]
        .map(|n| (format!("lightgbm_{n}"), 1e-9));
    let xgboost = ["binary", "categorical", "rank"].map(|n| (format!("xgboost_{n}"), 1e-5));
    for (name, tolerance) in lightgbm.into_iter().chain(xgboost) {
        let model = model(&name);
        let expected: Value =
            serde_json::from_str(&text(format!("{MODELS}/{name}.expected.json"))).unwrap();
        let found = tree_shap(&model, &features(&model, list(&expected["rows"]))).unwrap();
        assert_eq!(found.len(), list(&expected["shap"]).len());
        for (found, shap) in found.iter().zip(list(&expected["shap"])) {
            assert_close(found.amounts(), &numbers(shap), tolerance);
            assert_close(
                &[found.baseline()],
                &[expected["shap_base"].as_f64().unwrap()],
                tolerance,
            );
        }
    }
}

#[test]
fn break_down_equals_dalex_in_every_order_on_both_paths() {
    let orders = [
        ("by_magnitude", Order::Magnitude),
        ("by_signed_effect", Order::SignedEffect),
        ("by_column", Order::Column),
    ];
    for (model, background, expected) in dalex_cases() {
        for ranker in [&model as &dyn Ranker, &opaque(&model)] {
            let explainer = Explainer::new(ranker, &background).unwrap();
            for (case, (key, order)) in
                list(&expected["cases"]).iter().flat_map(|case| orders.map(|order| (case, order)))
            {
                let row = features(&model, &[case["row"].clone()]);
                let found = explainer.break_down(&row, order).unwrap().remove(0);
                assert_close(found.amounts(), &numbers(&case[key]["contributions"]), 1e-9);
                assert_close(&[found.baseline()], &[expected["intercept"].as_f64().unwrap()], 1e-9);
                assert_eq!(json!(found.sequence()), case[key]["order"]);
                assert_eq!(found.method(), Method::BreakDown(order));
            }
        }
    }
}

#[test]
fn shap_against_a_background_equals_enumeration() {
    for (model, background, expected) in dalex_cases() {
        let explainer = Explainer::new(&model, &background).unwrap();
        for case in list(&expected["cases"]) {
            let found = explainer.shap(&features(&model, &[case["row"].clone()])).unwrap();
            assert_close(found[0].amounts(), &numbers(&case["shapley"]), 1e-9);
        }
    }
}

#[test]
fn sampled_errors_are_the_size_that_is_stated() {
    let mut squares = Vec::new();
    for (model, background, expected) in dalex_cases() {
        let ranker = opaque(&model);
        let explainer = Explainer::new(&ranker, &background).unwrap();
        for (case, seed) in list(&expected["cases"]).iter().zip(0..) {
            let row = features(&model, &[case["row"].clone()]);
            let found =
                explainer.sampled_shap(&row, Sampling { seed, ..Sampling::default() }).unwrap();
            for (part, exact) in found[0].contributions().zip(numbers(&case["shapley"])) {
                match part.standard_error.unwrap() {
                    ..1e-12 => assert_close(&[part.amount], &[exact], 1e-9),
                    error => squares.push(((part.amount - exact) / error).powi(2)),
                }
            }
        }
    }
    let ratio = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
    assert!(squares.len() > 50 && (0.75..1.3).contains(&ratio), "{ratio}");
}
