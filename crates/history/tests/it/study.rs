use faultrank_explain::{Explainer, Measure};
use faultrank_history::{Error, Questions, Study, Subject};

use super::*;

fn study(history: &History, method: &str, questions: Questions) -> Result<Study, Error> {
    Study::new(history, &method.parse()?, &questions, &Silent)
}

fn about(test: &str, build: &str) -> Questions {
    Questions {
        subject: Subject::Recorded(build.into()),
        test: Some(test.into()),
        ..Questions::default()
    }
}

#[test]
fn the_default_s_shortcut_agrees_with_plain_break_down() {
    let order = order(&project(40, 2), "default");
    let explainer = Explainer::new(order.ranker(), order.features()).unwrap();
    let plain = explainer.break_down(order.features(), Default::default()).unwrap();
    for (fast, plain) in order.explain(&Vec::from_iter(0..30)).unwrap().iter().zip(plain) {
        assert_close(fast.baseline(), plain.baseline());
        fast.amounts().iter().zip(plain.amounts()).for_each(|(&a, &b)| assert_close(a, b));
    }
}

#[test]
fn every_question_is_answered_for_the_default_and_for_the_paper_s_model() {
    let history = project(40, 2);
    for (method, measure) in [("default", Measure::MeanContribution), ("paper", Measure::Splits)] {
        let study = study(&history, method, about("t00", "40")).unwrap();
        let scores = study.snapshot.order.ranking().scores();
        assert_eq!(study.importances.measure(), measure);
        assert_close(study.explanation.score(), scores[study.row]);
        let pair = study.pair.unwrap();
        assert_close(pair.comparison.gap(), scores[pair.above] - scores[pair.below]);
        assert_eq!(pair.likelier.unwrap().likelier, study.row);
        assert!(study.similarities.get(0, 1) > study.similarities.get(0, study.compared.len() - 1));

        let across = study.across.unwrap();
        let latest = across.drift.series.iter().filter_map(|series| *series.values.last().unwrap());
        assert_close(latest.sum(), 1.0);
        let latest =
            across.contributions.series.iter().filter_map(|series| *series.values.last().unwrap());
        assert_close(latest.sum(), study.explanation.score() - study.explanation.baseline());
        assert_eq!(across.verdict_change.unwrap().failed.verdict, Some(Failed));
        let moved = across.movement.unwrap();
        assert_eq!(moved.from.build, "39");
        let parts: f64 = moved.comparison.differences().map(|part| part.amount).sum();
        assert_close(parts + moved.comparison.baseline_shift(), moved.comparison.gap());
        assert_close(moved.comparison.scores().0, scores[study.row]);
        assert_eq!(across.ideal_positions.series.len(), 10);
    }
}

#[test]
fn a_lift_is_scored_again() {
    let questions = Questions { lift_to: 9, span: 0, ..Questions::default() };
    let study = study(&project(40, 2), "default", questions).unwrap();
    let lift = study.pair.unwrap().lift.unwrap();
    assert!(lift.positions.0 == 29 && lift.positions.1 <= 9 && study.across.is_none(), "{lift}");
}

#[test]
fn a_move_is_accounted_for_test_by_test() {
    // Build 3 is ordered gone, a, x, b; and build 4 is ordered x, b, a, c.
    let tests = [
        ("gone", 1.0, "F.."),
        ("a", 2.0, "F..."),
        ("x", 3.0, "F.FF"),
        ("b", 4.0, "..F."),
        ("c", 9.0, "   ."),
    ];
    let study = study(&history(&tests), "recently_failed", about("x", "4")).unwrap();
    let across = study.across.unwrap();
    let moved = across.movement.unwrap();
    assert_eq!((moved.from.position, moved.to.position), (2, 0));
    assert_eq!((moved.joined, moved.left, moved.overtaken_by, moved.overtook), (0, 1, 0, 1));
    assert_eq!(moved.comparison.scores(), (1.0, 0.5));

    let change = across.verdict_change.unwrap();
    assert_eq!(
        (&*change.passed.build, &*change.failed.build, change.was_foreseen),
        ("2", "3", false)
    );
    let x = across.ideal_positions.series.iter().find(|series| series.name == "x").unwrap();
    assert_eq!(across.ideal_positions.builds, ["1", "3", "4"]);
    assert_eq!(x.values, [0.75, 0.25, 0.25].map(Some));
}

#[test]
fn unknown_names_are_errors() {
    let history = project(5, 1);
    let ask = |questions| study(&history, "default", questions).unwrap_err();
    assert!(matches!(ask(about("t00", "9")), Error::UnknownBuild { .. }));
    assert!(matches!(ask(about("nope", "3")), Error::UnknownTest { .. }));
    assert!(matches!(
        ask(Questions { earlier: Some("4".into()), ..about("t00", "3") }),
        Error::NotEarlier { .. }
    ));
}
