use faultrank_core::Cancelled;

/// Why labels could not be audited or reviewed. Rows count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("there is no method `{name}`; choose from {choices}")]
    UnknownMethod { name: String, choices: String },

    #[error("`{method}` needs a classifier's outputs; give them, or use the default method")]
    NeedsOutputs { method: &'static str },

    #[error(
        "nothing here can contradict a label; give a classifier's out-of-sample outputs, or \
         embeddings or features that vary, for at least {fewest} labelled rows in two groups or more"
    )]
    NoEvidence { fewest: usize },

    #[error("the labels are all of one class, so none can be suspected without outputs")]
    OneClass,

    #[error("row {row} has no label")]
    Unlabelled { row: usize },

    #[error("row {row} has class {class}, but there are {classes} classes, counted from 0")]
    NoSuchClass { row: usize, class: usize, classes: usize },

    #[error("`{text}` is not a class, `no_class` or `unsure`")]
    UnknownVerdict { text: String },

    #[error(transparent)]
    Load(#[from] faultrank_core::saved::LoadError),

    #[error("the saved review is about other labels; move it away to start afresh")]
    OtherLabels,

    #[error(transparent)]
    Core(#[from] faultrank_core::Error),
}

impl Error {
    /// Wraps your own error, or a message, to return it from a [`Reviewer`](super::Reviewer).
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Core(faultrank_core::Error::custom(error))
    }

    /// Whether the caller's [`Progress`](faultrank_core::Progress) stopped the work.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Core(error) if error.is_cancelled())
    }
}

faultrank_core::into_core_error!(Error);

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Core(cancelled.into())
    }
}
