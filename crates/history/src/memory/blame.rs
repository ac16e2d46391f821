//! Which files had changed when a test failed.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::sort::sort_by_key;

/// A change to more files than this, such as a reformatting, ties none of them to a failure.
const MAX_CHANGED_FILES: usize = 200;

/// The most files remembered for one test.
const FILES_PER_TEST: usize = 64;

/// How many builds changed each file. A file's number is its place here.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileCounts(IndexMap<String, u32>);

impl FileCounts {
    /// Counts a build's changes, and returns the files' numbers.
    pub(crate) fn add(&mut self, changed: &[String]) -> Vec<u32> {
        let count = |path: &String| {
            let entry = self.0.entry(path.clone());
            let number = entry.index() as u32;
            let count = entry.or_insert(0);
            *count = count.saturating_add(1);
            number
        };
        if changed.len() > MAX_CHANGED_FILES {
            Vec::new()
        } else {
            changed.iter().map(count).collect()
        }
    }

    /// A function from a test's files to its highest failures / (changes + 1) among `changed`.
    pub(crate) fn failure_rate(&self, changed: &[String]) -> impl Fn(&[(u32, u32)]) -> f64 {
        let known = changed.iter().filter_map(|path| self.0.get_full(path));
        let changes: HashMap<u32, f64> =
            known.map(|(number, _, &count)| (number as u32, count.into())).collect();
        move |files| {
            let rate = |&(file, failures): &(u32, u32)| {
                Some(f64::from(failures) / (changes.get(&file)? + 1.0))
            };
            files.iter().filter_map(rate).fold(0.0, f64::max)
        }
    }
}

/// Counts a failure against each changed file, keeping the most frequent and then the newest.
pub(crate) fn blame(files: &mut Vec<(u32, u32)>, changed: &[u32]) {
    let mut new = Vec::new();
    for &file in changed {
        match files.iter_mut().find(|(known, _)| *known == file) {
            Some((_, failures)) => *failures = failures.saturating_add(1),
            None => new.push((file, 1)),
        }
    }
    files.splice(..0, new);
    sort_by_key(files, |&(_, failures)| Reverse(failures));
    files.truncate(FILES_PER_TEST);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frequent_file_outlasts_a_crowd_of_new_ones() {
        let mut files = vec![(7, 2)];
        blame(&mut files, &Vec::from_iter(100..300));
        assert_eq!((files.len(), files[0]), (FILES_PER_TEST, (7, 2)));
    }
}
