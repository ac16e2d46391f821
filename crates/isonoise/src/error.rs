use faultrank_core::Cancelled;

/// Why a suite was refused, or why checking it failed. Rows count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("`{text}` is not a finite number")]
    NotANumber { text: String },

    #[error("`{text}` is too large to hold exactly; whole numbers may have up to 38 digits")]
    TooLarge { text: String },

    #[error("`{text}` is not a label; write `pass` or `fail`")]
    UnknownLabel { text: String },

    #[error("row {row} has {found} inputs, but the tests of this suite have {expected}")]
    Ragged { row: usize, expected: usize, found: usize },

    #[error("a suite needs from 1 to {limit} {what}, but this one has {found}")]
    Size { what: &'static str, limit: usize, found: usize },

    #[error(
        "`isonoise` takes up to {limit} tests, but this suite has {found}; use the default method"
    )]
    TooManyForIsonoise { limit: usize, found: usize },

    #[error("there is no row {row}; the suite has {rows}, counted from 0")]
    NoSuchRow { row: usize, rows: usize },

    #[error(
        "row {row} is the trusted failing test, but it is labelled `pass`; trust a test that is \
         known to fail"
    )]
    TrustedPasses { row: usize },

    #[error("the {program} gives no number for the failing input `{inputs}`")]
    NoOutput { program: &'static str, inputs: String },

    #[error("`{inputs}` is not a failing input: the program and the reference both give {output}")]
    NotFailing { inputs: String, output: crate::Number },

    #[error("there is no method `{name}`; choose `posterior` or `isonoise`")]
    UnknownMethod { name: String },

    #[error("only --method isonoise runs --program")]
    UnusedProgram,

    #[error(transparent)]
    Load(#[from] faultrank_core::saved::LoadError),

    #[error(transparent)]
    Core(#[from] faultrank_core::Error),

    /// The error of a program, labeller or learner from outside this crate. Downcast it to get
    /// yours back.
    #[error(transparent)]
    Custom(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps your own error, or a message, to return it from a trait method.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Custom(error.into())
    }

    /// Whether the caller's [`Progress`](faultrank_core::Progress) stopped the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Core(error) => error.is_cancelled(),
            Self::Custom(error) => error.is::<Cancelled>(),
            _ => false,
        }
    }
}

faultrank_core::into_core_error!(Error);

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Core(cancelled.into())
    }
}
