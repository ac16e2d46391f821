//! Weights from Hugging Face, in the cache that its other clients share.
//!
//! The requests are those of its Python client, which mirrors are made for: a HEAD for the commit,
//! and a GET for the file. hf-hub asks in another way, which some mirrors do not answer.

use std::env::{var, var_os};
use std::fs;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use faultrank_core::Progress;

use super::MOST_MODEL_BYTES;
use crate::Error;
use crate::write::write_whole;

const FILE: &str = "model.safetensors";
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) fn weights(model: &str, progress: &dyn Progress) -> Result<PathBuf, Error> {
    let endpoint = var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let remote = Remote { model: format!("{}/{model}", endpoint.trim_end_matches('/')) };
    let cache = cache().ok_or_else(|| remote.failure("there is no home folder; set HF_HOME"))?;
    let folder = cache.join(format!("models--{}", model.replace('/', "--")));
    let snapshot = |commit: &str| folder.join("snapshots").join(commit).join(FILE);
    let main = folder.join("refs/main");
    let cached = fs::read_to_string(&main).map(|commit| snapshot(commit.trim()));
    if let Some(path) = cached.ok().filter(|path| path.exists()) {
        return Ok(path);
    }
    let says_yes = |word: String| ["1", "on", "yes", "true"].contains(&&*word.to_lowercase());
    if var("HF_HUB_OFFLINE").is_ok_and(says_yes) {
        return Err(remote.failure("HF_HUB_OFFLINE is set"));
    }
    let commit = remote.latest_commit()?;
    let path = snapshot(&commit);
    write_whole(&path, |file| remote.download(&commit, file, progress))?;
    write_whole(&main, |file| file.write_all(commit.as_bytes()).map_err(Error::at(&main)))?;
    Ok(path)
}

fn cache() -> Option<PathBuf> {
    let named = |name| var_os(name).map(PathBuf::from);
    let caches = || named("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || named("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    named("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")))
}

struct Remote {
    /// The address of the model's repository.
    model: String,
}

impl Remote {
    fn url(&self, revision: &str) -> String {
        format!("{}/resolve/{revision}/{FILE}", self.model)
    }

    fn failure(&self, reason: impl ToString) -> Error {
        Error::Download { url: self.url("main"), reason: reason.to_string() }
    }

    /// These models are public, so no token is sent.
    fn ask(&self, method: &str, revision: &str, redirects: u32) -> Result<ureq::Response, Error> {
        let agent = ureq::builder().redirects(redirects).timeout_read(PATIENCE);
        let request = agent.try_proxy_from_env(true).build().request(method, &self.url(revision));
        request.call().map_err(|error| self.failure(error))
    }

    /// The hub names it as it redirects to its file servers, which do not.
    fn latest_commit(&self) -> Result<String, Error> {
        let is_hash = |text: &&str| text.len() == 40 && text.bytes().all(|b| b.is_ascii_hexdigit());
        let response = self.ask("HEAD", "main", 0)?;
        let commit = response.header("x-repo-commit").filter(is_hash);
        commit.map(String::from).ok_or_else(|| self.failure("the server names no commit"))
    }

    fn download(
        &self,
        commit: &str,
        to: &mut dyn Write,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        const MEGABYTE: u64 = 1 << 20;
        let response = self.ask("GET", commit, 5)?;
        let bytes: Option<u64> = response.header("content-length").and_then(|n| n.parse().ok());
        let mut body = response.into_reader();
        for done in 0..MOST_MODEL_BYTES / MEGABYTE {
            let total = bytes.unwrap_or(0).div_ceil(MEGABYTE).max(done);
            progress.report("downloading weights (MB)", done as usize, total as usize)?;
            let copied = io::copy(&mut body.by_ref().take(MEGABYTE), to);
            if copied.map_err(|error| self.failure(error))? == 0 {
                return Ok(());
            }
        }
        Err(self.failure("it is larger than 2 GiB"))
    }
}
