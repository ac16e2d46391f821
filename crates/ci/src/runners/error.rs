use std::path::PathBuf;

/// Why an order cannot be handed to a runner.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum HandOverError {
    #[error("`{test}` is not how the runner names a test; order the list from `{command}`")]
    ForeignName { test: String, command: &'static str },

    #[error("`{test}` cannot go in this runner's filter; list classes, or use --by class")]
    Unfilterable { test: String },

    #[error("the name {test:?} has a line break, so it cannot go in a list; use CSV or JSON")]
    LineBreak { test: String },

    #[error("the budget has room for no test, and an empty list would run them all; raise it")]
    NothingToRun,

    #[error(
        "the nextest profile `{profile}` has an override with a `default-filter`, which would win \
         over this selection; use --for nextest-filter, and give its output to `nextest run -E`"
    )]
    FilterOverride { profile: String },

    #[error("cannot tell the default filters in {}: {cause}", path.display())]
    Config { path: PathBuf, cause: String },
}

impl HandOverError {
    /// Never: a hand-over is too quick to be cancelled.
    pub fn is_cancelled(&self) -> bool {
        false
    }
}

faultrank_core::into_core_error!(HandOverError);

pub(super) fn foreign(test: &str, command: &'static str) -> HandOverError {
    HandOverError::ForeignName { test: test.into(), command }
}
