//! Replaying a history to see how each method would have done.

mod scorecard;
mod subsets;

use std::fmt;

use faultrank_core::{Progress, seeded};
use rand::seq::SliceRandom;
use serde::Serialize;

use self::scorecard::Tally;
pub use self::scorecard::{Quality, Scorecard};
pub use self::subsets::SubsetScore;
use self::subsets::{SubsetTally, Subsets};
use crate::history::replay;
use crate::memory::Example;
use crate::prioritiser::Strategy;
use crate::{
    Builds, Confidence, Error, Memory, Method, Objective, Order, Prioritiser, Withheld, parallel,
};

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
    /// Also score the default method's subsets, at this confidence and at others from 50% to 98%.
    /// It must then be the first of the methods.
    pub confidence: Option<Confidence>,
}

impl Default for Backtest {
    /// Every built-in method, scored on the last 30% of the builds. Learned methods are fitted again
    /// whenever the failing builds have grown by a tenth.
    fn default() -> Self {
        let methods = Method::all().into_iter().map(|m| m.with_refit_growth(0.1)).collect();
        Self { methods, warm_up: 0.7, seed: 0, confidence: None }
    }
}

/// What a [`Backtest`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Replayed {
    /// A scorecard for each method, and then for two yardsticks: a `random` order, and the `optimal`
    /// one, which has the failures first and the shortest of them first.
    pub cards: Vec<Scorecard>,
    /// The confidence that was asked for.
    pub confidence: Option<Confidence>,
    /// How subsets did, from the lowest confidence up; empty if none was asked for.
    pub subsets: Vec<SubsetScore>,
    /// The user's own columns that were [withheld](Memory::withheld) at the end.
    pub withheld: Vec<(String, Withheld)>,
}

impl Replayed {
    /// How the subsets did at the confidence that was asked for.
    pub fn subset(&self) -> Option<&SubsetScore> {
        self.subsets.iter().find(|score| Some(score.confidence) == self.confidence)
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Scorecard { method, all, .. } in &self.cards {
            match all {
                Some(Quality { apfdc, apfd, .. }) => {
                    writeln!(f, "{method}: APFDc {apfdc:.3}, APFD {apfd:.3}")?
                }
                None => writeln!(f, "{method}: no failing build to score")?,
            }
        }
        Ok(())
    }
}

impl Backtest {
    /// The same with a confidence of 90%, if it has none and its first method can have one.
    #[must_use]
    pub fn with_subsets(self) -> Self {
        let is_calibrated = matches!(self.methods.first(), Some(Method::Blend(_)));
        let usual = Confidence::new(0.9).ok().filter(|_| is_calibrated);
        Self { confidence: self.confidence.or(usual), ..self }
    }

    /// Replays the history once, for all the methods together.
    ///
    /// # Errors
    /// If a setting is out of range, a build cannot be fetched, a learner fails, or `progress`
    /// cancels.
    pub fn run(&self, builds: &dyn Builds, progress: &dyn Progress) -> Result<Replayed, Error> {
        let is_valid = (0.0..1.0).contains(&self.warm_up);
        let expected = "from 0 to below 1";
        faultrank_core::Error::check_setting("warm_up", self.warm_up, expected, is_valid)?;
        if self.confidence.is_some() && !matches!(self.methods.first(), Some(Method::Blend(_))) {
            return Err(Error::Uncalibrated);
        }
        let count = builds.ids().len();
        let first_scored = (self.warm_up * count as f64 + 1e-9) as usize;
        let methods = self.methods.iter().cloned();
        let mut strategies = methods.map(Strategy::new).collect::<Result<Vec<_>, _>>()?;
        // One for each method, and two for the yardsticks.
        let mut tallies = vec![Tally::default(); strategies.len() + 2];
        let mut subsets = self.confidence.map(SubsetTally::new).transpose()?;
        let mut memory = builds.checkpoint(0)?;
        replay(builds, 0..count, progress, |position, build| {
            let is_scored = position >= first_scored;
            let needs_features = build.has_failure() || (is_scored && subsets.is_some());
            if !needs_features {
                return memory.observe(build);
            }
            let example = memory.example(build)?;
            let Example { suite, features, outcome, .. } = &example;
            let fitting = within_build(progress, position, count);
            if is_scored && outcome.can_be_ranked() {
                let orders = self.all_orders(&mut strategies, &memory, &example, &fitting)?;
                let entries = tallies.iter_mut().zip(orders);
                let added =
                    parallel::map(entries, |(tally, order)| tally.add(build, outcome, &order));
                added.into_iter().collect::<Result<(), _>>()?;
            }
            if let Some(tally) = subsets.as_mut().filter(|_| is_scored && outcome.rows.len() > 1) {
                let mut default = Strategy::Blend(Objective::Time);
                let order = default.order(&memory, suite, features.clone(), &fitting)?;
                tally.add(&Subsets::new(&order, position)?, outcome)?;
            }
            memory.learn(&example)?;
            strategies.iter_mut().try_for_each(|strategy| strategy.learn(&example, &memory))
        })?;
        let names = self.methods.iter().map(Method::name).chain(["random", "optimal"]);
        Ok(Replayed {
            cards: names.zip(tallies).map(|(name, tally)| tally.finish(name)).collect(),
            confidence: self.confidence,
            subsets: subsets.map(SubsetTally::finish).unwrap_or_default(),
            withheld: memory.withheld(),
        })
    }

    /// Each method's order and the yardsticks', as positions among the tests that ran.
    fn all_orders(
        &self,
        strategies: &mut [Strategy],
        memory: &Memory,
        Example { suite, features, outcome, .. }: &Example,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let order = |strategy: &mut Strategy| {
            let order = strategy.order(memory, suite, features.clone(), progress)?;
            let rows = order.ranking().order().iter();
            Ok(rows.filter_map(|row| outcome.rows.binary_search(row).ok()).collect())
        };
        let mut orders =
            parallel::map(strategies, order).into_iter().collect::<Result<Vec<_>, Error>>()?;
        let mut random: Vec<usize> = (0..outcome.rows.len()).collect();
        random.shuffle(&mut seeded(self.seed, memory.builds() as u64));
        orders.extend([random, outcome.ideal_order()]);
        Ok(orders)
    }
}

/// Lets a fit be cancelled, while the caller goes on hearing of the replay as a whole.
fn within_build(progress: &dyn Progress, position: usize, count: usize) -> impl Progress {
    move |_: &str, _, _| progress.report("replaying builds", position, count)
}

/// Hands `visit` each build's id, the order that a method would have given it, and whether each
/// row would have run at this confidence. Without one, all would.
///
/// # Errors
/// If a build cannot be fetched, the learner or `visit` fails, a confidence is asked of another
/// method than the default, or `progress` cancels.
pub fn replay_subsets(
    builds: &dyn Builds,
    method: Method,
    confidence: Option<Confidence>,
    progress: &dyn Progress,
    mut visit: impl FnMut(&str, &Order, &[bool]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut prioritiser = Prioritiser::after(builds, 0, method, progress)?;
    let count = builds.ids().len();
    replay(builds, 0..count, progress, |position, build| {
        let order = prioritiser.preview(build, &within_build(progress, position, count))?.order;
        let selected = match confidence {
            Some(confidence) => Subsets::new(&order, position)?.select(confidence)?,
            None => vec![true; order.tests().len()],
        };
        visit(build.id(), &order, &selected)?;
        prioritiser.observe(build)
    })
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
    replay_subsets(builds, method, None, progress, |build, order, _| visit(build, order))
}
