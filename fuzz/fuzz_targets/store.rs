//! The two compact forms in a history store: an entry, and a checkpoint. SQLite reads the rest.

#![no_main]

use std::io::Write;

use faultrank::Silent;
use faultrank::ci::Store;
use faultrank::history::{Build, Builds, Memory, Method, Prioritiser, Run, Verdict};
use faultrank_fuzz::{accepted, file, one_thread};
use flate2::Compression;
use flate2::write::ZlibEncoder;

const STORE: &[u8] = include_bytes!("../../crates/ci/tests/it/store-v2.db");

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    match accepted(Memory::from_bytes(bytes)) {
        Some(memory) => use_checkpoint(memory),
        None => use_as_entry(bytes),
    }
});

fn use_checkpoint(mut memory: Memory) {
    let suite = memory.suite();
    accepted(memory.features(&suite));
    let runs = suite.tests().iter().map(|test| Run::new(test.clone(), Verdict::Failed, 1.0));
    if let Some(build) = accepted(Build::new("next", runs)) {
        accepted(memory.observe(&build));
    }
    accepted(memory.features(&suite));
}

/// Packs the bytes first, since no mutation would get past the checksum.
fn use_as_entry(bytes: &[u8]) {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes).unwrap();
    let path = file("history.db", STORE);
    let connection = rusqlite::Connection::open(&path).unwrap();
    connection.execute_batch("PRAGMA synchronous = OFF; DELETE FROM checkpoints").unwrap();
    connection
        .execute("UPDATE entries SET data = ? WHERE id = 1", [encoder.finish().unwrap()])
        .unwrap();
    drop(connection);

    let store = Store::open(&path).unwrap();
    let replayed = Prioritiser::after(&store, store.ids().len(), Method::default(), &Silent);
    let Some(mut prioritiser) = accepted(replayed) else { return };
    let suite = prioritiser.memory().suite();
    if let Some(order) = accepted(prioritiser.order(&suite, &Silent)) {
        assert_eq!(order.tests().len(), suite.tests().len());
    }
}
