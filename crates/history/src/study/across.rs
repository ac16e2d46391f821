//! The paper's questions across builds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use faultrank_core::Progress;

use super::change::{Move, Sighting, VerdictChange};
use super::questions::Questions;
use super::trend::{Point, Trend, spaced};
use crate::history::replay;
use crate::names::Spellings;
use crate::outcome::Outcome;
use crate::{Builds, Error, Method, Prioritiser, Snapshot, Verdict};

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

        let listed: Vec<usize> = scan.verdicts.range(..position).map(|(&at, _)| at).collect();
        let before = chosen.or(listed.last().copied());
        let change = scan.change(chosen, position);
        // Before the first build, no feature has a value.
        let informed = start.max(1);
        let for_drift: Vec<usize> =
            spaced(position + 1 - informed, POINTS).map(|step| informed + step).collect();
        let listed: Vec<usize> =
            listed.into_iter().filter(|&at| at >= informed).chain([position]).collect();
        let for_test: Vec<usize> = spaced(listed.len(), POINTS).map(|step| listed[step]).collect();
        let wanted =
            for_drift.iter().chain(&for_test).chain(&before).chain(change.iter().flatten());
        let wanted = wanted.copied().filter(|&at| at < position).collect();
        let mut snapshots = snapshots(builds, method, wanted, progress)?;
        snapshots.insert(position, now.clone());

        let sighting =
            |at: usize| Ok::<_, Error>((&snapshots[&at], snapshots[&at].order.row(test)?));
        // A learned method's first orders come from the default, whose scores are not comparable.
        let is_alike = |at: &usize| {
            discriminant(snapshots[at].order.basis()) == discriminant(now.order.basis())
        };
        let drift = for_drift.into_iter().filter(is_alike);
        let drift = drift.filter(|at| snapshots[at].order.tests().len() > 0);
        let drift = drift.map(|at| importance_shares(at, &snapshots[&at]));
        let own = for_test.into_iter().filter(is_alike).map(|at| contributions(at, sighting(at)?));
        let change = change.map(|[from, to]| VerdictChange::new(sighting(from)?, sighting(to)?));
        Ok(Self {
            drift: Trend::new(drift.collect::<Result<_, _>>()?).largest_first(),
            contributions: Trend::new(own.collect::<Result<_, _>>()?).largest_first(),
            verdict_change: change.transpose()?,
            movement: before.map(|at| Move::new(sighting(at)?, (now, row))).transpose()?,
            ideal_positions: scan.ideal_positions(builds, progress)?,
        })
    }
}

/// What one pass over the span finds without any model.
struct Scan {
    span: Range<usize>,
    /// The test's verdict in each build that listed it.
    verdicts: BTreeMap<usize, Verdict>,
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
        let ran = self.verdicts.iter().filter(|(_, verdict)| **verdict != Verdict::Skipped);
        let ran =
            ran.filter(|&(&at, _)| chosen.is_none_or(|chosen| at == chosen || at == position));
        let ran: Vec<_> = ran.map(|(&at, &verdict)| (at, verdict == Verdict::Failed)).collect();
        ran.windows(2).rfind(|two| two[0].1 != two[1].1).map(|two| [two[0].0, two[1].0])
    }

    fn ideal_positions(
        &self,
        builds: &dyn Builds,
        progress: &dyn Progress,
    ) -> Result<Trend, Error> {
        let mut tests: Vec<&Arc<str>> = self.runs.keys().collect();
        tests.sort_by_cached_key(|&test| (Reverse(self.runs[test]), test));
        tests.truncate(FOLLOWED);
        let mut points = Vec::new();
        replay(builds, self.span.clone(), progress, |at, build| {
            if build.has_failure() {
                let results = build.split().1;
                let outcome = Outcome::new(&results, |_| false);
                let order = outcome.ideal_order();
                let position = |&test: &&Arc<str>| {
                    let at =
                        order.iter().position(|&at| results[outcome.rows[at]].test == *test)?;
                    Some((test.to_string(), (at + 1) as f64 / order.len() as f64))
                };
                points.push((
                    at,
                    build.id().to_owned(),
                    tests.iter().filter_map(position).collect(),
                ));
            }
            Ok(())
        })?;
        let mut trend = Trend::new(points);
        trend.series.sort_by_key(|series| tests.iter().position(|&test| **test == series.name));
        Ok(trend)
    }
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
    Ok((
        at,
        snapshot.label().into(),
        importances.columns().names().map(String::from).zip(shares).collect(),
    ))
}

fn contributions(at: usize, (snapshot, row): Sighting<'_>) -> Result<Point, Error> {
    let explanation = snapshot.order.explain(&[row])?.remove(0);
    let parts = explanation.contributions().map(|part| (part.name.into(), part.amount));
    Ok((at, snapshot.label().into(), parts.collect()))
}
