//! Builds in the order in which they happened.

use std::borrow::Cow;
use std::cmp::Ordering;

use faultrank_core::Progress;
use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::{Build, Error, Memory};

/// Builds, oldest first, wherever they are kept. They are fetched one at a time, so a store need
/// not fit in memory.
pub trait Builds {
    /// Each build's id, oldest first.
    fn ids(&self) -> &[String];

    /// The build at a position in [`ids`](Self::ids).
    ///
    /// # Errors
    /// If it cannot be fetched. Return your own error as [`Error::Source`].
    fn build(&self, position: usize) -> Result<Cow<'_, Build>, Error>;

    /// A saved memory of at most the first `count` builds, from which a replay can start.
    ///
    /// # Errors
    /// If it cannot be fetched.
    fn checkpoint(&self, count: usize) -> Result<Memory, Error> {
        let _ = count;
        Ok(Memory::default())
    }

    /// The position of the build with this id.
    ///
    /// # Errors
    /// If there is none.
    fn position(&self, id: &str) -> Result<usize, Error> {
        let position = self.ids().iter().position(|own| own == id);
        position.ok_or_else(|| Error::UnknownBuild { id: id.to_owned() })
    }

    /// The number of builds that come before the one with this id, recorded yet or not.
    fn count_before(&self, id: &str) -> usize {
        self.position(id).unwrap_or_else(|_| {
            let mut ids: Vec<&str> = self.ids().iter().map(String::as_str).chain([id]).collect();
            sort_builds(&mut ids, |id| id);
            ids.iter().take_while(|&&own| own != id).count()
        })
    }
}

/// Puts builds that are in order of first appearance into the order in which they happened: by
/// number if every id is a number, and otherwise as they are.
///
/// The digits after a point are decimals, unless an id such as `20240131.10` shows by its last 0
/// that they are a counter. Then `.9` comes before `.10`.
pub fn sort_builds<T>(builds: &mut [T], id: impl Fn(&T) -> &str) {
    let parts = || builds.iter().map(|build| split_at_point(id(build)));
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if parts().all(|(whole, tail)| are_digits(whole) && are_digits(tail)) {
        let has_counters = parts().any(|(_, tail)| tail.len() > 1 && tail.ends_with('0'));
        builds.sort_by(|a, b| compare_numbers(id(a), id(b), has_counters));
    }
}

fn split_at_point(id: &str) -> (&str, &str) {
    id.split_once('.').unwrap_or((id, ""))
}

/// Compares two numbers exactly, however long they are.
fn compare_numbers(a: &str, b: &str, has_counters: bool) -> Ordering {
    let compare_whole = |a: &str, b: &str| {
        let (a, b) = (a.trim_start_matches('0'), b.trim_start_matches('0'));
        (a.len(), a).cmp(&(b.len(), b))
    };
    let ((a, a_tail), (b, b_tail)) = (split_at_point(a), split_at_point(b));
    let by_tail = if has_counters { compare_whole(a_tail, b_tail) } else { a_tail.cmp(b_tail) };
    compare_whole(a, b).then(by_tail)
}

/// Hands each build in a range of positions to `visit`, oldest first.
pub(crate) fn replay(
    builds: &dyn Builds,
    positions: std::ops::Range<usize>,
    progress: &dyn Progress,
    mut visit: impl FnMut(usize, &Build) -> Result<(), Error>,
) -> Result<(), Error> {
    for (done, position) in positions.clone().enumerate() {
        visit(position, &*builds.build(position)?)?;
        progress.report("replaying builds", done + 1, positions.len())?;
    }
    Ok(())
}

/// [`Builds`] in memory.
#[derive(Clone, Debug, Default)]
pub struct History {
    ids: Vec<String>,
    builds: Vec<Build>,
}

impl History {
    /// A history in the order of [`sort_builds`]. Builds with the same id are shards of one.
    ///
    /// # Errors
    /// As [`Build::append`].
    pub fn new(builds: impl IntoIterator<Item = Build>) -> Result<Self, Error> {
        let mut by_id = IndexMap::<String, Build>::new();
        for build in builds {
            match by_id.entry(build.id().to_owned()) {
                Entry::Occupied(mut known) => known.get_mut().append(build)?,
                Entry::Vacant(slot) => drop(slot.insert(build)),
            }
        }
        let mut builds: Vec<Build> = by_id.into_values().collect();
        sort_builds(&mut builds, Build::id);
        Ok(Self { ids: builds.iter().map(|build| build.id().to_owned()).collect(), builds })
    }

    /// The builds, oldest first.
    pub fn builds(&self) -> &[Build] {
        &self.builds
    }
}

impl Builds for History {
    fn ids(&self) -> &[String] {
        &self.ids
    }

    fn build(&self, position: usize) -> Result<Cow<'_, Build>, Error> {
        let build = self.builds.get(position).map(Cow::Borrowed);
        build.ok_or_else(|| Error::UnknownBuild { id: format!("at position {position}") })
    }
}
