use super::*;

fn recorded() -> Project {
    let project = Project::new();
    for (build, tests) in [["a", "b", "c"], ["a", "!b", "c"], ["a", "b", "!c"]].iter().enumerate() {
        project.write("r.xml", report(tests));
        project.run(&format!("record --history h.db --build {} r.xml", build + 1));
    }
    project
}

/// A table of 40 builds in which `t0` and `t1` fail in turns.
fn table() -> String {
    let row = |(build, test): (usize, usize)| {
        let verdict = if test == build / 3 % 3 && test < 2 { "fail" } else { "pass" };
        format!("{build},t{test},{verdict},{}.5\n", 1 + test % 4)
    };
    let rows: String =
        (1..=40).flat_map(|build| (0..12).map(move |test| (build, test))).map(row).collect();
    format!("build,test,verdict,duration\n{rows}")
}

#[test]
fn record_then_order() {
    let project = recorded();
    let (counts, note) = project.run("record --history h.db --build 3 r.xml");
    assert_eq!(counts, "tests,passed,failed,skipped,flaky\n3,2,1,0,0\n");
    assert!(note.contains("recorded already"));
    let (order, _) = project.run("order --history h.db");
    assert!(order.starts_with("rank,test,score,") && order.contains("failed in its last run"));
    assert_eq!(column(&order, 1), ["c", "b", "a"]);
    assert_eq!(project.run("order --history h.db --build 3 --for list").0, "b\na\nc\n");
}

#[test]
fn the_first_build_needs_no_history() {
    let project = Project::new();
    project.write("list", "b\na\n");
    assert_eq!(project.run("order --history h.db --tests list --budget 1m --for list").0, "b\na\n");
}

#[test]
fn the_live_list_rules_and_no_test_goes_unmentioned() {
    let project = recorded();
    project.write("list", "a\nb\nnew\n");
    let (order, note) =
        project.run("order --history h.db --tests list --budget 2 --pin a --report o.html");
    assert_eq!(column(&order, 1), ["a", "new"]);
    assert!(note.contains("leaves out 1 of 3 tests:\n  b"), "{note}");
    assert!(project.read("o.html").contains("Left out by the budget"));
    project.run("order --history h.db --tests list --budget 1s --left-out rest");
    assert_eq!(project.read("rest"), "b\na\n");
    assert!(project.refuse("order --history h.db --for pytest").contains("--tests"));
}

#[test]
fn git_s_changes_lift_a_test() {
    let project = recorded();
    project.write("list", "cart::adds\nsearch::finds\n");
    for file in ["cart.rs", "src/search é.rs"] {
        project.write(file, "");
        project.commit();
    }
    let order = "order --history h.db --tests list --for list --git-range";
    assert_eq!(project.run(&format!("{order} HEAD~1..HEAD")).0, "search::finds\ncart::adds\n");
    assert!(project.refuse(&format!("{order}=--output=stolen")).contains("git cannot compare"));
    assert!(!project.0.path().join("stolen").exists());
}

#[test]
fn a_table_and_its_store_give_the_same_export_and_backtest() {
    let project = Project::new();
    project.write("t.csv", table());
    project.run("import t.csv --history h.db");
    assert_eq!(project.run("export --history h.db").0, table());
    assert!(project.refuse("export --history h.db h.db").contains("would replace"));
    let (figures, _) = project.run("backtest t.csv --orders o.csv --curves c.csv --report b.html");
    assert_eq!(figures, project.run("backtest h.db").0);
    assert!(figures.starts_with("method,builds,apfd,apfdc,time_to_first_failure,"));
    assert_eq!((column(&figures, 0)[0], column(&figures, 0).len()), ("default", 11));
    let orders = project.read("o.csv");
    assert!(orders.starts_with("build,rank,test\n1,1,t0\n"));
    let last = project.run("order --history h.db --build 40 --for list").0;
    assert_eq!(column(&orders, 2)[39 * 12..], Vec::from_iter(last.lines()));
}

#[test]
fn options_for_columns_are_not_lost_on_a_store_in_silence() {
    let project = recorded();
    assert!(project.run("order --history h.db --features risk").1.contains("no effect on a store"));
    assert!(!project.run("order --history h.db").1.contains("no effect"));
}

#[test]
fn a_history_can_come_from_standard_input() {
    let project = Project::new();
    project.write("t.csv", table());
    let input = std::fs::File::open(project.0.path().join("t.csv")).unwrap();
    let output = project.command("faultrank tests order --history -").stdin(input).output();
    assert_eq!(texts(output.unwrap()).0, project.run("order --history t.csv").0);
}

#[test]
fn explain_answers_every_question_in_each_form() {
    let project = Project::new();
    project.write("t.csv", table());
    for method in ["default", "paper"] {
        let ask = format!("explain t.csv --build 40 --test t1 --method {method}");
        let (rows, _) = project.run(&format!("{ask} --report e.html"));
        let mut topics = column(&rows, 0);
        topics.dedup();
        let within = "importance position above likelier lift similarity";
        assert_eq!(
            topics.join(" "),
            format!("{within} drift verdict move contributions ideal_positions")
        );
        let question = "fail in build 40 and not in 38";
        let (text, _) = project.run(&format!("{ask} --format table --earlier 38"));
        assert!(text.contains(question), "{text}");
        assert!(project.read("e.html").matches("<figure").count() >= 9);
    }
}

#[test]
fn a_backtest_lists_a_method_once_and_refuses_a_setting_that_none_has() {
    let project = recorded();
    let (figures, _) = project.run("backtest h.db --method default,failure_rate,default");
    assert_eq!(column(&figures, 0), ["default", "failure_rate", "random", "optimal"]);
    let refusal = project.refuse("backtest h.db --method failure_rate --objective position");
    assert!(refusal.contains("--objective is a setting of the default method"));
}

#[test]
fn each_command_first_says_what_it_read() {
    let project = recorded();
    project.write("t.csv", table());
    for (command, read) in [
        ("record --history h.db --build 4 r.xml", "3 tests in 1 report and 0 changed files"),
        ("order --history h.db", "4 builds from h.db, a list of 3 names (0 new)"),
        ("import t.csv --history t.db", "40 builds from t.csv (columns `build`, `test`, `verdict`"),
        ("import h.db --history new.db", "4 builds from h.db"),
        ("export --history new.db", "4 builds from new.db"),
        ("backtest h.db", "4 builds from h.db"),
        ("explain h.db", "4 builds from h.db"),
        ("flaky --history h.db", "4 builds from h.db"),
    ] {
        let notes = project.run(command).1;
        assert!(notes.lines().next().unwrap().contains(&format!("read {read}")), "{notes}");
    }
}

#[test]
fn a_gap_in_the_reports_is_named_and_the_rest_is_recorded() {
    let project = Project::new();
    project.write("r/a.xml", report(["a", ""]));
    project.write("r/b.xml", "");
    let (counts, notes) = project.run("record --history h.db --build 1 r");
    assert!(counts.ends_with("\n1,1,0,0,0\n"));
    assert!(notes.contains("b.xml is empty") && notes.contains("a.xml has 1 test with no name"));
}

#[test]
fn a_counter_that_restarts_is_never_merged_in_silence() {
    let project = recorded();
    project.write("r.xml", report(["!a", "!b", "c"]));
    assert!(
        project.run("record --history h.db --build 2 r.xml").1.contains("late shard or re-run")
    );
    assert!(project.run("record --history h.db --build 1 r.xml").1.contains("new build 1#2"));
    assert!(project.run("order --history h.db --build 2").1.contains("read 4 builds"));
    assert!(project.run("record --history h.db --build 2 r.xml").1.contains("new build 2#2"));
}

#[test]
fn a_history_is_the_same_in_every_format() {
    let project = recorded();
    project.write("changed", "src/a.rs\nsrc/b c.rs\n");
    project.run("record --history h.db --build 4 --variant linux --changed changed r.xml");
    let expected = project.run("export --history h.db").0;
    for file in ["t.csv", "t.parquet", "t.jsonl"] {
        project.run(&format!("export --history h.db {file}"));
        project.run(&format!("import {file} --history {file}.db"));
        assert_eq!(project.run(&format!("export --history {file}.db")).0, expected, "{file}");
    }
}
