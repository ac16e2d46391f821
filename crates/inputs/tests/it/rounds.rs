//! Ranking from labels that are few, or not a random sample.

use faultrank_core::{Scale, Silent};
use faultrank_inputs::{Difference, Labels, Method, Note, Prioritiser, rank};
use faultrank_uncertainty::Metric;

use crate::Simulation;
use crate::fashion::{Fashion, ROWS, rows_of};

#[test]
fn labelling_the_top_keeps_the_lead_and_gives_no_probability() {
    let data = Fashion::new();
    let mut labelled = Vec::new();
    for round in 0..6 {
        let ranked = data.rank(&labelled);
        assert!(data.lead(&ranked) > 0.03, "round {round}: {}", data.lead(&ranked));
        assert_eq!((ranked.scale, ranked.expected_mistakes()), (Scale::Raw, None));
        assert!(ranked.order.iter().any(|input| input.score < 0.0));
        assert_eq!(matches!(ranked.notes[..], [Note::NotRandom(_)]), round > 0);
        labelled.extend(&rows_of(&ranked)[..60]);
    }
    assert!(data.mistakes_among(&labelled) >= 325, "{} of 360", data.mistakes_among(&labelled));
}

#[test]
fn without_features_the_top_of_the_margin_leaves_its_order() {
    let data = Simulation::new(3000, 1);
    let inputs = data.outputs();
    let by = |method: &Method, labels: &Labels| rank(&inputs, labels, method, 0, &Silent).unwrap();
    let margin = Method::Metric(Metric::Margin);
    let top = rows_of(&by(&margin, &Labels::none(3000)));
    let labels = data.labels().only(|row| top[..200].contains(&row));
    let ranked = by(&Method::Staged, &labels);
    assert_eq!(ranked.notes, [Note::NotRandom(Difference::LessSure)]);
    assert_eq!(rows_of(&ranked), top[200..]);
    assert_eq!(by(&Method::VRANK, &labels).scale, Scale::Raw);
}

#[test]
fn random_labels_give_probabilities_until_the_top_is_added() {
    let data = Fashion::new();
    let mut labelled = Vec::from_iter((0..ROWS).step_by(5));
    let ranked = data.rank(&labelled);
    let rows = rows_of(&ranked);
    let ratio = ranked.expected_mistakes().unwrap() / data.mistakes_among(&rows) as f64;
    assert!(ranked.notes.is_empty() && (ratio - 1.0).abs() < 0.1, "{ratio}");

    let top = &ranked.order[..200];
    let mended =
        top.iter().filter(|input| data.labels.classes()[input.row] == Some(input.suggested));
    assert!(mended.count() > 140);

    labelled.extend(&rows[..300]);
    assert_eq!(data.rank(&labelled).expected_mistakes(), None);
}

#[test]
fn labels_from_one_group_still_help() {
    let mut data = Fashion::new();
    let without = data.lead(&data.rank(&[]));
    data.inputs = data.inputs.with_groups((0..ROWS).map(|row| row / 300)).unwrap();
    let ranked = data.rank(&Vec::from_iter(0..300));
    assert_eq!(ranked.notes, [Note::Uncalibrated { labelled: 300 }]);
    assert!(data.lead(&ranked) > without + 0.02, "{without} {}", data.lead(&ranked));
}

#[test]
fn a_saved_ranker_withholds_probabilities_on_inputs_that_have_drifted() {
    let now = Simulation::new(2000, 2);
    let saved =
        Prioritiser::from_json(&now.fit(&now.outputs(), &Method::Staged, 1000).to_json().unwrap())
            .unwrap();
    let mut later = Simulation::new(1000, 3);
    let apply =
        |later: &Simulation| saved.rank(&later.outputs(), &Labels::none(1000), &Silent).unwrap();
    assert!(apply(&later).expected_mistakes().is_some());
    later.logits /= 2.0;
    let drifted = apply(&later);
    assert_eq!(drifted.notes, [Note::Drifted(Difference::LessSure)]);
    assert!(drifted.expected_mistakes().is_none() && drifted.order[999].score < 0.0);

    let scores = saved.score(&later.outputs(), &Silent).unwrap();
    assert_eq!(saved.scale_for(&later.outputs()).unwrap(), Scale::Raw);
    assert!(drifted.order.iter().all(|input| input.score == scores[input.row]));
}

#[test]
fn reasons_are_facts_in_plain_words() {
    let data = Fashion::new();
    let labelled = Vec::from_iter(0..1000);
    let top = data
        .rank(&labelled)
        .explain(&data.inputs, &data.labels_of(&labelled), 20, &Silent)
        .unwrap();
    let mut about_neighbours = 0;
    for explained in &top {
        assert!(
            (1..=3).contains(&explained.reasons.len())
                && !explained.to_string().contains("learned.")
        );
        for reason in &explained.reasons {
            let Some((count, class)) =
                reason.text.split_once(" of its 10 nearest labelled inputs are class ")
            else {
                continue;
            };
            let alike = explained.neighbours.iter().filter(|near| near.class.to_string() == class);
            assert_eq!(alike.count().to_string(), count);
            about_neighbours += 1;
        }
    }
    assert!(about_neighbours > 0);
}
