use faultrank_history::Feature::{self, *};
use faultrank_history::{Error, Memory};

use super::*;

fn value(order: &Order, test: &str, feature: Feature) -> Option<f64> {
    order.feature(order.row(test).unwrap(), feature)
}

#[test]
fn the_execution_record_matches_a_count_by_hand() {
    let verdicts = [Failed, Passed, Passed, Failed, Skipped, Failed, Flaky, Passed, Passed];
    let durations = [9.0, 1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 4.0];
    let builds =
        (0..9).map(|at| Build::new(at.to_string(), [Run::new("a", verdicts[at], durations[at])]));
    let order = order(&History::new(builds.map(Result::unwrap)).unwrap(), "default");
    let decayed = 0.3 * (0.7_f64.powi(7) + 0.7_f64.powi(4) + 0.7_f64.powi(3));
    let expected = [
        (Age, 9.0),
        (Runs, 8.0),
        (BuildsSinceRun, 1.0),
        (LastFailed, 0.0),
        (BuildsSinceFailure, 4.0),
        (RecentFailureRate, 2.0 / 6.0),
        (TotalFailureRate, 3.0 / 8.0),
        (DecayedFailureRate, decayed),
        (LastTransition, 0.0),
        (BuildsSinceTransition, 3.0),
        (RecentTransitionRate, 2.0 / 6.0),
        (TotalTransitionRate, 3.0 / 8.0),
        (Flakiness, 0.05 * 0.95 * 0.95),
        (LastDuration, 4.0),
        (RecentMeanDuration, 4.0),
        (RecentMaxDuration, 6.0),
        (MeanDuration, 34.0 / 8.0),
        (MaxDuration, 9.0),
    ];
    for (feature, expected) in expected {
        assert_close(value(&order, "a", feature).unwrap(), expected);
    }
}

#[test]
fn a_skip_is_neither_a_pass_nor_a_duration() {
    let order = order(&history(&[("a", 5.0, "Fss"), ("b", 0.0, "sss")]), "default");
    assert_eq!(value(&order, "a", LastFailed), Some(1.0));
    assert_eq!(value(&order, "a", BuildsSinceRun), Some(3.0));
    assert_eq!([Runs, MeanDuration].map(|feature| value(&order, "b", feature)), [Some(0.0), None]);
}

#[test]
fn repeated_runs_fail_if_any_does_and_add_their_durations() {
    let shards = [(Passed, 1.0), (Failed, 2.0), (Skipped, 8.0)]
        .map(|(verdict, time)| Build::new("1", [Run::new("a", verdict, time)]).unwrap());
    let order = order(&History::new(shards).unwrap(), "default");
    let found = [Runs, LastFailed, LastDuration].map(|feature| value(&order, "a", feature));
    assert_eq!(found, [1.0, 1.0, 3.0].map(Some));
}

#[test]
fn builds_go_by_number_only_if_all_ids_are_numbers() {
    let ids = |ids: &[&str]| {
        History::new(ids.iter().map(|&id| Build::new(id, []).unwrap())).unwrap().ids().join(" ")
    };
    assert_eq!(
        ids(&["10", "9007199254740993", "9", "9007199254740992"]),
        "9 10 9007199254740992 9007199254740993"
    );
    assert_eq!(ids(&["10", "b7", "9", "b7"]), "10 b7 9");
    let history = history(&[("a", 1.0, "...")]);
    assert_eq!(["2", "2.5", "7", "x"].map(|id| history.count_before(id)), [1, 2, 3, 3]);
}

#[test]
fn changed_files_lift_the_tests_that_they_broke_or_resemble() {
    let tests = ["api::lists", "billing::totals", "cart::adds", "search::finds"];
    let builds = (0..12).map(|id| {
        let file = if id % 4 == 0 { "src\\money.rs" } else { "README.md" };
        let verdict = |test| if id % 4 == 0 && test == tests[1] { Failed } else { Passed };
        let runs = tests.map(|test| Run::new(test, verdict(test), 1.0));
        Build::new(id.to_string(), runs).unwrap().with_changed([file])
    });
    let history = History::new(builds).unwrap();
    let suite = Suite::new(tests).with_changed(["./src/money.rs", "src/search.rs"]);
    let order = order_of(&history, "default", &suite);
    assert_eq!(value(&order, tests[1], ChangedFileFailureRate), Some(0.75));
    assert_eq!(value(&order, tests[3], NameSimilarity), Some(1.0));
    assert_eq!(names(&order)[..2], [tests[1], tests[3]]);
    assert_eq!(order.reasons().unwrap()[3], "is named like a changed file");
}

#[test]
fn a_runner_s_spelling_finds_the_reported_name() {
    let reported = [
        "tests.test_a.TestX::test_y[a b]",
        "tests.test_a.TestX::test_y[a.b]",
        "demo::it::m::t",
        "pkg/x::TestGo",
    ];
    let history = history(&[
        (reported[0], 1.0, "."),
        (reported[1], 2.0, "."),
        (reported[2], 3.0, "."),
        (reported[3], 4.0, "."),
    ]);
    let listed = [
        "tests/test_a.py::TestX::test_y[a b]",
        "tests/test_a.py::TestX::test_y[a.b]",
        "demo::it m::t",
        "TestGo",
        "demo m::t",
    ];
    let order = order_of(&history, "default", &Suite::new(listed));
    let durations = listed.map(|test| value(&order, test, LastDuration));
    assert_eq!(durations, [Some(1.0), Some(2.0), Some(3.0), Some(4.0), None]);
}

#[test]
fn bad_runs_are_refused() {
    for duration in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            Build::new("1", [Run::new("a", Passed, duration)]),
            Err(Error::Duration { .. })
        ));
    }
    assert!(matches!(Build::new(" ", []), Err(Error::Blank { .. })));
}

#[test]
fn memory_stops_growing_when_tests_come_and_go() {
    let mut memory = Memory::default();
    for id in 0..1500 {
        memory.observe(&Build::new("b", [Run::new(id.to_string(), Passed, 1.0)]).unwrap()).unwrap();
    }
    assert_eq!(memory.suite().tests().len(), 1000);
}

#[test]
fn digits_after_a_point_are_decimals_unless_they_count_builds() {
    let sorted = |ids: &str| {
        let builds = ids.split(' ').map(|id| Build::new(id, []).unwrap());
        History::new(builds).unwrap().ids().join(" ")
    };
    assert_eq!(sorted("1.5 1.25 1.0 1.05"), "1.0 1.05 1.25 1.5");
    assert_eq!(sorted("1.50 1.25 1.05"), "1.05 1.25 1.50");
    assert_eq!(sorted("32.1 31.11 31.9 31.10 31.1"), "31.1 31.9 31.10 31.11 32.1");
}

#[test]
fn dates_go_by_time_and_counters_by_their_order() {
    let sorted = |ids: &str| {
        let builds = ids.split(',').map(|id| Build::new(id, []).unwrap());
        History::new(builds).unwrap().ids().join(",")
    };
    assert_eq!(
        sorted("2024-02-01,2024-01-31 23:59,2024-01-31"),
        "2024-01-31,2024-01-31 23:59,2024-02-01"
    );
    let (noon, earlier) = ("2024-01-31T12:00:00Z", "2024-01-31T13:00:00.5+02:00");
    assert_eq!(sorted(&format!("{noon},{earlier}")), format!("{earlier},{noon}"));
    assert_eq!(
        sorted("1/13/2024 1:00 PM,1/13/2024 9:00 AM"),
        "1/13/2024 9:00 AM,1/13/2024 1:00 PM"
    );
    assert_eq!(sorted("2 Feb 2024,13 January 2024"), "13 January 2024,2 Feb 2024");
    assert_eq!(sorted("1.2.3,2.1.3"), "1.2.3,2.1.3");
    let unclear = History::new(["01/02/2024", "02/01/2024"].map(|id| Build::new(id, []).unwrap()));
    assert!(matches!(unclear, Err(Error::AmbiguousDates { .. })));
    assert_eq!(sorted("31.8,31.9,31.11"), "31.8,31.9,31.11");
}

#[test]
fn a_class_and_function_of_one_name_find_their_history() {
    let history =
        history(&[("test_login", 1.0, "."), ("other::test_login", 2.0, "."), ("demo", 3.0, ".")]);
    let listed = ["test_login.py::test_login", "demo demo"];
    let order = order_of(&history, "default", &Suite::new(listed));
    assert_eq!(listed.map(|test| value(&order, test, LastDuration)), [Some(1.0), Some(3.0)]);
}

#[test]
fn a_test_that_is_always_skipped_is_not_new() {
    let order = order(&history(&[("a", 1.0, "ssssss"), ("b", 1.0, "...F..")]), "default");
    assert_eq!((order.new_tests(), names(&order)), (0, vec!["b", "a"]));
    assert_eq!(order.reasons().unwrap()[0], "has always been skipped");
}

#[test]
fn durations_below_the_resolution_are_alike() {
    let names: Vec<String> = (0..200).map(|test| format!("t{test}")).collect();
    for verdicts in [["F", "."], ["FFFFF", "....."]] {
        let mut tests = Vec::from_iter(names.iter().map(|name| (&**name, 0.0, verdicts[1])));
        tests.push(("fails", 0.001, verdicts[0]));
        for method in ["default", "smoothed_rate_per_cost"] {
            assert_eq!(order(&history(&tests), method).tests().next(), Some("fails"));
        }
    }
}
