use std::collections::HashSet;

use faultrank_core::{Examples, Features, Learner, Progress, Ranker, Silent};
use faultrank_inputs::{Error, Evaluation, Family, Method, Summary};
use faultrank_stats::{corrected_t_test, paired_t_test};

use crate::Simulation;

#[test]
fn an_evaluation_gives_each_of_the_papers_tables() {
    let data = Simulation::new(400, 1);
    let evaluation = Evaluation { repeats: 3, ..Evaluation::default() };
    let result = evaluation
        .run("simulated", &data.with_embeddings(&data.telling), &data.labels(), &Silent)
        .unwrap();
    let [default, vrank, .., random] = &result.methods[..] else { panic!("too few methods") };
    assert!(default.summary.mean_apfd <= result.ideal_apfd && default.summary.best_cases >= 2);
    assert!((random.summary.mean_apfd - 0.5).abs() < 0.1 && random.summary.best_cases == 0);
    assert_eq!([default.curve[0], default.curve[100]], [0.0, 1.0]);

    let against_vrank = &result.compare("default").unwrap()[0];
    let corrected =
        corrected_t_test(&default.summary.apfds, &vrank.summary.apfds, 3.0 / 7.0).unwrap();
    assert!((against_vrank.p_value.unwrap() - corrected.p.two_sided).abs() < 1e-12);

    let [embedding, _, uncertainty] = result.ablations[..] else { panic!("not three families") };
    assert_eq!([embedding.without, uncertainty.without], [Family::Embedding, Family::Uncertainty]);
    assert!(embedding.change < -0.03 && embedding.change < uncertainty.change);
    assert!(
        result.top_features.is_sorted_by(|a, b| a.cover >= b.cover)
            && result.top_features.len() == 10
    );
}

#[test]
fn subjects_are_compared_by_the_papers_paired_test() {
    let methods = vec!["margin".parse().unwrap(), Method::Random];
    let evaluation = Evaluation { methods, contributions: false, ..Evaluation::default() };
    let subjects = [1, 2, 3, 4].map(|seed| {
        let data = Simulation::new(200, seed);
        evaluation.run("subject", &data.outputs(), &data.labels(), &Silent).unwrap()
    });
    let summary = Summary::of(&subjects).unwrap();
    let [margin, random] = &summary.methods[..] else { panic!("not two methods") };
    assert_eq!((margin.best_cases, margin.apfds[2]), (4, subjects[2].methods[0].summary.mean_apfd));
    let comparison = &summary.compare("margin").unwrap()[0];
    assert_eq!(
        comparison.p_value,
        Some(paired_t_test(&margin.apfds, &random.apfds).unwrap().p.two_sided)
    );
    assert!(comparison.improvement_percent > 20.0);
}

/// Fails if it is asked to score a group that it learned from.
struct GroupWatcher(HashSet<u64>);

fn groups_in(features: &Features<'_>) -> Result<HashSet<u64>, faultrank_core::Error> {
    Ok(features
        .column(features.columns().index("own.group")?)
        .into_iter()
        .map(f64::to_bits)
        .collect())
}

impl Learner for GroupWatcher {
    fn fit(
        &self,
        examples: &Examples<'_>,
        _: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, faultrank_core::Error> {
        Ok(Box::new(Self(groups_in(examples.features())?)))
    }
}

impl Ranker for GroupWatcher {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        if self.0.is_disjoint(&groups_in(features)?) {
            Ok(vec![0.0; features.rows()])
        } else {
            Err(faultrank_core::Error::custom("a group was split"))
        }
    }
}

#[test]
fn groups_stay_whole_and_an_outside_rankers_error_comes_through() {
    let data = Simulation::new(200, 5);
    let groups = ndarray::Array2::from_shape_fn((200, 1), |(row, _)| (row % 23) as f64);
    let inputs =
        data.outputs().with_features(Features::named(&groups, ["group"]).unwrap()).unwrap();
    let methods = vec![Method::custom("watcher", GroupWatcher(HashSet::new()))];
    let evaluation = Evaluation { methods, contributions: false, ..Evaluation::default() };
    let run = |inputs| evaluation.run("subject", inputs, &data.labels(), &Silent);
    assert_eq!(run(&inputs).unwrap_err().to_string(), "a group was split");
    assert!(
        (run(&inputs.clone().with_groups(&groups).unwrap()).unwrap().methods[0].summary.mean_apfd
            - 0.5)
            .abs()
            < 1e-12
    );
}

#[test]
fn an_unlabelled_row_or_a_flawless_classifier_cannot_be_evaluated() {
    let mut data = Simulation::new(50, 6);
    let run = |data: &Simulation, keep| {
        Evaluation::default().run(
            "subject",
            &data.outputs(),
            &data.labels().only(|row| row < keep),
            &Silent,
        )
    };
    assert!(matches!(run(&data, 49), Err(Error::Unlabelled { row: 49, .. })));
    data.classes = data.outputs().probabilities().predicted().to_vec();
    assert!(matches!(run(&data, 50), Err(Error::NoUsableSplit)));
}
