//! Finds the files in which tests are written.

use std::collections::BTreeMap;
use std::path::Path;

use faultrank_history::{Locator, SourceFile, is_source_path};
use faultrank_io::read_text;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

/// The most entries of a folder's tree that are looked at, and the largest file that is read.
const MAX_ENTRIES: usize = 200_000;
const MAX_BYTES: u64 = 1 << 20;

/// The sources below `folder` of those tests that can be found. Each test comes with its file, if a
/// report has named that. A test whose file cannot be read is judged by its name alone.
pub(super) fn find_sources(folder: &Path, tests: &[(&str, Option<&str>)]) -> Vec<SourceFile> {
    let paths = source_paths(folder);
    let locator = Locator::new(&paths);
    let places = tests.par_iter().map(|&(test, file)| locator.locate(test, file));
    let mut rows_by_path = BTreeMap::<usize, Vec<usize>>::new();
    for (row, place) in places.collect::<Vec<_>>().into_iter().enumerate() {
        // A Go test's name tells only its package, and not which of its files it is in.
        if let Some(place) = place.filter(|&place| !paths[place].ends_with(".go")) {
            rows_by_path.entry(place).or_default().push(row);
        }
    }
    let read = |(place, rows): (usize, Vec<usize>)| {
        let text = read_text(folder.join(&paths[place]), MAX_BYTES).ok()?;
        Some(SourceFile { text, rows })
    };
    rows_by_path.into_par_iter().filter_map(read).collect()
}

fn source_paths(folder: &Path) -> Vec<String> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_own);
    let files = walk.flatten().take(MAX_ENTRIES).filter(|entry| entry.file_type().is_file());
    let relative = |file: DirEntry| Some(file.path().strip_prefix(folder).ok()?.to_str()?.into());
    files.filter_map(relative).filter(|path: &String| is_source_path(path)).collect()
}

/// Whether an entry is the project's own, and not hidden, installed or built.
fn is_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_foreign = name.starts_with('.')
        || ["node_modules", "target", "vendor", "site-packages", "__pycache__"].contains(&&*name);
    entry.depth() == 0 || !is_foreign
}
