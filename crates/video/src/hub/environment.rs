//! The environment variables of Hugging Face's Python client, with the meanings that it gives them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

pub(super) struct Environment {
    pub(super) variables: HashMap<OsString, OsString>,
    pub(super) home: Option<PathBuf>,
}

impl Environment {
    pub(super) fn of_process() -> Self {
        Self { variables: std::env::vars_os().collect(), home: dirs::home_dir() }
    }

    /// The first of these variables that is set and not empty.
    fn first_raw(&self, names: &[&str]) -> Option<&OsString> {
        let mut values = names.iter().filter_map(|name| self.variables.get(&OsString::from(name)));
        values.find(|value| !value.is_empty())
    }

    fn first(&self, names: &[&str]) -> Option<&str> {
        self.first_raw(names)?.to_str()
    }

    /// A folder, with `~` and `$NAME` expanded, since `.env` files and CI settings pass them as typed.
    fn folder(&self, names: &[&str]) -> Option<PathBuf> {
        let value = self.first_raw(names)?;
        let Some(text) = value.to_str() else { return Some(value.into()) };
        let home = || self.home.as_deref()?.to_str();
        let expanded =
            shellexpand::full_with_context_no_errors(text, home, |name| self.first(&[name]));
        Some(expanded.into_owned().into())
    }

    pub(super) fn cache(&self) -> Option<PathBuf> {
        if let Some(cache) = self.folder(&["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"]) {
            return Some(cache);
        }
        if let Some(home) = self.folder(&["HF_HOME"]) {
            return Some(home.join("hub"));
        }
        let caches =
            self.folder(&["XDG_CACHE_HOME"]).or(self.home.as_ref().map(|home| home.join(".cache")));
        Some(caches?.join("huggingface").join("hub"))
    }

    pub(super) fn endpoint(&self) -> &str {
        self.first(&["HF_ENDPOINT"]).unwrap_or("https://huggingface.co").trim_end_matches('/')
    }

    pub(super) fn is_offline(&self) -> bool {
        let word = self.first(&["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"]).unwrap_or_default();
        ["1", "on", "yes", "true"].iter().any(|yes| word.eq_ignore_ascii_case(yes))
    }

    /// How long a server may stay silent. The default allows for a mirror that fetches the file first.
    pub(super) fn timeout(&self) -> Duration {
        let seconds =
            self.first(&["HF_HUB_DOWNLOAD_TIMEOUT"]).and_then(|text| text.parse::<u32>().ok());
        Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(300).into())
    }

    /// The proxy for this address, unless `NO_PROXY` exempts it.
    pub(super) fn proxy(&self, url: &Url) -> Option<&str> {
        let exempt = self.first(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
        if exempt.split(',').any(|pattern| is_exempt(url, &pattern.trim().to_lowercase())) {
            return None;
        }
        match url.scheme() {
            "https" => self.first(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
            _ => self.first(&["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]),
        }
    }
}

/// `example.com` matches that host and those below it, `.example.com` only those below, and `*` all.
/// A pattern may also name a scheme or a port.
fn is_exempt(url: &Url, pattern: &str) -> bool {
    let host = url.host_str().unwrap_or_default();
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    let pattern = pattern.strip_prefix(&format!("{}://", url.scheme())).unwrap_or(pattern);
    let pattern = pattern.strip_suffix(&port).unwrap_or(pattern);
    match pattern.trim_start_matches('*') {
        "" => pattern == "*",
        below if below.starts_with('.') => host.ends_with(below),
        name => host == name || host == format!("[{name}]") || host.ends_with(&format!(".{name}")),
    }
}
