//! What the store makes of reports.

use std::path::Path;

use faultrank_ci::{Recording, Store, read_reports, record};
use faultrank_core::Silent;
use faultrank_history::Builds;

use super::producers::fixture;
use super::tables::exported;
use super::*;

/// Records reports together, and returns the runs of the store's newest build.
fn add(store: &Path, build: &str, reports: &[&str]) -> Vec<String> {
    let files: Vec<_> = reports.iter().map(|report| file("r.xml", report)).collect();
    let reports = read_reports(&Vec::from_iter(files.iter().map(|(_, path)| path))).unwrap();
    let recording = Recording { build: build.into(), ..Recording::default() };
    record(store, &recording, &reports, &Silent).unwrap();
    let store = Store::open(store).unwrap();
    shown(store.build(store.ids().len() - 1).unwrap().runs())
}

const FAILS: &str = "<testsuite><testcase name='a' time='1'/><testcase name='b' time='2'><failure/></testcase></testsuite>";
const PASSES: &str =
    "<testsuite><testcase name='a' time='3'/><testcase name='b' time='4'/></testsuite>";
const RETRY: &str = "<testsuite><testcase name='b' time='4'/></testsuite>";

#[test]
fn a_test_in_several_reports_is_a_matrix_or_a_rerun() {
    let (_folder, store) = file("h.db", "");
    assert_eq!(add(&store, "1", &[FAILS, PASSES]), ["a pass 2", "b fail 3"]);
    assert_eq!(add(&store, "2", &[RETRY, FAILS]), ["a pass 1", "b flaky 3"]);
    add(&store, "3", &[FAILS]);
    assert_eq!(add(&store, "3", &[PASSES]), ["a pass 2", "b flaky 3"]);
    add(&store, "4", &[PASSES]);
    assert_eq!(add(&store, "4", &[FAILS]), ["a pass 2", "b fail 3"]);
}

#[test]
fn namesakes_stay_apart_whichever_of_them_run() {
    let (_folder, store) = file("h.db", "");
    let node = std::fs::read_to_string(fixture("node-test.xml")).unwrap();
    assert_eq!(
        add(&store, "1", &[&node])[..2],
        ["test::works [A] fail 0.000747", "test::works [B] pass 0.000175"]
    );

    let project = |host| {
        format!(
            "<testsuite name='a.spec.ts' hostname='{host}'><testcase classname='a.spec.ts' name='t'/></testsuite>"
        )
    };
    let both = format!("<testsuites>{}{}</testsuites>", project("firefox"), project("webkit"));
    assert_eq!(
        add(&store, "2", &[&both]),
        ["a.spec.ts::t [firefox] pass -", "a.spec.ts::t [webkit] pass -"]
    );
    assert_eq!(add(&store, "3", &[&project("webkit")]), ["a.spec.ts::t [webkit] pass -"]);

    // The first to have a name keeps it, and so its history.
    let [a, b] = ["a.js", "b.js"]
        .map(|file| format!("<testsuite><testcase name='t' file='{file}'/></testsuite>"));
    add(&store, "4", &[&a]);
    assert_eq!(add(&store, "4", &[&b]), ["t pass -", "t [b.js] pass -"]);
    assert_eq!(add(&store, "5", &[&b, &a]), ["t [b.js] pass -", "t pass -"]);
}

#[test]
fn builds_keep_the_order_of_recording() {
    let (_folder, store) = file("h.db", "");
    let ids = ["20240131.8", "20240131.9", "20240131.11", "7", "abc"];
    ids.iter().for_each(|id| drop(add(&store, id, &[PASSES])));
    assert_eq!(Store::open(store).unwrap().ids(), ids);
}

#[test]
fn merging_stores_joins_shards_and_legs_and_repeats_nothing() {
    let [(_first, ours), (_second, theirs)] = [(); 2].map(|()| file("h.db", ""));
    add(&ours, "2", &[PASSES]);
    add(&theirs, "1", &[RETRY]);
    add(&theirs, "2", &[FAILS]);
    let (mut ours, mut theirs) = (Store::open(ours).unwrap(), Store::open(theirs).unwrap());
    assert_eq!([(); 2].map(|()| ours.merge(&theirs, &Silent).unwrap()), [3, 0]);
    assert_eq!(
        exported(&ours),
        "build,test,verdict,duration\n1,b,pass,4.0\n2,a,pass,2.0\n2,b,fail,3.0\n"
    );
    assert_eq!(theirs.merge(&ours, &Silent).unwrap(), 2);
    assert_eq!(ours.merge(&theirs, &Silent).unwrap(), 0);
}

#[test]
fn a_store_can_be_sent_to_another_thread() {
    let (_folder, path) = file("h.db", "");
    add(&path, "1", &[PASSES]);
    let store = Store::open(path).unwrap();
    assert_eq!(std::thread::spawn(move || store.ids().len()).join().unwrap(), 1);
}
