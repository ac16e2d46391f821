//! Units, shards and subsets.

use faultrank_history::{Granularity, Plan, Selection, Shard, Subset, TURN};

use super::*;

fn plan(prioritiser: &mut Prioritiser, list: Suite, selection: &Selection) -> Plan {
    let (suite, listed) = prioritiser.memory().expand(&list);
    prioritiser.order(&suite, &Silent).unwrap().plan_list(&listed, selection).unwrap()
}

fn to_run(plan: &Plan) -> Vec<&str> {
    plan.run.iter().map(|unit| &*unit.name).collect()
}

#[test]
fn classes_methods_and_files_have_their_tests_history() {
    let others: Vec<String> = (0..10).map(|test| format!("com.x.ApiTest::t{test}()")).collect();
    let mut tests = Vec::from_iter(others.iter().map(|test| (&**test, 1.0, "....")));
    tests.extend([
        ("com.x.ApiTest::lists()", 1.0, "...."),
        ("com.x.CartTest$Totals::adds()", 2.0, "..FF"),
        ("com.x.CartTest::empties()", 3.0, "...."),
        ("com.x.CartTest::gone()", 0.25, ".."),
    ]);
    let mut prioritiser = prioritiser(&history(&tests), "default");
    for (list, duration) in [
        (["com.x.ApiTest", "com.x.CartTest"], 5.0),
        (["ApiTest", "CartTest"], 5.0),
        (["src/test/java/com/x/ApiTest.java", "src/test/java/com/x/CartTest.java"], 5.0),
        (["com.x.ApiTest#lists", "com.x.CartTest$Totals#adds"], 2.0),
    ] {
        let plan = plan(&mut prioritiser, Suite::new(list), &Selection::default());
        assert_eq!(to_run(&plan), [list[1], list[0]]);
        assert_eq!(plan.run[0].expected_duration, Some(duration));
    }
    let by_class = Selection { by: Granularity::Class, ..Selection::default() };
    let all = prioritiser.memory().suite();
    assert_eq!(
        to_run(&plan(&mut prioritiser, all, &by_class)),
        ["com.x.CartTest", "com.x.ApiTest"]
    );
}

#[test]
fn a_changed_test_file_runs_before_a_failing_test() {
    let history = history(&[("a.FastTest::x", 0.1, "FFFF"), ("a.SlowTest::x", 90.0, "....")]);
    let mut prioritiser = prioritiser(&history, "default");
    for by in [Granularity::Test, Granularity::File] {
        let list = prioritiser.memory().suite().with_changed(["src/test/a/SlowTest.java"]);
        let plan = plan(&mut prioritiser, list, &Selection { by, ..Selection::default() });
        assert!(plan.run[0].name.starts_with("a.SlowTest"));
    }
}

#[test]
fn no_file_is_entered_more_than_twice() {
    for seed in 0..20 {
        let mut random = seeded(seed, 0);
        let mut prioritiser = Prioritiser::new(Method::default()).unwrap();
        let ids: Vec<String> =
            (0..60).map(|at| format!("t{}.py::K{}::t{at}", at % 5, at % 3)).collect();
        for build in 0..5 {
            let runs = ids.iter().map(|id| {
                let verdict = if random.random_bool(0.1) { Failed } else { Passed };
                Run::new(&**id, verdict, random.random::<f64>())
            });
            prioritiser.observe(&Build::new(build.to_string(), runs).unwrap()).unwrap();
        }
        let pins = [&ids[0], &ids[1], &ids[5]].map(String::clone)[..seed as usize % 4].to_vec();
        let selection = Selection { pins, keep_files_together: true, ..Selection::default() };
        let plan = plan(&mut prioritiser, Suite::new(ids), &selection);
        let mut files: Vec<&str> = to_run(&plan).into_iter().map(|id| &id[..2]).collect();
        assert_eq!(files.len(), 60);
        files.dedup();
        assert!(files.iter().all(|file| files.iter().filter(|&own| own == file).count() <= 2));
    }
}

#[test]
fn shards_are_even_cover_the_suite_and_keep_its_order() {
    for (seed, count) in (0..12).zip([2, 3, 4, 7].into_iter().cycle()) {
        let order = order(&project(12, seed), "default");
        let shard =
            |number| Selection { shard: Shard::new(number, count).ok(), ..Selection::default() };
        let plans: Vec<Plan> =
            (1..=count).map(|number| order.plan(&shard(number)).unwrap()).collect();
        let even =
            order.plan(&Selection::default()).unwrap().expected_duration.unwrap() / count as f64;
        let positions = order.ranking().positions();
        let mut all = Vec::new();
        for plan in &plans {
            assert!((plan.expected_duration.unwrap() / even - 1.0).abs() < 0.05);
            let own: Vec<usize> = plan.run.iter().map(|unit| positions[unit.rows[0]]).collect();
            assert!(own.is_sorted());
            all.extend(own);
        }
        all.sort_unstable();
        assert_eq!(all, Vec::from_iter(0..30));
    }
    assert!(["0/2", "3/2", "1", "1/99999"].iter().all(|text| text.parse::<Shard>().is_err()));
}

fn confident() -> Selection {
    Selection { confidence: Some("80%".parse().unwrap()), ..Selection::default() }
}

#[test]
fn every_test_gets_its_turn_when_only_subsets_are_recorded() {
    let history = project(200, 4);
    let mut prioritiser = Prioritiser::after(&history, 100, Method::default(), &Silent).unwrap();
    let all = prioritiser.memory().suite();
    let (mut waits, mut runs) = ([0; 30], 0);
    for build in &history.builds()[100..] {
        let plan = plan(&mut prioritiser, all.clone(), &confident());
        let rows: Vec<usize> = plan.run.iter().map(|unit| unit.rows[0]).collect();
        waits.iter_mut().for_each(|wait| *wait += 1);
        assert!(waits.iter().all(|&wait| wait <= TURN));
        rows.iter().for_each(|&row| waits[row] = 0);
        runs += rows.len();
        prioritiser.observe(&build.select(&rows)).unwrap();
    }
    assert!(runs < 100 * 30 / 2, "{runs}");
}

#[test]
fn builds_that_ran_a_subset_are_not_calibrated_on() {
    let history = project(250, 4);
    let mut prioritiser = Prioritiser::after(&history, 6, Method::default(), &Silent).unwrap();
    let all = prioritiser.memory().suite();
    let before = plan(&mut prioritiser, all.clone(), &confident()).subset;
    assert!(matches!(before, Some(Subset::TooLittleHistory(_))));
    for build in &history.builds()[6..] {
        prioritiser.observe(&build.select(&[0, 1, 2])).unwrap();
    }
    assert_eq!(plan(&mut prioritiser, all, &confident()).subset, before);
    // If those three are all that is left of the suite, they were no subset.
    let shrunk = plan(&mut prioritiser, Suite::new(["t00", "t01", "t02"]), &confident());
    assert!(matches!(shrunk.subset, Some(Subset::Calibrated(_))));
}

#[test]
fn a_budget_gives_every_test_a_turn_in_the_end() {
    let history = project(100, 4);
    let mut prioritiser = Prioritiser::after(&history, 50, Method::default(), &Silent).unwrap();
    let all = prioritiser.memory().suite();
    let selection = Selection { budget: "8".parse().ok(), is_live: true, ..Selection::default() };
    let mut has_run = [false; 30];
    for build in &history.builds()[50..] {
        let plan = plan(&mut prioritiser, all.clone(), &selection);
        let rows: Vec<usize> = plan.run.iter().map(|unit| unit.rows[0]).collect();
        assert_eq!(rows.len(), 8);
        rows.iter().for_each(|&row| has_run[row] = true);
        prioritiser.observe(&build.select(&rows)).unwrap();
    }
    assert_eq!(has_run, [true; 30]);
}

#[test]
fn a_file_keeps_its_classes_together() {
    let tests = [("t.py::A::x", 1.0, "."), ("t.py::B::x", 2.0, "."), ("t.py::A::y", 3.0, ".")];
    let by_file = Selection { by: Granularity::File, ..Selection::default() };
    let plan = order(&history(&tests), "shortest_first").plan(&by_file).unwrap();
    assert_eq!(plan.run[0].listed.join(" "), "t.py::A::x t.py::A::y t.py::B::x");
}
