//! Scoring with a fitted method.

use std::fmt;
use std::sync::Arc;

use faultrank_core::{Features, Progress, Ranker, Scale, seeded};
use faultrank_numeric::sigmoid;
use rand::Rng;

use super::recipe::{Basis, Calibration, Learned, Recipe};
use crate::difference::Difference;
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::note::Note;
use crate::rival::Rival;
use crate::schema::Schema;

/// A fitted [`Method`](crate::Method). It scores any inputs that have the features it was fitted on.
#[derive(Clone)]
pub struct Prioritiser {
    pub(super) recipe: Recipe,
    /// There is one exactly when the basis is learned.
    pub(super) ranker: Option<Arc<dyn Ranker>>,
}

/// Some rows' scores as the ranker gave them.
pub(crate) struct RawScores {
    pub(crate) scores: Vec<f64>,
    /// Empty unless the method learned about classes.
    pub(crate) rivals: Vec<Rival>,
}

impl Prioritiser {
    /// The name of the method that was asked for.
    pub fn method(&self) -> &str {
        &self.recipe.method
    }

    /// What the user should be told about the fit, if anything.
    pub fn note(&self) -> Option<Note> {
        self.recipe.note
    }

    /// The ranker behind the scores, to explain on [`features`](Self::features). There is none
    /// for a method that learns nothing.
    pub fn ranker(&self) -> Option<&dyn Ranker> {
        self.ranker.as_deref()
    }

    /// Whether scores are probabilities of misclassification, on inputs that have not
    /// [drifted](Self::drift). They never are if the labels were not a random sample.
    pub fn scale(&self) -> Scale {
        let is_withheld = matches!(self.recipe.calibration, Calibration::Withheld);
        if self.ranker_scale() == Scale::Raw || is_withheld {
            Scale::Raw
        } else {
            Scale::Probability
        }
    }

    /// How these inputs differ from those of the fit, if by enough to void its probabilities. Only
    /// a prioritiser that gives probabilities can tell.
    ///
    /// # Errors
    /// If the inputs lack a class, family or column of the fit.
    pub fn drift(&self, inputs: &Inputs<'_>) -> Result<Option<Difference>, Error> {
        let (Basis::Learned(learned), Calibration::Holds(profile)) =
            (&self.recipe.basis, &self.recipe.calibration)
        else {
            return Ok(None);
        };
        Ok(profile.difference(&learned.schema.read(inputs)?, &Vec::from_iter(0..inputs.rows())))
    }

    /// What the ranker sees of these rows, in columns named by [`Family`]. For a method that learns
    /// nothing, the six uncertainty scores.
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
            Basis::Learned(learned) => Ok(learned.features(&learned.schema.read(inputs)?, rows)?.0),
            _ => Schema::of(inputs, &[]).read(inputs)?.features(&[Family::Uncertainty], rows),
        }
    }

    /// Every input's score, on the prioritiser's [`scale`](Self::scale). Higher means likelier to
    /// be misclassified. Unlike [`rank`](Self::rank), it does not check for drift.
    ///
    /// # Errors
    /// If the inputs lack a class, family or column of the fit, or `progress` cancels.
    pub fn score(&self, inputs: &Inputs<'_>, progress: &dyn Progress) -> Result<Vec<f64>, Error> {
        let raw = self.raw_scores(inputs, &Vec::from_iter(0..inputs.rows()), progress)?;
        let scale = self.scale();
        Ok(raw.scores.into_iter().map(|score| self.on_scale(score, scale)).collect())
    }

    fn ranker_scale(&self) -> Scale {
        self.ranker().map_or(Scale::Raw, Ranker::scale)
    }

    /// A raw score as a probability, or else as a number that cannot be taken for one.
    pub(super) fn on_scale(&self, raw: f64, wanted: Scale) -> f64 {
        match (self.ranker_scale(), wanted) {
            (Scale::LogOdds, Scale::Probability) => sigmoid(raw),
            (Scale::Probability, Scale::Raw | Scale::LogOdds) => {
                let chance = raw.clamp(1e-15, 1.0 - 1e-15);
                (chance / (1.0 - chance)).ln()
            }
            _ => raw,
        }
    }

    pub(crate) fn raw_scores(
        &self,
        inputs: &Inputs<'_>,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<RawScores, Error> {
        let all = match &self.recipe.basis {
            Basis::Learned(learned) => return self.learned_scores(learned, inputs, rows, progress),
            Basis::Baseline(baseline) => {
                let scores = baseline.scores(inputs, rows, progress)?;
                return Ok(RawScores { scores, rivals: Vec::new() });
            }
            Basis::Metric(name) => {
                inputs.probabilities().priority(name.parse().map_err(|_| Error::Damaged)?)
            }
            Basis::Random { seed } => seeded(*seed, 0).random_iter().take(inputs.rows()).collect(),
            Basis::Disagreement(measure) => {
                let scores = inputs.features(Family::Ensemble).ok_or_else(|| Error::Needs {
                    method: self.method().into(),
                    what: "the outputs of several passes: give a file for each, or one array by pass, input and class",
                })?;
                scores.column(*measure as usize)
            }
        };
        Ok(RawScores { scores: rows.iter().map(|&row| all[row]).collect(), rivals: Vec::new() })
    }

    fn learned_scores(
        &self,
        learned: &Learned,
        inputs: &Inputs<'_>,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<RawScores, Error> {
        /// Features are made for this many rows at a time, so memory does not grow with the rows.
        const BATCH: usize = 4096;
        let ranker = self.ranker().ok_or(Error::Damaged)?;
        let reader = learned.schema.read(inputs)?;
        let mut raw = RawScores { scores: Vec::with_capacity(rows.len()), rivals: Vec::new() };
        for batch in rows.chunks(BATCH) {
            let (features, rivals) = learned.features(&reader, batch)?;
            raw.scores.extend(ranker.checked_score(&features)?);
            for mut rival in rivals {
                rival.class = reader.given_class(rival.class);
                raw.rivals.push(rival);
            }
            progress.report("scoring inputs", raw.scores.len(), rows.len())?;
        }
        Ok(raw)
    }
}

fn check_rows(inputs: &Inputs<'_>, rows: &[usize]) -> Result<(), faultrank_core::Error> {
    let last = rows.iter().copied().max();
    let is_valid = last.is_none_or(|last| last < inputs.rows());
    let value = last.unwrap_or(0) as f64;
    faultrank_core::Error::check_setting("rows", value, "below the number of inputs", is_valid)
}

impl fmt::Debug for Prioritiser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prioritiser")
            .field("method", &self.method())
            .field("note", &self.note())
            .finish_non_exhaustive()
    }
}
