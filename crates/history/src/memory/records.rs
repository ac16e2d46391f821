//! Every test's record, on the trunk and on other branches.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::blame::blame;
use crate::record::Record;
use crate::{Run, Suite, Verdict};

/// A test that no build has listed for this many builds is forgotten.
const FORGET_AFTER: u32 = 1000;

/// The most branches that are remembered, the latest to be built.
const BRANCHES: usize = 64;

pub(super) type ByTest = IndexMap<Arc<str>, Record, FxBuildHasher>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Records {
    pub(super) trunk: ByTest,
    /// Each other branch's own records, of only the tests that have failed there or were failing on
    /// the trunk. The branch that was built last is last.
    branches: IndexMap<String, ByTest>,
}

impl Records {
    /// The record at a place in the trunk's, as a branch sees it.
    pub(super) fn seen_from<'a>(
        &'a self,
        branch: Option<&str>,
    ) -> impl Fn(usize) -> &'a Record + use<'a> {
        let own = side_branch(branch).and_then(|branch| self.branches.get(branch));
        move |index| {
            let (test, record) = self.trunk.get_index(index).expect("the place was looked up");
            own.and_then(|own| own.get(test)).unwrap_or(record)
        }
    }

    /// The place of a test's record, by its exact name. A test that has just been told apart from
    /// its namesakes, as `title [file]`, starts from the record that they shared.
    pub(super) fn find(&self, test: &str) -> Option<usize> {
        self.trunk.get_index_of(test).or_else(|| {
            let (shared, _) = test.strip_suffix(']')?.rsplit_once(" [")?;
            self.trunk.get_index_of(shared)
        })
    }

    /// Adds the results of the build at position `now`. `changed` has its files' numbers.
    pub(super) fn add(&mut self, suite: &Suite, results: &[Run], changed: &[u32], now: u32) {
        let failures = results.iter().filter(|run| run.verdict == Verdict::Failed).count();
        let branch = side_branch(suite.branch.as_deref());
        let mut on_branch = branch.map(|name| self.branches.shift_remove(name).unwrap_or_default());
        let places: Vec<usize> = results.iter().map(|run| self.place_for(&run.test, now)).collect();
        for (row, (run, place)) in results.iter().zip(places).enumerate() {
            let record = &mut self.trunk[place];
            if let Some(file) = suite.details.get(row).and_then(|detail| detail.file.as_ref()) {
                record.file = Some(file.clone());
            }
            let failed = run.verdict == Verdict::Failed;
            if failed {
                blame(&mut record.files, changed);
            }
            let Some(on_branch) = &mut on_branch else {
                record.add(run, now, failures);
                continue;
            };
            if failed || record.failures.in_last_run() || on_branch.contains_key(&run.test) {
                let diverged = on_branch.entry(run.test.clone()).or_insert_with(|| record.clone());
                diverged.add(run, now, failures);
            }
            record.add_from_other_branch(run, now, failures);
        }
        if let (Some(name), Some(records)) = (branch, on_branch)
            && !records.is_empty()
        {
            self.branches.insert(name.to_owned(), records);
            self.branches.drain(..self.branches.len().saturating_sub(BRANCHES));
        }
        self.trunk.retain(|_, record| now.saturating_sub(record.last_listed) < FORGET_AFTER);
    }

    /// The place of a test's record, which is made if there is none.
    fn place_for(&mut self, test: &Arc<str>, now: u32) -> usize {
        if let Some(place) = self.trunk.get_index_of(test) {
            return place;
        }
        let inherited = self.find(test).map(|place| self.trunk[place].clone());
        self.trunk.insert_full(test.clone(), inherited.unwrap_or_else(|| Record::new(now))).0
    }
}

/// The branch, unless it is the trunk.
fn side_branch(branch: Option<&str>) -> Option<&str> {
    let name = branch?.trim().trim_start_matches("refs/heads/").trim_start_matches("origin/");
    (!["", "main", "master", "trunk"].contains(&name)).then_some(name)
}
