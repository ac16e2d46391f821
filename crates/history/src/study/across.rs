//! The paper's questions across builds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use faultrank_core::Progress;

use super::change::{Move, TestIn, VerdictChange};
use super::questions::Questions;
use super::trend::{Point, Trend, spaced};
use crate::history::replay;
use crate::names::Spellings;
use crate::outcome::Outcome;
use crate::sort::{sort_by_key, sorted_indices};
use crate::{Build, Builds, Error, Method, Prioritiser, Snapshot, Verdict};

/// The most builds at which the model is explained.
const POINTS: usize = 20;

/// The number of tests in the paper's Figure 1.
const FOLLOWED: usize = 10;

/// How the model, and its view of one test, have changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Across {
    /// Each feature's share of the [importance](crate::Order::importances), at up to 20 builds.
    pub drift: Trend,
    /// Each feature's contribution to the test's score, at up to 20 builds that listed it.
    pub contributions: Trend,
    /// Why the test failed in one build and not in another; `None` if its verdict never differed.
    pub verdict_change: Option<VerdictChange>,
    /// Why its position moved; `None` if no earlier build listed it.
    pub movement: Option<Move>,
    /// The paper's Figure 1. For the ten tests that ran most often, and each failing build: the
    /// position in the order by hindsight (failures first, then the shortest), over the number of
    /// tests. Near 0 is first, and 1 is last.
    pub ideal_positions: Trend,
}

impl Across {
    /// `now` is the build at `position`, and `row` is the test in it.
    pub(super) fn new(
        builds: &dyn Builds,
        method: &Method,
        questions: &Questions,
        now: &Snapshot,
        position: usize,
        row: usize,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let test = now.order.test(row);
        let chosen = questions.earlier.as_ref().map(|id| builds.position(id)).transpose()?;
        if let Some(at) = chosen.filter(|&at| at >= position) {
            return Err(Error::NotEarlier { id: builds.ids()[at].clone() });
        }
        let start = position.saturating_sub(questions.span).min(chosen.unwrap_or(position));
        let span = start..builds.ids().len().min(position + 1);
        let scan = Scan::new(builds, span.clone(), test, progress)?;
        if let Some(at) = chosen.filter(|at| !scan.verdicts.contains_key(at)) {
            let place = format!("in build `{}`", builds.ids()[at]);
            return Err(Error::UnknownTest { name: test.to_owned(), place });
        }

        // The positions of the builds that each question needs.
        let listed: Vec<usize> = scan.verdicts.range(..position).map(|(&at, _)| at).collect();
        let for_move = chosen.or(listed.last().copied());
        let for_verdict = scan.change(chosen, position);
        // Before the first build, no feature has a value.
        let first = start.max(1);
        let for_drift = evenly_spaced(&Vec::from_iter(first..=position));
        let listed = listed.into_iter().filter(|&at| at >= first).chain([position]);
        let for_contributions = evenly_spaced(&Vec::from_iter(listed));

        let mut wanted = BTreeSet::new();
        wanted.extend(for_drift.iter().chain(&for_contributions));
        wanted.extend(for_move.iter().chain(for_verdict.iter().flatten()));
        wanted.retain(|&at| at < position);
        let mut snapshots = snapshots(builds, method, wanted, progress)?;
        snapshots.insert(position, now.clone());

        let test_at = |at: usize| -> Result<TestIn<'_>, Error> {
            let snapshot = &snapshots[&at];
            Ok(TestIn { snapshot, row: snapshot.order.row(test)? })
        };
        // A learned method's first orders come from the default, whose scores are not comparable.
        let is_comparable = |at: &usize| {
            discriminant(snapshots[at].order.basis()) == discriminant(now.order.basis())
        };
        let mut drift = Vec::new();
        for at in for_drift.into_iter().filter(is_comparable) {
            if snapshots[&at].order.tests().len() > 0 {
                drift.push(importance_shares(at, &snapshots[&at])?);
            }
        }
        let mut of_test = Vec::new();
        for at in for_contributions.into_iter().filter(is_comparable) {
            of_test.push(contributions(at, test_at(at)?)?);
        }
        let verdict_change = match for_verdict {
            Some([from, to]) => Some(VerdictChange::new(test_at(from)?, test_at(to)?)?),
            None => None,
        };
        let movement = match for_move {
            Some(from) => Some(Move::new(test_at(from)?, TestIn { snapshot: now, row })?),
            None => None,
        };
        Ok(Self {
            drift: Trend::new(drift).largest_first(),
            contributions: Trend::new(of_test).largest_first(),
            verdict_change,
            movement,
            ideal_positions: scan.ideal_positions(builds, progress)?,
        })
    }
}

/// Up to [`POINTS`] of the positions, from the first to the last.
fn evenly_spaced(positions: &[usize]) -> Vec<usize> {
    spaced(positions.len(), POINTS).map(|index| positions[index]).collect()
}

/// What one pass over the span finds without any model.
struct Scan {
    span: Range<usize>,
    /// The test's verdict in each build that listed it.
    verdicts: BTreeMap<usize, Verdict>,
    /// How many builds ran each test.
    runs: HashMap<Arc<str>, usize>,
}

impl Scan {
    fn new(
        builds: &dyn Builds,
        span: Range<usize>,
        test: &str,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (mut verdicts, mut runs) = (BTreeMap::new(), HashMap::new());
        replay(builds, span.clone(), progress, |position, build| {
            let (suite, results) = build.split();
            verdicts.extend(
                Spellings::row(&suite.tests, test).map(|row| (position, results[row].verdict)),
            );
            for run in results.into_iter().filter(|run| run.verdict != Verdict::Skipped) {
                *runs.entry(run.test).or_insert(0) += 1;
            }
            Ok(())
        })?;
        Ok(Self { span, verdicts, runs })
    }

    /// Two builds in which the test's verdicts differ: the chosen one and the one at `position`, or
    /// else the latest two in a row.
    fn change(&self, chosen: Option<usize>, position: usize) -> Option<[usize; 2]> {
        let mut failed_at = Vec::new();
        for (&at, &verdict) in &self.verdicts {
            let is_asked_about = chosen.is_none_or(|chosen| at == chosen || at == position);
            if is_asked_about && verdict != Verdict::Skipped {
                failed_at.push((at, verdict == Verdict::Failed));
            }
        }
        let mut neighbours = failed_at.array_windows();
        let [(earlier, _), (later, _)] = neighbours.rfind(|[(_, a), (_, b)]| a != b)?;
        Some([*earlier, *later])
    }

    fn ideal_positions(
        &self,
        builds: &dyn Builds,
        progress: &dyn Progress,
    ) -> Result<Trend, Error> {
        let counts: Vec<_> = self.runs.iter().map(|(test, &runs)| (Reverse(runs), test)).collect();
        let most_run_first = sorted_indices(counts.len(), &|a, b| counts[a].cmp(&counts[b]));
        let tests: Vec<&Arc<str>> =
            most_run_first.into_iter().take(FOLLOWED).map(|index| counts[index].1).collect();
        let mut points = Vec::new();
        replay(builds, self.span.clone(), progress, |position, build| {
            if build.has_failure() {
                let values = relative_ideal_positions(build, &tests);
                points.push(Point { position, build: build.id().to_owned(), values });
            }
            Ok(())
        })?;
        let mut trend = Trend::new(points);
        sort_by_key(&mut trend.series, |series| {
            tests.iter().position(|&test| **test == series.name)
        });
        Ok(trend)
    }
}

/// For each of the tests that ran, its position in the order by hindsight over the number of tests.
fn relative_ideal_positions(build: &Build, tests: &[&Arc<str>]) -> Vec<(String, f64)> {
    let (_, results) = build.split();
    let outcome = Outcome::new(&results, |_| false);
    let order = outcome.ideal_order();
    let mut positions = Vec::new();
    for &test in tests {
        if let Some(position) = order.iter().position(|&at| results[outcome.rows[at]].test == *test)
        {
            positions.push((test.to_string(), (position + 1) as f64 / order.len() as f64));
        }
    }
    positions
}

/// The order that each of the wanted builds would have had.
fn snapshots(
    builds: &dyn Builds,
    method: &Method,
    wanted: BTreeSet<usize>,
    progress: &dyn Progress,
) -> Result<BTreeMap<usize, Snapshot>, Error> {
    let mut snapshots = BTreeMap::new();
    if let Some((&first, &last)) = wanted.first().zip(wanted.last()) {
        let mut prioritiser = Prioritiser::after(builds, first, method.clone(), progress)?;
        replay(builds, first..last + 1, progress, |position, build| {
            if wanted.contains(&position) {
                snapshots.insert(position, prioritiser.preview(build, progress)?);
            }
            prioritiser.observe(build)
        })?;
    }
    Ok(snapshots)
}

fn importance_shares(at: usize, snapshot: &Snapshot) -> Result<Point, Error> {
    let importances = snapshot.order.importances()?;
    let total = importances.values().iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let shares = importances.values().iter().map(|value| value / total);
    let values = importances.columns().names().map(String::from).zip(shares).collect();
    Ok(Point { position: at, build: snapshot.label().into(), values })
}

fn contributions(at: usize, TestIn { snapshot, row }: TestIn<'_>) -> Result<Point, Error> {
    let explanation = snapshot.order.explain(&[row])?.remove(0);
    let parts = explanation.contributions().map(|part| (part.name.into(), part.amount));
    Ok(Point { position: at, build: snapshot.label().into(), values: parts.collect() })
}
