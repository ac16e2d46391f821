//! The saved form of a model: JSON that states its format and version.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Serialize};

use crate::Model;

/// A file can state its number of columns without listing them, and callers allocate for each.
pub(crate) const MAX_COLUMNS: usize = 1 << 24;

/// A kind of saved file, and the version of it that this release writes.
///
/// The file is one JSON object: `format` and `version`, then the value under `content`.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Such as `faultrank-model`.
    pub name: &'static str,
    /// Counts from 1.
    pub version: u32,
}

/// Why saved text could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum LoadError {
    #[error("this is not a {expected} file{}", found.as_ref().map(|name| format!(" but a {name} file")).unwrap_or_default())]
    Foreign { expected: &'static str, found: Option<String> },

    #[error(
        "this {format} file has version {found}, and this release reads version {supported}; upgrade faultrank"
    )]
    Version { format: &'static str, found: u64, supported: u32 },

    #[error("this {format} file is cut short or damaged: {cause}")]
    Damaged { format: &'static str, cause: serde_json::Error },
}

impl LoadError {
    /// Whether the work was cancelled. Loading never is.
    pub fn is_cancelled(&self) -> bool {
        false
    }
}

#[derive(Serialize)]
struct Envelope<'a, T> {
    format: &'static str,
    version: u32,
    content: &'a T,
}

#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
    version: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Body<T> {
    content: T,
}

impl Format {
    /// The text to save. Numbers read back exactly.
    ///
    /// # Panics
    /// If `content` has no JSON form, such as a map whose keys are not text.
    pub fn save<T: Serialize>(self, content: &T) -> String {
        let envelope = Envelope { format: self.name, version: self.version, content };
        serde_json::to_string(&envelope).expect("the content has a JSON form") + "\n"
    }

    /// Reads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If the text is of another format or version, cut short or damaged.
    pub fn load<T: DeserializeOwned>(self, text: &str) -> Result<T, LoadError> {
        let foreign = |found| LoadError::Foreign { expected: self.name, found };
        let damaged = |cause| LoadError::Damaged { format: self.name, cause };
        if !text.trim_start().starts_with('{') {
            return Err(foreign(None));
        }
        // The heading is read first, since another version's content may not parse.
        let Heading { format, version } = serde_json::from_str(text).map_err(damaged)?;
        if format.as_deref() != Some(self.name) {
            return Err(foreign(format));
        }
        let found = version.and_then(|version| version.as_u64()).ok_or_else(|| foreign(None))?;
        if found != u64::from(self.version) {
            return Err(LoadError::Version { format: self.name, found, supported: self.version });
        }
        Ok(serde_json::from_str::<Body<T>>(text).map_err(damaged)?.content)
    }
}

const MODEL: Format = Format { name: "faultrank-model", version: 2 };
/// The same, but no column has categories.
const MODEL_V1: Format = Format { version: 1, ..MODEL };

impl Model {
    /// The model as JSON, which every later release will load with the same scores.
    pub fn to_json(&self) -> String {
        MODEL.save(self)
    }

    /// Loads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// If the text is not a model, is from a later release, is cut short or damaged, or claims
    /// over 2²⁴ columns.
    pub fn from_json(text: &str) -> Result<Self, LoadError> {
        let model: Self = match MODEL.load(text) {
            Err(LoadError::Version { found: 1, .. }) => MODEL_V1.load(text),
            loaded => loaded,
        }?;
        if model.columns().len() > MAX_COLUMNS {
            let cause = serde_json::Error::custom(format!("it claims over {MAX_COLUMNS} columns"));
            return Err(LoadError::Damaged { format: MODEL.name, cause });
        }
        Ok(model)
    }
}
