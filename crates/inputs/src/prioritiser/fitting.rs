//! Fitting each kind of method.

use std::sync::Arc;
use std::time::{Duration, Instant};

use faultrank_core::{Examples, Learner, Progress, Ranker, Scale};
use faultrank_rankers::Model;
use faultrank_uncertainty::Metric;

use super::fitted::Prioritiser;
use super::recipe::{Basis, Calibration, Learned, Recipe};
use crate::baselines::Fitted;
use crate::difference::Difference;
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::{Known, Labels};
use crate::method::Method;
use crate::note::{FEWEST_OF_A_KIND, Note};
use crate::profile::{Profile, selection_bias};
use crate::schema::Schema;
use crate::staged::fit::Fit;
use crate::staged::{anchored, calibrated};
use crate::training::Training;

impl Prioritiser {
    /// Fits a method to the labelled inputs. The same inputs and `seed` give the same result on
    /// any number of threads.
    ///
    /// # Errors
    /// If the labels are for other inputs, a method other than the default lacks what it learns
    /// from, its learner fails, or `progress` cancels.
    pub fn fit(
        inputs: &Inputs<'_>,
        labels: &Labels,
        method: &Method,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let known = &Known::new(inputs, labels)?;
        let families = &inputs.families();
        let schema = Schema::of(inputs, families);
        let reader = schema.read(inputs)?;
        let learns = matches!(method, Method::Staged | Method::VRank(_) | Method::Custom { .. });
        let bias = if learns { selection_bias(&reader, &known.rows) } else { None };

        let training = Training { inputs, known, families, seed, progress };
        let (mut prioritiser, _) = fit(training, method, bias)?;
        if bias.is_none() && prioritiser.ranker().is_some_and(|ranker| ranker.scale() != Scale::Raw)
        {
            let profile = Profile::of(&reader, &Vec::from_iter(0..inputs.rows()));
            prioritiser.recipe.calibration = Calibration::Holds(profile);
        }
        Ok(prioritiser)
    }

    fn new(
        method: &Method,
        basis: Basis,
        ranker: Option<Arc<dyn Ranker>>,
        note: Option<Note>,
    ) -> Self {
        let is_constant = ranker.as_deref().and_then(Model::of).is_some_and(Model::is_constant);
        let note = if is_constant { Some(Note::NoSplit) } else { note };
        let calibration = Calibration::Withheld;
        Self { recipe: Recipe { method: method.to_string(), note, basis, calibration }, ranker }
    }
}

/// A prioritiser that gives no probabilities yet, and how much of the time went on making features.
/// `bias` says how the labelled inputs differ from the rest, if they do.
pub(crate) fn fit(
    training: Training<'_, '_>,
    method: &Method,
    bias: Option<Difference>,
) -> Result<(Prioritiser, Duration), Error> {
    let basis = match method {
        Method::Staged => return staged(training, bias),
        Method::VRank(variant) => {
            return concatenated(training, method, &*variant.learner(training.seed), bias);
        }
        Method::Custom { learner, .. } => return concatenated(training, method, &**learner, bias),
        Method::Metric(metric) => Basis::Metric(metric.to_string()),
        Method::Random => Basis::Random { seed: training.seed },
        Method::Disagreement(measure) => Basis::Disagreement(*measure),
        Method::Baseline(baseline) => {
            Basis::Baseline(Box::new(Fitted::new(*baseline, training.inputs, training.known)?))
        }
    };
    Ok((Prioritiser::new(method, basis, None, None), Duration::ZERO))
}

/// The paper's pipeline: one learner on all the families' columns.
fn concatenated(
    training: Training<'_, '_>,
    method: &Method,
    learner: &dyn Learner,
    bias: Option<Difference>,
) -> Result<(Prioritiser, Duration), Error> {
    let Training { inputs, known, families, progress, .. } = training;
    let (labelled, mistakes) = (known.rows.len(), known.mistakes());
    if mistakes == 0 || mistakes == labelled {
        return Err(Error::NothingToLearn { method: method.to_string(), labelled, mistakes });
    }
    let start = Instant::now();
    let schema = Schema::of(inputs, families);
    let features = schema.read(inputs)?.features(families, &known.rows)?;
    let on_features = start.elapsed();
    let targets = known.targets();
    let examples = Examples::new(&features, &targets)?.with_classes(&known.classes)?;
    let ranker = learner.fit(&examples, progress)?.into();
    let basis =
        Basis::Learned(Box::new(Learned { schema, families: families.to_vec(), evidence: None }));
    Ok((Prioritiser::new(method, basis, Some(ranker), bias.map(Note::NotRandom)), on_features))
}

fn staged(
    training: Training<'_, '_>,
    bias: Option<Difference>,
) -> Result<(Prioritiser, Duration), Error> {
    let Training { inputs, known, families, .. } = training;
    let schema = Schema::of(inputs, families);
    let reader = schema.read(inputs)?;
    let (fit, note) = match (bias, shortage(inputs, known)) {
        (None, None) => (calibrated::fit(&reader, training)?, None),
        (Some(bias), _) => (anchored::fit(&reader, training)?, Some(Note::NotRandom(bias))),
        (None, Some(shortage)) => {
            let fit = anchored::fit(&reader, training)?;
            if fit.is_uninformed() {
                let margin = Basis::Metric(Metric::Margin.to_string());
                let prioritiser = Prioritiser::new(&Method::Staged, margin, None, Some(shortage));
                return Ok((prioritiser, fit.on_features));
            }
            (fit, Some(Note::Uncalibrated { labelled: known.rows.len() }))
        }
    };
    let Fit { families, evidence, model, on_features } = fit;
    let basis = Basis::Learned(Box::new(Learned { schema, families, evidence: Some(evidence) }));
    Ok((Prioritiser::new(&Method::Staged, basis, Some(Arc::new(model)), note), on_features))
}

/// Why these labels are too few for a probability, if they are.
fn shortage(inputs: &Inputs<'_>, known: &Known) -> Option<Note> {
    let (labelled, mistakes) = (known.rows.len(), known.mistakes());
    if mistakes.min(labelled - mistakes) < FEWEST_OF_A_KIND {
        return Some(Note::TooFewLabels { labelled, mistakes });
    }
    (inputs.groups_of(&known.rows).count() < 2).then_some(Note::OneGroup)
}
