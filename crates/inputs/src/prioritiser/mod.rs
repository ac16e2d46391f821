//! A fitted method, and ranking with it.

mod fitting;
mod note;
mod saved;

use std::fmt;
use std::sync::Arc;

use faultrank_core::{Features, Progress, Ranker, Ranking, Scale, seeded};
use faultrank_rankers::Link;
use rand::Rng;
use serde::{Deserialize, Serialize};

pub use self::note::Note;
use crate::labels::Known;
use crate::schema::{Reader, Schema};
use crate::staged::Evidence;
use crate::training::Training;
use crate::{Error, Family, Inputs, Labels, Method};

/// A fitted [`Method`]. It scores any inputs that have the features it was fitted on.
#[derive(Clone)]
pub struct Prioritiser {
    recipe: Recipe,
    /// There is one exactly when the basis is learned.
    ranker: Option<Arc<dyn Ranker>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Recipe {
    method: String,
    note: Option<Note>,
    basis: Basis,
}

/// What scores come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Basis {
    /// By name.
    Metric(String),
    Random {
        seed: u64,
    },
    Learned(Box<Learned>),
}

/// How a ranker's features are made: the families' columns, then any learned ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Learned {
    schema: Schema,
    families: Vec<Family>,
    evidence: Option<Evidence>,
}

/// The result of [`rank`].
#[derive(Clone, Debug)]
pub struct Ranked {
    /// What was learned, to save or explain.
    pub prioritiser: Prioritiser,
    /// The unlabelled inputs, likeliest mistake first.
    pub order: Vec<RankedInput>,
}

/// One input's entry in an order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankedInput {
    /// Its row among the inputs.
    pub row: usize,
    /// See [`Prioritiser::score`].
    pub score: f64,
    /// The class that the classifier gave it.
    pub predicted: usize,
}

/// Learns from the labelled inputs, and ranks the rest.
///
/// # Errors
/// As [`Prioritiser::fit`].
pub fn rank(
    inputs: &Inputs<'_>,
    labels: &Labels,
    method: &Method,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Ranked, Error> {
    let prioritiser = Prioritiser::fit(inputs, labels, method, seed, progress)?;
    let order = prioritiser.rank_unlabelled(inputs, labels, progress)?;
    Ok(Ranked { prioritiser, order })
}

impl Learned {
    fn features(
        &self,
        reader: &Reader<'_, '_>,
        rows: &[usize],
    ) -> Result<Features<'static>, Error> {
        match &self.evidence {
            Some(evidence) => evidence.features(reader, &self.families, rows),
            None => reader.features(&self.families, rows),
        }
    }
}

impl Prioritiser {
    /// Fits a method to the labelled inputs. The same inputs and `seed` give the same result on
    /// any number of threads.
    ///
    /// # Errors
    /// If the labels are for other inputs, a method other than the default has only mistakes or
    /// none to learn from, its learner fails, or `progress` cancels.
    pub fn fit(
        inputs: &Inputs<'_>,
        labels: &Labels,
        method: &Method,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (known, families) = (&Known::new(inputs, labels)?, &inputs.families());
        Ok(Training { inputs, known, families, seed, progress }.fit(method)?.0)
    }

    /// The name of the method that was asked for.
    pub fn method(&self) -> &str {
        &self.recipe.method
    }

    /// What the user should be told about the fit, if anything.
    pub fn note(&self) -> Option<Note> {
        self.recipe.note
    }

    /// The ranker behind the scores, to explain on [`features`](Self::features). There is none
    /// for a plain metric or a shuffle.
    pub fn ranker(&self) -> Option<&dyn Ranker> {
        self.ranker.as_deref()
    }

    /// Whether scores are probabilities of misclassification.
    pub fn scale(&self) -> Scale {
        match self.ranker().map(Ranker::scale) {
            Some(Scale::LogOdds | Scale::Probability) => Scale::Probability,
            _ => Scale::Raw,
        }
    }

    /// What the ranker sees of these rows, in columns named by [`Family`]. For a plain metric or a
    /// shuffle, the six uncertainty scores.
    ///
    /// # Errors
    /// If there is no such row, or the inputs lack a class, family or column of the fit.
    pub fn features(
        &self,
        inputs: &Inputs<'_>,
        rows: &[usize],
    ) -> Result<Features<'static>, Error> {
        check_rows(inputs, rows)?;
        match &self.recipe.basis {
            Basis::Learned(learned) => learned.features(&learned.schema.read(inputs)?, rows),
            _ => Schema::of(inputs, &[]).read(inputs)?.features(&[Family::Uncertainty], rows),
        }
    }

    /// Every input's score. Higher means likelier to be misclassified; see [`scale`](Self::scale).
    ///
    /// # Errors
    /// If the inputs lack a class, family or column of the fit, or `progress` cancels.
    pub fn score(&self, inputs: &Inputs<'_>, progress: &dyn Progress) -> Result<Vec<f64>, Error> {
        let rows: Vec<usize> = (0..inputs.rows()).collect();
        let raw = self.raw_scores(inputs, &rows, progress)?;
        Ok(raw.into_iter().map(|score| self.on_scale(score)).collect())
    }

    /// The inputs that have no label, likeliest mistake first. Tied inputs keep their order.
    ///
    /// # Errors
    /// As [`score`](Self::score), or if the labels are for other inputs.
    pub fn rank_unlabelled(
        &self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        progress: &dyn Progress,
    ) -> Result<Vec<RankedInput>, Error> {
        let mistakes = labels.mistakes(inputs)?;
        let rows: Vec<usize> = (0..inputs.rows()).filter(|&row| mistakes[row].is_none()).collect();
        // Log-odds still order rows whose probabilities round to the same number.
        let ranking = Ranking::new(self.raw_scores(inputs, &rows, progress)?)?;
        let predicted = inputs.probabilities().predicted();
        let entry = |(index, score): (usize, f64)| RankedInput {
            row: rows[index],
            score: self.on_scale(score),
            predicted: predicted[rows[index]],
        };
        Ok(ranking.iter().map(entry).collect())
    }

    fn on_scale(&self, raw: f64) -> f64 {
        let is_log_odds = self.ranker().is_some_and(|ranker| ranker.scale() == Scale::LogOdds);
        Link::LOG_ODDS.probability(raw).filter(|_| is_log_odds).unwrap_or(raw)
    }

    pub(crate) fn raw_scores(
        &self,
        inputs: &Inputs<'_>,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<Vec<f64>, Error> {
        /// Features are made for this many rows at a time, so memory does not grow with the rows.
        const BATCH: usize = 4096;
        let pick = |all: Vec<f64>| rows.iter().map(|&row| all[row]).collect();
        let (learned, ranker) = match &self.recipe.basis {
            Basis::Metric(name) => {
                return Ok(pick(
                    inputs.probabilities().priority(name.parse().map_err(|_| Error::Damaged)?),
                ));
            }
            Basis::Random { seed } => {
                return Ok(pick(seeded(*seed, 0).random_iter().take(inputs.rows()).collect()));
            }
            Basis::Learned(learned) => (learned, self.ranker().ok_or(Error::Damaged)?),
        };
        let reader = learned.schema.read(inputs)?;
        let mut scores = Vec::with_capacity(rows.len());
        for batch in rows.chunks(BATCH) {
            scores.extend(ranker.checked_score(&learned.features(&reader, batch)?)?);
            progress.report("scoring inputs", scores.len(), rows.len())?;
        }
        Ok(scores)
    }
}

fn check_rows(inputs: &Inputs<'_>, rows: &[usize]) -> Result<(), faultrank_core::Error> {
    let last = rows.iter().copied().max();
    let is_valid = last.is_none_or(|last| last < inputs.rows());
    faultrank_core::Error::check_setting(
        "rows",
        last.unwrap_or(0) as f64,
        "below the number of inputs",
        is_valid,
    )
}

impl fmt::Debug for Prioritiser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prioritiser")
            .field("method", &self.method())
            .field("note", &self.note())
            .finish_non_exhaustive()
    }
}
