//! Finds the answers to a study's questions.

use faultrank_core::Progress;
use faultrank_explain::{Comparison, Counterfactual, Explanation, Importances, Similarities};

use super::across::Across;
use super::questions::{Questions, Subject};
use super::within::Likelier;
use crate::{Builds, Error, Method, Order, Prioritiser, Snapshot};

/// How many of the first and of the last tests have their explanations compared with each other.
const COMPARED_FIRST: usize = 8;
const COMPARED_LAST: usize = 4;

/// Answers to every question of "Towards Explainable Test Case Prioritisation with Learning-to-Rank
/// Models", for any method.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study {
    /// The method's name.
    pub method: String,
    /// The order in question.
    pub snapshot: Snapshot,
    /// Which features shape it most.
    pub importances: Importances,
    /// The row of the test in question.
    pub row: usize,
    /// Why that test has its score.
    pub explanation: Explanation,
    /// How it compares with a second test, if the suite has one.
    pub pair: Option<Pair>,
    /// The positions, from 0, of the first and the last few tests.
    pub compared: Vec<usize>,
    /// How alike their explanations are.
    pub similarities: Similarities,
    /// The answers across builds, unless the span is 0 or there is no earlier build.
    pub across: Option<Across>,
}

/// Two tests of one build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// The row of the one that runs sooner.
    pub above: usize,
    /// The row of the one that runs later.
    pub below: usize,
    /// Why it runs sooner.
    pub comparison: Comparison,
    /// The cosine similarity of their explanations.
    pub similarity: Option<f64>,
    /// Which is the likelier to fail and why, unless they are equally likely.
    pub likelier: Option<Likelier>,
    /// The position, from 0, that the later one is to be lifted to.
    pub lift_to: usize,
    /// What would lift it there, if anything was found.
    pub lift: Option<Counterfactual>,
}

impl Study {
    /// Replays the history and answers the questions.
    ///
    /// # Errors
    /// If a build, test or column is unknown, the suite is empty, the learner fails, or `progress`
    /// cancels.
    pub fn new(
        builds: &dyn Builds,
        method: &Method,
        questions: &Questions,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let position = match &questions.subject {
            Subject::Next { .. } => builds.ids().len(),
            Subject::Recorded(id) => builds.position(id)?,
        };
        let mut prioritiser = Prioritiser::after(builds, position, method.clone(), progress)?;
        let snapshot = match &questions.subject {
            Subject::Recorded(_) => prioritiser.preview(&*builds.build(position)?, progress)?,
            Subject::Next { suite, changed } => {
                let suite = suite.clone().unwrap_or_else(|| prioritiser.memory().suite());
                let suite = suite.with_changed(changed);
                let order = prioritiser.order(&suite, progress)?;
                Snapshot { build: None, order, results: Vec::new(), changed: suite.changed }
            }
        };
        let order = &snapshot.order;
        let rows = order.ranking().order();
        let first =
            *rows.first().ok_or(faultrank_core::Error::Empty { what: "tests to explain" })?;
        let row = questions.test.as_ref().map_or(Ok(first), |test| order.row(test))?;

        let is_at_an_end = |&at: &usize| at < COMPARED_FIRST || at + COMPARED_LAST >= rows.len();
        let compared: Vec<usize> = (0..rows.len()).filter(is_at_an_end).collect();
        let ends = order.explain(&compared.iter().map(|&at| rows[at]).collect::<Vec<_>>())?;
        let across = match position.min(questions.span) {
            0 if questions.earlier.is_none() => None,
            _ => Some(Across::new(builds, method, questions, &snapshot, position, row, progress)?),
        };
        Ok(Self {
            method: method.name().to_owned(),
            importances: order.importances()?,
            explanation: order.explain(&[row])?.remove(0),
            pair: Pair::new(order, row, questions)?,
            similarities: Similarities::of(&ends)?,
            snapshot,
            row,
            compared,
            across,
        })
    }
}

impl Pair {
    fn new(order: &Order, row: usize, questions: &Questions) -> Result<Option<Self>, Error> {
        let (rows, positions) = (order.ranking().order(), order.ranking().positions());
        let last = rows[rows.len() - 1];
        let far_end = if row == last { rows[0] } else { last };
        let other = questions.versus.as_ref().map_or(Ok(far_end), |test| order.row(test))?;
        if other == row {
            return Ok(None);
        }
        let (above, below) =
            if positions[row] < positions[other] { (row, other) } else { (other, row) };
        let both = order.explain(&[above, below])?;
        Ok(Some(Self {
            above,
            below,
            comparison: order.why_above(above, below)?,
            similarity: both[0].similarity(&both[1])?,
            likelier: order.why_likelier(above, below)?,
            lift_to: questions.lift_to,
            lift: order.what_would_lift(below, questions.lift_to, &questions.may_change)?,
        }))
    }
}
