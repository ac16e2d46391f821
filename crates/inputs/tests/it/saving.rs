use faultrank_core::{Features, Silent};
use faultrank_inputs::{Error, Family, Inputs, Labels, Method, Note, Prioritiser};
use faultrank_uncertainty::Probabilities;
use ndarray::{Axis, array};

use crate::Simulation;

const VERSION_1: &str = include_str!("fixtures/prioritiser-v1.json");

#[test]
fn every_method_scores_later_inputs_the_same_after_saving() {
    let (now, later) = (Simulation::new(150, 1), Simulation::new(50, 2));
    let [inputs, later] = [&now, &later].map(|data| {
        let passes = [&data.logits, &data.telling]
            .map(|pass| Probabilities::from_logits(pass * 0.3 + &data.noise).unwrap());
        Inputs::from_passes(&passes)
            .unwrap()
            .with_embeddings(Features::unnamed(&data.telling).unwrap())
            .unwrap()
    });
    for name in Method::names() {
        let fitted = now.fit(&inputs, &name.parse().unwrap(), 150);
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

#[test]
fn a_saved_prioritiser_holds_nothing_of_the_names_of_groups() {
    let data = Simulation::new(300, 5);
    let [(text, scores), (renamed, _)] = ["patient", "someone"].map(|name| {
        let groups = (0..300).map(|row| format!("{name}-{}", row % 30));
        let inputs = data.with_embeddings(&data.telling).with_groups(groups).unwrap();
        let fitted = data.fit(&inputs, &Method::Staged, 200);
        let loaded = Prioritiser::from_json(&fitted.to_json().unwrap()).unwrap();
        (
            fitted.to_json().unwrap(),
            [fitted, loaded].map(|own| own.score(&inputs, &Silent).unwrap()),
        )
    });
    // Other names give the same bytes, so not even a hash of them is there.
    assert!(text == renamed && scores[0] == scores[1]);
}

#[test]
fn a_version_1_file_still_leaves_out_an_inputs_own_group() {
    let saved =
        Prioritiser::from_json(include_str!("fixtures/prioritiser-v1-groups.json")).unwrap();
    let inputs = Inputs::new(Probabilities::from_logits(array![[1.0, 0.0], [1.0, 0.0]]).unwrap());
    let inputs =
        inputs.with_embeddings(Features::unnamed(array![[1.0, 1.0], [1.0, 1.0]]).unwrap()).unwrap();
    let inputs = inputs.with_groups(["patient-1", "other"]).unwrap();
    let features = saved.features(&inputs, &[0, 1]).unwrap();
    assert_ne!(features.row(0), features.row(1));
    let ranked = saved.rank(&inputs, &Labels::none(2), &Silent).unwrap();
    assert!((ranked.order[0].score - 0.345_675_140_469).abs() < 1e-6);
    assert_eq!((ranked.order[0].probability, &ranked.notes[..]), (None, &[Note::DriftUnknown][..]));
    assert!(!saved.to_json().unwrap().contains("patient"));
}

#[test]
fn a_version_2_file_scores_as_it_always_did() {
    let saved = Prioritiser::from_json(include_str!("fixtures/prioritiser-v2.json")).unwrap();
    let logits = array![[2.0, 0.0, -1.0], [0.0, 0.5, 9.0]];
    let inputs = Inputs::new(Probabilities::from_logits(&logits).unwrap());
    let inputs = inputs.with_embeddings(Features::unnamed(&logits).unwrap()).unwrap();
    let ranked = saved.rank(&inputs, &Labels::none(2), &Silent).unwrap();
    let label_free = saved.features(&inputs, &[0]).unwrap();
    let label_free =
        label_free.row(0)[label_free.columns().index("learned.odds_without_labels").unwrap()];
    let found = [ranked.order[0].probability.unwrap(), ranked.order[1].score, label_free];
    assert!(
        found
            .iter()
            .zip([0.332_697, 0.038_008, -0.618_095])
            .all(|(now, then)| (now - then).abs() < 1e-5),
        "{found:?}"
    );
}

#[test]
fn version_2_files_of_whitened_probes_and_of_a_baseline_score_as_they_always_did() {
    let logits = array![[4.0, 2.5, 1.0], [0.0, 4.0, 1.0]];
    let embeddings = array![[0.0, 1.0, 2.0, 1.0, 2.0, 3.0], [1.0, 2.0, 0.0, 1.0, 0.0, 1.0]];
    let inputs = Inputs::new(Probabilities::from_logits(logits).unwrap());
    let inputs = inputs.with_embeddings(Features::unnamed(embeddings).unwrap()).unwrap();
    for (text, then) in [
        (include_str!("fixtures/prioritiser-v2-probes.json"), [0.935_181, 0.021_276]),
        (include_str!("fixtures/prioritiser-v2-baseline.json"), [-0.499_456, -1.160_638]),
    ] {
        let now = Prioritiser::from_json(text).unwrap().score(&inputs, &Silent).unwrap();
        assert!(now.iter().zip(then).all(|(now, then)| (now - then).abs() < 1e-4), "{now:?}");
    }
}
