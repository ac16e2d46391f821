//! The choices of a user who turns clips into features, and the work that follows from them.

use std::fmt;
use std::path::{Path, PathBuf};

use faultrank_core::{MatrixView, Progress};
use serde::Serialize;

use crate::ledger::Ledger;
use crate::pipeline::check_none_refused;
use crate::{
    Backbone, BadClip, Clips, Embedder, Engine, Error, Extraction, Extractor, Network, Note,
    Sampling, Shard,
};

const IDS: &str = "clips.csv";
const TEMPORAL: &str = "temporal.npy";
const EMBEDDINGS: &str = "embeddings.npy";

/// How clips become features. The default is the paper's, with the user's cache.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// What embeds frames. With `None`, the embeddings have no columns.
    pub backbone: Option<Backbone>,
    /// What runs the backbone.
    pub engine: Engine,
    /// The frames to take from each clip.
    pub sampling: Sampling,
    /// As [`Extractor::cache`].
    pub cache: Option<PathBuf>,
    /// As [`Clips::allow_damaged`].
    pub allow_damaged: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            backbone: Some(Backbone::default()),
            engine: Engine::default(),
            sampling: Sampling::default(),
            cache: Extractor::user_cache(),
            allow_damaged: false,
        }
    }
}

/// The two file formats of [`Settings::write_features`], which `faultrank-io` has.
pub trait FeatureFormats {
    /// Writes a CSV file with the one column `id`.
    ///
    /// # Errors
    /// Return your own through [`Error::custom`].
    fn write_ids(&self, path: &Path, ids: &[String]) -> Result<(), Error>;

    /// Writes an `.npy` file.
    ///
    /// # Errors
    /// Return your own through [`Error::custom`].
    fn write_array(&self, path: &Path, values: MatrixView<'_>) -> Result<(), Error>;
}

/// What became of a folder's clips.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Described {
    /// How many have features.
    pub clips: usize,
    /// How many of those came from the cache.
    pub cached: usize,
    /// The clips that could not be used.
    pub refused: Vec<BadClip>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Described {
    fn new(listed: &Clips, features: &Extraction, refused: Vec<BadClip>) -> Self {
        let notes = [listed.notes(), features.notes()].concat();
        Self { clips: features.ids.len(), cached: features.cached, refused, notes }
    }

    /// Checks that every clip was used.
    ///
    /// # Errors
    /// [`Error::BadClips`] names the others.
    pub fn check(&self) -> Result<(), Error> {
        check_none_refused(self.refused.clone())
    }
}

impl fmt::Display for Described {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { clips, cached, refused, .. } = self;
        write!(f, "clips: {clips} described ({cached} from the cache), {} refused", refused.len())
    }
}

impl Settings {
    /// The features of the clips with these ids below `folder`, a row for each in order.
    ///
    /// # Errors
    /// As [`Clips::with_ids`], [`Network::load`] and [`Extractor::extract`].
    pub fn features(
        &self,
        folder: &Path,
        ids: &[String],
        progress: &dyn Progress,
    ) -> Result<Extraction, Error> {
        let (features, refused) = self.extract(Clips::with_ids(folder, ids)?, progress)?;
        check_none_refused(refused)?;
        Ok(features)
    }

    /// A small JPEG strip of frames for each of the clips with these ids below `folder`.
    ///
    /// # Errors
    /// As [`Clips::with_ids`] and [`Clips::strips`].
    pub fn strips(
        &self,
        folder: &Path,
        ids: &[String],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<u8>>, Error> {
        Clips::with_ids(folder, ids)?.allow_damaged(self.allow_damaged).strips(progress)
    }

    /// Fills the cache for one share of a folder's clips.
    ///
    /// # Errors
    /// If there is no cache. As [`Network::load`] and [`Extractor::extract_usable`].
    pub fn fill_cache(
        &self,
        folder: &Path,
        shard: Shard,
        progress: &dyn Progress,
    ) -> Result<Described, Error> {
        if self.cache.is_none() {
            return Err(Error::ShardWithoutCache);
        }
        let clips = Clips::in_folder(folder)?;
        let (features, refused) = self.extract(clips.shard(shard), progress)?;
        let mut described = Described::new(&clips, &features, refused);
        described.notes.push(Note::OnlyCached);
        Ok(described)
    }

    /// Writes `clips.csv`, `temporal.npy` and any `embeddings.npy` into `out`, for the usable clips
    /// of a folder. They take the place of all three files of an earlier run.
    ///
    /// # Errors
    /// Before any work, if `out` has a file of one of those names that faultrank did not write or
    /// that has changed since. As [`Network::load`] and [`Extractor::extract_usable`].
    pub fn write_features(
        &self,
        folder: &Path,
        out: &Path,
        formats: &dyn FeatureFormats,
        progress: &dyn Progress,
    ) -> Result<Described, Error> {
        let clips = Clips::in_folder(folder)?;
        let ledger = Ledger::open(out)?;
        for name in [IDS, TEMPORAL, EMBEDDINGS] {
            ledger.check(name.as_ref())?;
        }
        // Finds out now, and not after hours of work, whether the folder can be written.
        ledger.drafts()?;
        let (features, refused) = self.extract(clips.clone(), progress)?;
        if !features.ids.is_empty() {
            save(&features, &ledger, formats)?;
        }
        Ok(Described::new(&clips, &features, refused))
    }

    /// The features of the clips that can be used, and the clips that cannot.
    fn extract(
        &self,
        clips: Clips,
        progress: &dyn Progress,
    ) -> Result<(Extraction, Vec<BadClip>), Error> {
        let network =
            self.backbone.as_ref().map(|backbone| Network::load(backbone, self.engine, progress));
        let network = network.transpose()?;
        let embedder = network.as_ref().map(|network| network as &dyn Embedder);
        let extractor = Extractor { sampling: self.sampling, embedder, cache: self.cache.clone() };
        extractor.extract_usable(&clips.allow_damaged(self.allow_damaged), progress)
    }
}

fn save(features: &Extraction, ledger: &Ledger, formats: &dyn FeatureFormats) -> Result<(), Error> {
    let drafts = ledger.drafts()?;
    let draft = |name| drafts.path().join(name);
    let mut written = vec![IDS, TEMPORAL];
    formats.write_ids(&draft(IDS), &features.ids)?;
    formats.write_array(&draft(TEMPORAL), features.temporal.values())?;
    if !features.embeddings.columns().is_empty() {
        formats.write_array(&draft(EMBEDDINGS), features.embeddings.values())?;
        written.push(EMBEDDINGS);
    }
    // The ids go last and come first, so that a failure leaves no array without its own.
    for name in [EMBEDDINGS, TEMPORAL, IDS] {
        ledger.remove(name.as_ref())?;
    }
    for name in written {
        ledger.place(&draft(name), name.as_ref())?;
    }
    Ok(())
}
