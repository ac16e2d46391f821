use std::path::{Path, PathBuf};
use std::{fmt, io};

use faultrank_core::Cancelled;
use serde::Serialize;

/// Why work on video stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error(
        "cannot use `{}`: {reason}. Install FFmpeg 5.1 or later (`apt install ffmpeg`, \
         `brew install ffmpeg`), and put it on PATH or name it in FAULTRANK_FFMPEG",
        program.display()
    )]
    Ffmpeg { program: PathBuf, reason: String },

    #[error("cannot use these clips; repair them or leave them out:{}", lines(clips))]
    BadClips { clips: Vec<BadClip> },

    #[error("there are no video files in {}", folder.display())]
    NoClips { folder: PathBuf },

    #[error("the id `{id}` is not a path below the folder of clips, such as `walk/017.mp4`")]
    NotBelow { id: String },

    #[error("will not write clips to {}, which {reason}; choose a new folder", folder.display())]
    Destination { folder: PathBuf, reason: &'static str },

    #[error(
        "will not replace {}, which faultrank has no record of writing as it is now; move it, or \
         choose a new folder",
        path.display()
    )]
    NotOurs { path: PathBuf },

    #[error("a shard only fills the cache; name one with --cache")]
    ShardWithoutCache,

    #[error(
        "cannot download {url}: {reason}. Check the connection, or fetch that file another way \
         and give its path as the backbone"
    )]
    Download { url: String, reason: String },

    #[error("cannot use the model {}: {reason}", path.display())]
    Model { path: PathBuf, reason: String },

    #[error(
        "cannot load ONNX Runtime: {reason}. Set ORT_DYLIB_PATH to its shared library, or use \
         the rten engine"
    )]
    OnnxRuntime { reason: String },

    #[error("this build has no ONNX Runtime; build with `--features ort`, or use the rten engine")]
    NoOnnxRuntime,

    #[error("`{found}` is not {expected}")]
    Parse { found: String, expected: &'static str },

    #[error("clip `{id}`: {cause}")]
    InClip { id: String, cause: Box<Error> },

    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },

    /// The classifier's outputs are not probabilities.
    #[error(transparent)]
    Probabilities(#[from] faultrank_uncertainty::Error),

    /// Ranking or evaluation failed.
    #[error(transparent)]
    Inputs(#[from] faultrank_inputs::Error),

    /// A setting or a value was refused, the work was cancelled, or your own code failed.
    #[error(transparent)]
    Core(#[from] faultrank_core::Error),
}

impl Error {
    /// Wraps your own error, or a message, to return it from a trait method.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        faultrank_core::Error::custom(error).into()
    }

    /// Whether the caller's progress cancelled the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Core(error) => error.is_cancelled(),
            Self::Inputs(error) => error.is_cancelled(),
            Self::InClip { cause, .. } => cause.is_cancelled(),
            _ => false,
        }
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn scratch(cause: io::Error) -> Self {
        Self::Io { path: std::env::temp_dir(), cause }
    }

    pub(crate) fn in_clip(id: &str) -> impl FnOnce(Self) -> Self {
        move |cause| match cause {
            Self::Core(_) => Self::InClip { id: id.to_owned(), cause: Box::new(cause) },
            // A broken model or a full disk is not the clip's doing.
            _ => cause,
        }
    }
}

faultrank_core::into_core_error!(Error);

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Core(cancelled.into())
    }
}

/// A clip that is missing, is not video, or is damaged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BadClip {
    /// The clip's id.
    pub id: String,
    /// What FFmpeg or the file system said.
    pub reason: String,
    /// Whether some frames could be decoded, so that [`Clips::allow_damaged`] lets it through.
    ///
    /// [`Clips::allow_damaged`]: crate::Clips::allow_damaged
    pub has_frames: bool,
}

impl fmt::Display for BadClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.has_frames { "damaged" } else { "unreadable" };
        write!(f, "`{}` is {state}: {}", self.id, self.reason)
    }
}

fn lines(clips: &[BadClip]) -> String {
    let mut lines: String = clips.iter().map(|clip| format!("\n  {clip}")).collect();
    if clips.iter().any(|clip| clip.has_frames) {
        lines.push_str("\n--allow-damaged uses the frames that a damaged clip does give");
    }
    lines
}
