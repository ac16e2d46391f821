//! Saved files: JSON objects that state their `format` and `version`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A kind of saved file, and the versions of it that this release reads.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Such as `faultrank-model`.
    pub name: &'static str,
    /// The version that is written. It counts from 1.
    pub version: u32,
    /// The oldest version whose content still parses as today's does.
    pub oldest: u32,
}

/// Why saved text could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum LoadError {
    #[error("this is not a {expected} file{}", but_is(found.as_deref()))]
    Foreign { expected: &'static str, found: Option<String> },

    #[error(
        "this {format} file has version {found}, and this release reads version {supported}; upgrade faultrank"
    )]
    Version { format: &'static str, found: u64, supported: u32 },

    #[error("this {format} file is cut short or damaged: {cause}")]
    Damaged { format: &'static str, cause: serde_json::Error },
}

fn but_is(format: Option<&str>) -> String {
    format.map(|name| format!(" but a {name} file")).unwrap_or_default()
}

impl LoadError {
    /// Whether the work was cancelled. Loading never is.
    pub fn is_cancelled(&self) -> bool {
        false
    }
}

crate::into_core_error!(LoadError);

/// The two fields that open every saved file. Flatten it into a type that has its own fields beside
/// them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    format: String,
    version: u32,
}

/// A header as any JSON object may have it, or lack it.
#[derive(Deserialize)]
struct FoundHeader {
    format: Option<String>,
    version: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct Envelope<'a, T> {
    #[serde(flatten)]
    header: Header,
    content: &'a T,
}

#[derive(Deserialize)]
struct Body<T> {
    content: T,
}

impl Format {
    /// The header of a file that is written today.
    pub fn header(self) -> Header {
        Header { format: self.name.to_owned(), version: self.version }
    }

    /// The text to save: the header, then the value under `content`. Numbers read back exactly.
    ///
    /// # Panics
    /// If `content` has no JSON form, such as a map whose keys are not text.
    pub fn save<T: Serialize>(self, content: &T) -> String {
        let envelope = Envelope { header: self.header(), content };
        serde_json::to_string(&envelope).expect("the content has a JSON form") + "\n"
    }

    /// Reads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If the text is of another format or version, cut short or damaged.
    pub fn load<T: DeserializeOwned>(self, text: &str) -> Result<T, LoadError> {
        let body: Body<T> = self.load_object(text)?;
        Ok(body.content)
    }

    /// Reads the whole object, for a file whose fields lie beside its [`Header`].
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn load_object<T: DeserializeOwned>(self, text: &str) -> Result<T, LoadError> {
        // The header is read first, since another version's content may not parse.
        self.check_header(text)?;
        serde_json::from_str(text).map_err(|cause| LoadError::Damaged { format: self.name, cause })
    }

    /// The error for content that parses, but that no release would have written.
    pub fn damaged(self, reason: impl std::fmt::Display) -> LoadError {
        LoadError::Damaged { format: self.name, cause: serde::de::Error::custom(reason) }
    }

    fn check_header(self, text: &str) -> Result<(), LoadError> {
        let foreign = |found| LoadError::Foreign { expected: self.name, found };
        if !text.trim_start().starts_with('{') {
            return Err(foreign(None));
        }
        let FoundHeader { format, version } = serde_json::from_str(text)
            .map_err(|cause| LoadError::Damaged { format: self.name, cause })?;
        if format.as_deref() != Some(self.name) {
            return Err(foreign(format));
        }
        let Some(found) = version.and_then(|version| version.as_u64()) else {
            return Err(foreign(None));
        };
        if !(self.oldest.into()..=self.version.into()).contains(&found) {
            return Err(LoadError::Version { format: self.name, found, supported: self.version });
        }
        Ok(())
    }
}
