//! The parts of an XGBoost file that scoring needs. JSON and UBJSON hold the same ones.

use std::borrow::Cow;
use std::collections::HashMap;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::trees::Arrays;
use super::ubjson;
use crate::import::error::ImportError;

#[derive(Deserialize)]
pub(super) struct File {
    pub(super) version: Vec<u32>,
    pub(super) learner: Learner,
}

#[derive(Deserialize)]
struct Stamp {
    version: Vec<u32>,
}

#[derive(Deserialize)]
pub(super) struct Learner {
    #[serde(default)]
    pub(super) attributes: Settings,
    #[serde(default)]
    pub(super) feature_names: Vec<String>,
    pub(super) gradient_booster: Booster,
    pub(super) learner_model_param: Settings,
    pub(super) objective: Objective,
}

#[derive(Deserialize)]
pub(super) struct Objective {
    pub(super) name: String,
}

#[derive(Deserialize)]
pub(super) struct Booster {
    pub(super) name: String,
    #[serde(default)]
    pub(super) model: Trees,
    /// Before release 3.3, DART wraps an ordinary booster and weights its trees from outside.
    pub(super) gbtree: Option<Box<Booster>>,
    pub(super) weight_drop: Option<Vec<f32>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Trees {
    pub(super) gbtree_model_param: Settings,
    pub(super) trees: Vec<Arrays>,
    /// Each tree's class.
    pub(super) tree_info: Vec<usize>,
    /// From release 2: the first tree of each round, and then the number of trees.
    pub(super) iteration_indptr: Vec<usize>,
    pub(super) weight_drop: Option<Vec<f32>>,
    pub(super) cats: Encodings,
}

#[derive(Default, Deserialize)]
pub(super) struct Encodings {
    /// From release 3.1: one for each column, if the model was trained on a data frame.
    pub(super) enc: Vec<Encoding>,
}

/// A column's categories: numbers if they have a `type`, and otherwise the bytes of texts.
#[derive(Deserialize)]
pub(super) struct Encoding {
    pub(super) r#type: Option<u32>,
    /// Where each text starts, and then where the last one ends.
    #[serde(default)]
    pub(super) offsets: Vec<usize>,
    pub(super) values: Vec<serde_json::Number>,
}

/// XGBoost writes its settings as strings.
#[derive(Default, Deserialize)]
pub(super) struct Settings(HashMap<String, String>);

impl Settings {
    /// A setting that is one number or a list of them, such as `[0.5,0.25]`. Empty if it is absent.
    pub(super) fn list<T: FromStr>(&self, key: &str) -> Result<Vec<T>, ImportError> {
        let Some(text) = self.0.get(key) else { return Ok(Vec::new()) };
        let numbers = text.trim_matches(['[', ']']).split(',').map(|word| word.trim().parse());
        let numbers: Result<_, _> = numbers.collect();
        numbers.map_err(|_| ImportError::damaged(format!("`{key}` cannot be `{text:.40}`")))
    }

    pub(super) fn get<T: FromStr>(&self, key: &str) -> Result<Option<T>, ImportError> {
        Ok(self.list(key)?.pop())
    }

    pub(super) fn require<T: FromStr>(&self, key: &str) -> Result<T, ImportError> {
        self.get(key)?.ok_or_else(|| ImportError::damaged(format!("`{key}` is missing")))
    }
}

/// A file's content, in either encoding.
#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Json(&'a str),
    Ubjson(&'a [u8]),
}

impl Content<'_> {
    fn parse<T: DeserializeOwned>(self) -> Result<T, ImportError> {
        match self {
            Self::Ubjson(bytes) => ubjson::from_bytes(bytes),
            Self::Json(text) => {
                serde_json::from_str(&nan_as_null(text)).map_err(|error| match error.is_eof() {
                    true => ImportError::Truncated { line: error.line() },
                    false => ImportError::damaged(error),
                })
            }
        }
    }
}

impl File {
    pub(super) fn parse(content: Content<'_>) -> Result<Self, ImportError> {
        let file = content.parse::<Self>();
        match &file {
            Ok(file) => check_version(&file.version)?,
            // A later layout is better reported by its version than by the first field that differs.
            Err(_) => {
                content.parse().map_or(Ok(()), |Stamp { version }| check_version(&version))?
            }
        }
        file
    }
}

fn check_version(version: &[u32]) -> Result<(), ImportError> {
    if let [1..=3, ..] = version {
        return Ok(());
    }
    let found = version.iter().map(u32::to_string).collect::<Vec<_>>().join(".");
    Err(ImportError::Version { tool: "XGBoost", found, known: "1.0 to 3.x" })
}

/// Older releases write a bare `NaN`, which is not JSON, as the threshold of a categorical split.
fn nan_as_null(text: &str) -> Cow<'_, str> {
    const KEY: &str = "\"split_conditions\"";
    if !text.contains("NaN") {
        return text.into();
    }
    let mut pieces = text.split_inclusive(KEY);
    let mut mended = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (list, rest) = piece.split_at(piece.find([']', '"']).unwrap_or(0));
        mended.extend([&list.replace("NaN", "null"), rest]);
    }
    mended.into()
}
