//! From sources and labels to an audit, by the method that the settings name.

use faultrank_core::Progress;
use faultrank_uncertainty::Probabilities;
use ndarray::Array2;

use super::baselines::{self, LabelView};
use super::error::Error;
use super::in_sample::Predictions;
use super::probes::points;
use super::result::{Audit, Judgement, Note, Suspect, ranking_of};
use super::scoring::Scoring;
use super::settings::{Outputs, Scorer, Settings};
use super::sources::{Labelled, Sources};
use crate::family::Family;
use crate::labels::Labels;

/// Above this share of disagreement, a reader may take the classifier's faults for the labels'.
const MUCH_DISAGREEMENT: f64 = 0.15;

/// Scores every labelled row, and flags those that are worth a look.
///
/// # Errors
/// If there are no labels or they do not fit the sources, the sources are not enough for the
/// method, a setting is invalid, or `progress` cancels.
pub fn find(
    sources: &Sources<'_, '_>,
    labels: &Labels,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Audit, Error> {
    settings.check()?;
    let labelled = sources.labelled(labels)?;
    if sources.outputs.is_none() && labelled.given.iter().all(|&class| class == labelled.given[0]) {
        return Err(Error::OneClass);
    }
    let points = points_by_family(sources, &labelled, settings.seed)?;
    let mut notes = Vec::new();

    let (judgements, ranking, flags) = if settings.method == Scorer::NoiseModel {
        let outputs = sources.outputs;
        let scoring = Scoring { outputs, points: &points, labelled: &labelled, settings, progress };
        let scores = scoring.run(&mut notes)?;
        let ranking = ranking_of(&scores.judgements)?;
        let mut flags = vec![false; labelled.len()];
        for &position in ranking.order().iter().take(scores.flagged) {
            flags[position] = true;
        }
        (scores.judgements, ranking, flags)
    } else {
        let outputs =
            sources.outputs.ok_or(Error::NeedsOutputs { method: settings.method.name() })?;
        progress.report("scoring the labels", 0, labelled.len())?;
        let (judgements, flags) = baseline(outputs, &labelled, settings, &mut notes);
        let ranking = ranking_of(&judgements)?;
        (judgements, ranking, flags)
    };

    let outvoted = judgements.iter().filter(|judgement| judgement.is_outvoted).count();
    let share = outvoted as f64 / labelled.len() as f64;
    if share > MUCH_DISAGREEMENT {
        notes.push(Note::MuchDisagreement { share });
    }
    let mut suspects = Vec::with_capacity(labelled.len());
    for &position in ranking.order() {
        let Judgement { score, alternative, is_outvoted } = judgements[position];
        let (given, flagged) = (labelled.given[position], flags[position]);
        let suggested = if flagged || is_outvoted { alternative } else { given };
        suspects.push(Suspect { row: labelled.rows[position], score, given, suggested, flagged });
    }
    Ok(Audit {
        method: settings.method,
        suspects,
        notes,
        classes: sources.classes.clone(),
        labels: labels.clone(),
        positions: ranking.order().to_vec(),
        ranks: ranking.positions(),
        points: points.into_iter().next(),
        labelled,
        seed: settings.seed,
    })
}

/// The embeddings come first, because the first family is the one that neighbours are found in.
fn points_by_family(
    sources: &Sources<'_, '_>,
    labelled: &Labelled,
    seed: u64,
) -> Result<Vec<Array2<f32>>, Error> {
    let mut by_family = Vec::new();
    for family in [Family::Embedding, Family::Own, Family::Temporal] {
        if let Some(store) = sources.store(family) {
            by_family.extend(points(family, store, labelled, seed)?);
        }
    }
    Ok(by_family)
}

/// One of cleanlab's scores, and confident learning's flags.
fn baseline(
    outputs: &Probabilities<'_>,
    labelled: &Labelled,
    settings: &Settings,
    notes: &mut Vec<Note>,
) -> (Vec<Judgement>, Vec<bool>) {
    let predictions = Predictions::of_outputs(outputs, labelled);
    let is_doubted = match settings.outputs {
        Outputs::Unknown => predictions.agree_too_well(),
        Outputs::OutOfSample => false,
        Outputs::InSample => true,
    };
    if is_doubted {
        notes.push(Note::OutputsMayBeInSample { agreement: 1.0 - predictions.disagreement() });
    }
    let views = baselines::views(outputs, labelled);
    let flags = baselines::prune_by_noise_rate(outputs, labelled, &views);
    let judge = |(view, &is_flagged): (&LabelView, &bool)| {
        let score = match settings.method {
            Scorer::NormalizedMargin => 1.0 - view.normalized_margin(),
            Scorer::ConfidenceWeightedEntropy => 1.0 - view.confidence_weighted_entropy(),
            Scorer::ConfidentLearning => 1.0 - view.given + f64::from(is_flagged),
            Scorer::SelfConfidence | Scorer::NoiseModel => 1.0 - view.given,
        };
        Judgement { score, alternative: view.other_class, is_outvoted: view.other > view.given }
    };
    (views.iter().zip(&flags).map(judge).collect(), flags)
}
