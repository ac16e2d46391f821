//! Shards, subsets, matrices, branches and flaky tests.

use super::*;

fn record(project: &Project, arguments: &str, report: String) -> (String, String) {
    project.write("r.xml", report);
    project.run(&format!("record --history h.db r.xml --build {arguments}"))
}

fn listed(project: &Project, options: &str) -> Vec<String> {
    let order = project.run(format!("order --history h.db --for list {options}").trim()).0;
    order.lines().map(String::from).collect()
}

/// A report of 20 tests whose durations depend on `seed`.
fn timed(seed: usize) -> String {
    let case =
        |test| format!("<testcase name='t{test:02}' time='{}'/>", 1 + (test * seed + seed) % 23);
    format!("<testsuite>{}</testsuite>", (0..20).map(case).collect::<String>())
}

#[test]
fn every_test_runs_in_one_shard_whatever_is_recorded_between_their_calls() {
    let all: Vec<String> = (0..20).map(|test| format!("t{test:02}")).collect();
    for has_history in [false, true] {
        let project = Project::new();
        if has_history {
            record(&project, "100", timed(3));
        }
        let mut ran = Vec::new();
        for (shard, recorded) in [(1, "101"), (2, "102"), (3, "100")] {
            let mut list = all.clone();
            list.rotate_left(shard);
            project.write("list", list.join("\n"));
            ran.extend(listed(&project, &format!("--tests list --build 102 --shard {shard}/3")));
            record(&project, recorded, timed(5 + 2 * shard));
        }
        ran.sort();
        assert_eq!(ran, all);
    }
}

#[test]
fn legs_of_a_matrix_do_not_make_a_suite_longer() {
    let leg = |leg: usize| timed(0).replace("time='1'", &format!("time='4.9{leg}'"));
    for variants in [false, true] {
        let project = Project::new();
        for number in 0..4 {
            let variant = if variants { format!(" --variant v{number}") } else { String::new() };
            record(&project, &format!("1{variant}"), leg(number));
        }
        assert_eq!(listed(&project, "--budget 101s").len(), 20);
        assert_eq!(listed(&project, "--budget 51s").len(), 10);
    }
}

#[test]
fn one_leg_does_not_mislead_another() {
    let project = Project::new();
    for build in 1..=6 {
        record(&project, &format!("{build} --variant windows"), report(["a", "b", "!c"]));
        record(&project, &format!("{build} --variant linux"), report(["a", "!b", "c"]));
    }
    assert_eq!(listed(&project, "--variant windows"), ["c", "a", "b"]);
    assert_eq!(listed(&project, "--variant linux"), ["b", "a", "c"]);
    assert_eq!(listed(&project, "--variant new"), ["b", "c", "a"]);
    assert_eq!(project.run("flaky --history h.db").0.lines().count(), 1);

    project.run("export --history h.db t.csv");
    assert_eq!(project.run("order --history t.csv --variant linux --for list").0, "b\na\nc\n");
}

#[test]
fn a_broken_pull_request_misleads_no_other_branch() {
    let project = Project::new();
    let tests = |broken: fn(usize) -> bool| {
        report((0..100).map(|test| format!("{}t{test}", if broken(test) { "!" } else { "" })))
    };
    for build in 1..=3 {
        record(&project, &format!("{build} --branch main"), tests(|test| test == 99));
    }
    for build in 4..=8 {
        record(&project, &format!("{build} --branch fix"), tests(|test| test < 60));
    }
    for branch in ["", "--branch main", "--branch other"] {
        assert_eq!(listed(&project, branch)[0], "t99");
    }
    assert!(!listed(&project, "--branch fix")[..60].contains(&"t99".into()));
}

#[test]
fn a_pass_in_a_rerun_is_flaky_and_twice_is_for_quarantine() {
    let project = Project::new();
    for build in 1..=10 {
        record(
            &project,
            &build.to_string(),
            report(["a", if build % 5 == 0 { "!b" } else { "b" }]),
        );
        if build % 5 == 0 {
            record(&project, &build.to_string(), report(["b"]));
        }
    }
    let (table, _) = project.run("flaky --history h.db --quarantine q");
    // SciPy's binomtest(2, 10).proportion_ci(method="wilson") is 0.05668 to 0.50984.
    assert!(table.starts_with("test,runs,flaky,rate,low,high,time_lost,last_build,quarantine\n"));
    assert!(table.contains("\nb,10,2,0.2,0.05668") && table.contains(",0.50983"), "{table}");
    assert!(table.ends_with(",2.0,10,true\n"));
    assert_eq!(project.read("q"), "b\n");
}

/// A table in which each change breaks the test that is named like it.
fn predictable(builds: usize) -> String {
    let mut table = String::from("build,test,verdict,duration,changed_files\n");
    for build in 0..builds {
        for test in 0..30 {
            let verdict = if test == build * 7 % 30 { "fail" } else { "pass" };
            table +=
                &format!("{build},part{test}::works,{verdict},1,src/part{}.rs\n", build * 7 % 30);
        }
    }
    table
}

#[test]
fn a_confidence_runs_everything_until_it_has_history() {
    let project = Project::new();
    project.write("changed", "src/part3.rs");
    let order = "order --history t.csv --changed changed --confidence 90% --for list";
    project.write("t.csv", predictable(5));
    let (all, note) = project.run(order);
    assert!(all.lines().count() == 30 && note.contains("needs 9 whole builds"), "{note}");
    project.write("t.csv", predictable(60));
    let (few, note) = project.run(order);
    assert!(few.lines().count() < 5 && few.contains("part3::works"), "{few}");
    assert!(note.contains("a confidence of 90% leaves out"));
    assert!(project.refuse(&format!("{order} --method failure_rate")).contains("default method"));

    let (figures, _) =
        project.run("backtest t.csv --confidence 90% --orders o.csv --report b.html");
    assert!(figures.lines().next().unwrap().ends_with("subset_caught,subset_time"));
    let orders = project.read("o.csv");
    assert!(orders.starts_with("build,rank,test,selected\n") && orders.ends_with(",false\n"));
    assert!(project.read("b.html").contains("Running only a subset"));
}

#[test]
fn a_budget_names_the_likely_failure_that_it_passes_over() {
    let project = Project::new();
    let slow = "<testcase name='slow' time='60'><failure/></testcase></testsuite>";
    record(&project, "1", report(["a", "b"]).replace("</testsuite>", slow));
    let (_, note) = project.run("order --history h.db --budget 5s --summary s.md");
    assert!(note.contains("no room for these likely failures: `slow`"), "{note}");
    assert!(project.read("s.md").contains("- `slow`"));
}

#[test]
fn a_diff_lifts_the_tests_that_share_its_words_and_is_not_stored() {
    let project = Project::new();
    let tests = "def test_one():\n    pay()\ndef test_two():\n    refund_secretword()\n";
    project.write("tests/test_shop.py", tests);
    project.write("tests/test_zoo.py", "def test_feeds(): pass\n");
    project.write("core.py", "def refund_secretword():\n    return 1\n");
    project.commit();
    project.write("core.py", "def refund_secretword():\n    return 2\n");
    let ids = [
        "tests/test_shop.py::test_one",
        "tests/test_shop.py::test_two",
        "tests/test_zoo.py::test_feeds",
    ];
    project.write("list", ids.join("\n"));
    project.write("d.patch", project.command("git diff").output().unwrap().stdout);
    for change in ["--git-range HEAD", "--diff d.patch"] {
        assert_eq!(listed(&project, &format!("--tests list {change}"))[0], ids[1]);
    }
    let names =
        ["!tests.test_shop::test_one", "tests.test_shop::test_two", "tests.test_zoo::test_feeds"];
    record(&project, "1 --git-range HEAD", report(names));
    let (table, _) = project.run("export --history h.db");
    assert!(table.contains("test_two,pass,1.0,1.0,") && !table.contains("secretword"), "{table}");

    project.write("tests/test_zoo.py", "def test_feeds(): assert True\n");
    assert_eq!(listed(&project, "--tests list --git-range HEAD")[0], ids[2]);
}

#[test]
fn a_shallow_clone_is_told_to_fetch_more() {
    let project = Project::new();
    project.write("list", "a\n");
    project.commit();
    let order = "order --history h.db --tests list --git-range HEAD^!";
    assert!(project.run(order).1.contains("1 changed file"));
    project.write("more", "");
    project.commit();
    let origin = format!("file://{}", project.0.path().display());
    let clone = Project::new();
    assert!(
        clone.command("git clone -q --depth 1").args([&origin, "."]).status().unwrap().success()
    );
    assert!(clone.refuse(order).contains("fetch more"));
}
