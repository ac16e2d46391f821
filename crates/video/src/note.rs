use std::fmt;

use serde::Serialize;

use crate::BadClip;

/// Something to tell the user beside a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Note {
    /// Some files in the folder were passed over for their extensions.
    OtherFiles {
        /// How many.
        count: usize,
        /// The first one's path below the folder.
        first: String,
    },
    /// A clip was used though it is damaged.
    Damaged(BadClip),
    /// A shard wrote no files.
    OnlyCached,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherFiles { count, first } => {
                write!(f, "files not named as video: {count}, such as `{first}`")
            }
            Self::Damaged(clip) => write!(f, "used, though {clip}"),
            Self::OnlyCached => {
                f.write_str("a shard only fills the cache; run without --shard to write the files")
            }
        }
    }
}
