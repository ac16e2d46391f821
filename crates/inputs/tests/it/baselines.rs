use std::collections::HashMap;

use faultrank_core::{Examples, Features, Learner, Progress, Ranker, Silent};
use faultrank_inputs::baselines::{
    Baseline, Reference, datis, dsa, lsa, mahalanobis, nns, trust_score,
};
use faultrank_inputs::{Disagreement, Error, Inputs, Labels, Method, rank};
use faultrank_uncertainty::Probabilities;
use ndarray::{Array2, array};
use serde_json::Value;

use crate::Simulation;

#[test]
fn the_baselines_match_dnn_tip_and_their_papers() {
    let values: HashMap<String, Value> =
        serde_json::from_str(include_str!("fixtures/baselines.json")).unwrap();
    let list = |name: &str| serde_json::from_value::<Vec<f64>>(values[name].clone()).unwrap();
    let classes = |name| list(name).into_iter().map(|class| class as usize).collect::<Vec<_>>();
    let matrix = |name: &str| {
        let rows: Vec<Vec<f64>> = serde_json::from_value(values[name].clone()).unwrap();
        Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
    };
    let reference = &Reference::new(matrix("reference"), &classes("classes")).unwrap();
    let (queries, predicted) = (&matrix("queries"), &classes("predicted"));
    let outputs = Probabilities::from_logits(matrix("logits")).unwrap();
    for (name, scores) in [
        ("dsa", dsa(reference, queries, predicted, &Silent)),
        ("lsa", lsa(reference, queries, predicted, &Silent)),
        ("mahalanobis", mahalanobis(reference, queries, predicted, &Silent)),
        ("trust_score", trust_score(reference, queries, predicted, &Silent)),
        ("datis", datis(reference, queries, predicted, &Silent)),
        ("nns", nns(&outputs, queries, &Silent)),
    ] {
        for (ours, theirs) in scores.unwrap().into_iter().zip(list(name)) {
            assert!((ours / theirs - 1.0).abs() < 1e-4, "{name}: {ours} is not {theirs}");
        }
    }
}

#[test]
fn each_baseline_puts_mistakes_first_and_says_what_it_lacks() {
    let data = Simulation::new(600, 1);
    for method in Baseline::ALL.map(Method::Baseline) {
        assert!(data.auc(&data.with_embeddings(&data.telling), &method, 300) > 0.8, "{method}");
        let refusal = rank(&data.outputs(), &data.labels(), &method, 0, &Silent).unwrap_err();
        assert!(refusal.to_string().contains("--embeddings"));
    }
}

#[test]
fn a_class_without_references_is_the_most_surprising() {
    let reference = Reference::new(array![[0.0, 1.0], [1.0, 0.0], [5.0, 5.0]], &[0, 0, 1]).unwrap();
    let queries = array![[0.0, 0.9], [0.0, 0.9]];
    for scores in
        [dsa, lsa, mahalanobis].map(|score| score(&reference, &queries, &[0, 2], &Silent).unwrap())
    {
        assert!(scores[0] < f64::MAX && scores[1] == f64::MAX, "{scores:?}");
    }
    let missing = dsa(&reference, array![[0.0, f64::NAN]], &[0], &Silent);
    assert!(matches!(missing, Err(Error::MissingValue { row: 0 })));
}

#[test]
fn passes_are_averaged_and_ranked_by_their_disagreement() {
    let passes = [array![[0.5, 0.5], [0.99, 0.01]], array![[0.5, 0.5], [0.21, 0.79]]];
    let inputs =
        Inputs::from_passes(&passes.map(|pass| Probabilities::new(pass).unwrap())).unwrap();
    assert!((inputs.probabilities().confidence()[1] - 0.6).abs() < 1e-12);
    let first = |measure| {
        rank(&inputs, &Labels::none(2), &Method::Disagreement(measure), 0, &Silent).unwrap().order
            [0]
        .row
    };
    assert_eq!(Disagreement::ALL.map(first), [1, 0, 1]);
}

/// Scores by `blur`, once it has checked the classes that it was given.
struct ClassWatcher(Vec<usize>);

impl Learner for ClassWatcher {
    fn fit(
        &self,
        examples: &Examples<'_>,
        _: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, faultrank_core::Error> {
        assert_eq!(examples.classes(), Some(&self.0[..]));
        Ok(Box::new(Self(Vec::new())))
    }
}

impl Ranker for ClassWatcher {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        Ok(features.column(features.columns().index("own.blur")?))
    }
}

#[test]
fn a_learner_from_outside_sees_the_true_classes_and_gets_reasons() {
    let data = Simulation::new(200, 2);
    let blur = Array2::from_shape_fn((200, 1), |(row, _)| (row * 37 % 200) as f64);
    let inputs = data.outputs().with_features(Features::named(blur, ["blur"]).unwrap()).unwrap();
    let labels = data.labels().only(|row| row < 100);
    let method = Method::custom("watcher", ClassWatcher(data.classes[..100].to_vec()));
    let top = rank(&inputs, &labels, &method, 0, &Silent)
        .unwrap()
        .explain(&inputs, &labels, 1, &Silent)
        .unwrap();
    assert_eq!(top[0].to_string(), "its blur is 196, higher than for 98% of the inputs");
}
