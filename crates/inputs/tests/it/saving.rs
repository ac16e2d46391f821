use faultrank_core::{Features, Silent};
use faultrank_inputs::{Error, Family, Inputs, Method, Prioritiser};
use faultrank_uncertainty::Probabilities;
use ndarray::{Axis, array};

use crate::Simulation;

const VERSION_1: &str = include_str!("fixtures/prioritiser-v1.json");

#[test]
fn every_method_scores_later_inputs_the_same_after_saving() {
    let (now, later) = (Simulation::new(150, 1), Simulation::new(50, 2));
    let later = later.with_embeddings(&later.telling);
    for name in Method::names() {
        let fitted = now.fit(&now.with_embeddings(&now.telling), &name.parse().unwrap(), 150);
        let loaded = Prioritiser::from_json(&fitted.to_json().unwrap()).unwrap();
        assert_eq!(loaded.method(), name);
        assert_eq!(loaded.score(&later, &Silent).unwrap(), fitted.score(&later, &Silent).unwrap());
    }
}

#[test]
fn classes_are_matched_by_name_and_a_missing_family_is_named() {
    let data = Simulation::new(200, 3);
    let inputs = data.with_embeddings(&data.telling).with_class_names(["a", "b", "c"]).unwrap();
    let prioritiser = data.fit(&inputs, &Method::Staged, 200);
    let rotated =
        Inputs::new(Probabilities::from_logits(data.logits.select(Axis(1), &[2, 0, 1])).unwrap());
    let rotated = rotated.with_class_names(["c", "a", "b"]).unwrap();
    assert!(matches!(
        prioritiser.score(&rotated, &Silent),
        Err(Error::MissingFamily { family: Family::Embedding })
    ));

    let rotated = rotated.with_embeddings(Features::unnamed(&data.telling).unwrap()).unwrap();
    let [before, after] =
        [&inputs, &rotated].map(|inputs| prioritiser.score(inputs, &Silent).unwrap());
    assert!(before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1e-9));
}

#[test]
fn a_version_1_file_scores_as_it_always_did() {
    let logits = array![[2.0, 0.0, -1.0], [2.0, 0.0, -1.0], [0.0, 0.5, 9.0]];
    let embeddings =
        Features::unnamed(array![[3.0, 0.0, 0.0], [0.0, 3.0, 0.0], [1.0, 1.0, 1.0]]).unwrap();
    let inputs = Inputs::new(Probabilities::from_logits(logits).unwrap())
        .with_embeddings(embeddings)
        .unwrap();
    let scores = Prioritiser::from_json(VERSION_1).unwrap().score(&inputs, &Silent).unwrap();
    assert!(
        scores
            .iter()
            .zip([0.005_373_7, 0.983_735_1, 0.006_965_7])
            .all(|(score, then)| (score - then).abs() < 1e-5),
        "{scores:?}"
    );
}

#[test]
fn parts_that_do_not_fit_together_are_refused() {
    let damaged =
        VERSION_1.replace("\"embedding\":{\"unnamed\":3}", "\"embedding\":{\"unnamed\":4}");
    assert!(matches!(Prioritiser::from_json(&damaged), Err(Error::Damaged)));
    assert!(matches!(Prioritiser::from_json(&VERSION_1[..999]), Err(Error::Load(_))));
}

#[test]
fn a_small_file_cannot_ask_for_any_number_of_columns() {
    let repeated = VERSION_1.replace("\"families\":[", "\"families\":[\"embedding\",");
    let counted =
        VERSION_1.replace("\"columns\":{", "\"columns\":{\"unnamed\":4294967295},\"_\":{");
    for damaged in [repeated, counted] {
        assert!(matches!(Prioritiser::from_json(&damaged), Err(Error::Damaged)));
    }
}
