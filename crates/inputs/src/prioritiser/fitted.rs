//! Scoring with a fitted method.

use std::fmt;
use std::sync::Arc;

use faultrank_core::{Features, Progress, Ranker, Scale, seeded};
use faultrank_numeric::sigmoid;
use rand::Rng;

use super::recipe::{Calibration, FeatureRecipe, Recipe, ScoreSource};
use crate::aligned::AlignedInputs;
use crate::difference::Difference;
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::matrices::pick;
use crate::note::Note;
use crate::runner_up::RunnerUp;
use crate::schema::Schema;

/// A fitted [`Method`](crate::Method). It scores any inputs that have the features it was fitted on.
#[derive(Clone)]
pub struct Prioritiser {
    pub(super) recipe: Recipe,
    /// There is one exactly when the source of the scores is learned.
    pub(super) ranker: Option<Arc<dyn Ranker>>,
}

/// Some rows' scores as the ranker gave them.
pub(crate) struct RawScores {
    pub(crate) scores: Vec<f64>,
    /// Empty unless the method learned about classes.
    pub(crate) runners_up: Vec<RunnerUp>,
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

    /// The scale of these inputs' scores: the prioritiser's [`scale`](Self::scale), or
    /// [`Scale::Raw`] if they have [drifted](Self::drift).
    ///
    /// # Errors
    /// As [`drift`](Self::drift).
    pub fn scale_for(&self, inputs: &Inputs<'_>) -> Result<Scale, Error> {
        Ok(if self.drift(inputs)?.is_some() { Scale::Raw } else { self.scale() })
    }

    /// How these inputs differ from those of the fit, if by enough to void its probabilities. Only
    /// a prioritiser that gives probabilities can tell.
    ///
    /// # Errors
    /// If the inputs lack a class, family or column of the fit.
    pub fn drift(&self, inputs: &Inputs<'_>) -> Result<Option<Difference>, Error> {
        match (&self.recipe.source, &self.recipe.calibration) {
            (ScoreSource::Learned(features), Calibration::Holds(profile)) => {
                profile.drift(&features.schema, inputs)
            }
            _ => Ok(None),
        }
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
        let ScoreSource::Learned(recipe) = &self.recipe.source else {
            let schema = Schema::of(inputs, &[]);
            return AlignedInputs::new(&schema, inputs)?.features(&[Family::Uncertainty], rows);
        };
        let aligned = AlignedInputs::for_rows(&recipe.schema, inputs, rows)?;
        let (features, _) = recipe.features(&aligned, rows)?;
        Ok(features)
    }

    /// Every input's score, as [`rank`](Self::rank) gives it. Higher means likelier to be
    /// misclassified. It is a probability only if [`scale_for`](Self::scale_for) these inputs says so:
    /// on inputs that have drifted it is log-odds, which give the same order.
    ///
    /// # Errors
    /// If the inputs lack a class, family or column of the fit, or `progress` cancels.
    pub fn score(&self, inputs: &Inputs<'_>, progress: &dyn Progress) -> Result<Vec<f64>, Error> {
        let scale = self.scale_for(inputs)?;
        let raw = self.raw_scores(inputs, &inputs.all_rows(), progress)?;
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
                let probability = raw.clamp(1e-15, 1.0 - 1e-15);
                (probability / (1.0 - probability)).ln()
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
        let all = match &self.recipe.source {
            ScoreSource::Learned(recipe) => {
                return self.learned_scores(recipe, inputs, rows, progress);
            }
            ScoreSource::Baseline(baseline) => {
                let scores = baseline.scores(inputs, rows, progress)?;
                return Ok(RawScores { scores, runners_up: Vec::new() });
            }
            ScoreSource::Metric(name) => {
                inputs.probabilities().priority(name.parse().map_err(|_| Error::Damaged)?)
            }
            ScoreSource::Random { seed } => {
                seeded(*seed, 0).random_iter().take(inputs.rows()).collect()
            }
            ScoreSource::Disagreement(measure) => {
                let scores = inputs.features(Family::Ensemble).ok_or_else(|| Error::Needs {
                    method: self.method().into(),
                    what: "the outputs of several passes: give a file for each, or one array by pass, input and class",
                })?;
                scores.column(*measure as usize)
            }
        };
        Ok(RawScores { scores: pick(&all, rows), runners_up: Vec::new() })
    }

    fn learned_scores(
        &self,
        recipe: &FeatureRecipe,
        inputs: &Inputs<'_>,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<RawScores, Error> {
        /// Features are made for this many rows at a time, so memory does not grow with the rows.
        const BATCH: usize = 4096;
        let ranker = self.ranker().ok_or(Error::Damaged)?;
        let mut aligned = AlignedInputs::for_rows(&recipe.schema, inputs, &[])?;
        let mut raw = RawScores { scores: Vec::with_capacity(rows.len()), runners_up: Vec::new() };
        for batch in rows.chunks(BATCH) {
            aligned.load_rows(batch)?;
            let (features, runners_up) = recipe.features(&aligned, batch)?;
            raw.scores.extend(ranker.checked_score(&features)?);
            for mut runner_up in runners_up {
                runner_up.class = aligned.input_class(runner_up.class);
                raw.runners_up.push(runner_up);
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
