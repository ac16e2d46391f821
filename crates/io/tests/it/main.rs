//! Tests of the shared readers and writers.

mod arrays;
mod classifiers;
mod formats;
mod joins;
mod originals;
mod roles;
mod sheets;
mod suites;
mod tables;
mod writing;

use std::io::Write;

use faultrank_io::{ClassifierData, ClassifierFiles, Error, OutputFormat, OutputKind};
use faultrank_tables::Records;
use tempfile::NamedTempFile;

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

fn csv(records: &Records<'_>) -> String {
    let mut bytes = Vec::new();
    OutputFormat::Csv.write(records, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Reads logits and labels with this content, after `adjust` has set any options.
fn classifier(
    logits: &str,
    labels: Option<&str>,
    adjust: impl FnOnce(&mut ClassifierFiles),
) -> Result<ClassifierData, Error> {
    let (logits, labels) = (file(logits), labels.map(file));
    let mut files = ClassifierFiles::new(logits.path(), OutputKind::Logits);
    files.labels = labels.as_ref().map(|labels| labels.path().into());
    adjust(&mut files);
    files.read()
}

/// A header, and a line for each of `rows`.
fn lines(
    header: &str,
    rows: impl IntoIterator<Item = usize>,
    line: impl Fn(usize) -> String,
) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("not refused for {words:?}")).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
