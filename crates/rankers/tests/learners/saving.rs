use faultrank_core::{Categories, Columns, Features, Ranker};
use faultrank_rankers::{Boosting, Importance, LoadError, Model};
use ndarray::array;

use crate::{fit, noisy};

const VERSION_1: &str = include_str!("fixtures/model-v1.json");

#[test]
fn a_version_1_file_scores_as_it_always_did() {
    let model = Model::from_json(VERSION_1).unwrap();
    let rows =
        Features::named(array![[4.0, 1.0], [6.0, 33.0], [f64::NAN, 0.0]], ["age", "kind"]).unwrap();
    assert_eq!(model.score(&rows).unwrap(), [0.25, 15.0, 18.25]);
    assert_eq!(model.importances()[1], Importance { splits: 2, gain: 2.5, cover: 13.0 });
}

#[test]
fn a_version_2_file_matches_its_categories_by_name() {
    let model = Model::from_json(include_str!("fixtures/model-v2.json")).unwrap();
    let (systems, codes) = Categories::encode([Some("linux"), Some("windows"), Some("bsd"), None]);
    let columns = Columns::named(["os"]).unwrap().with_categories([(0, systems)]).unwrap();
    let rows = Features::from_slice(&codes, columns).unwrap();
    assert_eq!(model.score(&rows).unwrap(), [-0.5, 2.5, -0.5, -0.5]);
    assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
}

#[test]
fn a_model_and_its_odd_names_survive_saving() {
    let (features, targets) = noisy(300, 4, 11);
    let features = Features::named(features.values(), ["a::t", "x[0]", "a b", "a_b"]).unwrap();
    let ranker = fit(&Boosting::lightgbm(), &features, &targets);
    let model = Model::of(&*ranker).unwrap();
    assert_eq!(&Model::from_json(&model.to_json()).unwrap(), model);
}

#[test]
fn foreign_future_and_cut_files_are_told_apart() {
    let load = |text: &str| Model::from_json(text).unwrap_err();
    assert!(matches!(load("id,score\n"), LoadError::Foreign { found: None, .. }));
    assert!(matches!(
        load(&VERSION_1.replace("-model", "-other")),
        LoadError::Foreign { found: Some(_), .. }
    ));
    assert!(matches!(
        load(&VERSION_1.replace("\"version\":1", "\"version\":3")),
        LoadError::Version { found: 3, .. }
    ));
    assert!(matches!(load(&VERSION_1[..300]), LoadError::Damaged { .. }));
}

#[test]
fn a_tree_that_could_hang_or_crash_scoring_is_refused() {
    let damage = [
        ("\"left\":3", "\"left\":0", "already in the tree"),
        ("\"left\":3", "\"left\":2", "already in the tree"),
        ("\"left\":3", "\"left\":99", "does not exist"),
        ("\"column\":1", "\"column\":2", "uses column 2"),
        ("\"kind\"", "\"age\"", "two columns"),
    ];
    for (sound, damaged, message) in damage {
        let error = Model::from_json(&VERSION_1.replace(sound, damaged)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_count_of_columns_is_not_believed() {
    let claiming = |count: u64| {
        let claim = format!("\"unnamed\":{count}");
        Model::from_json(&VERSION_1.replace("\"named\":[\"age\",\"kind\"]", &claim))
    };
    assert_eq!(claiming(2).unwrap().importances().len(), 2);
    let error = claiming(u32::MAX.into()).unwrap_err().to_string();
    assert!(error.contains("over 16777216 columns"), "{error}");
}
