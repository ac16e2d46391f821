//! Weights from Hugging Face, in the cache that its other clients share.
//!
//! Each file is pinned, so one GET fetches it and nothing that a server says about it is trusted.
//! hf-hub asks in another way, which some mirrors do not answer.

mod download;
mod environment;
#[cfg(test)]
mod tests;
mod weights;

use std::fs;
use std::path::{Path, PathBuf};

use faultrank_core::Progress;

use self::download::Download;
use self::environment::Environment;
pub(crate) use self::weights::Weights;
use crate::Error;
use crate::write::write_whole;

const FILE: &str = "model.safetensors";

/// Where the weights are in the cache, and their bytes. They are downloaded unless a sound copy is
/// there.
pub(crate) fn fetch(
    weights: &Weights,
    progress: &dyn Progress,
) -> Result<(PathBuf, Vec<u8>), Error> {
    fetch_in(&Environment::of_process(), weights, progress)
}

fn fetch_in(
    environment: &Environment,
    weights: &Weights,
    progress: &dyn Progress,
) -> Result<(PathBuf, Vec<u8>), Error> {
    let Weights { repository, revision, .. } = weights;
    let url = format!("{}/{repository}/resolve/{revision}/{FILE}", environment.endpoint());
    let download = Download { url, weights, environment, progress };
    let cache = environment
        .cache()
        .ok_or_else(|| download.failure("there is no home folder; set HF_HOME"))?;
    let snapshots = cache.join(format!("models--{}/snapshots", repository.replace('/', "--")));
    let path = snapshots.join(revision).join(FILE);
    if let Some(cached) = sound_copy(&path, weights).or_else(|| in_any(&snapshots, weights)) {
        return Ok(cached);
    }
    if environment.is_offline() {
        return Err(download.failure("HF_HUB_OFFLINE is set, and the cache has no sound copy"));
    }
    let bytes = download.run()?;
    write_whole(&path, |file| file.write_all(&bytes).map_err(Error::at(&path)))?;
    Ok((path, bytes))
}

/// A revision that changed only the model's description has the same file.
fn in_any(snapshots: &Path, weights: &Weights) -> Option<(PathBuf, Vec<u8>)> {
    let mut revisions = fs::read_dir(snapshots).ok()?.flatten();
    revisions.find_map(|revision| sound_copy(&revision.path().join(FILE), weights))
}

fn sound_copy(path: &Path, weights: &Weights) -> Option<(PathBuf, Vec<u8>)> {
    path.metadata().ok().filter(|metadata| metadata.len() == weights.size as u64)?;
    let bytes = fs::read(path).ok()?;
    weights.check(&bytes).ok()?;
    Some((path.to_owned(), bytes))
}
