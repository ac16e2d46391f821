//! The real runners, from their list through their report to the order that they then run in.

use super::*;

/// Runs a test runner, whose tests may fail, and returns the tests in the order they logged.
fn logged(project: &Project, mut runner: Command) -> Vec<String> {
    project.write("log", "");
    let output = runner.env("LOG", project.0.path().join("log")).output().unwrap();
    let log: Vec<String> = project.read("log").lines().map(String::from).collect();
    assert!(!log.is_empty(), "{output:?}");
    log
}

fn cargo(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(&format!("cargo {arguments}"));
    // These tests may themselves be run by nextest, or with a target folder that is locked.
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("NEXTEST")) {
        command.env_remove(name);
    }
    command.env("CARGO_TARGET_DIR", project.0.path().join("target"));
    command
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_runs_in_our_order() {
    let project = Project::new();
    let source = |place: &str, tests: &[&str]| {
        let test = |name: &&str| format!("#[test] fn {name}() {{ log(\"{place} {name}\") }}\n");
        tests.iter().map(test).collect::<String>()
            + "#[cfg(test)] fn log(name: &str) {
                use std::io::Write;
                let log = std::fs::OpenOptions::new().append(true).open(std::env::var(\"LOG\").unwrap());
                writeln!(log.unwrap(), \"{name}\").unwrap();
                assert_ne!(name, \"demo::it zé\");
            }"
    };
    project.write("Cargo.toml", "[package]\nname = 'demo'\nedition = '2024'\n[workspace]\n");
    project.write(
        ".config/nextest.toml",
        "[profile.ci]\nfail-fast = false\njunit.path = 'junit.xml'\n",
    );
    project.write("src/lib.rs", source("demo", &["a", "gone", "zé"]));
    project.write("tests/it.rs", source("demo::it", &["a", "zé"]));
    assert_eq!(logged(&project, cargo(&project, "nextest run -P ci -j1"))[4], "demo::it zé");
    project.run("record --history h.db --build 1 target/nextest/ci");

    project.write("src/lib.rs", source("demo", &["a", "new", "zé"]));
    project.write(
        "list",
        cargo(&project, "nextest list --message-format json").output().unwrap().stdout,
    );
    for budget in ["100%", "3"] {
        let order = format!(
            "order --history h.db --tests list --pin demo::it::a --objective position --budget {budget}"
        );
        project.run(&format!("{order} --for nextest --out order.toml"));
        let mut runner = cargo(&project, "nextest run -P ci -j1 --tool-config-file");
        runner.arg(format!("faultrank:{}", project.0.path().join("order.toml").display()));
        let ran = logged(&project, runner);
        assert_eq!(ran, Vec::from_iter(project.run(&format!("{order} --for list")).0.lines()));
        assert_eq!(ran[..3], ["demo::it a", "demo::it zé", "demo new"]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn pytest_runs_in_our_order() {
    let project = Project::new();
    project.write(
        "conftest.py",
        "import os\ndef pytest_runtest_call(item):\n    with open(os.environ['LOG'], 'a') as log:\n        print(item.nodeid, file=log)\n",
    );
    project.write("tests/test_a.py", "def test_one(): pass\ndef test_gone(): pass\n");
    project.write(
        "tests/deep/test_z.py",
        "import pytest\nclass TestK:\n    @pytest.mark.parametrize('v', ['a.b', 'a b', '$(x)/\"::'])\n    def test_p(self, v): assert v != 'a b'\n",
    );
    logged(&project, project.command("pytest --junitxml=junit.xml"));
    project.run("record --history h.db --build 1 junit.xml");

    project.write("tests/test_a.py", "def test_one(): pass\ndef test_brand_new(): pass\n");
    project.write("list", project.command("pytest --collect-only -q").output().unwrap().stdout);
    project
        .run("order --history h.db --tests list --objective position --for pytest --out order.txt");
    let ran = logged(&project, project.command("pytest @order.txt"));
    assert_eq!(ran, Vec::from_iter(project.read("order.txt").lines()));
    assert_eq!(
        ran[..2],
        ["tests/deep/test_z.py::TestK::test_p[a b]", "tests/test_a.py::test_brand_new"]
    );
    assert_eq!(ran.len(), 5);
}
