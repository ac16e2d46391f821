//! Choosing batches, and estimating from them.

use faultrank_core::{Features, Ranking, Silent};
use faultrank_inputs::{
    Batch, Candidates, Error, Estimate, Goal, Inputs, Labels, Note, Plan, Request, Why, accept,
    accept_in_order, estimate,
};
use faultrank_uncertainty::{Metric, Probabilities};
use ndarray::Axis;

use crate::Simulation;
use crate::fashion::{Fashion, ROWS, rows_of};

const TEN: Request = Request { size: 10, goal: Goal::Both, seed: 0 };

fn rows(batch: &Batch) -> Vec<usize> {
    batch.inputs.iter().map(|input| input.row).collect()
}

/// For each of many seeds, the estimate after some batches of which the first `done` are labelled.
fn estimates(
    data: &Fashion,
    batches: usize,
    size: usize,
    done: usize,
    goal: Goal,
) -> Vec<Estimate> {
    let candidates = Candidates::new(&data.inputs, &rows_of(&data.rank(&[]))).unwrap();
    let run = |seed| {
        let (mut plan, mut labelled) = (Plan::default(), Vec::new());
        for _ in 0..batches {
            let batch =
                plan.draw(&candidates, &data.labels_of(&labelled), Request { size, goal, seed });
            labelled.extend(&rows(&batch.unwrap())[..done]);
        }
        estimate(&data.inputs, &data.labels_of(&labelled), Some(&plan)).unwrap()
    };
    (0..400).map(run).collect()
}

/// Checks that the estimates are unbiased and cover, and gives their worth in random labels.
fn checked_worth(data: &Fashion, estimates: &[Estimate]) -> f64 {
    let truth = data.accuracy();
    let covered =
        estimates.iter().filter(|own| (own.accuracy.low..=own.accuracy.high).contains(&truth));
    assert!(covered.count() as f64 >= 0.93 * estimates.len() as f64);
    let errors: Vec<f64> = estimates.iter().map(|own| own.accuracy.estimate - truth).collect();
    let squared_error = errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64;
    let bias = faultrank_stats::mean(&errors).unwrap();
    assert!(bias.abs() < 0.2 * squared_error.sqrt(), "{bias}");
    let labels = estimates[0].labelled as f64;
    truth * (1.0 - truth) / labels * (1.0 - labels / ROWS as f64) / squared_error
}

#[test]
fn labels_for_accuracy_are_worth_more_than_random_ones() {
    let data = Fashion::new();
    let worth = checked_worth(&data, &estimates(&data, 1, 200, 200, Goal::Accuracy));
    assert!(worth > 1.15, "{worth}");
    checked_worth(&data, &estimates(&data, 1, 50, 50, Goal::Accuracy));
}

#[test]
fn four_batches_find_mistakes_and_measure_the_model() {
    let data = Fashion::new();
    let estimates = estimates(&data, 4, 50, 50, Goal::Both);
    assert!(checked_worth(&data, &estimates) > 0.45);
    let found = estimates.iter().map(|own| own.mistakes_found).sum::<usize>() / estimates.len();
    assert!(10 * found >= 9 * data.mistakes_among(&data.by_margin()[..200]), "{found}");
}

#[test]
fn batches_left_half_done_still_give_fair_estimates() {
    let data = Fashion::new();
    checked_worth(&data, &estimates(&data, 1, 200, 100, Goal::Both));
    checked_worth(&data, &estimates(&data, 3, 100, 60, Goal::Both));
}

#[test]
fn intervals_cover_when_mistakes_are_rare_and_most_inputs_have_a_label() {
    let data = Fashion::new();
    let mut mistakes_seen = 0;
    let mut kept = Vec::from_iter(0..ROWS);
    kept.retain(|&row| {
        mistakes_seen += usize::from(data.is_mistake[row]);
        !data.is_mistake[row] || mistakes_seen % 80 == 0
    });
    let (inputs, truth) = (data.inputs.select_rows(&kept), data.labels.select_rows(&kept));
    let accuracy = 1.0 - data.mistakes_among(&kept) as f64 / kept.len() as f64;
    let by_margin = Ranking::new(inputs.probabilities().priority(Metric::Margin)).unwrap();
    let candidates = Candidates::new(&inputs, by_margin.order()).unwrap();
    let mut covered = 0;
    for seed in 0..200 {
        let mut plan = Plan::default();
        let request = Request { size: 1300, goal: Goal::Accuracy, seed };
        let mut batch = rows(&plan.draw(&candidates, &Labels::none(kept.len()), request).unwrap());
        batch.sort_unstable();
        let labels = truth.only(|row| batch.binary_search(&row).is_ok());
        let found = estimate(&inputs, &labels, Some(&plan)).unwrap().accuracy;
        covered += usize::from((found.low..=found.high).contains(&accuracy));
    }
    assert!(covered >= 186, "{covered} of 200");
}

#[test]
fn a_batch_repeats_until_it_is_begun_and_a_skipped_input_returns_once() {
    let data = Simulation::new(300, 1);
    let inputs = data.outputs();
    let mut plan = Plan::default();
    let mut next = |labelled: &[usize], request| {
        plan = Plan::from_json(&plan.to_json()).unwrap();
        plan.next(&inputs, &data.labels().only(|row| labelled.contains(&row)), request, &Silent)
            .unwrap()
    };
    next(&[], Request { size: 5, ..TEN });
    let first = next(&[], TEN);
    assert_eq!((first.number, &first.notes[..]), (1, &[Note::BatchReplaced][..]));
    assert_eq!(next(&[], TEN).inputs, first.inputs);

    // The first input is skipped, the last three are not reached, and 50 others get a label.
    let first = rows(&first);
    let mut labelled = first[1..7].to_vec();
    labelled.extend((0..300).filter(|row| !first.contains(row)).take(50));
    let second = next(&labelled, TEN);
    assert_eq!(rows(&second)[..4], [first[0], first[7], first[8], first[9]]);
    assert!(second.inputs[3].why == Why::LeftOver && second.inputs[4].why != Why::LeftOver);
    assert!(rows(&second).iter().all(|row| !labelled.contains(row)));

    labelled.extend(&rows(&second)[1..]);
    let third = next(&labelled, TEN);
    assert!(third.notes == [Note::Skipped(1)] && !rows(&third).contains(&first[0]));
    assert!(next(&Vec::from_iter(0..300), TEN).notes.contains(&Note::Finished));
}

#[test]
fn a_plan_follows_its_inputs_by_id_and_refuses_others() {
    let data = Simulation::new(300, 2);
    let inputs = data.outputs().with_ids((0..300).map(|row| format!("i{row}"))).unwrap();
    let mut plan = Plan::default();
    let batch = rows(
        &plan.next(&inputs, &Labels::none(300), Request { size: 60, ..TEN }, &Silent).unwrap(),
    );
    let labels = data.labels().only(|row| batch.contains(&row));
    let reversed = Vec::from_iter((0..300).rev());
    let [before, after] = [
        (inputs.select_rows(&Vec::from_iter(0..300)), labels.clone()),
        (inputs.select_rows(&reversed), labels.select_rows(&reversed)),
    ]
    .map(|(inputs, labels)| estimate(&inputs, &labels, Some(&plan)).unwrap().accuracy);
    assert_eq!(before, after);

    let other = Simulation::new(300, 3);
    assert!(matches!(estimate(&other.outputs(), &labels, Some(&plan)), Err(Error::ForeignPlan)));
    let edited =
        Plan::from_json(&plan.to_json().replacen("\"one_in\":", "\"one_in\":1", 4)).unwrap();
    assert!(matches!(estimate(&inputs, &labels, Some(&edited)), Err(Error::DamagedPlan)));
}

#[test]
fn a_version_1_plan_gives_the_estimate_that_it_always_did() {
    let data = Simulation::new(120, 4);
    let plan = Plan::from_json(include_str!("fixtures/plan-v1.json")).unwrap();
    let left =
        estimate(&data.outputs(), &data.labels().only(|row| row < 100), Some(&plan)).unwrap();
    assert_eq!(
        left.to_string(),
        "accuracy 70.8% (65.8% to 82.5%); 21 mistakes found in 100 labels, and about 14 left (0 to 20)"
    );
}

#[test]
fn without_a_plan_only_a_random_sample_is_taken() {
    let data = Fashion::new();
    let random = estimate(&data.inputs, &data.labels.only(|row| row % 5 == 0), None).unwrap();
    assert!((random.accuracy.low..random.accuracy.high).contains(&data.accuracy()));
    assert_eq!((random.classes.len(), &random.notes[..]), (10, &[Note::TakenAsRandom][..]));

    let top = data.labels_of(&data.by_margin()[..50]);
    assert!(matches!(estimate(&data.inputs, &top, None), Err(Error::NotRandom { .. })));
    let mut plan = Plan::default();
    let request = Request { size: 50, goal: Goal::Mistakes, seed: 0 };
    let batch = plan.next(&data.inputs, &Labels::none(ROWS), request, &Silent).unwrap();
    let refusal = estimate(&data.inputs, &data.labels_of(&rows(&batch)), Some(&plan));
    assert!(matches!(refusal, Err(Error::TooFewDrawn { labelled: 0, .. })));

    let whole = estimate(&data.inputs, &data.labels, None).unwrap();
    assert_eq!(
        [whole.accuracy.low, whole.accuracy.high, whole.mistakes_left.high],
        [data.accuracy(), data.accuracy(), 0.0]
    );
}

#[test]
fn accepted_inputs_are_within_the_risk() {
    let data = Fashion::new();
    let labels = data.labels.only(|row| row % 3 == 0);
    let accepted = accept(&data.inputs, &labels, None, 0.1, 0, &Silent).unwrap().rows;
    assert!(accepted.len() > 500 && accepted.iter().all(|row| row % 3 != 0), "{}", accepted.len());
    assert!(10 * data.mistakes_among(&accepted) <= accepted.len());
    assert_eq!(
        accept(&data.inputs, &labels, None, 0.001, 0, &Silent).unwrap().notes,
        [Note::NothingAccepted]
    );
}

/// A plan of one batch of 1,000, and its labels.
fn large_plan(data: &Fashion, candidates: &Candidates, goal: Goal, seed: u64) -> (Plan, Labels) {
    let mut plan = Plan::default();
    let request = Request { size: 1000, goal, seed };
    let labelled = rows(&plan.draw(candidates, &Labels::none(ROWS), request).unwrap());
    (plan, data.labels_of(&labelled))
}

#[test]
fn what_a_plan_vouches_for_seldom_exceeds_the_risk() {
    let data = Fashion::new();
    let order = rows_of(&data.rank(&[]));
    let candidates = Candidates::new(&data.inputs, &order).unwrap();
    for goal in [Goal::Both, Goal::Accuracy] {
        let (mut exceeded, mut accepted) = (0, 0);
        for seed in 0..200 {
            let (plan, labels) = large_plan(&data, &candidates, goal, seed);
            let own = accept_in_order(&data.inputs, &labels, Some(&plan), &order, 0.1).unwrap();
            exceeded += usize::from(10 * data.mistakes_among(&own.rows) > own.rows.len());
            accepted += own.rows.len();
        }
        assert!(exceeded <= 10 && accepted > 200 * 300, "{goal}: {exceeded}, {accepted}");
    }
}

#[test]
fn a_plan_accepts_two_thirds_of_what_the_margin_would_in_hindsight() {
    let data = Fashion::new();
    let candidates = Candidates::new(&data.inputs, &rows_of(&data.rank(&[]))).unwrap();
    let (plan, labels) = large_plan(&data, &candidates, Goal::Both, 0);
    let accepted = accept(&data.inputs, &labels, Some(&plan), 0.1, 0, &Silent).unwrap().rows;

    let safest_first = data.by_margin().into_iter().rev();
    let (mut mistakes, mut in_hindsight) = (0, 0);
    for (length, row) in (1..).zip(safest_first.filter(|&row| labels.classes()[row].is_none())) {
        mistakes += usize::from(data.is_mistake[row]);
        if 10 * mistakes <= length {
            in_hindsight = length;
        }
    }
    assert!(3 * accepted.len() >= 2 * in_hindsight, "{} of {in_hindsight}", accepted.len());
}

#[test]
fn copies_do_not_fill_a_batch() {
    let data = Fashion::new();
    let originals = &data.by_margin()[..10];
    let sources: Vec<usize> = (0..ROWS).chain(originals.repeat(30)).collect();
    let exact = data.inputs.select_rows(&sources);
    let logs = exact.probabilities().to_log_array();
    let jittered = &logs
        + &(Simulation::new(sources.len(), 5)
            .noise
            .select(Axis(1), &[0, 1, 2, 0, 1, 2, 0, 1, 2, 0])
            * 0.02);
    let only_outputs = Inputs::new(Probabilities::from_logits(jittered.clone()).unwrap());
    let near = only_outputs.clone().with_embeddings(Features::unnamed(jittered).unwrap()).unwrap();
    for inputs in [&exact, &only_outputs, &near] {
        let request = Request { size: 200, ..TEN };
        let batch =
            Plan::default().next(inputs, &Labels::none(sources.len()), request, &Silent).unwrap();
        let places =
            rows(&batch).into_iter().filter(|&row| originals.contains(&sources[row])).count();
        assert!(places <= 30, "{places}");
    }
}
