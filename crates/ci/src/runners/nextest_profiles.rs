//! The default filters in a workspace's own configuration of nextest.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::error::HandOverError;
use crate::text::MAX_LIST_BYTES;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    profile: BTreeMap<String, Profile>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Profile {
    default_filter: Option<String>,
    inherits: Option<String>,
    overrides: Vec<Profile>,
}

/// `default`, and each profile that has a filter of its own or inherits one, with that filter.
pub(super) fn default_filters(
    folder: &Path,
) -> Result<Vec<(String, Option<String>)>, HandOverError> {
    let profiles = read_config(folder)?.profile;
    let has_filter = |profile: &Profile| profile.default_filter.is_some();
    if let Some((name, _)) =
        profiles.iter().find(|(_, profile)| profile.overrides.iter().any(has_filter))
    {
        return Err(HandOverError::FilterOverride { profile: name.clone() });
    }
    let filter_of = |name: &str| {
        let parent = |child: &&Profile| profiles.get(child.inherits.as_ref()?);
        let mut lineage = std::iter::successors(profiles.get(name), parent).take(profiles.len());
        lineage.find_map(|profile| profile.default_filter.clone())
    };
    let others = profiles.keys().filter(|&name| name != "default");
    let others = others.filter_map(|name| Some((name.clone(), Some(filter_of(name)?))));
    Ok([("default".to_owned(), filter_of("default"))].into_iter().chain(others).collect())
}

fn read_config(folder: &Path) -> Result<Config, HandOverError> {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    let mut paths = folder.ancestors().map(|folder| folder.join(".config/nextest.toml"));
    let Some(path) = paths.find(|path| path.is_file()) else { return Ok(Config::default()) };
    let unreadable = |cause: String| HandOverError::Config { path: path.clone(), cause };
    let text = faultrank_io::read_text(&path, MAX_LIST_BYTES);
    toml::from_str(&text.map_err(|cause| unreadable(cause.to_string()))?)
        .map_err(|cause| unreadable(cause.message().into()))
}
