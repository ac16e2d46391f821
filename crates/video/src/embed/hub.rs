//! Weights from Hugging Face, in the cache that its other clients share.

use std::env::{var, var_os};
use std::path::PathBuf;

use faultrank_core::Progress;
use hf_hub::Cache;
use hf_hub::api::sync::{ApiBuilder, ApiError};

use crate::Error;

const FILE: &str = "model.safetensors";

pub(super) fn weights(model: &str, progress: &dyn Progress) -> Result<PathBuf, Error> {
    let endpoint = var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let url = format!("{endpoint}/{model}/resolve/main/{FILE}");
    let failure = |reason: &str| Error::Download { url: url.clone(), reason: reason.into() };
    let cache =
        Cache::new(folder().ok_or_else(|| failure("there is no home folder; set HF_HOME"))?);
    let says_yes = |word: String| ["1", "on", "yes", "true"].contains(&&*word.to_lowercase());
    loop {
        if let Some(path) = cache.model(model.into()).get(FILE) {
            return Ok(path);
        }
        if var("HF_HUB_OFFLINE").is_ok_and(says_yes) {
            return Err(failure("HF_HUB_OFFLINE is set"));
        }
        let bar = Megabytes { progress, done: 0, total: 0 };
        // These models are public, so the user's token stays at home.
        let client = ApiBuilder::from_cache(cache.clone()).with_token(None);
        let client = client.with_endpoint(endpoint.clone()).build();
        match client.and_then(|api| api.model(model.into()).download_with_progress(FILE, bar)) {
            // Another process, such as another shard, is still fetching the same file.
            Err(ApiError::LockAcquisition(_)) => progress.report("waiting for weights", 0, 1)?,
            result => return result.map_err(|error| failure(&error.to_string())),
        }
    }
}

/// hf-hub itself knows only `HF_HOME`, and panics without a home folder.
fn folder() -> Option<PathBuf> {
    let named = |name| var_os(name).map(PathBuf::from);
    let caches = || named("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || named("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    named("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")))
}

struct Megabytes<'a> {
    progress: &'a dyn Progress,
    done: usize,
    total: usize,
}

impl hf_hub::api::Progress for Megabytes<'_> {
    fn init(&mut self, size: usize, _filename: &str) {
        (self.done, self.total) = (0, size);
    }

    fn update(&mut self, size: usize) {
        self.done += size;
        // The client cannot be stopped, so cancelling takes effect at the next stage.
        let _ = self.progress.report("downloading weights (MB)", self.done >> 20, self.total >> 20);
    }

    fn finish(&mut self) {}
}
