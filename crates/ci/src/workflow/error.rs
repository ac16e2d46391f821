use crate::HandOverError;

/// Why a workflow stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("a runner stops at a test that no longer exists, so give its live list with --tests")]
    RunnerNeedsList,

    #[error("the history has no test yet; list them with --tests")]
    NoTests,

    #[error(transparent)]
    File(#[from] faultrank_io::Error),

    #[error(transparent)]
    History(#[from] faultrank_history::Error),

    #[error(transparent)]
    HandOver(#[from] HandOverError),
}

impl Error {
    /// Whether the caller's [`Progress`](faultrank_core::Progress) stopped the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::File(error) => error.is_cancelled(),
            Self::History(error) => error.is_cancelled(),
            Self::RunnerNeedsList | Self::NoTests | Self::HandOver(_) => false,
        }
    }
}

faultrank_core::into_core_error!(Error);
