//! What each producer's reports mean.

use faultrank_ci::{Case, read_reports};
use faultrank_history::Verdict;

use super::*;

pub(super) fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/it/reports", name].iter().collect()
}

fn read(name: &str) -> Vec<String> {
    shown(read_reports(&[fixture(name)]).unwrap().runs())
}

#[test]
fn a_pass_on_a_retry_is_flaky() {
    assert_eq!(read("gradle-retry.xml"), ["A::t() flaky 1"]);
    assert_eq!(
        read("pytest-reruns.xml"),
        ["test_a::test_flaky flaky 0.013", "test_a::test_bad fail 0"]
    );
}

#[test]
fn a_title_in_two_files_is_no_retry_and_the_reporter_s_setting_is_named() {
    let reports = read_reports(&[fixture("jest.xml")]).unwrap();
    let (report, counts) = (&reports.reports[0].1, reports.counts());
    assert_eq!((counts.failed, counts.flaky, report.nameless), (1, 0, 1));
    let (test, advice) = report.namesakes.as_ref().unwrap();
    assert!(&**test == "renders" && advice.contains("JEST_JUNIT_ADD_FILE_ATTRIBUTE"));
}

#[test]
fn an_expected_failure_has_run() {
    assert_eq!(read("pytest-same-name-and-xfail.xml")[2], "test_login::test_known pass 0.304");
    assert_eq!(read("node-test.xml")[2], "test::t skip -");
}

#[test]
fn a_failure_outside_any_test_is_a_failure() {
    assert_eq!(read("suite-error.xml"), ["A::t pass 1", "A::(suite) fail -"]);
    let ctest = read("ctest-missing-program.xml");
    assert_eq!(
        [&ctest[2], &ctest[3], &ctest[5]],
        ["missing_exe fail 0", "off skip -", "needs skip -"]
    );
}

#[test]
fn the_formats_of_dotnet_give_the_same_runs() {
    for name in ["results.trx", "nunit.xml", "xunit.xml"] {
        let expected = [
            "Shop.Cart::Adds(1.5) pass 61.5",
            "Shop.Cart::Pays fail 0.25",
            "Shop.Cart::Later skip -",
        ];
        assert_eq!(read(name), expected, "{name}");
    }
}

#[test]
fn go_s_events_show_retries_crashes_and_broken_packages() {
    let expected = [
        "m/a::TestA flaky 0.25",
        "m/b::TestHangs fail -",
        "m/c::(suite) fail -",
        "m/d::(suite) skip -",
    ];
    assert_eq!(read("go.json"), expected);
    let (_folder, path) = file("go.json", r#"{"Action":"run","Package":"m/a","Test":"TestA"}"#);
    assert_says(read_reports(&[path]).unwrap_err(), "cut off in the package `m/a`");
}

#[test]
fn a_node_id_has_the_name_that_pytest_s_report_gives_it() {
    let name = |id| Case::from_node_id(id, Verdict::Passed, None).run.test.to_string();
    assert_eq!(name("t/test_a.py::K::x[a/b::c]"), "t.test_a.K::x[a/b::c]");
    assert_eq!([name("test_a.py::test_a"), name("t/test_b.py")], ["test_a", "t.test_b"]);
}
