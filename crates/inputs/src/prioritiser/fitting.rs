//! Fitting each kind of method.

use std::sync::Arc;
use std::time::{Duration, Instant};

use faultrank_core::{Examples, Learner, Progress, Ranker, Scale};
use faultrank_rankers::Model;
use faultrank_uncertainty::Metric;

use super::fitted::Prioritiser;
use super::recipe::{Calibration, FeatureRecipe, Recipe, ScoreSource};
use crate::aligned::AlignedInputs;
use crate::baselines::FittedBaseline;
use crate::difference::Difference;
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::{KnownLabels, Labels};
use crate::method::Method;
use crate::note::{FEWEST_OF_A_KIND, Note};
use crate::parallel;
use crate::profile::{Profile, selection_bias};
use crate::schema::Schema;
use crate::staged::fit::StagedFit;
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
        let known = &KnownLabels::new(inputs, labels)?;
        let families = &inputs.families();
        let schema = Schema::of(inputs, families);
        let aligned = AlignedInputs::new(&schema, inputs)?;
        let learns = matches!(method, Method::Staged | Method::VRank(_) | Method::Custom { .. });
        let bias = if learns { selection_bias(&aligned, &known.rows) } else { None };

        let training = Training { inputs, known, families, seed, progress };
        let (mut prioritiser, _) = fit(training, method, bias)?;
        let has_scale = prioritiser.ranker().is_some_and(|ranker| ranker.scale() != Scale::Raw);
        if has_scale && bias.is_none() {
            let profile = Profile::of(&aligned, &inputs.all_rows());
            prioritiser.recipe.calibration = Calibration::Holds(profile);
        }
        Ok(prioritiser)
    }

    fn new(
        method: &Method,
        source: ScoreSource,
        ranker: Option<Arc<dyn Ranker>>,
        note: Option<Note>,
    ) -> Self {
        let is_constant = ranker.as_deref().and_then(Model::of).is_some_and(Model::is_constant);
        let note = if is_constant { Some(Note::NoSplit) } else { note };
        let calibration = Calibration::Withheld;
        Self { recipe: Recipe { method: method.to_string(), note, source, calibration }, ranker }
    }
}

/// A prioritiser that gives no probabilities yet, and how much of the time went on making features.
/// `bias` says how the labelled inputs differ from the rest, if they do.
pub(crate) fn fit(
    training: Training<'_, '_>,
    method: &Method,
    bias: Option<Difference>,
) -> Result<(Prioritiser, Duration), Error> {
    let source = match method {
        Method::Staged => return parallel::in_pool(&|| staged(training, bias)),
        Method::VRank(variant) => {
            return concatenated(training, method, &*variant.learner(training.seed), bias);
        }
        Method::Custom { learner, .. } => return concatenated(training, method, &**learner, bias),
        Method::Metric(metric) => ScoreSource::Metric(metric.to_string()),
        Method::Random => ScoreSource::Random { seed: training.seed },
        Method::Disagreement(measure) => ScoreSource::Disagreement(*measure),
        Method::Baseline(baseline) => ScoreSource::Baseline(Box::new(FittedBaseline::new(
            *baseline,
            training.inputs,
            training.known,
        )?)),
    };
    Ok((Prioritiser::new(method, source, None, None), Duration::ZERO))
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
    let features = AlignedInputs::new(&schema, inputs)?.features(families, &known.rows)?;
    let feature_time = start.elapsed();
    let targets = known.targets();
    let examples = Examples::new(&features, &targets)?.with_classes(&known.classes)?;
    let ranker = learner.fit(&examples, progress)?.into();
    let recipe = FeatureRecipe { schema, families: families.to_vec(), learned_features: None };
    let source = ScoreSource::Learned(Box::new(recipe));
    Ok((Prioritiser::new(method, source, Some(ranker), bias.map(Note::NotRandom)), feature_time))
}

/// The [default](crate::staged): calibrated if the labels are a random sample and enough, and
/// otherwise anchored. With few labels and nothing to learn from, it is the plain margin.
fn staged(
    training: Training<'_, '_>,
    bias: Option<Difference>,
) -> Result<(Prioritiser, Duration), Error> {
    let Training { inputs, known, families, .. } = training;
    let schema = Schema::of(inputs, families);
    let aligned = AlignedInputs::new(&schema, inputs)?;
    let (fit, note) = match (bias, shortage(inputs, known)) {
        (None, None) => (calibrated::fit(&aligned, training)?, None),
        (Some(bias), _) => (anchored::fit(&aligned, training)?, Some(Note::NotRandom(bias))),
        (None, Some(shortage)) => {
            let fit = anchored::fit(&aligned, training)?;
            if !fit.learned_features.has_second_classifier() {
                let margin = ScoreSource::Metric(Metric::Margin.to_string());
                let prioritiser = Prioritiser::new(&Method::Staged, margin, None, Some(shortage));
                return Ok((prioritiser, fit.feature_time));
            }
            (fit, Some(Note::Uncalibrated { labelled: known.rows.len() }))
        }
    };
    let StagedFit { families, learned_features, model, feature_time } = fit;
    let recipe = FeatureRecipe { schema, families, learned_features: Some(learned_features) };
    let source = ScoreSource::Learned(Box::new(recipe));
    Ok((Prioritiser::new(&Method::Staged, source, Some(Arc::new(model)), note), feature_time))
}

/// Why these labels are too few for a probability, if they are.
fn shortage(inputs: &Inputs<'_>, known: &KnownLabels) -> Option<Note> {
    let (labelled, mistakes) = (known.rows.len(), known.mistakes());
    if mistakes.min(labelled - mistakes) < FEWEST_OF_A_KIND {
        return Some(Note::TooFewLabels { labelled, mistakes });
    }
    (inputs.groups_of(&known.rows).count() < 2).then_some(Note::OneGroup)
}
