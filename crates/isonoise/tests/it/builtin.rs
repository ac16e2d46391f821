use std::sync::Arc;

use faultrank_core::{Cancelled, Silent};
use faultrank_isonoise::{
    BuiltinIsolator, Error, Exchange, FailureCondition, Isolator, IsolatorKind, Isonoise,
    Posterior, Question, Trial, evaluate,
};
use serde_json::json;

use crate::{boxed_bug, buggy_abs, suite_of};

fn named(name: &str) -> BuiltinIsolator {
    BuiltinIsolator { kind: name.parse().unwrap(), ..BuiltinIsolator::default() }
}

#[test]
fn an_owned_exchange_on_another_thread_asks_what_a_borrowed_one_does() {
    let (suite, truth) = boxed_bug(0, 21, &[3, 8]);
    let borrowed: [(&str, &dyn Isolator); 2] =
        [("Default", &Posterior::default()), ("ISONOISE", &Isonoise::default())];
    for (name, isolator) in borrowed {
        let truth = truth.clone();
        let finish = move |mut exchange: Exchange<'_>| {
            exchange.run(&mut |question: &Question| truth[question.row], |_| Ok(())).unwrap();
            exchange.transcript().clone()
        };
        let expected = finish(Exchange::new(suite.clone(), isolator));
        let owned = Exchange::new(suite.clone(), named(name));
        assert!(!expected.answers().is_empty());
        assert_eq!(std::thread::spawn(move || finish(owned)).join().unwrap(), expected);
    }
}

#[test]
fn refuses_an_unknown_name_and_a_program_that_would_not_run() {
    assert!(matches!("tree".parse::<IsolatorKind>(), Err(Error::UnknownMethod { .. })));
    let isolator = BuiltinIsolator { program: Some(Arc::new(buggy_abs)), ..named("posterior") };
    let error = isolator.rank(&boxed_bug(0, 5, &[]).0).unwrap_err();
    assert!(matches!(error, Error::UnusedProgram));
    assert!(!error.is_cancelled());
}

#[test]
fn results_print_and_serialise_and_a_cancellation_says_so() {
    let suite = suite_of([(-3, true), (-2, true), (-1, true), (1, false), (2, false), (3, false)]);
    let condition = serde_json::to_value(FailureCondition::learn(&suite)).unwrap();
    assert_eq!(condition, json!([[{"column": 0, "above": null, "at_most": "0"}]]));

    let trials = [Trial::new("abs", 0.0, suite.clone(), suite.labels().to_vec()).unwrap()];
    let methods: [(&str, &dyn Isolator); 1] = [("posterior", &named("posterior"))];
    let evaluation = evaluate(&trials, &methods, &Silent).unwrap();
    assert!(evaluation.to_string().starts_with("posterior at noise 0: found 0 of 0 wrong labels"));
    assert_eq!(serde_json::to_value(evaluation).unwrap()["levels"][0]["method"], "posterior");

    let stop = |_: &str, _: usize, _: usize| Err(Cancelled);
    assert!(evaluate(&trials, &methods, &stop).unwrap_err().is_cancelled());
}
