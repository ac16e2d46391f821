//! Features on disk: a small file for each clip and settings, which any number of machines may share.
//!
//! A file is, in little-endian order: [`MAGIC`], the temporal features as `f64`, the embedding as
//! `f32`, and a BLAKE3 hash of all that.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use blake3::{Hasher, OUT_LEN};

use crate::ffmpeg::file_size;
use crate::write::write_whole;
use crate::{ClipFeatures, Error, Sampling};

/// The last character is the format's version. It also rises if features are computed differently.
const MAGIC: &[u8] = b"faultrank clip 1";
/// Far above any real entry, so that a stray file is never read whole.
const MAX_ENTRY_BYTES: u64 = 64 << 20;

pub(crate) struct Cache<'a> {
    folder: &'a Path,
    frames: usize,
    settings: Hasher,
}

impl<'a> Cache<'a> {
    pub(crate) fn new(folder: &'a Path, sampling: Sampling, embedder: &str) -> Self {
        let (frames, width, height) = (sampling.frames(), sampling.width(), sampling.height());
        let mut settings = Hasher::new();
        settings.update(MAGIC).update(format!(" {frames} {width} {height} ").as_bytes());
        settings.update(blake3::hash(embedder.as_bytes()).as_bytes());
        Self { folder, frames, settings }
    }

    /// Where a clip's entry belongs, if the clip can be read. It goes by content, since names and
    /// times differ between machines and can outlast an edit.
    pub(crate) fn entry(&self, clip: &Path) -> Option<PathBuf> {
        file_size(clip).ok()?;
        let key = self.settings.clone().update_reader(File::open(clip).ok()?).ok()?.finalize();
        let key = key.to_hex();
        Some(self.folder.join(&key[..2]).join(&key[2..32]))
    }

    /// An entry that is missing or spoilt is simply computed again.
    pub(crate) fn read(&self, entry: &Path) -> Option<ClipFeatures> {
        file_size(entry).ok().filter(|&size| size <= MAX_ENTRY_BYTES)?;
        let bytes = fs::read(entry).ok()?;
        let (body, hash) = bytes.split_last_chunk::<OUT_LEN>()?;
        let values = body.strip_prefix(MAGIC).filter(|_| blake3::hash(body) == *hash)?;
        let (temporal, embedding) = values.split_at_checked(8 * (5 * self.frames - 1))?;
        Some(ClipFeatures {
            temporal: temporal.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect(),
            embedding: embedding.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        })
    }

    pub(crate) fn write(&self, entry: &Path, features: &ClipFeatures) -> Result<(), Error> {
        let mut bytes = MAGIC.to_vec();
        bytes.extend(features.temporal.iter().flat_map(|value| value.to_le_bytes()));
        bytes.extend(features.embedding.iter().flat_map(|value| value.to_le_bytes()));
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        write_whole(entry, |file| file.write_all(&bytes).map_err(Error::at(entry)))
    }
}
