/// Why a history could not be built, replayed or explained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("`{test}` took {value} in build `{build}`; a duration must be from 0 to 1e15")]
    Duration { build: String, test: String, value: f64 },

    #[error(
        "builds `{first}` and `{second}` may be day first or month first; write dates as 2024-01-31"
    )]
    AmbiguousDates { first: String, second: String },

    #[error("a {what} is blank; give it one")]
    Blank { what: &'static str },

    #[error("there are {found} feature columns, and the limit is {limit}; keep the useful ones")]
    TooManyColumns { found: usize, limit: usize },

    #[error("the history has no build `{id}`")]
    UnknownBuild { id: String },

    #[error("build `{id}` does not come before the one being explained; name an earlier one")]
    NotEarlier { id: String },

    #[error("there is no test `{name}` {place}; check its spelling")]
    UnknownTest { name: String, place: String },

    #[error("there is no method `{name}`; choose one of {known}")]
    UnknownMethod { name: String, known: String },

    #[error("`{text}` is no unit; choose test, class or file")]
    Granularity { text: String },

    #[error("`{text}` is no verdict; choose pass, fail, skip or flaky")]
    Verdict { text: String },

    #[error("`{text}` is no budget; write a time (90s, 10m, 1h), a count (200) or a share (25%)")]
    Budget { text: String },

    #[error("`{text}` is no shard; write I/N with I from 1 to N, such as 2/4, and N up to 10,000")]
    Shard { text: String },

    #[error("`{text}` is no confidence; write a share between 0 and 100%, such as 90%")]
    Confidence { text: String },

    #[error("--confidence is calibrated for the default method only; use that, or a --budget")]
    Uncalibrated,

    #[error("{option} is a setting of {owner}, not of `{method}`")]
    ForeignSetting { option: &'static str, owner: &'static str, method: String },

    #[error("the saved memory has format {found}, and this release reads format {expected}")]
    Version { found: u32, expected: u32 },

    #[error("the saved memory is damaged; make it again from the history")]
    Damaged,

    #[error(transparent)]
    Core(#[from] faultrank_core::Error),

    #[error(transparent)]
    Stats(#[from] faultrank_stats::Error),

    #[error(transparent)]
    Explain(#[from] faultrank_explain::Error),

    /// The error of a [`Builds`](crate::Builds) from outside this crate.
    #[error(transparent)]
    Source(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Whether the caller's [`Progress`](faultrank_core::Progress) stopped the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Core(error) => error.is_cancelled(),
            Self::Explain(faultrank_explain::Error::Core(error)) => error.is_cancelled(),
            _ => false,
        }
    }
}

faultrank_core::into_core_error!(Error);

impl From<faultrank_core::Cancelled> for Error {
    fn from(cancelled: faultrank_core::Cancelled) -> Self {
        Self::Core(cancelled.into())
    }
}
