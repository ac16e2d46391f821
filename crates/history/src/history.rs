//! Builds in the order in which they happened.

use std::borrow::Cow;

use faultrank_core::Progress;
use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::sequence::check_unambiguous;
use crate::{Build, Error, Memory, sort_builds};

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

impl Memory {
    /// The memory of the first `count` builds, replayed from the nearest checkpoint.
    ///
    /// # Errors
    /// If a build cannot be fetched, or `progress` cancels.
    pub fn of(builds: &dyn Builds, count: usize, progress: &dyn Progress) -> Result<Self, Error> {
        let mut memory = builds.checkpoint(count)?;
        replay(builds, memory.builds()..count, progress, |_, build| memory.observe(build))?;
        Ok(memory)
    }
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
    /// As [`Build::append`], or if the ids are dates whose order depends on which of day and month
    /// comes first.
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
        let ids: Vec<String> = builds.iter().map(|build| build.id().to_owned()).collect();
        check_unambiguous(&ids)?;
        Ok(Self { ids, builds })
    }

    /// The history as one leg of a matrix sees it: from its first build on, without the runs of
    /// other legs. A new leg thus starts from what all the others have shown.
    #[must_use]
    pub fn of_variant(mut self, variant: &str) -> Self {
        for build in self.builds.iter_mut().skip_while(|build| !build.has_variant(variant)) {
            let is_seen = |&row: &usize| {
                build.detail(row).variant.as_deref().is_none_or(|own| own == variant)
            };
            *build = build.select(&Vec::from_iter((0..build.runs().len()).filter(is_seen)));
        }
        self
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
