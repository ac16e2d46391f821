//! The baselines as methods, with the labelled inputs for their reference.

use faultrank_core::Progress;
use serde::{Deserialize, Serialize};

use super::densities::{lsa, mahalanobis};
use super::distances::{dsa, trust_score};
use super::reference::Reference;
use super::votes::{datis, nns};
use crate::aligned::AlignedInputs;
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::labels::KnownLabels;
use crate::schema::Schema;

/// A published method that compares embeddings. As a method, a higher score is always more suspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Baseline {
    /// See [`dsa`].
    Dsa,
    /// See [`lsa`].
    Lsa,
    /// See [`mahalanobis`].
    Mahalanobis,
    /// The negative of [`trust_score`].
    TrustScore,
    /// See [`nns`].
    Nns,
    /// See [`datis`].
    Datis,
}

impl Baseline {
    /// Every baseline.
    pub const ALL: [Self; 6] =
        [Self::Dsa, Self::Lsa, Self::Mahalanobis, Self::TrustScore, Self::Nns, Self::Datis];

    /// Its name as a method.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Dsa => "dsa",
            Self::Lsa => "lsa",
            Self::Mahalanobis => "mahalanobis",
            Self::TrustScore => "trust_score",
            Self::Nns => "nns",
            Self::Datis => "datis",
        }
    }

    fn needs(self, what: &'static str) -> Error {
        Error::Needs { method: self.name().into(), what }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FittedBaseline {
    baseline: Baseline,
    schema: Schema,
    /// `None` for the baseline that needs no labels.
    reference: Option<Reference>,
}

impl FittedBaseline {
    pub(crate) fn new(
        baseline: Baseline,
        inputs: &Inputs<'_>,
        known: &KnownLabels,
    ) -> Result<Self, Error> {
        let embeddings = inputs
            .store(Family::Embedding)
            .ok_or(baseline.needs("embeddings; give --embeddings"))?;
        embeddings.columns().check_numeric(baseline.name())?;
        let schema = Schema::of(inputs, &[Family::Embedding]);
        if baseline == Baseline::Nns {
            return Ok(Self { baseline, schema, reference: None });
        }
        if known.classes.iter().all(|&class| class == known.classes[0]) {
            return Err(baseline.needs("labelled inputs of two classes or more; give --labels"));
        }
        let points =
            AlignedInputs::new(&schema, inputs)?.concatenate(&[Family::Embedding], &known.rows);
        let reference = Reference::new(points, &known.classes).map_err(in_rows(&known.rows))?;
        Ok(Self { baseline, schema, reference: Some(reference) })
    }

    /// Whether a loaded value has the shapes that its methods rely on.
    pub(crate) fn is_valid(&self) -> bool {
        let width = self.schema.width(Family::Embedding);
        let has_shape = |own: &Reference| {
            own.points.dim() == (own.classes.len(), width) && !own.points.is_empty()
        };
        self.schema.is_valid()
            && self.reference.as_ref().map_or(self.baseline == Baseline::Nns, has_shape)
    }

    pub(crate) fn scores(
        &self,
        inputs: &Inputs<'_>,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<Vec<f64>, Error> {
        let aligned = AlignedInputs::new(&self.schema, inputs)?;
        let Some(reference) = &self.reference else {
            let embeddings = aligned.concatenate(&[Family::Embedding], &inputs.all_rows());
            let all = nns(inputs.probabilities(), embeddings, progress)?;
            return Ok(rows.iter().map(|&row| all[row]).collect());
        };
        let embeddings = aligned.concatenate(&[Family::Embedding], rows);
        let predicted = &aligned.predicted(rows);
        let scores = match self.baseline {
            Baseline::Dsa => dsa(reference, embeddings, predicted, progress),
            Baseline::Lsa => lsa(reference, embeddings, predicted, progress),
            Baseline::Mahalanobis => mahalanobis(reference, embeddings, predicted, progress),
            Baseline::Datis => datis(reference, embeddings, predicted, progress),
            Baseline::TrustScore => trust_score(reference, embeddings, predicted, progress)
                .map(|trust| trust.into_iter().map(|trust| -trust).collect()),
            Baseline::Nns => Err(Error::Damaged),
        };
        scores.map_err(in_rows(rows))
    }
}

/// Makes an error about a selection of `rows` name the row among all the inputs.
fn in_rows(rows: &[usize]) -> impl Fn(Error) -> Error {
    |error| match error {
        Error::MissingValue { row } => Error::MissingValue { row: rows[row] },
        other => other,
    }
}
