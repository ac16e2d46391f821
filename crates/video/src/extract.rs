//! From clips to features, through the cache.

use std::fmt;
use std::path::PathBuf;

use faultrank_core::{Error as CoreError, Features, Progress};
use faultrank_inputs::Inputs;
use ndarray::Array2;
use rayon::prelude::*;
use serde::Serialize;

use crate::cache::Cache;
use crate::pipeline::{Counter, Visit, check_none_refused};
use crate::{
    BadClip, ClipFeatures, Clips, Embedder, Error, Frames, Note, Sampling, temporal,
    temporal_features,
};

/// Turns clips into VRank's temporal features and embeddings.
#[derive(Clone)]
pub struct Extractor<'a> {
    /// The frames to take from each clip.
    pub sampling: Sampling,
    /// What embeds them. Without one, the embeddings have no columns.
    pub embedder: Option<&'a dyn Embedder>,
    /// A folder that keeps each clip's features as soon as they are known, so that a run can
    /// resume. It goes unused if the embedder has no [fingerprint](Embedder::fingerprint).
    pub cache: Option<PathBuf>,
}

/// The features of many clips, a row each.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Extraction {
    /// The id of each row.
    pub ids: Vec<String>,
    /// As [`temporal_features`], in `f64`, with names such as `euclidean_0` and `frame_mean_15`.
    #[serde(serialize_with = "rows")]
    pub temporal: Features<'static>,
    /// The embeddings, in `f32`, with unnamed columns.
    #[serde(serialize_with = "rows")]
    pub embeddings: Features<'static>,
    /// The clips that have a row though they are damaged; see [`Clips::allow_damaged`].
    pub damaged: Vec<BadClip>,
    /// How many rows came from the cache.
    pub cached: usize,
}

fn rows<S: serde::Serializer>(features: &Features<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq((0..features.rows()).map(|row| features.row(row)))
}

impl fmt::Display for Extraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (temporal, embedding) =
            (self.temporal.columns().len(), self.embeddings.columns().len());
        write!(f, "clips: {} ({} from the cache), ", self.ids.len(), self.cached)?;
        write!(f, "each with {temporal} temporal features and {embedding} embedding values")
    }
}

impl Extraction {
    /// What the user should know.
    pub fn notes(&self) -> Vec<Note> {
        self.damaged.iter().cloned().map(Note::Damaged).collect()
    }

    /// Adds the temporal features, and any embeddings, to inputs that have a row for each clip.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn add_to(self, inputs: Inputs<'static>) -> Result<Inputs<'static>, Error> {
        let inputs = inputs.with_temporal(self.temporal)?;
        if self.embeddings.columns().is_empty() {
            return Ok(inputs);
        }
        Ok(inputs.with_embeddings(self.embeddings)?)
    }
}

impl<'a> Extractor<'a> {
    /// The paper's sampling with this embedder, and no cache.
    pub fn new(embedder: &'a dyn Embedder) -> Self {
        Self { embedder: Some(embedder), ..Self::temporal_only() }
    }

    /// The paper's sampling with no embedder and no cache.
    pub fn temporal_only() -> Self {
        Self { sampling: Sampling::default(), embedder: None, cache: None }
    }

    /// The `faultrank/video` folder in the user's cache folder, where the system has one.
    pub fn user_cache() -> Option<PathBuf> {
        Some(dirs::cache_dir()?.join("faultrank").join("video"))
    }

    /// The features of every clip, in order.
    ///
    /// # Errors
    /// [`Error::BadClips`] names every clip that cannot be used, once all the others are in the
    /// cache. Otherwise as [`extract_usable`](Self::extract_usable).
    pub fn extract(&self, clips: &Clips, progress: &dyn Progress) -> Result<Extraction, Error> {
        let (extraction, refused) = self.extract_usable(clips, progress)?;
        check_none_refused(refused)?;
        Ok(extraction)
    }

    /// The features of the clips that can be used, in order, and the clips that cannot.
    ///
    /// # Errors
    /// If FFmpeg is missing, the embedder fails, the cache cannot be written or `progress` cancels.
    pub fn extract_usable(
        &self,
        clips: &Clips,
        progress: &dyn Progress,
    ) -> Result<(Extraction, Vec<BadClip>), Error> {
        let cache = self.open_cache();
        let (entries, mut rows) = look_up(cache.as_ref(), clips, progress)?;
        let missing: Vec<usize> = (0..clips.len()).filter(|&row| rows[row].is_none()).collect();
        let counter = Counter::start(progress, "describing clips", missing.len())?;
        let describe = |place: usize, frames: &Frames, is_sound: bool| {
            let features = self.describe(frames)?;
            // A damaged clip stays out of the cache, so that every run names it.
            if let (Some(cache), Some(entry), true) = (&cache, &entries[missing[place]], is_sound) {
                cache.write(entry, &features)?;
            }
            Ok(features)
        };
        let visits =
            clips.select(missing.iter().copied()).visit(self.sampling, &counter, describe)?;

        let (mut damaged, mut refused) = (Vec::new(), Vec::new());
        for (&row, Visit { value, fault }) in missing.iter().zip(visits) {
            let faults = if value.is_some() { &mut damaged } else { &mut refused };
            faults.extend(fault);
            rows[row] = value;
        }
        let usable = clips.ids().zip(rows).filter_map(|(id, row)| Some((id, row?)));
        let cached = clips.len() - missing.len();
        Ok((Extraction { damaged, cached, ..self.assemble(usable)? }, refused))
    }

    /// The features of a clip that is already in memory, at any length and size.
    ///
    /// # Errors
    /// If the embedder fails, or gives a value that is not finite.
    pub fn describe(&self, frames: &Frames) -> Result<ClipFeatures, Error> {
        if frames.shape() != self.sampling {
            return self.describe(&frames.sample(self.sampling)?);
        }
        let embedding = self.embedder.map_or(Ok(Vec::new()), |embedder| embedder.embed(frames))?;
        if let Some(value) = embedding.iter().find(|value| !value.is_finite()) {
            return Err(Error::custom(format!("its embedding holds {value}; check the model")));
        }
        Ok(ClipFeatures { temporal: temporal_features(frames), embedding })
    }

    pub(crate) fn assemble<'i>(
        &self,
        rows: impl Iterator<Item = (&'i str, ClipFeatures)>,
    ) -> Result<Extraction, Error> {
        let names: Vec<String> = temporal::names(self.sampling.frames()).collect();
        let mut ids = Vec::new();
        let mut temporal = Vec::new();
        let mut embeddings = Vec::new();
        let mut width = None;
        for (id, row) in rows {
            let found = row.embedding.len();
            CoreError::check_length("embedding values", *width.get_or_insert(found), found)
                .map_err(|error| Error::in_clip(id)(error.into()))?;
            ids.push(id.to_owned());
            temporal.extend(row.temporal);
            embeddings.extend(row.embedding);
        }
        let temporal = Array2::from_shape_vec((ids.len(), names.len()), temporal);
        let embeddings = Array2::from_shape_vec((ids.len(), width.unwrap_or(0)), embeddings);
        Ok(Extraction {
            ids,
            temporal: Features::named(temporal.map_err(Error::custom)?, names)?,
            embeddings: Features::unnamed(embeddings.map_err(Error::custom)?)?,
            damaged: Vec::new(),
            cached: 0,
        })
    }

    fn open_cache(&self) -> Option<Cache<'_>> {
        let embedder = match self.embedder {
            Some(embedder) => format!("embedder {}", embedder.fingerprint()?),
            None => String::new(),
        };
        Some(Cache::new(self.cache.as_deref()?, self.sampling, &embedder))
    }
}

type Found = (Vec<Option<PathBuf>>, Vec<Option<ClipFeatures>>);

/// Each clip's place in the cache, and what is there.
fn look_up(cache: Option<&Cache>, clips: &Clips, progress: &dyn Progress) -> Result<Found, Error> {
    let Some(cache) = cache else {
        return Ok((vec![None; clips.len()], vec![None; clips.len()]));
    };
    let counter = Counter::start(progress, "checking the cache", clips.len())?;
    let found = clips.clips.par_iter().map(|clip| {
        let entry = cache.entry(&clip.path);
        let features = entry.as_deref().and_then(|entry| cache.read(entry));
        counter.step()?;
        Ok((entry, features))
    });
    found.collect()
}
