//! From clips and the classifier under test to a ranking, and the paper's studies of it.

use std::fmt;

use faultrank_core::{Error as CoreError, Progress};
use faultrank_inputs::{Evaluation, Inputs, Labels, Method, Ranked, SubjectResult};
use faultrank_uncertainty::Probabilities;
use ndarray::Array2;
use serde::Serialize;

use crate::{BadClip, Clips, Error, Extraction, Extractor, FittedNoise, Frames, Noise, Sampling};

/// The video classifier under test. A closure with the signature of
/// [`probabilities`](Self::probabilities) is one that takes the default sampling.
pub trait Classifier: Sync {
    /// The probability of each class for one clip. It is called from many threads at once.
    ///
    /// # Errors
    /// Return your own through [`Error::custom`].
    fn probabilities(&self, frames: &Frames) -> Result<Vec<f64>, Error>;

    /// The frames that it wants, which need not be those that the features use.
    fn sampling(&self) -> Sampling {
        Sampling::default()
    }
}

impl<F: Fn(&Frames) -> Result<Vec<f64>, Error> + Sync> Classifier for F {
    fn probabilities(&self, frames: &Frames) -> Result<Vec<f64>, Error> {
        self(frames)
    }
}

/// A classifier with the clips that test it.
#[derive(Clone)]
pub struct Subject<'a> {
    /// The classifier.
    pub classifier: &'a dyn Classifier,
    /// The clips.
    pub clips: &'a Clips,
    /// Each clip's true class, where it is known.
    pub labels: &'a Labels,
    /// Each clip's group, if some are related; see [`Inputs::with_groups`].
    pub groups: Option<&'a [String]>,
    /// What computes the clips' features.
    pub extractor: Extractor<'a>,
}

/// The result of [`Subject::rank`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RankedClips {
    /// The unlabelled clips, likeliest mistake first, and what was learned.
    pub ranked: Ranked,
    /// The id of each row.
    pub ids: Vec<String>,
    /// The clips that were used though they are damaged; see [`Clips::allow_damaged`].
    pub damaged: Vec<BadClip>,
}

/// A line for each ranked clip: its rank, its score and its id.
impl fmt::Display for RankedClips {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (rank, clip) in (1..).zip(&self.ranked.order) {
            writeln!(f, "{rank:>5}  {:>8.4}  {}", clip.score, self.ids[clip.row].escape_debug())?;
        }
        Ok(())
    }
}

impl Subject<'_> {
    /// The whole of VRank: classifies and describes every clip, learns from the labelled ones, and
    /// ranks the rest.
    ///
    /// # Errors
    /// If there is not a label for each clip, or the classifier fails or gives anything but
    /// probabilities. Otherwise as [`Extractor::extract`] and [`faultrank_inputs::rank`].
    pub fn rank(
        &self,
        method: &Method,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<RankedClips, Error> {
        let outputs = self.classify(self.clips, progress)?;
        let features = self.extractor.extract(self.clips, progress)?;
        let (ids, damaged) = (features.ids.clone(), features.damaged.clone());
        let inputs = self.inputs(outputs, features)?;
        let ranked = faultrank_inputs::rank(&inputs, self.labels, method, seed, progress)?;
        Ok(RankedClips { ranked, ids, damaged })
    }

    /// The paper's RQ2: an evaluation for each noise, named by its code. The noise is fitted to
    /// these clips, and both the classifier and the features see it. Nothing is cached.
    ///
    /// # Errors
    /// If a clip is damaged, allowed or not. Otherwise as [`rank`](Self::rank), [`Noise::fit`] and
    /// [`Evaluation::run`].
    pub fn evaluate_noises(
        &self,
        noises: &[Noise],
        evaluation: &Evaluation,
        progress: &dyn Progress,
    ) -> Result<Vec<SubjectResult>, Error> {
        self.check_labels()?;
        let clips = self.clips.clone().allow_damaged(false);
        let fit = |noise: &Noise| noise.fit(&clips, self.extractor.sampling, progress);
        let fitted: Vec<FittedNoise> = noises.iter().map(fit).collect::<Result<_, _>>()?;
        let classify = |frames: &Frames| self.classifier.probabilities(frames);
        let outputs = per_noise(&clips, self.classifier.sampling(), &fitted, progress, classify)?;
        let describe = |frames: &Frames| self.extractor.describe(frames);
        let features = per_noise(&clips, self.extractor.sampling, &fitted, progress, describe)?;

        let evaluate = |((noise, outputs), features): ((&Noise, Vec<_>), Vec<_>)| {
            let features = self.extractor.assemble(clips.ids().zip(features))?;
            let inputs = self.inputs(probabilities(&outputs)?, features)?;
            Ok(evaluation.run(noise.kind.code(), &inputs, self.labels, progress)?)
        };
        noises.iter().zip(outputs).zip(features).map(evaluate).collect()
    }

    /// The paper's RQ5: an evaluation for each number of frames behind the features, named like
    /// `Frames-8`. The classifier keeps its own sampling.
    ///
    /// # Errors
    /// If a clip is damaged, allowed or not. Otherwise as [`rank`](Self::rank), [`Sampling::new`]
    /// and [`Evaluation::run`].
    pub fn evaluate_frame_counts(
        &self,
        counts: &[usize],
        evaluation: &Evaluation,
        progress: &dyn Progress,
    ) -> Result<Vec<SubjectResult>, Error> {
        let clips = self.clips.clone().allow_damaged(false);
        let size = self.extractor.sampling;
        let samplings =
            counts.iter().map(|&count| Sampling::new(count, size.width(), size.height()));
        let samplings: Vec<Sampling> = samplings.collect::<Result<_, _>>()?;
        let outputs = self.classify(&clips, progress)?;
        let evaluate = |sampling: Sampling| {
            let extractor = Extractor { sampling, ..self.extractor.clone() };
            let features = extractor.extract(&clips, progress)?;
            let inputs = self.inputs(outputs.clone(), features)?;
            let name = format!("Frames-{}", sampling.frames());
            Ok(evaluation.run(&name, &inputs, self.labels, progress)?)
        };
        samplings.into_iter().map(evaluate).collect()
    }

    /// Runs before any clip is decoded.
    fn check_labels(&self) -> Result<(), CoreError> {
        let clips = self.clips.len();
        CoreError::check_length("labels", clips, self.labels.classes().len())?;
        CoreError::check_length("group ids", clips, self.groups.map_or(clips, <[_]>::len))
    }

    fn classify(
        &self,
        clips: &Clips,
        progress: &dyn Progress,
    ) -> Result<Probabilities<'static>, Error> {
        self.check_labels()?;
        let classify = |_: &str, frames: &Frames| self.classifier.probabilities(frames);
        probabilities(&clips.map(self.classifier.sampling(), progress, classify)?)
    }

    fn inputs(
        &self,
        outputs: Probabilities<'static>,
        features: Extraction,
    ) -> Result<Inputs<'static>, Error> {
        let inputs = features.add_to(Inputs::new(outputs))?;
        Ok(match self.groups {
            Some(groups) => inputs.with_groups(groups)?,
            None => inputs,
        })
    }
}

fn probabilities(rows: &[Vec<f64>]) -> Result<Probabilities<'static>, Error> {
    let classes = rows.first().ok_or(CoreError::Empty { what: "clips" })?.len();
    let check = |row: &Vec<f64>| CoreError::check_length("probabilities", classes, row.len());
    rows.iter().try_for_each(check)?;
    let matrix = Array2::from_shape_fn((rows.len(), classes), |(row, class)| rows[row][class]);
    Ok(Probabilities::new(matrix)?)
}

/// For each noise, what `work` makes of each noisy clip. A clip is decoded once for them all.
fn per_noise<T: Send>(
    clips: &Clips,
    sampling: Sampling,
    noises: &[FittedNoise],
    progress: &dyn Progress,
    work: impl Fn(&Frames) -> Result<T, Error> + Sync,
) -> Result<Vec<Vec<T>>, Error> {
    let per_clip: Vec<Vec<T>> = clips.map(sampling, progress, |id, frames| {
        noises.iter().map(|noise| work(&noise.apply(id, frames))).collect()
    })?;
    let mut by_noise: Vec<Vec<T>> = noises.iter().map(|_| Vec::new()).collect();
    for of_clip in per_clip {
        for (of_noise, value) in by_noise.iter_mut().zip(of_clip) {
            of_noise.push(value);
        }
    }
    Ok(by_noise)
}
