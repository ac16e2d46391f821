//! Tests of `faultrank_ci`.

mod changes;
mod junit;
mod lists;
mod producers;
#[cfg(feature = "store")]
mod recording;
mod runners;
#[cfg(feature = "store")]
mod store;
mod tables;

use std::path::PathBuf;

use faultrank_history::Run;
use tempfile::TempDir;

/// A file with this content, and the folder that keeps it alive.
fn file(name: &str, content: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    (folder, path)
}

fn shown<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<String> {
    let time = |run: &Run| run.duration.map_or("-".into(), |time| time.to_string());
    runs.into_iter()
        .map(|run| format!("{} {} {}", run.test, run.verdict.as_str(), time(run)))
        .collect()
}

#[track_caller]
fn assert_says(error: impl ToString, words: &str) {
    let message = error.to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}
