//! The manual's recipes, against the real runners.

use super::recipes::{Ci, block};

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest() {
    let mut ci = Ci::new("cargo-nextest");
    let source = |place: &str, tests: &[&str]| {
        let test = |name: &&str| format!("#[test] fn {name}() {{ log(\"{place} {name}\") }}\n");
        tests.iter().map(test).collect::<String>()
            + "#[cfg(test)] fn log(name: &str) {
                use std::{env::var, io::Write};
                let log = std::fs::OpenOptions::new().append(true).open(var(\"LOG\").unwrap());
                writeln!(log.unwrap(), \"{name}\").unwrap();
                assert_ne!(name, var(\"FAIL\").unwrap());
            }"
    };
    let profile = "[profile.ci]\nfail-fast = false\ntest-threads = 1\njunit.path = 'junit.xml'\n";
    ci.project.write("Cargo.toml", "[package]\nname = 'demo'\nedition = '2024'\n[workspace]\n");
    ci.project.write(".config/nextest.toml", format!("{profile}default-filter = 'not test(slow)'"));
    ci.project.write("src/lib.rs", source("demo", &["demo", "slow"]));
    ci.project.write("tests/it.rs", source("it", &["a", "zé"]));
    assert_eq!(ci.ran("it zé", "").len(), 3);
    assert_eq!(
        ci.ran("it zé", "--objective position --pin demo::it::a"),
        ["it a", "it zé", "demo demo"]
    );
    assert_eq!(ci.ran("", "--objective position --budget 1"), ["it zé"]);
    ci.assert_shards_run(4, &["demo demo", "it a", "it zé"]);

    // A list that was made without the profile has a test that the profile excludes.
    let list = ci.command("cargo nextest list -v").output().unwrap().stdout;
    ci.project.write("list", list);
    let order = "order --history ci.db --tests list --pin *slow --pin *zé --budget 2 --out o";
    assert!(ci.project.run(&format!("{order} --for nextest")).1.contains("4 names (1 new)"));
    let mut listing = ci.command("cargo nextest list -P ci --tool-config-file");
    listing.arg(format!("faultrank:{}", ci.project.0.path().join("o").display()));
    assert_eq!(listing.output().unwrap().stdout, "demo::it zé\n".as_bytes());

    let with_override =
        "[[profile.ci.overrides]]\nplatform = 'cfg(all())'\ndefault-filter = 'not test(slow)'";
    ci.project.write(".config/nextest.toml", format!("{profile}{with_override}"));
    assert!(ci.project.refuse(&format!("{order} --for nextest")).contains("nextest-filter"));
    ci.project.run(&format!("{order} --for nextest-filter"));
    let listed = ci.command("cargo nextest list -P ci -E").arg(ci.project.read("o")).output();
    assert_eq!(listed.unwrap().stdout, "demo::it zé\n".as_bytes());

    ci.project.write("src/lib.rs", "does not compile");
    ci.assert_breaks("");
}

pub(super) const CONFTEST: &str = "
import os, pytest
def log(line):
    with open(os.environ['LOG'], 'a') as file:
        print(line, file=file)
@pytest.fixture(autouse=True)
def check(request):
    log(request.node.nodeid)
    if os.environ['FAIL'] == 'crash':
        os._exit(0)
    assert not any(name and name in request.node.nodeid for name in os.environ['FAIL'].split(','))
";

#[test]
#[ignore = "needs pytest"]
fn pytest() {
    let mut ci = Ci::new("pytest");
    ci.project.write("conftest.py", CONFTEST);
    ci.project.write("test_a.py", "def test_a(): pass\ndef test_gone(): pass\n");
    ci.project.write(
        "deep/test_z.py",
        "import pytest\nclass TestK:\n    @pytest.mark.parametrize('v', ['a b', '$(x)/\"::'])\n    def test_p(self, v): pass\n",
    );
    let [odd, other] =
        ["a b", "$(x)/\"::"].map(|id| format!("deep/test_z.py::TestK::test_p[{id}]"));
    assert_eq!(ci.ran("a b", "").len(), 4);
    ci.project.write("test_a.py", "def test_a(): pass\n");
    assert_eq!(ci.ran("", "--objective position")[0], odd);
    assert!(ci.build("", "").output.contains("3 names (0 new)"));
    ci.assert_shards_run(4, &[&other, &odd, "test_a.py::test_a"]);

    ci.assert_breaks("crash");
    ci.project.write("test_a.py", "import missing_module\n");
    ci.assert_breaks("");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_sets_up_a_module_at_most_twice() {
    let mut ci = Ci::new("pytest");
    let fixture = "@pytest.fixture(autouse=True, scope='module')\ndef module(): log('set up')\n";
    ci.project.write("conftest.py", format!("{CONFTEST}{fixture}"));
    for module in 0..4 {
        let test = |test| format!("def test_{test}(): time.sleep({})\n", (test * 7 + module) % 5);
        let tests: String = (0..10).map(test).collect();
        let source = format!("import time\n{}", tests.replace("sleep(", "sleep(0.003 * "));
        ci.project.write(&format!("test_m{module}.py"), source);
    }
    let set_ups = |ran: Vec<String>| ran.iter().filter(|line| *line == "set up").count();
    assert_eq!(set_ups(ci.ran("", "")), 4);
    assert_eq!(set_ups(ci.ran("test_3", "")), 4);
    let ran = ci.ran("", "");
    assert!(ran[..8].iter().all(|line| line == "set up" || line.ends_with("test_3")), "{ran:?}");
    assert!(set_ups(ran) <= 8);
    assert_eq!(set_ups(ci.ran("", "--by file")), 4);
}

/// Three files with a test of one title, of which the last in every runner's own order fails.
fn javascript(heading: &str, preamble: &str) -> Ci {
    let mut ci = Ci::new(heading);
    let modules = std::env::var("FAULTRANK_NODE_MODULES").expect("source .ci/runners first");
    assert!(ci.command("ln -s").args([&modules, "node_modules"]).status().unwrap().success());
    for (file, padding) in [("a", 200), ("web/a", 100), ("z", 0)] {
        let test = format!(
            "{preamble}\ntest('renders', () => {{
                appendFileSync(process.env.LOG, '{file}\\n');
                expect(process.env.FAIL).not.toBe('{file}');
            }});{}",
            " ".repeat(padding)
        );
        ci.project.write(&format!("{file}.test.js"), test);
    }
    ci.project.write("package.json", r#"{"jest": {"maxWorkers": 1, "transform": {}}}"#);
    ci.project.write(
        "vitest.config.mjs",
        block("Vitest", "js").replace("test: {", "test: { fileParallelism: false,"),
    );
    assert_eq!(ci.ran("z", "").len(), 3);
    assert_eq!(ci.ran("z", "--objective position --pin *web/a.test.js"), ["web/a", "z", "a"]);
    assert_eq!(ci.ran("", "--objective position --budget 1"), ["z"]);
    ci.assert_shards_run(4, &["a", "web/a", "z"]);
    ci.project.write("a.test.js", "does not parse (");
    assert!(!ci.build("", "").passed);
    ci
}

#[test]
#[ignore = "needs Jest"]
fn jest() {
    let ci = javascript("Jest", "const { appendFileSync } = require('node:fs');");
    assert!(ci.project.run("export --history ci.db").0.contains("1,renders [z.test.js],fail"));
}

#[test]
#[ignore = "needs Vitest"]
fn vitest() {
    let imports =
        "import { appendFileSync } from 'node:fs'; import { test, expect } from 'vitest';";
    let ci = javascript("Vitest", imports);
    assert!(ci.project.run("export --history ci.db").0.contains("1,z.test.js::renders,fail"));
}

#[test]
#[ignore = "needs Go"]
fn go() {
    let mut ci = Ci::new("Go");
    ci.project.write("go.mod", "module ex.com/m\ngo 1.21\n");
    ci.project.write("empty/e.go", "package empty\n");
    for package in ["a", "a/b", "z"] {
        let test = format!(
            r#"package p
            import ("os"; "testing")
            func TestX(t *testing.T) {{
                log, _ := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_WRONLY, 0)
                log.WriteString("{package}\n")
                t.Run("sub", func(t *testing.T) {{ if os.Getenv("FAIL") == "{package}" {{ t.Fail() }} }})
            }}"#
        );
        ci.project.write(&format!("{package}/p_test.go"), test);
    }
    assert_eq!(ci.ran("z", "").len(), 3);
    assert_eq!(ci.ran("z", "--pin ex.com/m/a/b"), ["a/b", "z", "a"]);
    assert_eq!(ci.ran("", "--budget 1"), ["z"]);
    ci.assert_shards_run(5, &["a", "a/b", "z"]);

    ci.project.write("list", ci.command("go test -list . ./...").output().unwrap().stdout);
    let (packages, note) = ci.project.run("order --history ci.db --tests list --for go");
    assert!(packages.lines().count() == 3 && note.contains("(0 new)"), "{packages}{note}");

    ci.project.write("a/p_test.go", "package p\nvar broken int = \"\"\n");
    assert!(!ci.build("", "").passed);
    assert!(ci.project.run("export --history ci.db").0.contains("ex.com/m/a::(suite),fail"));
}

#[test]
#[ignore = "needs CMake"]
fn ctest() {
    let mut ci = Ci::new("CTest");
    let test = |name| {
        format!("add_test(NAME \"{name}\" COMMAND sh ${{CMAKE_SOURCE_DIR}}/t.sh \"{name}\")\n")
    };
    let tests = ["a", "a.b (1)", "z"].map(test).concat();
    let project = "cmake_minimum_required(VERSION 3.29)\nproject(p NONE)\nenable_testing()\n";
    ci.project.write("CMakeLists.txt", format!("{project}{tests}"));
    ci.project.write("t.sh", "echo \"$1\" >> \"$LOG\"; [ \"$1\" != \"$FAIL\" ]");
    assert!(ci.command("cmake -B build").output().unwrap().status.success());
    assert_eq!(ci.ran("a.b (1)", "").len(), 3);
    assert_eq!(ci.ran("", "--objective position --budget 1"), ["a.b (1)"]);
    ci.assert_shards_run(4, &["a", "a.b (1)", "z"]);

    ci.project
        .write("CMakeLists.txt", format!("{project}add_test(NAME gone COMMAND /nonexistent)"));
    assert!(ci.command("cmake -B build").output().unwrap().status.success());
    assert!(!ci.build("", "").passed);
    assert!(ci.project.run("export --history ci.db").0.contains("gone,fail"));
}
