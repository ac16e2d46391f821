//! Replaying a history to see how each method would have done.

use faultrank_core::{Progress, Silent, seeded};
use faultrank_stats::{apfd, apfdc, defined, time_to_first_failure};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::history::replay;
use crate::memory::Lesson;
use crate::outcome::Outcome;
use crate::prioritiser::Strategy;
use crate::{Build, Builds, Error, Memory, Method, Order, Prioritiser, Withheld};

/// The steps of [`Quality::caught`]: one for each percent of a build's time.
const STEPS: usize = 100;

/// Settings for replaying a history forward in time.
///
/// Each order sees earlier builds only, and is judged by the build's true verdicts and durations.
#[derive(Clone, Debug)]
pub struct Backtest {
    /// The methods to compare.
    pub methods: Vec<Method>,
    /// The share of the builds, the earliest ones, that is learned from but not scored.
    pub warm_up: f64,
    /// Seeds the `random` order.
    pub seed: u64,
}

impl Default for Backtest {
    /// Every built-in method, scored on the last 30% of the builds. Learned methods are fitted again
    /// whenever the failing builds have grown by a tenth.
    fn default() -> Self {
        let methods = Method::all().into_iter().map(|m| m.with_refit_growth(0.1)).collect();
        Self { methods, warm_up: 0.7, seed: 0 }
    }
}

/// What a [`Backtest`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Replayed {
    /// A scorecard for each method, and then for two yardsticks: a `random` order, and the `optimal`
    /// one, which has the failures first and the shortest of them first.
    pub cards: Vec<Scorecard>,
    /// The user's own columns that were [withheld](Memory::withheld) at the end.
    pub withheld: Vec<(String, Withheld)>,
}

/// How one method did.
#[derive(Clone, Debug, PartialEq)]
pub struct Scorecard {
    /// The method's name.
    pub method: String,
    /// Over all failures. `None` if no scored build has a failure and a second test.
    pub all: Option<Quality>,
    /// Over the failures of tests whose previous run did not fail; other failures count as passes.
    /// These are the ones that nobody knows about yet, and by far the harder to foresee.
    pub new: Option<Quality>,
    /// Each scored build's id and APFDc.
    pub by_build: Vec<(String, f64)>,
}

/// Means over the builds that have a failure and at least two tests.
#[derive(Clone, Debug, PartialEq)]
pub struct Quality {
    /// The number of those builds.
    pub builds: usize,
    /// [APFD](faultrank_stats::apfd); higher is better.
    pub apfd: f64,
    /// [APFDc](faultrank_stats::apfdc); higher is better.
    pub apfdc: f64,
    /// The time until the first failing test ends, in the history's unit; lower is better.
    pub time_to_first_failure: f64,
    /// The same as a share of its build's whole time.
    pub share_to_first_failure: f64,
    /// The share of the failures that have ended after 0%, 1%, …, 100% of their build's time.
    pub caught: Vec<f64>,
}

impl Backtest {
    /// Replays the history once, for all the methods together.
    ///
    /// # Errors
    /// If a setting is out of range, a build cannot be fetched, a learner fails, or `progress`
    /// cancels.
    pub fn run(&self, builds: &dyn Builds, progress: &dyn Progress) -> Result<Replayed, Error> {
        let is_valid = (0.0..1.0).contains(&self.warm_up);
        faultrank_core::Error::check_setting(
            "warm_up",
            self.warm_up,
            "from 0 to below 1",
            is_valid,
        )?;
        let count = builds.ids().len();
        let first_scored = (self.warm_up * count as f64 + 1e-9) as usize;
        let methods = self.methods.iter().cloned();
        let mut strategies = methods.map(Strategy::new).collect::<Result<Vec<_>, _>>()?;
        let mut tallies = vec![Tally::default(); strategies.len() + 2];
        let mut memory = Memory::default();
        replay(builds, 0..count, progress, |position, build| {
            if !build.has_failure() {
                return memory.observe(build);
            }
            let lesson = memory.lesson(build)?;
            if position >= first_scored && lesson.outcome.is_telling() {
                let orders = self.all_orders(&mut strategies, &memory, &lesson)?;
                let entries = tallies.par_iter_mut().zip(orders);
                entries.try_for_each(|(tally, order)| tally.add(build, &lesson.outcome, &order))?;
            }
            memory.learn(&lesson)?;
            strategies.iter_mut().try_for_each(|strategy| strategy.learn(&lesson, &memory))
        })?;
        let names = self.methods.iter().map(Method::name).chain(["random", "optimal"]);
        let cards = names.zip(tallies).map(|(name, tally)| tally.finish(name)).collect();
        Ok(Replayed { cards, withheld: memory.withheld() })
    }

    /// Each method's order and the yardsticks', as positions among the tests that ran.
    fn all_orders(
        &self,
        strategies: &mut [Strategy],
        memory: &Memory,
        Lesson { suite, features, outcome, .. }: &Lesson,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let order = |strategy: &mut Strategy| {
            let order = strategy.order(memory, suite, features.clone(), &Silent)?;
            let rows = order.ranking().order().iter();
            Ok(rows.filter_map(|row| outcome.rows.binary_search(row).ok()).collect())
        };
        let mut orders = strategies.par_iter_mut().map(order).collect::<Result<Vec<_>, Error>>()?;
        let mut random: Vec<usize> = (0..outcome.rows.len()).collect();
        random.shuffle(&mut seeded(self.seed, memory.builds() as u64));
        orders.extend([random, outcome.ideal_order()]);
        Ok(orders)
    }
}

/// Hands `visit` each build's id, and the order that a method would have given it.
///
/// # Errors
/// If a build cannot be fetched, the learner or `visit` fails, or `progress` cancels.
pub fn replay_orders(
    builds: &dyn Builds,
    method: Method,
    progress: &dyn Progress,
    mut visit: impl FnMut(&str, &Order) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut prioritiser = Prioritiser::new(method)?;
    replay(builds, 0..builds.ids().len(), progress, |_, build| {
        visit(build.id(), &prioritiser.preview(build, &Silent)?.order)?;
        prioritiser.observe(build)
    })
}

/// Each scored build's own quality.
#[derive(Clone, Default)]
struct Tally {
    all: Vec<Quality>,
    new: Vec<Quality>,
    ids: Vec<String>,
}

impl Tally {
    fn add(&mut self, build: &Build, outcome: &Outcome, order: &[usize]) -> Result<(), Error> {
        let Outcome { failed, failed_before, durations, .. } = outcome;
        let newly: Vec<bool> =
            failed.iter().zip(failed_before).map(|(now, was)| now & !was).collect();
        self.all.push(Quality::of(failed, durations, order)?);
        self.new.extend(defined(Quality::of(&newly, durations, order))?);
        self.ids.push(build.id().to_owned());
        Ok(())
    }

    fn finish(self, method: &str) -> Scorecard {
        Scorecard {
            method: method.to_owned(),
            all: Quality::mean(&self.all),
            new: Quality::mean(&self.new),
            by_build: self.ids.into_iter().zip(self.all.iter().map(|own| own.apfdc)).collect(),
        }
    }
}

impl Quality {
    fn of(
        failed: &[bool],
        durations: &[f64],
        order: &[usize],
    ) -> Result<Self, faultrank_stats::Error> {
        let time_to_first_failure = time_to_first_failure(failed, durations, order)?;
        let (mut total, mut ends) = (0.0, Vec::new());
        for &test in order {
            total += durations[test];
            ends.extend(failed[test].then_some(total));
        }
        let ended = |step| ends.partition_point(|&end| end / total <= step as f64 / STEPS as f64);
        Ok(Self {
            builds: 1,
            apfd: apfd(failed, order)?,
            apfdc: apfdc(failed, durations, order)?,
            time_to_first_failure,
            share_to_first_failure: time_to_first_failure / total,
            caught: (0..=STEPS).map(|step| ended(step) as f64 / ends.len() as f64).collect(),
        })
    }

    fn mean(builds: &[Self]) -> Option<Self> {
        let mean =
            |of: &dyn Fn(&Self) -> f64| builds.iter().map(of).sum::<f64>() / builds.len() as f64;
        (!builds.is_empty()).then(|| Self {
            builds: builds.len(),
            apfd: mean(&|own| own.apfd),
            apfdc: mean(&|own| own.apfdc),
            time_to_first_failure: mean(&|own| own.time_to_first_failure),
            share_to_first_failure: mean(&|own| own.share_to_first_failure),
            caught: (0..=STEPS).map(|step| mean(&|own| own.caught[step])).collect(),
        })
    }
}
