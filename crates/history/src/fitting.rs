//! Fits the default method's starting weights to other projects' histories.

use faultrank_core::Progress;

use crate::blend::{FailingBuild, StartingWeights};
use crate::history::replay;
use crate::{Builds, Error, Memory};

/// A project's failing builds, ready for [`StartingWeights::fit`].
pub struct FailingBuilds(Vec<FailingBuild>);

impl FailingBuilds {
    /// Replays a history.
    ///
    /// # Errors
    /// If a build cannot be fetched, or `progress` cancels.
    pub fn of(builds: &dyn Builds, progress: &dyn Progress) -> Result<Self, Error> {
        let mut memory = Memory::default();
        let mut failing = Vec::new();
        replay(builds, 0..builds.ids().len(), progress, |_, build| {
            if !build.has_failure() {
                return memory.observe(build);
            }
            let example = memory.example(build)?;
            if example.outcome.can_be_ranked() {
                failing.push(FailingBuild::new(&example.features, &example.outcome));
            }
            memory.learn(&example)
        })?;
        Ok(Self(failing))
    }
}

impl StartingWeights {
    /// The weights that best foretell these projects' failures. Use them through
    /// [`Memory::starting_from`].
    ///
    /// # Errors
    /// If `progress` cancels.
    pub fn fit(projects: &[&FailingBuilds], progress: &dyn Progress) -> Result<Self, Error> {
        let projects: Vec<&[FailingBuild]> = projects.iter().map(|project| &*project.0).collect();
        Ok(Self::fit_to(&projects, progress)?)
    }
}
