//! A method together with what it has seen.

use std::sync::Arc;

use faultrank_core::{Features, Progress};

use crate::baseline::Rankers;
use crate::history::replay;
use crate::memory::Example;
use crate::trainer::Trainer;
use crate::{
    Baseline, Basis, Build, Builds, Error, Memory, Method, Objective, Order, Snapshot, Suite,
};

/// Orders the next build's tests. Show it each build as that finishes.
pub struct Prioritiser {
    memory: Memory,
    strategy: Strategy,
}

impl Prioritiser {
    /// A prioritiser that has seen nothing yet. It can order tests even so.
    ///
    /// # Errors
    /// If a setting of the method is out of range.
    pub fn new(method: Method) -> Result<Self, Error> {
        Ok(Self { memory: Memory::default(), strategy: Strategy::new(method)? })
    }

    /// A prioritiser that has seen the first `count` builds.
    ///
    /// The default method and the baselines start from a [checkpoint](Builds::checkpoint). A
    /// learned method replays every build.
    ///
    /// # Errors
    /// If a setting is out of range, a build cannot be fetched, or `progress` cancels.
    pub fn after(
        builds: &dyn Builds,
        count: usize,
        method: Method,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut prioritiser = Self::new(method)?;
        if !matches!(prioritiser.strategy, Strategy::Learned(_)) {
            prioritiser.memory = builds.checkpoint(count)?;
        }
        let unseen = prioritiser.memory.builds()..count;
        replay(builds, unseen, progress, |_, build| prioritiser.observe(build))?;
        Ok(prioritiser)
    }

    /// Learns from a finished build.
    ///
    /// # Errors
    /// As [`Memory::observe`].
    pub fn observe(&mut self, build: &Build) -> Result<(), Error> {
        if matches!(self.strategy, Strategy::Learned(_)) && build.has_failure() {
            let example = self.memory.example(build)?;
            self.memory.learn(&example)?;
            return self.strategy.learn(&example, &self.memory);
        }
        self.memory.observe(build)
    }

    /// Orders every test of the suite. A learned method is fitted now, if it has new builds.
    ///
    /// # Errors
    /// If the learner or its ranker fails, or `progress` cancels.
    pub fn order(&mut self, suite: &Suite, progress: &dyn Progress) -> Result<Order, Error> {
        self.strategy.order(&self.memory, suite, self.memory.features(suite)?, progress)
    }

    /// The order that a finished build would have had, with its results beside it.
    pub(crate) fn preview(
        &mut self,
        build: &Build,
        progress: &dyn Progress,
    ) -> Result<Snapshot, Error> {
        let Example { suite, features, results, .. } = self.memory.example(build)?;
        let order = self.strategy.order(&self.memory, &suite, features, progress)?;
        Ok(Snapshot { build: Some(build.id().to_owned()), order, results, changed: suite.changed })
    }

    /// What it knows of the tests.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }
}

/// A method with its own state. Several can share one [`Memory`].
pub(crate) enum Strategy {
    Blend(Objective),
    Baseline(Baseline),
    Learned(Box<Trainer>),
}

impl Strategy {
    pub(crate) fn new(method: Method) -> Result<Self, Error> {
        Ok(match method {
            Method::Blend(objective) => Self::Blend(objective),
            Method::Baseline(baseline) => Self::Baseline(baseline),
            Method::Learned(recipe) => Self::Learned(Box::new(Trainer::new(recipe)?)),
        })
    }

    /// Takes in a build that `memory` has just learned from.
    pub(crate) fn learn(&mut self, example: &Example, memory: &Memory) -> Result<(), Error> {
        match self {
            Self::Learned(trainer) if example.outcome.can_be_ranked() => {
                trainer.add(example, &memory.columns()?)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn order(
        &mut self,
        memory: &Memory,
        suite: &Suite,
        features: Features<'static>,
        progress: &dyn Progress,
    ) -> Result<Order, Error> {
        let blend = |objective| {
            let rankers = Rankers {
                score: Arc::new(memory.experts.ranker(&features, objective)),
                risk: Arc::new(memory.experts.risk(&features)),
                per_cost: objective == Objective::Time,
            };
            (rankers, Basis::Experts(memory.experts.shares(objective)))
        };
        let (rankers, basis) = match self {
            Self::Blend(objective) => blend(*objective),
            Self::Baseline(baseline) => (baseline.rankers(&features), Basis::Rule),
            Self::Learned(trainer) => match trainer.model(features.columns(), progress)? {
                Some((risk, fit)) => {
                    (Rankers::new(risk, trainer.per_cost(), &features), Basis::Model(fit))
                }
                None => blend(Objective::Time),
            },
        };
        let mut order = Order::new(suite.tests.clone(), features, rankers, basis)?;
        order.calibration = matches!(self, Self::Blend(_)).then(|| memory.calibration.clone());
        Ok(order)
    }
}
