//! Counterfactual explanations (Wachter and others, 2017): the least change that lifts a row.

use faultrank_core::{Features, Ranker, Ranking, Scale};
use serde::Serialize;

use super::allowed::{Allowed, Domain, Range};
use super::change::Change;
use super::search::{Edit, Found, Goal, Search};
use crate::Error;
use crate::explained::{Explained, same};

/// The steps tried at once between a value that falls short and one that works, and how many times.
const STEPS: usize = 32;
const ZOOMS: usize = 3;
/// How much longer a change may get for the sake of a round number.
const ROUNDING: f64 = 0.01;

/// A change to a row that lifts it in the ranking. The new score and position come from scoring the
/// changed row again.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counterfactual {
    /// The features to change, in column order.
    pub changes: Vec<Change>,
    /// The row's score before and after.
    pub scores: (f64, f64),
    /// The row's position before and after, from 0. It prints them from 1.
    pub positions: (usize, usize),
    /// The unit of the scores.
    pub scale: Scale,
    /// Whether every smaller set of features was tried. If not, no one of these can be left out,
    /// but a smaller set may exist.
    pub is_fewest: bool,
}

/// The smallest `allowed` change that lifts a row to position `target` (from 0) or above, among the
/// other rows of `features`. `None` means that none was found.
///
/// Smallest means the fewest features, and then the least Σ |change| / spread, where a column's
/// spread is its highest value minus its lowest. A value is rounded if that adds under 1% to its
/// change. The row must beat the score at the target, not tie with it.
///
/// A [`Model`](faultrank_rankers::Model)'s trees are tried on both sides of each threshold. Linear
/// terms and other rankers are tried on a grid of 16 steps, so the choice between near equals is
/// rough and a narrow peak can be missed; each chosen value is then pulled back as far as it can go.
///
/// # Errors
/// If the row is already there or does not exist, an allowed column is unknown, listed twice or has
/// an impossible range, or the ranker fails.
pub fn counterfactual(
    ranker: &dyn Ranker,
    features: &Features<'_>,
    row: usize,
    target: usize,
    allowed: &[Allowed],
) -> Result<Option<Counterfactual>, Error> {
    let explained = Explained::new(ranker, features.columns())?;
    let values = explained.row(features, row)?;
    let ranking = Ranking::new(explained.score_features(features)?)?;
    let position = ranking.positions()[row];
    if position <= target {
        return Err(Error::AlreadyThere { position });
    }
    let domains = domains(&explained, features, allowed)?;
    let goal = Goal::Above(ranking.scores()[ranking.order()[target]]);
    let search = Search { explained: &explained, row: &values, goal };
    let Some(Found { mut edits, is_fewest }) = search.run(&all_edits(&domains, &values))? else {
        return Ok(None);
    };
    for at in 0..edits.len() {
        let domain = domains[edits[at].column].as_ref();
        if let Some(range) = domain.and_then(|domain| domain.range) {
            edits[at].value = shortened(&search, &edits, at, range)?;
        }
    }
    edits.retain(|edit| !same(edit.value, values[edit.column]));
    let mut scores = ranking.scores().to_vec();
    let (before, after) = (scores[row], search.score(&edits)?);
    scores[row] = after;
    let reached = Ranking::new(scores)?.positions()[row];
    Ok((reached <= target).then(|| Counterfactual {
        changes: search.describe(&edits),
        scores: (before, after),
        positions: (position, reached),
        scale: ranker.scale(),
        is_fewest,
    }))
}

/// Each column's domain, if it may change and the ranker can notice.
fn domains(
    explained: &Explained<'_>,
    features: &Features<'_>,
    allowed: &[Allowed],
) -> Result<Vec<Option<Domain>>, Error> {
    let (aligned, used) = (features.align(&explained.columns)?, explained.used());
    let mut domains: Vec<_> = used.iter().map(|_| None).collect();
    for rule in allowed {
        let Ok(column) = explained.columns.index(&rule.column) else {
            // A column that only the table has is no mistake, just of no use.
            features.columns().index(&rule.column)?;
            continue;
        };
        let domain = match explained.columns.categories(column) {
            Some(categories) => rule.category_domain(categories, aligned.column(column))?,
            None => rule.domain(column, aligned.column(column), explained.model)?,
        };
        if domains[column].replace(domain).is_some() {
            return Err(Error::Allowed { column: rule.column.clone(), reason: "are given twice" });
        }
    }
    Ok(domains.into_iter().zip(used).map(|(domain, used)| domain.filter(|_| used)).collect())
}

fn all_edits(domains: &[Option<Domain>], row: &[f64]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (column, (domain, &own)) in domains.iter().zip(row).enumerate() {
        let Some(domain) = domain else { continue };
        let others = domain.candidates.iter().filter(|&&value| !same(value, own));
        edits.extend(others.map(|&value| Edit {
            column,
            value,
            cost: domain.distance(own, value),
        }));
    }
    edits
}

/// The value nearest to the row's own that can stand in for that of edit `at`, rounded.
fn shortened(search: &Search<'_>, edits: &[Edit], at: usize, range: Range) -> Result<f64, Error> {
    let (own, mut works) = (search.row[edits[at].column], edits[at].value);
    let mut falls_short = own;
    for _ in 0..ZOOMS {
        let steps: Vec<f64> = range.steps(falls_short, works, STEPS).collect();
        let Some(first) = search.first_that_works(edits, at, &steps)? else { break };
        works = steps[first];
        falls_short = first.checked_sub(1).map_or(falls_short, |before| steps[before]);
    }
    let slack = ROUNDING * if own.is_nan() { works.abs() } else { (works - own).abs() };
    let mut round = roundings(works);
    round.retain(|&value| range.holds(value) && (value - works).abs() <= slack);
    Ok(search.first_that_works(edits, at, &round)?.map_or(works, |first| round[first]))
}

/// A value rounded down and up to 0, 1, 2, … significant digits.
fn roundings(value: f64) -> Vec<f64> {
    let leading = value.abs().max(f64::MIN_POSITIVE).log10().floor() as i32;
    let to_place = |place: i32| {
        let units = value / 10_f64.powi(place);
        // Through text, which gives the float nearest to the decimal.
        [units.floor(), units.ceil()].map(|units| format!("{units}e{place}").parse().ok())
    };
    (leading - 14..=leading + 1).rev().flat_map(to_place).flatten().collect()
}
