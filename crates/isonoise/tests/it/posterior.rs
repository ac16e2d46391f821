use faultrank_isonoise::{
    Exchange, Isolator, Isonoise, Label, Number, Posterior, Suite, Test, Trial,
};

use crate::{boxed_bug, suite_of};

#[test]
fn finds_nearly_every_slip_with_few_questions() {
    let run = |seed| {
        let (suite, truth) = boxed_bug(seed, 21, &[3, 17]);
        Trial::new("box", 0.1, suite, truth).unwrap().run(&Posterior::default()).unwrap()
    };
    let counts: faultrank_isonoise::Counts = (0..30).map(run).sum();
    assert!(counts.share_found().unwrap() > 0.9, "{counts:?}");
    assert!(counts.questions_per_suite().unwrap() < 5.0, "{counts:?}");
}

#[test]
fn a_lone_failing_label_can_be_questioned() {
    let suite = suite_of((0..21).map(|x| (x * 3, x == 0 || x == 12)));
    for isolator in [&Posterior::default() as &dyn Isolator, &Isonoise::default()] {
        let suspects = isolator.suspects(&suite.clone().into()).unwrap();
        assert!(suspects.iter().any(|suspect| suspect.row == 12), "{suspects:?}");
    }
}

#[test]
fn scores_are_probabilities_whatever_the_order_of_the_rows() {
    let (suite, _) = boxed_bug(5, 12, &[2]);
    let reversed = suite.examples().into_iter().rev().map(|(test, label)| (test.clone(), label));
    let rank = |suite: &Suite| Posterior::default().rank(suite).unwrap();
    let (forward, backward) = (rank(&suite), rank(&Suite::new(reversed, 11).unwrap()));
    assert_eq!(forward.scores()[0], 0.0);
    for (a, b) in forward.scores().iter().zip(backward.scores().iter().rev()) {
        assert!((0.0..1.0).contains(a) && (a - b).abs() < 1e-9, "{a} {b}");
    }
}

/// The law of total probability, which an inconsistent update would break.
#[test]
fn an_answer_moves_no_probability_on_average() {
    let posterior = Posterior::default();
    let suite = suite_of([(9, true), (4, true), (-2, false), (7, false), (30, true), (-8, false)]);
    let before = posterior.rank(&suite).unwrap();
    let after = |label| {
        let mut exchange = Exchange::new(suite.clone(), &posterior);
        exchange.answer(3, label).unwrap();
        posterior.rank_after(exchange.transcript()).unwrap()
    };
    let (chance, if_wrong, if_right) = (before.scores()[3], after(Label::Fail), after(Label::Pass));
    for row in [1, 2, 4, 5] {
        let mean = chance * if_wrong.scores()[row] + (1.0 - chance) * if_right.scores()[row];
        assert!((mean - before.scores()[row]).abs() < 1e-4, "row {row}");
    }
}

#[test]
fn ranks_the_slips_of_a_large_suite_first_on_any_thread_count() {
    let wrong: Vec<usize> = (1..=30).map(|n| n * 19).collect();
    let (suite, _) = boxed_bug(3, 600, &wrong);
    let rank = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Posterior::default().rank(&suite).unwrap())
    };
    let ranking = rank(1);
    assert_eq!(ranking, rank(3));
    assert!(ranking.order()[..33].iter().filter(|row| wrong.contains(row)).count() >= 29);
}

#[test]
fn copes_with_one_test_identical_tests_and_extreme_values() {
    let huge = |x: f64| Number::try_from(x).unwrap();
    let extremes = [huge(f64::MAX), huge(f64::MIN), i128::MIN.into(), (-1).into(), huge(5e-324)];
    let extreme = (0..25).map(|n| Test::new([extremes[n % 5], extremes[n / 5]], extremes[n % 3]));
    let suites = [
        suite_of([(1, true)]),
        suite_of((0..128).map(|row| (7, row % 2 == 0))),
        suite_of((0..129).map(|row| (7, row % 2 == 0))),
        Suite::new(extreme.zip([Label::Fail, Label::Pass].into_iter().cycle()), 0).unwrap(),
    ];
    for suite in suites {
        let ranking = Posterior::default().rank(&suite).unwrap();
        assert!(ranking.scores()[1..].iter().all(|&chance| chance > 0.0 && chance < 1.0));
    }
}

#[test]
fn refuses_invalid_settings() {
    let transcript = suite_of([(1, true), (2, false)]).into();
    let mut posteriors = [(); 3].map(|()| Posterior::default());
    posteriors[0].threshold = f64::NAN;
    posteriors[1].noise_rates[0] = 0.0;
    posteriors[2].prior.remainder = -1.0;
    assert!(posteriors.iter().all(|posterior| posterior.suspects(&transcript).is_err()));
}

#[test]
fn reusing_neighbourhoods_asks_what_summing_them_all_again_does() {
    let (suite, truth) = crate::boxed_bug(1, 300, &[5, 40, 41, 150, 222, 299]);
    let posterior = Posterior::default();
    let mut exchange = Exchange::new(suite, &posterior);
    for step in 0..8 {
        let Some(question) = exchange.next_question().unwrap() else { break };
        let afresh = posterior.rank_after(exchange.transcript()).unwrap();
        assert_eq!(
            afresh.iter().next(),
            question.chance_wrong.map(|chance| (question.row, chance))
        );
        exchange.answer(question.row, truth[question.row]).unwrap();
        if step == 2 {
            // A change of mind about an earlier row must reach its neighbourhood too.
            let first = exchange.transcript().answers()[0].row;
            exchange.answer(first, !truth[first]).unwrap();
        }
    }
    assert!(exchange.transcript().answers().len() >= 6);
}
