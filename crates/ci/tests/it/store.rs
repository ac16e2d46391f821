use std::path::Path;

use faultrank_ci::Store;
use faultrank_core::{Cancelled, Silent};
use faultrank_history::Verdict::{Failed, Passed};
use faultrank_history::{Build, Builds, History, Memory, Method, Prioritiser};

use super::tables::{AWKWARD, exported, read, with_lines};
use super::*;

fn runs(build: usize, shard: usize) -> Vec<Run> {
    let run = |test: usize| {
        let verdict = if (build * 7 + test * test).is_multiple_of(5) { Failed } else { Passed };
        Run::new(format!("t{shard}{test}"), verdict, (1 + test + build % 3) as f64 / 8.0)
    };
    (0..4).map(run).collect()
}

fn record(path: &Path, build: usize, shard: usize) -> usize {
    let mut store = Store::open_or_create(path).unwrap();
    store
        .record(&build.to_string(), &[runs(build, shard)], &[format!("f{}.rs", build % 4)])
        .unwrap()
}

/// Checks the store's checkpoints against a plain replay of its builds.
#[track_caller]
fn assert_consistent(path: &Path) {
    let store = Store::open(path).unwrap();
    let count = store.ids().len();
    for count in [count / 2, count] {
        let mut plain = Memory::default();
        (0..count).for_each(|at| plain.observe(&store.build(at).unwrap()).unwrap());
        assert_eq!(Memory::of(&store, count, &Silent).unwrap().to_bytes(), plain.to_bytes());
    }
}

#[test]
fn recording_a_report_again_changes_no_byte() {
    let (_folder, path) = file("h.db", "");
    assert_eq!((1..=9).map(|build| record(&path, build, 0)).sum::<usize>(), 9);
    let before = std::fs::read(&path).unwrap();
    assert_eq!([record(&path, 9, 0), record(&path, 2, 0)], [0, 0]);
    assert!(std::fs::read(&path).unwrap() == before);
}

#[test]
fn importing_gives_back_the_table_and_repeats_nothing() {
    let (_folder, path) = file("h.db", "");
    let mut store = Store::open(&path).unwrap();
    let longer = format!("{AWKWARD}b2,<b>,skip,7.0,-1.0,\nb1,z,fail,1e-9,2.0,\n");
    for (table, added) in [(AWKWARD, 4), (AWKWARD, 0), (&longer, 2)] {
        let history = read(table, &with_lines()).unwrap().history;
        assert_eq!(store.import(&history, &Silent).unwrap(), added);
        assert_eq!(exported(&Store::open(&path).unwrap()), table);
    }
}

#[test]
fn late_shards_and_builds_out_of_order_give_the_memory_of_a_plain_replay() {
    let (_folder, path) = file("h.db", "");
    for (build, shard) in (2..40).map(|build| (build, 0)).chain([(38, 1), (21, 1), (1, 0)]) {
        record(&path, build, shard);
        assert_consistent(&path);
        let store = Store::open(&path).unwrap();
        assert!(store.checkpoint(usize::MAX).unwrap().builds() + 1 >= store.ids().len());
    }
}

#[test]
fn shards_record_at_once_into_a_new_store() {
    let folder = TempDir::new().unwrap();
    let path = &folder.path().join("new/h.db");
    std::thread::scope(|scope| {
        for shard in 0..6 {
            scope
                .spawn(move || (1..=6).for_each(|build| assert_eq!(record(path, build, shard), 1)));
        }
    });
    assert_eq!(exported(&Store::open(path).unwrap()).lines().count(), 1 + 6 * 6 * 4);
    assert_consistent(path);
}

#[test]
fn a_write_that_is_stopped_leaves_the_store_as_it_was() {
    let (_folder, path) = file("h.db", "");
    record(&path, 1, 0);
    let (mut store, before) = (Store::open(&path).unwrap(), std::fs::read(&path).unwrap());
    let history =
        History::new((2..9).map(|id| Build::new(id.to_string(), runs(id, 1)).unwrap())).unwrap();
    let stop =
        |stage: &str, _, _| if stage.starts_with("learning") { Err(Cancelled) } else { Ok(()) };
    assert!(store.import(&history, &stop).unwrap_err().is_cancelled());
    assert!(std::fs::read(&path).unwrap() == before && store.ids() == ["1"]);
    assert_eq!(store.import(&history, &Silent).unwrap(), 28);
    assert_consistent(&path);
}

#[test]
fn other_files_and_later_formats_are_refused_untouched() {
    let (_folder, path) = file("h.db", AWKWARD);
    assert_says(Store::open_or_create(&path).unwrap_err(), "not a faultrank history store");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), AWKWARD);
    let changed_by = |statement: &str| {
        let (folder, path) = file("h.db", "");
        (1..7).for_each(|build| assert_eq!(record(&path, build, 0), 1));
        rusqlite::Connection::open(&path).unwrap().execute_batch(statement).unwrap();
        (folder, path)
    };
    assert_says(Store::open(changed_by("PRAGMA user_version = 3").1).unwrap_err(), "format 3");
    assert_says(
        Store::open(changed_by("PRAGMA application_id = 0").1).unwrap_err(),
        "not a faultrank",
    );
    let (_folder, path) = changed_by("UPDATE entries SET data = x'789c00'");
    assert_says(Store::open(path).unwrap().build(0).unwrap_err(), "damaged");
    assert_consistent(&changed_by("UPDATE checkpoints SET data = x'00'").1);
}

/// The next build's order, with the store's own checkpoints.
fn next_order(store: &Store) -> Vec<String> {
    let count = store.ids().len();
    let mut prioritiser = Prioritiser::after(store, count, Method::default(), &Silent).unwrap();
    let order = prioritiser.order(&prioritiser.memory().suite(), &Silent).unwrap();
    order.tests().map(String::from).collect()
}

#[test]
fn a_store_of_format_1_is_read_untouched_and_migrated_whole() {
    let (released, table) = (include_bytes!("store-v1.db"), include_str!("store-v1.csv"));
    let (_folder, path) = file("h.db", released);
    let mut store = Store::open(&path).unwrap();
    assert_eq!(exported(&store), table);
    assert_eq!(next_order(&store), ["login", "search", "cart"]);
    assert!(std::fs::read(&path).unwrap() == released);

    store.record("7", &[vec![Run::new("login", Failed, 0.5)]], &[]).unwrap();
    let store = Store::open(&path).unwrap();
    assert_eq!(exported(&store), format!("{table}7,login,fail,0.5,,\n"));
    assert_eq!(store.checkpoint(7).unwrap().builds(), 6);
    assert_consistent(&path);
}

#[test]
fn a_store_of_format_2_opens_with_the_same_results() {
    let (_folder, path) = file("h.db", include_bytes!("store-v2.db"));
    let store = Store::open(&path).unwrap();
    assert_eq!(exported(&store), include_str!("store-v2.csv"));
    assert_eq!(next_order(&store.of_variant("linux"))[0], "login");
}
