use std::sync::atomic::{AtomicUsize, Ordering};

use faultrank_core::SeededRng;
use faultrank_isonoise::{
    Exchange, FromLearner, Isolator, Isonoise, Mutator, Number, Question, Suite,
};
use faultrank_rankers::exact::ExactTree;

use crate::{boxed_bug, suite_of};

/// Sends every mutant far away, so that each oracle is in effect the leave-one-out one.
struct Far;

impl Mutator for Far {
    fn mutate(&self, values: &mut [Number], _: &mut SeededRng) {
        if values[0] != 0.into() {
            values[0] = 1000.into();
        }
    }
}

/// Fails below 45, and the label of 20 (row 2) is wrong.
fn one_slip() -> Suite {
    let fails = |x| x < 45 && x != 20;
    suite_of([1, 11, 20, 28, 39, 52, 60, 70].map(|x| (x, fails(x))))
}

#[test]
fn disagreements_and_suspects_match_a_case_worked_by_hand() {
    let isonoise = Isonoise { mutator: &Far, ..Isonoise::default() };
    // Without 11 the boundary is at 10, without 28 at 29, and without 39 at 40.
    assert_eq!(isonoise.disagreements(&one_slip()).unwrap(), [0, 20, 20, 20, 0, 0, 0, 0]);
    // The intermediate oracle calls all three failing, so all are asked about.
    let suspects = isonoise.suspects(&one_slip().into()).unwrap();
    assert_eq!(suspects.iter().map(|suspect| suspect.row).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn a_correction_starts_a_new_pass() {
    let isonoise = Isonoise { mutator: &Far, ..Isonoise::default() };
    let mut exchange = Exchange::new(one_slip(), isonoise);
    let mut truth =
        |q: &Question| faultrank_isonoise::Label::failing_if(q.test.inputs()[0] < 45.into());
    exchange.run(&mut truth, |_| Ok(())).unwrap();
    let asked: Vec<usize> =
        exchange.transcript().answers().iter().map(|answer| answer.row).collect();
    assert_eq!(asked, [1, 2], "row 3 is no longer a suspect once row 2 is put right");
}

#[test]
fn growing_one_branch_gives_the_scores_of_training_whole_trees() {
    let plain = FromLearner(ExactTree::default());
    for seed in 0..8 {
        let (suite, _) = boxed_bug(seed, 21, &[4, 15]);
        let fast = Isonoise { seed, ..Isonoise::default() };
        let slow = Isonoise { learner: &plain, ..fast };
        assert_eq!(fast.disagreements(&suite).unwrap(), slow.disagreements(&suite).unwrap());
    }
}

#[test]
fn scores_depend_on_the_seed_but_not_on_threads() {
    let (suite, _) = boxed_bug(1, 40, &[4, 15]);
    let scores = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Isonoise { seed, ..Isonoise::default() }.disagreements(&suite).unwrap())
    };
    assert_eq!(scores(0, 1), scores(0, 3));
    assert_ne!(scores(0, 1), scores(1, 1));
}

#[test]
fn runs_the_program_on_each_mutant_but_gives_up_on_one_that_hangs() {
    for (output, expected_runs) in [(Some(0.into()), 7 * 20), (None, 7)] {
        let runs = AtomicUsize::new(0);
        let program = |_: &[Number]| {
            runs.fetch_add(1, Ordering::Relaxed);
            output
        };
        Isonoise { program: Some(&program), ..Isonoise::default() }
            .disagreements(&one_slip())
            .unwrap();
        assert_eq!(runs.into_inner(), expected_runs);
    }
}

#[test]
fn refuses_settings_that_could_never_ask() {
    for (threshold, mutants) in [(15, 0), (20, 20)] {
        let isonoise = Isonoise { threshold, mutants, ..Isonoise::default() };
        assert!(isonoise.suspects(&one_slip().into()).is_err());
    }
}

#[test]
fn refuses_a_suite_over_its_limit() {
    let suite = crate::boxed_bug(0, Isonoise::MAX_TESTS + 1, &[]).0;
    let error = Isonoise::default().disagreements(&suite).unwrap_err();
    assert!(error.to_string().contains("takes up to 2000 tests"), "{error}");
}
