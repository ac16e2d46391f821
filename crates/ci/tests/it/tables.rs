use faultrank_ci::{Imported, TableOptions, ZeroMeans, read_history, write_history_csv};
use faultrank_history::Builds;
use faultrank_io::Error;

use super::*;

pub(super) fn read(content: &str, options: &TableOptions) -> Result<Imported, Error> {
    let (_folder, path) = file("history.csv", content);
    read_history(path, options)
}

pub(super) fn exported(builds: &dyn Builds) -> String {
    let mut out = Vec::new();
    write_history_csv(builds, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn tidied(content: &str) -> String {
    exported(&read(content, &TableOptions::default()).unwrap().history)
}

pub(super) const AWKWARD: &str = r#"build,test,verdict,duration,lines,changed_files
b7,'=1+1,pass,0.1,3.0,"[""a|b.rs"",""c.rs""]"
b7,"two
lines, ""quoted""",fail,0.30000000000000004,,
b7,'=1+1,flaky,,4.0,
b2,<b>,skip,7.0,-1.0,
"#;

#[test]
fn a_table_is_written_as_it_was_read() {
    assert_eq!(exported(&read(AWKWARD, &with_lines()).unwrap().history), AWKWARD);
    let detailed = "build,test,verdict,duration,branch,variant,test_file,diff_similarity\n\
        1,a,pass,1.0,fix,linux,a.js,0.35\n1,a,fail,2.0,fix,windows,,\n";
    assert_eq!(tidied(detailed), detailed);
}

pub(super) fn with_lines() -> TableOptions {
    TableOptions { features: Some(vec!["lines".into()]), ..TableOptions::default() }
}

#[test]
fn further_numbers_are_features_only_if_they_are_named() {
    let imported = read(AWKWARD, &TableOptions::default()).unwrap();
    assert!(imported.history.builds()[0].columns().is_none() && imported.unused == ["lines"]);
}

#[test]
fn dates_are_builds_in_time_order() {
    let content = "build,test,verdict\n2024-02-01,a,pass\n2024-01-31,a,fail\n";
    assert_eq!(
        tidied(content),
        "build,test,verdict,duration\n2024-01-31,a,fail,\n2024-02-01,a,pass,\n"
    );
}

#[test]
fn a_time_of_day_is_no_duration() {
    let duration = |header: &str, cells: &str| {
        let content = format!("build,test,verdict,{header}\n1,a,pass,{cells}\n");
        read(&content, &TableOptions::default()).unwrap().history.builds()[0].runs()[0].duration
    };
    assert_eq!(duration("time,elapsed", "1706700000,2.5"), Some(2.5));
    assert_eq!([duration("time", "1706700000"), duration("time", "2024-01-31 12:00")], [None; 2]);
    assert_eq!(duration("time", "2.5"), Some(2.5));
}

#[test]
fn numbers_are_verdicts_only_if_it_is_known_which_way_they_go() {
    let content = "build,test,status\n1,a,1\n1,b,0\n";
    assert_says(read(content, &TableOptions::default()).unwrap_err(), "--zero-means");
    let options = TableOptions { zero_means: Some(ZeroMeans::Fail), ..TableOptions::default() };
    let expected = "build,test,verdict,duration\n1,a,pass,\n1,b,fail,\n";
    assert_eq!(exported(&read(content, &options).unwrap().history), expected);
    assert_eq!(tidied(&content.replace("status", "passed")), expected);
}

#[test]
fn changed_words_become_each_test_s_similarity() {
    let content = "build,test,verdict,changed_words\n1,cart,pass,\n1,login,pass,addToCart x\n";
    assert_eq!(
        tidied(content),
        "build,test,verdict,duration,diff_similarity\n1,cart,pass,,1.0\n1,login,pass,,0.0\n"
    );
    assert_eq!(tidied(&content.replace(' ', "\u{a0}")), tidied(content));
}

#[test]
fn published_forms_need_no_options_and_leak_nothing() {
    let by_cycle = "Id;Name;Duration;CalcPrio;LastRun;LastResults;Verdict;Cycle\n\
        1;7;20;0;2016-01-12 09:17:00;[1, 0];1;1\n2;7;30;0;2016-01-12 09:39:00;[0];0;1\n";
    assert_eq!(tidied(by_cycle), "build,test,verdict,duration\n1,7,fail,20.0\n1,7,pass,30.0\n");
    let by_build = " Id;Name;BuildId;Duration;NumRan;NumErrors;Verdict;Cycle\n\
        1;5;10;1,002.934;2;2;1;1\n2;5;9;0.235;1;0;0;1\n";
    assert_eq!(
        tidied(by_build),
        "build,test,verdict,duration\n9,5,pass,0.235\n10,5,fail,1002.934\n"
    );
    let with_features = "Build,Test,TES_Lines,Verdict,Duration,REC_Age\n8,3,120,2,50,-1\n";
    assert_eq!(
        tidied(with_features),
        "build,test,verdict,duration,TES_Lines,REC_Age\n8,3,fail,50.0,120.0,-1.0\n"
    );
}

#[test]
fn builds_that_a_spreadsheet_has_grouped_in_thousands_keep_their_order() {
    let content = "build;test;verdict;duration\n1.000;a;fail;0,5\n999;a;pass;1\n";
    assert_eq!(tidied(content), "build,test,verdict,duration\n999,a,pass,1.0\n1000,a,fail,0.5\n");
}

#[test]
fn options_name_the_columns() {
    let content =
        "job,case,success,ms,risk,errors,owner\n1,a,1,1500,0.5,0,ann\n1,b,FALSE,10,0.7,2,bo\n";
    let named = |name: &str| Some(name.to_owned());
    let mut options = TableOptions {
        build: named("job"),
        test: named("case"),
        verdict: named("success"),
        duration: named("ms"),
        units_per_second: Some(1000.0),
        features: Some(vec!["risk".into()]),
        ..TableOptions::default()
    };
    let imported = read(content, &options).unwrap();
    assert_eq!(
        exported(&imported.history),
        "build,test,verdict,duration,risk\n1,a,pass,1.5,0.5\n1,b,fail,0.01,0.7\n"
    );
    assert_eq!(imported.unused, ["errors", "owner"]);
    options.features = Some(vec!["ms".into()]);
    assert_says(read(content, &options).unwrap_err(), "cannot have two roles");
}

#[test]
fn a_bad_cell_is_named() {
    let refuse = |row: &str| {
        let content =
            format!("build,test,verdict,duration,lines\n1,a,pass,1,1\n1,b,PASSED,1,2\n{row}\n");
        read(&content, &with_lines()).unwrap_err()
    };
    assert_says(refuse("2,a,true,1,3"), "line 4, column `verdict`: found `true`");
    assert_says(refuse("2,a,pass,-1,3"), "line 4, column `duration`");
    assert_says(refuse("2,,pass,1,3"), "line 4, column `test`");
    assert_says(refuse(",a,pass,1,3"), "line 4, column `build`");
    assert_says(refuse("2,a,pass,1,3x"), "line 4, column `lines`");
}
