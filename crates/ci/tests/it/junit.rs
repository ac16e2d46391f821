use faultrank_ci::read_reports;
use faultrank_history::Counts;
use faultrank_io::Error;

use super::*;

const REPORT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="99" failures="0">
  <testsuite name="outer">
    <error message="belongs to no test"/>
    <testcase classname="a" name="passes" time="1.5"/>
    <testcase classname="a" name="passes" time="1,002.25"></testcase>
    <testsuite name="inner">
      <testcase name="no &lt;class&gt;"><error/><skipped/></testcase>
      <testcase classname="same" name="same" time="0" status="disabled"/>
      <testcase classname="b" name="skips" time="0.0"><skipped message="why"/></testcase>
      <testcase classname="b" name="retries" time="2e-3"><flakyFailure><error/></flakyFailure></testcase>
      <testcase classname="b" name="fails" time="-1">
        <failure><![CDATA[<testcase name="quoted"/>]]></failure><rerunFailure/>
      </testcase>
    </testsuite>
  </testsuite>
</testsuites>"#;

fn read(content: impl AsRef<[u8]>) -> Result<Vec<String>, Error> {
    let (_folder, path) = file("report.xml", content);
    Ok(shown(read_reports(&[path])?.runs()))
}

#[test]
fn every_test_case_counts_at_any_depth() {
    let expected = [
        "a::passes pass 1.5",
        "a::passes pass 1002.25",
        "no <class> fail -",
        "same skip -",
        "b::skips skip -",
        "b::retries flaky 0.002",
        "b::fails fail -",
        "outer::(suite) fail -",
    ];
    assert_eq!(read(REPORT).unwrap(), expected);
    let (_folder, path) = file("report.xml", REPORT);
    let counts = Counts { tests: 8, passed: 3, failed: 3, skipped: 2, flaky: 1 };
    assert_eq!(read_reports(&[path]).unwrap().counts(), counts);
}

#[test]
fn other_encodings_and_locales_read_the_same() {
    let body = r#"<testsuite><testcase name="é" time="0,5"/><testcase name="b" time="1,250"/></testsuite>"#;
    let utf16: Vec<u8> =
        format!("\u{feff}{body}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let declared = format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{body}"#);
    let latin1 = declared.chars().map(|c| c as u8).collect();
    let stray =
        [&body.as_bytes()[..11], b"<system-out>\xff\x1b</system-out>", &body.as_bytes()[11..]]
            .concat();
    for content in [format!("\u{feff}{body}\r\n").into_bytes(), utf16, latin1, stray] {
        assert_eq!(read(content).unwrap(), ["é pass 0.5", "b pass 1.25"]);
    }
}

#[test]
fn a_report_cut_anywhere_is_refused_with_its_line() {
    for length in 0..REPORT.len() {
        assert_says(read(&REPORT[..length]).unwrap_err(), "report.xml, line ");
    }
    assert_says(
        read(&REPORT[..REPORT.find("<testsuite name=\"inner").unwrap()]).unwrap_err(),
        "line 6:",
    );
}

#[test]
fn faults_name_their_line() {
    let refuse = |inner: &str| read(format!("<testsuite>\n{inner}\n</testsuite>")).unwrap_err();
    assert_says(refuse("<testcase name='a'></case>"), "line 2");
    assert_says(refuse("<testcase name='a' time='soon'/>"), "line 2, column `time`: found `soon`");
    assert_says(refuse("<testcase name='&outside;'/>"), "line 2");
    assert_says(refuse(&"<testsuite>".repeat(300)), "limit of 256");
    assert_says(read("<html/>").unwrap_err(), "no test report");
}

#[test]
fn a_folder_gives_its_reports_and_names_other_xml() {
    let (folder, other) = file("coverage.xml", "<coverage/>");
    assert_says(read_reports(&[folder.path()]).unwrap_err(), "no test report");
    let report = folder.path().join("deep/TEST-a.XML");
    std::fs::create_dir(folder.path().join("deep")).unwrap();
    std::fs::write(&report, REPORT).unwrap();
    let reports = read_reports(&[folder.path(), &report]).unwrap();
    assert_eq!((reports.counts().tests, reports.passed_over), (8, vec![other]));
}

#[test]
fn the_root_can_be_a_bare_suite() {
    let report = r#"<testsuite tests="9"><testcase classname="a" name="b" time="2"/>
        <testcase name="c"><failure/></testcase></testsuite>"#;
    assert_eq!(read(report).unwrap(), ["a::b pass 2", "c fail -"]);
    assert!(read("<testsuite/>").unwrap().is_empty());
}

#[test]
fn many_reports_keep_the_order_of_their_names() {
    let folder = TempDir::new().unwrap();
    for number in 0..5000 {
        let report = format!("<testsuite><testcase name='{number}'/></testsuite>");
        std::fs::write(folder.path().join(format!("{number:04}.xml")), report).unwrap();
    }
    let reports = read_reports(&[folder.path()]).unwrap();
    let numbers = reports.runs().map(|run| run.test.parse::<usize>().unwrap());
    assert!(numbers.eq(0..5000));
}

#[test]
#[cfg(unix)]
fn a_broken_link_matters_only_if_it_is_named_as_a_report() {
    let (folder, _) = file("report.xml", REPORT);
    let link = |target, name| std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    link("gone", "latest");
    link(".", "here");
    assert_eq!(read_reports(&[folder.path()]).unwrap().counts().tests, 8);
    link("gone", "lost.xml");
    assert_says(read_reports(&[folder.path()]).unwrap_err(), "lost.xml");
}
