//! Imported models against their own tools, and files that must be refused.

mod frames;
mod refused;

use faultrank_core::{Columns, Features, Ranker, Scale};
use faultrank_rankers::{Model, import};
use proptest::prelude::*;
use serde_json::{Value, json};

fn text(file: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/import/reference");
    std::fs::read_to_string(format!("{folder}/{file}")).unwrap()
}

fn parsed(file: &str) -> Value {
    serde_json::from_str(&text(file)).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap_or(f64::NAN)).collect()
}

fn scores(model: &Model, rows: &Value) -> Vec<f64> {
    let values: Vec<f64> = rows.as_array().unwrap().iter().flat_map(numbers).collect();
    model.score(&Features::from_slice(&values, model.columns().clone()).unwrap()).unwrap()
}

#[track_caller]
fn assert_close(
    name: &str,
    found: impl IntoIterator<Item = f64>,
    expected: &Value,
    tolerance: f64,
) {
    let (found, expected) = (Vec::from_iter(found), numbers(expected));
    assert_eq!(found.len(), expected.len(), "{name}");
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let allowed = tolerance * expected.abs().max(1.0);
        assert!((found - expected).abs() <= allowed, "{name}, {at}: {found} against {expected}");
    }
}

fn tolerance(name: &str) -> f64 {
    if name.starts_with("xgboost") { 2e-6 } else { 1e-12 }
}

/// The rows include NaN where training had none, odd categories, and neighbours of thresholds.
#[test]
fn scores_probabilities_and_importances_equal_the_tools() {
    let lightgbm = ["binary", "zero_missing", "forest", "single_leaf", "lambdarank"];
    let lightgbm = lightgbm.map(|name| (format!("lightgbm_{name}"), "txt"));
    let xgboost = ["binary", "categorical", "rank"].map(|name| (format!("xgboost_{name}"), "json"));
    for (name, extension) in lightgbm.into_iter().chain(xgboost) {
        let model = import::any(&text(&format!("{name}.model.{extension}"))).unwrap();
        let expected = parsed(&format!("{name}.expected.json"));
        assert_eq!(json!(model.columns().names().collect::<Vec<_>>()), expected["feature_names"]);

        let raw = scores(&model, &expected["rows"]);
        let predicted = raw.iter().map(|&score| model.link().probability(score).unwrap_or(score));
        assert_close(&name, predicted, &expected["prediction"], tolerance(&name));
        assert_close(&name, raw, &expected["raw"], tolerance(&name));

        let totals = model.importances();
        assert_close(
            &name,
            totals.iter().map(|i| i.splits as f64),
            &expected["importance_split"],
            0.0,
        );
        assert_close(&name, totals.iter().map(|i| i.gain), &expected["importance_gain"], 1e-5);
        assert_close(&name, totals.iter().map(|i| i.cover), &expected["importance_cover"], 1e-5);
    }
}

#[test]
fn less_usual_models_and_other_releases_score_as_in_their_tools() {
    let variants = parsed("variants.json");
    assert_eq!(variants.as_object().unwrap().len(), 27);
    for (name, case) in variants.as_object().unwrap() {
        let text = case["model"].as_str().unwrap();
        let model = if name == "xgboost 1.7.6 pandas categories" {
            assert!(import::any(text).unwrap_err().to_string().contains("--category-positions"));
            let options = import::Options { category_positions: true, ..Default::default() };
            import::read(text.as_bytes(), &options, &()).unwrap().into_model().unwrap()
        } else {
            import::any(text).unwrap()
        };
        assert_close(name, scores(&model, &case["rows"]), &case["raw"], tolerance(name));
        if !name.contains("pandas") {
            assert_eq!(model.columns(), &Columns::unnamed(3), "{name}");
        }
    }
}

#[test]
fn only_true_log_odds_are_called_that() {
    let scale = |file| import::any(&text(file)).unwrap().scale();
    assert_eq!(scale("lightgbm_binary.model.txt"), Scale::LogOdds);
    assert_eq!(scale("xgboost_binary.model.json"), Scale::LogOdds);
    assert_eq!(scale("lightgbm_zero_missing.model.txt"), Scale::Raw);
    assert_eq!(scale("xgboost_rank.model.json"), Scale::Raw);
}

#[test]
fn a_file_saved_on_windows_or_reformatted_is_the_same_model() {
    let clean = text("lightgbm_binary.model.txt");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(import::any(&windows).unwrap(), import::lightgbm(&clean).unwrap());

    let clean = text("xgboost_binary.model.json");
    let pretty = format!("\u{feff}{:#}\r\n", parsed("xgboost_binary.model.json"));
    assert_eq!(import::any(&pretty).unwrap(), import::xgboost(&clean).unwrap());
}

#[test]
fn an_imported_model_survives_saving_in_our_own_format() {
    for file in ["lightgbm_zero_missing.model.txt", "xgboost_categorical.model.json"] {
        let model = import::any(&text(file)).unwrap();
        let saved = model.to_json();
        assert_eq!(import::any(&saved).unwrap(), model);
        assert!(import::any(&saved[..999]).unwrap_err().to_string().contains("cut short"));
    }
}

#[test]
fn older_xgboost_spellings_are_the_same_model() {
    let clean = text("xgboost_categorical.model.json");
    for (new, old) in [
        ("\"[3.6444443E-1]\"", "\"3.6444443E-1\""),
        ("1E-45", "NaN"),
        ("\"default_left\":[0,0,1,", "\"default_left\":[false,false,true,"),
    ] {
        assert!(clean.contains(new), "{new}");
        assert_eq!(import::any(&clean.replace(new, old)).unwrap(), import::any(&clean).unwrap());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_xgboost_threshold_routes_as_in_single_precision(
        threshold in prop::num::f32::POSITIVE | prop::num::f32::NEGATIVE | prop::num::f32::NORMAL
            | prop::num::f32::SUBNORMAL | prop::num::f32::ZERO,
    ) {
        let mut file = parsed("xgboost_rank.model.json");
        file["learner"]["gradient_booster"]["model"]["trees"][0]["split_conditions"][0] = json!(threshold);
        let model = import::xgboost(&file.to_string()).unwrap();
        let (root, _) = model.trees()[0].splits().next().unwrap();
        let (below, at) = (f64::from(threshold.next_down()), f64::from(threshold));
        for centre in [below, below.midpoint(at), at] {
            for value in [centre.next_down(), centre, centre.next_up()] {
                prop_assert_eq!(root.goes_left(value), (value as f32) < threshold, "{:e}", value);
            }
        }
    }
}
