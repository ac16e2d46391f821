use faultrank_ci::read_suite;
use faultrank_io::Error;

use super::*;

fn read(name: &str, content: &str) -> Result<String, Error> {
    let (_folder, path) = file(name, content);
    Ok(read_suite(path)?.tests().join("|"))
}

#[test]
fn nextest_s_three_forms_agree() {
    let json = r#"{"rust-suites":{"demo::it":{"testcases":{"m::a":{"filter-match":{"status":"matches"}},
        "off":{"filter-match":{"status":"mismatch"}}}},"empty":{"testcases":{}}}}"#;
    for content in [
        json,
        "demo::it m::a\r\n\r\n",
        "\x1b[35;1mdemo::it\x1b[0m \x1b[36mm::\x1b[0ma\n",
        "demo::it:\n    m::a\n    off (skipped)\nempty:\n    (no tests)\n",
    ] {
        assert_eq!(read("list", content).unwrap(), "demo::it m::a");
    }
}

#[test]
fn pytest_s_list_loses_its_summary_but_never_a_broken_module() {
    let list = "t/a.py::x[1 2]\nt/a.py::K::y\n\n=== warnings summary ===\nt/a.py::z\n\n2/3 tests collected (1 deselected) in 0.01s\n";
    assert_eq!(read("list", list).unwrap(), "t/a.py::x[1 2]|t/a.py::K::y");
    assert_says(
        read("list", "t/a.py::x\n\n1 test collected, 1 error in 0.1s\n").unwrap_err(),
        "could not collect",
    );
    assert_says(
        read("list", "<Module a.py>\n=== 1 test collected in 0.1s ===\n").unwrap_err(),
        "-q",
    );
    assert_says(read("list", "\nno tests collected in 0.00s\n").unwrap_err(), "no test is listed");
}

#[test]
fn a_table_lists_tests_by_its_header() {
    assert_eq!(read("list.csv", "risk;Test\n0,5;a, b\n1;c\n").unwrap(), "a, b|c");
    assert_eq!(read("list.csv", "a\nb\n").unwrap(), "a|b");
}

#[test]
fn a_test_called_sum_is_a_test() {
    assert_eq!(read("list.csv", "test,touched\nadd,1\nmul,0\nsum,1\n").unwrap(), "add|mul|sum");
    assert_eq!(read("list.csv", "test,risk\na,1\nb,2\nTotal,3\n").unwrap(), "a|b|Total");
}

#[test]
fn what_else_a_runner_prints_is_no_test() {
    let go = "TestA\nBenchmarkA\nok  \tex.com/a\t0.002s\n?   \tex.com/b\t[no test files]\nTestA\nok ex.com/c (cached)\n";
    let ctest = "Test project /p\n  Test  #1: a: b\n  Test #10: off (Disabled)\n\nTotal Tests: 2\n";
    let nextest = "demo a [bin: /x] [cwd: /y]\ndemo b [bin: /x] [cwd: /y] (skipped)\n";
    let dotnet =
        "Build succeeded.\nThe following Tests are available:\n    Shop.Cart.Adds(x: 1.5)\n";
    for (list, tests) in [
        (go, "ex.com/a::TestA|ex.com/c::TestA"),
        (ctest, "a: b|off"),
        (r#"{"kind": "ctestInfo", "tests": [{"name": "a"}]}"#, "a"),
        (nextest, "demo a"),
        ("demo:\n  bin: /x\n  cwd: /y\n    a\n    b (skipped)\n", "demo a"),
        (dotnet, "Shop.Cart::Adds(x: 1.5)"),
    ] {
        assert_eq!(read("list", list).unwrap(), tests);
    }
    assert_says(read("list", "FAIL\tex.com/a [build failed]\n").unwrap_err(), "could not list");
}
