use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use faultrank_core::{Cancelled, Silent};
use faultrank_isonoise::{
    Careless, Ending, Error, FailureCondition, Label, Labeller, Learn2Fix, Number, Oracle, Program,
    Reference, Reply, Suite, Test,
};

use crate::exchange::Script;
use crate::{buggy_abs, correct_abs};

fn start() -> Suite {
    Learn2Fix::start(&buggy_abs, &[(-4).into()]).unwrap()
}

fn learn(
    settings: Learn2Fix<'_>,
    program: &dyn Program,
    labeller: &mut dyn Labeller,
) -> (Suite, Ending) {
    let mut suite = start();
    let ending = settings.extend(&mut suite, program, labeller, |_| Ok(()), &Silent).unwrap();
    (suite, ending)
}

#[test]
fn learns_the_bug_from_distinct_and_mostly_failing_tests() {
    let (suite, ending) = learn(Learn2Fix::default(), &buggy_abs, &mut Reference(&correct_abs));
    assert_eq!((suite.tests().len(), ending), (21, Ending::BudgetSpent));
    let inputs: std::collections::BTreeSet<_> = suite.tests().iter().map(Test::inputs).collect();
    assert_eq!(inputs.len(), 21);
    assert!(suite.labels().iter().filter(|label| label.is_fail()).count() > 12);

    let condition = FailureCondition::learn(&suite);
    let is_right = |&x: &i64| condition.predict(&Test::new([x], x)).unwrap().is_fail() == (x < 0);
    assert!((-100..100).filter(is_right).count() >= 190, "{condition}");
}

#[test]
fn carrying_on_gives_the_suite_of_an_unbroken_run() {
    let reference = &mut Reference(&correct_abs);
    let (mut suite, _) =
        learn(Learn2Fix { budget: 7, ..Learn2Fix::default() }, &buggy_abs, reference);
    let mut saved = Vec::new();
    let save = |suite: &Suite| {
        saved.push(suite.tests().len());
        Ok(())
    };
    Learn2Fix::default().extend(&mut suite, &buggy_abs, reference, save, &Silent).unwrap();
    assert_eq!(saved, (9..=21).collect::<Vec<_>>());
    assert_eq!(suite, learn(Learn2Fix::default(), &buggy_abs, reference).0);
}

#[test]
fn makes_exactly_the_mistakes_asked_for() {
    let reference = &mut Reference(&correct_abs);
    let mut careless = Careless::new(reference, 4, 20, 9).unwrap();
    let (suite, _) = learn(Learn2Fix::default(), &buggy_abs, &mut careless);
    let is_wrong =
        |row: usize| (suite.tests()[row].output() < 0.into()) != suite.labels()[row].is_fail();
    assert_eq!((0..21).filter(|&row| is_wrong(row)).count(), 4);
    assert!((0..21).all(|row| is_wrong(row) == careless.errs_on(row)));
    assert!(Careless::new(reference, 21, 20, 0).is_err());
}

#[test]
fn passes_over_inputs_that_crash() {
    let fragile = |inputs: &[Number]| buggy_abs(inputs).filter(|_| inputs[0] > (-30).into());
    let (suite, ending) = learn(Learn2Fix::default(), &fragile, &mut Reference(&correct_abs));
    assert_eq!(ending, Ending::BudgetSpent);
    assert!(suite.tests().iter().all(|test| test.inputs()[0] > (-30).into()));
}

#[test]
fn ends_when_the_program_or_the_labeller_never_responds_or_time_is_up() {
    let runs = AtomicUsize::new(0);
    let silent = |_: &[Number]| {
        runs.fetch_add(1, Ordering::Relaxed);
        None
    };
    let settings = Learn2Fix::default();
    assert_eq!(
        learn(settings, &silent, &mut Reference(&correct_abs)),
        (start(), Ending::NoResponse)
    );
    assert_eq!(runs.load(Ordering::Relaxed), 50);
    assert_eq!(learn(settings, &buggy_abs, &mut Reference(&silent)), (start(), Ending::NoResponse));
    let hurried = Learn2Fix { time_limit: Duration::ZERO, ..settings };
    assert_eq!(learn(hurried, &buggy_abs, &mut Reference(&correct_abs)).1, Ending::OutOfTime);
    assert!(matches!(Learn2Fix::start(&silent, &[1.into()]), Err(Error::NoOutput { .. })));
}

#[test]
fn going_back_changes_the_earlier_label() {
    let replies = [Reply::Label(Label::Pass), Reply::Back, Reply::Label(Label::Fail)];
    let mut script = Script(replies.into_iter(), Vec::new());
    let (suite, ending) = learn(Learn2Fix::default(), &buggy_abs, &mut script);
    assert_eq!((suite.labels(), ending), (&[Label::Fail; 2][..], Ending::Stopped));
    assert_eq!(script.1, [1, 2, 1, 2]);
}

#[test]
fn can_be_cancelled() {
    let (reference, cancel) = (&mut Reference(&correct_abs), |_: &str, _, _| Err(Cancelled));
    let result =
        Learn2Fix::default().extend(&mut start(), &buggy_abs, reference, |_| Ok(()), &cancel);
    assert!(matches!(result, Err(Error::Core(faultrank_core::Error::Cancelled(_)))));
}
