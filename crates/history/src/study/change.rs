//! What became of one test between two builds.

use std::collections::HashMap;
use std::sync::Arc;

use faultrank_core::{Columns, Features, Ranker};
use faultrank_explain::{Comparison, Explanation};
use ndarray::Array2;

use super::within::why_above;
use crate::average::mean_and_deviation;
use crate::names::Spellings;
use crate::{Error, Snapshot, Verdict};

/// Where a test stood in one build's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    /// The build's id, or `next`.
    pub build: String,
    /// The test's position, from 0.
    pub position: usize,
    /// The number of tests.
    pub tests: usize,
    /// How it ended, if the build has run.
    pub verdict: Option<Verdict>,
}

/// What set a test's failing build apart from its passing one, as far as the model could see.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerdictChange {
    /// The build in which it failed.
    pub failed: Standing,
    /// The build in which it passed.
    pub passed: Standing,
    /// Its risk with the features of the failing build, less that with those of the passing one,
    /// both by the failing build's model. Risk is the score without any preference for short tests.
    pub comparison: Comparison,
    /// Whether that gap is over a quarter of the standard deviation of the suite's risks. If not,
    /// the cause is not in the features.
    pub was_foreseen: bool,
    /// The files that changed for the later of the two builds.
    pub changed: Vec<String>,
}

/// Why a test's position moved: to = from + `joined` + `overtaken_by` − `left` − `overtook`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Move {
    /// The earlier build.
    pub from: Standing,
    /// The later build.
    pub to: Standing,
    /// Tests ahead of it that the earlier build lacked.
    pub joined: usize,
    /// Tests that were ahead of it, and that the later build lacks.
    pub left: usize,
    /// Tests that were behind it and are now ahead.
    pub overtaken_by: usize,
    /// Tests that were ahead of it and are now behind.
    pub overtook: usize,
    /// Its later score less its earlier one. Each feature's part is judged by the later model, and
    /// the baseline shift is what the model's own change adds.
    pub comparison: Comparison,
}

/// A test in a snapshot.
#[derive(Clone, Copy)]
pub(super) struct TestIn<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) row: usize,
}

impl Standing {
    pub(super) fn new(TestIn { snapshot, row }: TestIn<'_>) -> Self {
        Self {
            build: snapshot.label().to_owned(),
            position: snapshot.order.ranking().positions()[row],
            tests: snapshot.order.tests().len(),
            verdict: snapshot.verdict(row),
        }
    }
}

impl VerdictChange {
    pub(super) fn new(earlier: TestIn<'_>, later: TestIn<'_>) -> Result<Self, Error> {
        let failed_later = later.snapshot.verdict(later.row) == Some(Verdict::Failed);
        let (failed, passed) = if failed_later { (later, earlier) } else { (earlier, later) };
        let order = &failed.snapshot.order;
        let comparison = compare(order.risk(), failed, passed)?;
        let risks = order.risk().checked_score(order.features())?;
        let (_, deviation) = mean_and_deviation(risks);
        Ok(Self {
            was_foreseen: comparison.gap() > 0.25 * deviation,
            failed: Standing::new(failed),
            passed: Standing::new(passed),
            comparison,
            changed: later.snapshot.changed.clone(),
        })
    }
}

impl Move {
    pub(super) fn new(earlier: TestIn<'_>, later: TestIn<'_>) -> Result<Self, Error> {
        let (from, to) = (Standing::new(earlier), Standing::new(later));
        let earlier_tests: Vec<Arc<str>> = earlier.snapshot.order.tests().map(Arc::from).collect();
        let later_tests: Vec<Arc<str>> = later.snapshot.order.tests().map(Arc::from).collect();
        // For each position in the later order, the position that its test had in the earlier one.
        let old_positions = Spellings::rows(&earlier_tests, &later_tests);
        let (ahead, behind) = (&old_positions[..to.position], &old_positions[to.position + 1..]);
        let was_ahead = |tests: &[Option<usize>]| {
            tests.iter().flatten().filter(|&&position| position < from.position).count()
        };
        let (stayed, overtook) = (was_ahead(ahead), was_ahead(behind));
        let old_score = earlier.snapshot.order.ranking().scores()[earlier.row];
        let joined = ahead.iter().filter(|position| position.is_none()).count();
        Ok(Self {
            joined,
            left: from.position.saturating_sub(stayed + overtook),
            overtaken_by: to.position - stayed - joined,
            overtook,
            comparison: with_second_score(
                &compare(later.snapshot.order.ranker(), later, earlier)?,
                old_score,
            )?,
            from,
            to,
        })
    }
}

/// Why the first build's ranker scores the test's features there above those of the second build.
/// A column that the second build lacks is missing in it.
fn compare(
    ranker: &dyn Ranker,
    first: TestIn<'_>,
    second: TestIn<'_>,
) -> Result<Comparison, Error> {
    let columns = first.snapshot.order.features().columns();
    let mut values = Array2::from_elem((2, columns.len()), f64::NAN);
    for (to, TestIn { snapshot, row }) in [first, second].into_iter().enumerate() {
        let features = snapshot.order.features();
        let by_name: HashMap<_, f64> = features.columns().names().zip(features.row(row)).collect();
        for (column, name) in columns.names().enumerate() {
            values[(to, column)] = by_name.get(&name).copied().unwrap_or(f64::NAN);
        }
    }
    why_above(ranker, &Features::new(values, columns.clone())?, 0, 1)
}

/// The same differences, against the score that another model gave the second row.
fn with_second_score(gap: &Comparison, score: f64) -> Result<Comparison, Error> {
    let columns = Columns::named(gap.differences().map(|part| part.name))?;
    let (first, second) = gap.differences().filter_map(|part| part.values).unzip();
    let explain = |values, baseline: f64, amounts: Vec<f64>| {
        let score = amounts.iter().fold(baseline, |sum, amount| sum + amount);
        Explanation::new(
            columns.clone(),
            values,
            baseline,
            amounts,
            score,
            gap.scale(),
            gap.method(),
        )
    };
    let first =
        explain(first, gap.scores().1, gap.differences().map(|part| part.amount).collect())?;
    Ok(Comparison::between(&first, &explain(second, score, vec![0.0; columns.len()])?)?)
}
